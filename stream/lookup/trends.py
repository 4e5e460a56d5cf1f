"""Searches that are far more common in a short window than in the rest of the longest."""

from collections.abc import Iterator

import msgspec

from stream.core.gram import QUERY, Gram
from stream.ranking.index import DEEPEST, GramIndex
from stream.ranking.significance import SIGNIFICANT_G2, log_likelihood, log_ratio

# At least twice as common as before.
_LEAST_LOG_RATIO = 1.0


class Trend(msgspec.Struct, gc=False):
    gram: Gram
    count: int
    g2: float
    log_ratio: float


def trends(index: GramIndex, prefix: str, window: int, burst_view: int) -> Iterator[Trend]:
    """The significant rises in one window, strongest first."""
    longest = max(view.window for view in index.views)
    recent_total, total = (_traffic(index, w) for w in (window, longest))
    earlier_total = total - recent_total
    found = []
    for gram, _ in index.top(QUERY + prefix, burst_view, DEEPEST) if earlier_total > 0 else []:
        recent = index.count(gram, window)
        table = recent, recent_total, index.count(gram, longest) - recent, earlier_total
        effect = log_ratio(*table)
        if effect >= _LEAST_LOG_RATIO and (g2 := log_likelihood(*table)) >= SIGNIFICANT_G2:
            found.append(Trend(gram, recent, g2, effect))
    return iter(sorted(found, key=lambda trend: (-trend.g2, trend.gram)))


def _traffic(index: GramIndex, window: int) -> int:
    return index.tally(QUERY, window).votes
