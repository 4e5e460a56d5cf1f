"""The commonest grams of a kind: as a table for `top`, and as a bare list for GET /top."""

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import MAX_ORDER
from stream.reports.frequencies import entity_report, frequency_report
from stream.reports.misspellings import misspelling_report
from stream.reports.options import ReportOptions
from stream.reports.report import Report
from stream.reports.snapshot import Snapshot
from stream.reports.strategy import expert_report, strategy_report
from stream.store.totals import Totals
from stream.text.expert_kinds import EXPERT_KINDS

FREQUENCY_KINDS = ("query", *map(str, range(1, MAX_ORDER + 1)), "zero-hits")
_OTHER_REPORTS = {
    "misspellings": misspelling_report,
    "entity": entity_report,
    "strategy": strategy_report,
}
TOP_KINDS = (*FREQUENCY_KINDS, *_OTHER_REPORTS, *EXPERT_KINDS)
COMPARABLE_KINDS = (*FREQUENCY_KINDS, "entity", *EXPERT_KINDS)


class GramCount(msgspec.Struct, gc=False, omit_defaults=True):
    text: str
    count: int
    type: str | None = None


def top_grams(snapshot: Snapshot, kind: str, prefix: str, limit: int) -> list[GramCount]:
    """With no shares to work out, it reads only the grams that it lists."""
    ranked = snapshot.commonest(kind, prefix, limit)
    if kind in EXPERT_KINDS:
        return [GramCount(text, count) for text, count in ranked]
    if kind == "entity":
        entities = ((*text.partition("\t"), count) for text, count in ranked)
        display = snapshot.tokenizer.display
        return [GramCount(display(text), count, label) for text, _, label, count in entities]
    return [GramCount(snapshot.written(kind, text), count) for text, count in ranked]


def top_report(
    snapshot: Snapshot, kind: str, options: ReportOptions, totals: Totals | None = None
) -> Report:
    if kind not in TOP_KINDS:
        raise QuerygramError(f"there is no kind {kind!r}: the kinds are {', '.join(TOP_KINDS)}")
    if kind in FREQUENCY_KINDS:
        return frequency_report(snapshot, kind, options, totals)
    if options.group or options.stop_words == "drop":
        raise QuerygramError(f"grouping and stop words apply to searches and n-grams, not {kind}")
    if kind in EXPERT_KINDS:
        return expert_report(snapshot, kind, options)
    return _OTHER_REPORTS[kind](snapshot, options)
