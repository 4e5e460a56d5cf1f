"""Frequency tables of whole searches, n-grams and entities."""

from collections.abc import Callable

from stream.reports.grouping import GROUP_NOTE, group_key, grouped
from stream.reports.options import ReportOptions
from stream.reports.report import Cell, Report, rows_of, share
from stream.reports.snapshot import Snapshot
from stream.store.totals import Totals

_TITLES = {
    "query": "Searches",
    "zero-hits": "Searches that found nothing",
    "1": "Words",
    "2": "Bigrams",
    "3": "Trigrams",
}
_FORMS_SHOWN = 5


def title_of(kind: str) -> str:
    return _TITLES.get(kind, f"{kind}-grams" if kind.isdecimal() else kind.capitalize())


def frequency_report(
    snapshot: Snapshot, kind: str, options: ReportOptions, totals: Totals | None = None
) -> Report:
    """`relative` is a share of all tokens of the kind; `conditional`, of the words before.

    `totals` lets the shares take in what the floor hides.
    """

    def all_tokens(kind: str) -> int:
        if totals is None:
            return sum(snapshot.grams(kind).values())
        votes = totals.votes.get(snapshot.letter(kind))
        return votes[snapshot.config.windows_s.index(snapshot.window_s)] if votes else 0

    shown = snapshot.grams(kind)
    grams = options.without_stop_words(shown, snapshot)
    key = group_key(options.group, snapshot)
    groups = grouped(grams, key)
    counts = _totals(groups, grams)
    hidden = max(0, all_tokens(kind) - sum(shown.values()))
    tokens = sum(counts.values()) + hidden
    prefix = snapshot.folded_prefix(kind, options.prefix)
    wanted = [name for name, texts in groups.items() if any(t.startswith(prefix) for t in texts)]
    wanted.sort(key=lambda name: (-counts[name], groups[name][0]))

    contexts = _contexts(snapshot, kind, key)
    rows = []
    for name in wanted[options.first_rows]:
        forms = [snapshot.written(kind, text) for text in groups[name][:_FORMS_SHOWN]]
        count = counts[name]
        row: dict[str, Cell] = {"text": forms[0], "count": count, "relative": share(count, tokens)}
        if contexts is not None:
            context = contexts.get(key(groups[name][0].rpartition(" ")[0]))
            row["conditional"] = share(count, context) if context else None
        if options.group:
            row["forms"] = ", ".join(forms)
        rows.append(row)

    notes = snapshot.floor_notes() + [GROUP_NOTE] * bool(options.group)
    if hidden:
        notes.append(f"The tokens and the shares take in {hidden:,} that are hidden.")
    summary: dict[str, Cell] = {"types": len(counts), "tokens": tokens}
    if kind == "zero-hits":
        empty = all_tokens(kind)
        is_known = empty or totals is None or totals.has_hits
        summary["share_of_searches"] = (
            share(empty, empty + all_tokens("query")) if is_known else "unknown"
        )
        notes += ["A search is listed here if its `hits` is 0."] * (not grams)
    columns = ["text", "count", "relative"] + ["conditional"] * (contexts is not None)
    return Report(
        title=title_of(kind),
        columns=columns + ["forms"] * bool(options.group),
        rows=rows,
        summary=summary,
        notes=notes,
        chart="count",
    )


def entity_report(
    snapshot: Snapshot, options: ReportOptions, is_known: Callable[[str], bool] | None = None
) -> Report:
    """The entities that were searched for; with `is_known`, only the others."""
    grams = snapshot.grams("entity")
    tokens = sum(grams.values())
    table = []
    for gram, count in snapshot.commonest("entity", options.prefix):
        text, _, entity_type = gram.partition("\t")
        if not (is_known and is_known(text)):
            table.append(
                (snapshot.written("query", text), entity_type, count, share(count, tokens))
            )
    columns = ["text", "type", "count", "relative"]
    hint = "Entities are counted only while --entity-model is set."
    return Report(
        title="New entities" if is_known else "Entities",
        columns=columns,
        rows=rows_of(columns, table[options.first_rows]),
        summary={"types": len(table), "tokens": sum(row[2] for row in table)},
        notes=snapshot.floor_notes() + [hint] * (not grams),
        chart="count",
    )


def _totals(groups: dict[str, list[str]], grams: dict[str, int]) -> dict[str, int]:
    return {name: sum(grams[text] for text in texts) for name, texts in groups.items()}


def _contexts(snapshot: Snapshot, kind: str, key: Callable[[str], str]) -> dict[str, int] | None:
    """The counts of the grams that are one word shorter, if there are such."""
    if not kind.isdecimal() or kind == "1":
        return None
    shorter = snapshot.grams(str(int(kind) - 1))
    return _totals(grouped(shorter, key), shorter)
