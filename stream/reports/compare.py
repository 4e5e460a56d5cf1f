"""What is more common in one body of searches than in another."""

from collections import Counter
from typing import NamedTuple

from stream.ranking.significance import SIGNIFICANT_G2, log_likelihood, log_ratio
from stream.reports.frequencies import title_of
from stream.reports.grouping import GROUP_NOTE, group_key, grouped
from stream.reports.options import ReportOptions
from stream.reports.report import Cell, Report, rows_of, share, significant
from stream.reports.snapshot import Snapshot

_COLUMNS = [
    *("text", "more_in", "count_a", "count_b", "relative_a", "relative_b"),
    *("log_likelihood", "log_ratio"),
]


class Side(NamedTuple):
    name: str
    snapshot: Snapshot
    # A shorter window of the same searches, whose voters are left out.
    without: Snapshot | None = None

    def grams(self, kind: str, options: ReportOptions) -> dict[str, int]:
        grams = self.snapshot.grams(kind)
        if self.without is not None:
            earlier = Counter(grams) - Counter(self.without.grams(kind))
            grams = {text: n for text, n in earlier.items() if n >= self.snapshot.floor}
        return options.without_stop_words(grams, self.snapshot)


def compare_report(a: Side, b: Side, kind: str, options: ReportOptions) -> Report:
    grams_a, grams_b = a.grams(kind, options), b.grams(kind, options)
    total_a, total_b = sum(grams_a.values()), sum(grams_b.values())
    prefix = options.folded_prefix(kind, a.snapshot)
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
