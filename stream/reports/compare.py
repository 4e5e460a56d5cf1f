"""What is more common in one body of searches than in another."""

from collections import Counter
from typing import NamedTuple

from stream.core.count_config import format_windows
from stream.core.errors import QuerygramError
from stream.index.index import Index
from stream.reports.frequencies import title_of
from stream.reports.grouping import GROUP_NOTE, group_key, grouped
from stream.reports.options import ReportOptions
from stream.reports.report import Cell, Report, rows_of, share, significant
from stream.reports.significance import SIGNIFICANT_G2, log_likelihood, log_ratio
from stream.reports.snapshot import Snapshot

_COLUMNS = [
    *("text", "more_in", "count_a", "count_b", "relative_a", "relative_b"),
    *("log_likelihood", "log_ratio"),
]
_UNEQUAL_NOTE = "The floor hides more of the smaller side, so common words seem commoner there."
_SEGMENTS_NAMED = 10


class Side(NamedTuple):
    name: str
    snapshot: Snapshot
    # A shorter window of the same searches, whose voters are left out.
    without: Snapshot | None = None

    def counted(self, kind: str, options: ReportOptions) -> tuple[dict[str, int], int]:
        """The grams at or over the floor, and the total.

        The total takes in the same grams in every window. Otherwise the few that reach the floor
        in a short window would all seem far more common there.
        """
        grams = Counter(self.snapshot.grams(kind, least=1))
        if self.without is not None:
            grams -= Counter(self.without.grams(kind, least=1))
        kept = options.without_stop_words(grams, self.snapshot)
        return {t: n for t, n in kept.items() if n >= self.snapshot.floor}, sum(kept.values())


def compare_report(a: Side, b: Side, kind: str, options: ReportOptions) -> Report:
    (grams_a, total_a), (grams_b, total_b) = a.counted(kind, options), b.counted(kind, options)
    prefix = a.snapshot.folded_prefix(kind, options.prefix)
    groups = grouped(Counter(grams_a) + Counter(grams_b), group_key(options.group, a.snapshot))
    tested = []
    for texts in groups.values() if total_a and total_b else ():
        if any(text.startswith(prefix) for text in texts):
            count_a, count_b = (sum(g.get(text, 0) for text in texts) for g in (grams_a, grams_b))
            cells = (
                count_a or _at_most(a.snapshot.floor, count_b * total_a / total_b),
                total_a,
                count_b or _at_most(b.snapshot.floor, count_a * total_b / total_a),
                total_b,
            )
            tested.append((log_likelihood(*cells), texts[0], log_ratio(*cells), count_a, count_b))
    tested.sort(key=lambda test: (-round(test[0], 9), test[1]))

    unequal = max(total_a, total_b) > 2 * min(total_a, total_b)
    table = [
        (
            (a if text in grams_a else b).snapshot.written(kind, text).replace("\t", ": "),
            None if g2 < 1e-9 else a.name if count_a * total_b > count_b * total_a else b.name,
            *(_shown(a, count_a, count_a), _shown(b, count_b, count_b)),
            _shown(a, count_a, share(count_a, total_a)),
            _shown(b, count_b, share(count_b, total_b)),
            significant(round(g2, 9)),
            significant(round(effect, 9)),
        )
        for g2, text, effect, count_a, count_b in tested[options.first_rows]
    ]
    return Report(
        title=f"{title_of(kind)}: {a.name} against {b.name}",
        columns=_COLUMNS,
        rows=rows_of(_COLUMNS, table),
        summary={
            "a": a.name,
            "b": b.name,
            "tokens_a": total_a,
            "tokens_b": total_b,
            "significant": sum(test[0] >= SIGNIFICANT_G2 for test in tested),
        },
        notes=[
            f"A log-likelihood over {SIGNIFICANT_G2} is significant at p < 0.001.",
            *(
                f"{s.name} has nothing to compare."
                for s, n in [(a, total_a), (b, total_b)]
                if not n
            ),
            *(f"{s.name} is without the last {s.without.window}." for s in (a, b) if s.without),
            *a.snapshot.floor_notes(),
            *[_UNEQUAL_NOTE] * (a.snapshot.floor > 1 and unequal and not (a.without or b.without)),
            *[GROUP_NOTE] * bool(options.group),
        ],
        chart="log_likelihood",
    )


def _at_most(floor: int, expected: float) -> float:
    """A hidden count is taken to be as ordinary as it could be, so the floor makes no findings."""
    return min(floor - 1, expected)


def _shown(side: Side, count: int, value: Cell) -> Cell:
    """Under a floor, a missing gram's count is unknown, not zero."""
    return value if count or side.snapshot.floor == 1 else None


def store_sides(
    index: Index, name_a: str, name_b: str, segment: str, window: str | None
) -> tuple[Side, Side]:
    """The test needs separate samples, so the longer of two windows leaves the shorter out."""
    a, b = (store_side(index, name, segment, window) for name in (name_a, name_b))
    if a.snapshot.segment != b.snapshot.segment:
        return a, b
    if a.snapshot.window_s == b.snapshot.window_s:
        raise QuerygramError(f"{a.name} and {b.name} are the same searches")
    if a.snapshot.window_s > b.snapshot.window_s:
        return a._replace(without=b.snapshot), b
    return a, b._replace(without=a.snapshot)


def store_side(index: Index, name: str, segment: str, window: str | None) -> Side:
    """`name` is a segment, seen in `window`, or else a window of `segment`."""
    segments = index.segment_names()
    if name in segments:
        return Side(name, Snapshot(index.segment(name), window))
    try:
        index.config.window_number(name)
    except QuerygramError:
        listed = ", ".join(segments[:_SEGMENTS_NAMED]) or "none"
        raise QuerygramError(
            f"{name[:80]!r} is neither a window ({format_windows(index.config.windows_s)}) nor a "
            f"segment with counts over the floor ({listed})"
        ) from None
    return Side(name, Snapshot(index.segment(segment), name))
