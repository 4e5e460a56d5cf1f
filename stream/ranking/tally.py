"""Sums over the grams of one prefix, packed in one integer so that an update is one addition."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from stream.core.gram import Counts
from stream.ranking.views import View

_BITS = 64
_MASK = (1 << _BITS) - 1


class Tally(NamedTuple):
    weight: int
    voters: int
    # As `voters`, with those of the grams that the view leaves out.
    votes: int
    grams: int
    # Grams with a count of 1, 2, 3 and 4, which Kneser-Ney's discounts come from.
    ones: int
    twos: int
    threes: int
    fours: int


_VIEW_BITS = _BITS * len(Tally._fields)


def packer(views: Sequence[View]) -> Callable[[Counts], int]:
    """A function from one gram's counts to its share of every view's tally."""

    @lru_cache(1 << 13)
    def pack(counts: Counts) -> int:
        packed = 0
        for view in reversed(views):
            weight, votes = view.weigh(counts), counts[view.window]
            share = votes << 2 * _BITS
            if weight:
                share |= weight | votes << _BITS | 1 << 3 * _BITS
                if votes <= 4:
                    share |= 1 << (3 + votes) * _BITS
            packed = packed << _VIEW_BITS | share
        return packed

    return pack


def unpack(packed: int, view: int) -> Tally:
    packed >>= view * _VIEW_BITS
    return Tally._make([packed >> shift & _MASK for shift in range(0, _VIEW_BITS, _BITS)])


def unpack_weight(packed: int, view: int) -> int:
    return packed >> view * _VIEW_BITS & _MASK
