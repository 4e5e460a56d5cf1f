"""A view turns a gram's counts into the one weight that it is ranked by; 0 leaves it out."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from stream.core.gram import Counts

# Few different counts exist, so weighing is mostly a look in a table.
_REMEMBERED = 1 << 14


class View(NamedTuple):
    weigh: Callable[[Counts], int]
    # No weight is more than this many times the count in the longest window.
    most_per_voter: int
    # The window that gives a gram's count, as opposed to its weight.
    window: int


def window_view(window: int, floor: int) -> View:
    """The count in one window."""

    @lru_cache(_REMEMBERED)
    def weigh(counts: Counts) -> int:
        return counts[window] if counts[window] >= floor else 0

    return View(weigh, 1, window)


def blended_view(windows_s: Sequence[int], floor: int) -> View:
    """All windows added up, the shorter ones with a bonus, so that what is rising ranks higher.

    A window adds nothing while it is under the floor: one user's search moves no ranking.
    """
    bonuses = [round((windows_s[-1] / seconds) ** (1 / 3)) for seconds in windows_s]

    @lru_cache(_REMEMBERED)
    def weigh(counts: Counts) -> int:
        pairs = zip(bonuses, counts, strict=True)
        return sum([bonus * count for bonus, count in pairs if count >= floor])

    return View(weigh, sum(bonuses), len(windows_s) - 1)


_BURST_SCALE = 1_000


def burst_view(window: int, floor: int) -> View:
    """Observed squared over expected, but for a factor that all grams share: who may be a trend."""

    @lru_cache(_REMEMBERED)
    def weigh(counts: Counts) -> int:
        recent = counts[window]
        return _BURST_SCALE * recent * recent // max(counts[-1], recent) if recent >= floor else 0

    return View(weigh, _BURST_SCALE, window)
