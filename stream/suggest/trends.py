"""Searches that are far more common in a short window than in the rest of the longest."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from stream.core.compiling import Array
from stream.core.count_config import format_window
from stream.core.gram import QUERY, Gram
from stream.index.grams import Grams, heaviest
from stream.reports.significance import SIGNIFICANT_G2, log_likelihood, log_ratio
from stream.suggest.work import DEEPEST

# At least twice as common as before.
_LEAST_LOG_RATIO = 1.0
_HALVINGS = 30


class Trend(NamedTuple):
    gram: Gram
    count: int  # type: ignore[assignment]
    earlier: int
    g2: float
    log_ratio: float

    def reason(self, window_s: int) -> str:
        recently = f"in the last {format_window(window_s)}"
        if not self.earlier:
            return f"All who searched for it did so {recently}."
        return f"{2**self.log_ratio:,.1f} times as common {recently} as before."


class _Window(NamedTuple):
    recent: Array
    earlier: Array
    # Observed squared over expected, but for a factor that all share: who may be a trend.
    bursts: Array
    recent_total: float
    earlier_total: int


class Trends:
    def __init__(self, grams: Grams) -> None:
        self._grams = grams
        self._low, self._high = grams.span(QUERY)
        self._windows: dict[int, _Window] = {}
        self._of_all: dict[int, list[Trend]] = {}

    def starting(self, prefix: str, window: int) -> list[Trend]:
        """The significant rises in one window, strongest first."""
        if not prefix and window in self._of_all:
            return self._of_all[window]
        found = sorted(self._rises(prefix, window), key=lambda trend: (-trend.g2, trend.gram))
        return found if prefix else self._of_all.setdefault(window, found)

    def _rises(self, prefix: str, number: int) -> Iterator[Trend]:
        window = self._windows.get(number) or self._windows.setdefault(
            number, self._measure(number)
        )
        low, high = (row - self._low for row in self._grams.span(QUERY + prefix))
        for at in heaviest(window.bursts[low:high], DEEPEST) if window.earlier_total else []:
            recent, earlier = int(window.recent[low + at]), int(window.earlier[low + at])
            table = recent, window.recent_total, earlier, window.earlier_total
            effect = log_ratio(*table)
            if effect >= _LEAST_LOG_RATIO and (g2 := log_likelihood(*table)) >= SIGNIFICANT_G2:
                yield Trend(self._grams.gram(self._low + low + at), recent, earlier, g2, effect)

    def _measure(self, window: int) -> _Window:
        grams, low, high = self._grams, self._low, self._high
        longest = grams.table.weights[grams.longest, low:high].astype(np.int64)
        recent = grams.weights(low, high, window).astype(np.int64)
        earlier = longest - grams.table.weights[window, low:high]
        total = _recent_total(recent, earlier, grams.table.sizes.floor)
        return _Window(recent, earlier, recent**2 / longest, total, int(earlier.sum()))


def _recent_total(recent: Array, earlier: Array, floor: int) -> float:
    """The window's votes, with an estimate in the place of those that are under the floor in it.

    One person who repeats every popular search would otherwise swell the total, and bury all
    trends. So a search's recent votes are taken to be Poisson, at one rate for each earlier vote,
    and the rate is the likeliest one, given only which searches stay under the floor.
    """
    seen, is_under = int(recent.sum()), recent == 0
    sizes, numbers = np.unique(earlier[is_under & (earlier > 0)], return_counts=True)
    if not seen or not len(sizes):
        return seen
    votes = np.arange(floor)[:, None]
    log_factorials = np.log(votes.clip(1)).cumsum(axis=0)

    def total_at(log_rate: float) -> float:
        log_chances = votes * (np.log(sizes) + log_rate) - log_factorials
        chances = np.exp(log_chances - log_chances.max(axis=0))
        return seen + float(numbers @ ((votes * chances).sum(axis=0) / chances.sum(axis=0)))

    everyone = int(earlier.sum())
    low, high = log(seen / everyone), log((seen + floor * numbers.sum()) / everyone)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if total_at(middle) > everyone * np.exp(middle) else (low, middle)
        )
    return total_at(low)
