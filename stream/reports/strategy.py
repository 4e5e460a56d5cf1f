"""How experts search: their operators and fields, and the terms that go with each."""

from collections import defaultdict

from stream.reports.frequencies import title_of
from stream.reports.options import ReportOptions
from stream.reports.report import Cell, Report, rows_of, share
from stream.reports.snapshot import Snapshot

_TERMS_SHOWN = 5
# What the two parts of a compound gram are.
_PARTS = {
    "field-term": ["field", "term"],
    "operator-term": ["operator", "term"],
    "combined": ["term", "with"],
    "term-form": ["term", "form"],
}
_TERMS_OF = {"operator": "operator-term", "field": "field-term"}


def strategy_report(snapshot: Snapshot, options: ReportOptions) -> Report:
    """Operators, fields and their sequences in one table. The limit is for each of the three."""
    table: list[tuple[Cell, ...]] = []
    summary: dict[str, Cell] = {}
    for kind in ("operator", "field", "sequence"):
        grams = snapshot.grams(kind)
        tokens = sum(grams.values())
        summary[f"{kind}s"] = len(grams)
        terms = _usual_terms(snapshot, _TERMS_OF[kind]) if kind in _TERMS_OF else {}
        table += [
            (text, kind, count, share(count, tokens), ", ".join(terms.get(text, ())))
            for text, count in snapshot.commonest(kind, options.prefix, options.limit)
        ]
    columns = ["text", "kind", "count", "relative", "terms"]
    return Report(
        title="Search strategy",
        columns=columns,
        rows=rows_of(columns, table),
        summary=summary,
        notes=snapshot.floor_notes(),
        chart="count",
    )


def expert_report(snapshot: Snapshot, kind: str, options: ReportOptions) -> Report:
    """All of one kind that expert syntax counts."""
    grams = snapshot.grams(kind)
    tokens = sum(grams.values())
    columns = [*_PARTS.get(kind, ["text"]), "count", "relative"]
    table: list[list[Cell]] = [
        [*map(snapshot.tokenizer.display, text.split("\t")), count, share(count, tokens)]
        for text, count in snapshot.commonest(kind, options.prefix, options.limit)
    ]
    return Report(
        title=title_of(kind),
        columns=columns,
        rows=rows_of(columns, table),
        summary={"types": len(grams), "tokens": tokens},
        notes=snapshot.floor_notes(),
        chart="count",
    )


def _usual_terms(snapshot: Snapshot, kind: str) -> dict[str, list[str]]:
    terms: dict[str, list[str]] = defaultdict(list)
    for text, _ in snapshot.commonest(kind):
        name, _, term = text.partition("\t")
        if len(terms[name]) < _TERMS_SHOWN:
            terms[name].append(snapshot.tokenizer.display(term))
    return terms
