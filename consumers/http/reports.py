"""The reports behind GET /reports/NAME."""

from typing import Any

import msgspec

from consumers.http.exchange import RefusalError, limit_of
from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT
from stream.lookup.mirror import Mirror
from stream.reports.compare import compare_report
from stream.reports.options import ReportOptions
from stream.reports.report import Report
from stream.reports.sides import store_sides
from stream.reports.snapshot import Snapshot
from stream.reports.top import top_report

# The reports that are one kind of `top`.
_KINDS = {
    "zero-hits": "zero-hits",
    "misspellings": "misspellings",
    "strategy": "strategy",
    "entities": "entity",
}
REPORT_NAMES = ("top", *_KINDS, "compare")

_MAX_ROWS = 10_000
_SWITCHED = {"true": "keep", "1": "keep", "false": "drop", "0": "drop"}


def report(name: str, params: dict[str, str], mirror: Mirror) -> Report:
    if name not in REPORT_NAMES:
        raise RefusalError(404, f"there is no such report: they are {', '.join(REPORT_NAMES)}")
    given = {key: value for key, value in params.items() if value}
    segment, window = given.get("segment", DEFAULT_SEGMENT), given.get("window")
    options = _options(given)
    if name != "compare":
        kind = _KINDS.get(name) or given.get("kind", "query")
        return top_report(Snapshot(mirror.segment(segment), window), kind, options)
    if "a" not in given or "b" not in given:
        raise QuerygramError("give a and b: two segments, or two windows")
    sides = store_sides(mirror, given["a"], given["b"], segment, window)
    return compare_report(*sides, given.get("kind", "1"), options)


def _options(given: dict[str, str]) -> ReportOptions:
    values: dict[str, Any] = {**given, "limit": limit_of(given, _MAX_ROWS)}
    if "stop_words" in given:
        values["stop_words"] = _SWITCHED.get(given["stop_words"], given["stop_words"])
    try:
        return msgspec.convert(values, ReportOptions)
    except msgspec.ValidationError:
        raise QuerygramError("stop_words is keep or drop, and group is stem or lemma") from None
