"""A view turns a gram's counts into the one weight that it is ranked by; 0 leaves it out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from stream.core.gram import Numbers

_BURST_SCALE = 1_000


class View(NamedTuple):
    weigh: Callable[[Numbers], Numbers]
    # No weight is more than this many times the count in the longest window.
    most_per_voter: int
    # The window that gives a gram's count, as opposed to its weight.
    window: int


def window_view(window: int, floor: int) -> View:
    """The count in one window."""
    return View(lambda counts: _shown(counts[window], floor), 1, window)


def blended_view(windows_s: Sequence[int], floor: int) -> View:
    """All windows added up, the shorter ones with a bonus, so that what is rising ranks higher.

    A window adds nothing while it is under the floor: one user's search moves no ranking.
    """
    bonuses = np.array([round((windows_s[-1] / seconds) ** (1 / 3)) for seconds in windows_s])
    return View(lambda counts: bonuses @ _shown(counts, floor), bonuses.sum(), len(windows_s) - 1)


def burst_view(window: int, floor: int) -> View:
    """Observed squared over expected, but for a factor that all grams share: who may be a trend."""

    def weigh(counts: Numbers) -> Numbers:
        recent = _shown(counts[window], floor)
        return np.array(_BURST_SCALE * recent.astype(float) ** 2 // counts[-1].clip(1), np.int64)

    return View(weigh, _BURST_SCALE, window)


def _shown(counts: Numbers, floor: int) -> Numbers:
    return np.where(counts >= floor, counts, 0)
