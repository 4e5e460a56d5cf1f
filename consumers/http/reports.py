"""The reports behind GET /reports/NAME."""

from typing import Any, NamedTuple

from litestar import Response

from consumers.http.exchange import RefusalError
from consumers.spreadsheet import csv_text
from stream.core.errors import QuerygramError
from stream.index.index import Index
from stream.reports.compare import compare_report, store_sides
from stream.reports.options import ReportOptions
from stream.reports.report import Report
from stream.reports.snapshot import Snapshot
from stream.reports.top import FREQUENCY_KINDS, top_report
from stream.store.totals import Totals

# The reports that are one kind of `top`.
_KINDS = {
    "zero-hits": "zero-hits",
    "misspellings": "misspellings",
    "strategy": "strategy",
    "entities": "entity",
}
REPORT_NAMES = ("top", *_KINDS, "compare")


class Asked(NamedTuple):
    name: str
    kind: str
    segment: str
    window: str | None
    a: str
    b: str
    options: ReportOptions

    @property
    def top_kind(self) -> str:
        return _KINDS.get(self.name) or self.kind or "query"

    @property
    def has_shares(self) -> bool:
        return self.name in ("top", *_KINDS) and self.top_kind in FREQUENCY_KINDS


def report(asked: Asked, index: Index, totals: Totals | None) -> Report:
    if asked.name not in REPORT_NAMES:
        raise RefusalError(404, f"there is no such report: they are {', '.join(REPORT_NAMES)}")
    if asked.name != "compare":
        snapshot = Snapshot(index.segment(asked.segment), asked.window)
        return top_report(snapshot, asked.top_kind, asked.options, totals)
    if not (asked.a and asked.b):
        raise QuerygramError("give a and b: two segments, or two windows")
    sides = store_sides(index, asked.a, asked.b, asked.segment, asked.window)
    return compare_report(*sides, asked.kind or "1", asked.options)


def as_csv(name: str, made: Report) -> Response[Any]:
    return Response(
        # Without the byte order mark, Excel doesn't take the file for UTF-8.
        csv_text(made.columns, made.table()).encode("utf-8-sig"),
        media_type="text/csv",
        headers={"content-disposition": f'attachment; filename="{name}.csv"'},
    )
