"""Which candidates aren't worth a place, by their chances and those of their longer lines."""

import numpy as np

from stream.core.compiling import Struct, compiled
from stream.index.layout import (
    FOLLOWED,
    SPACE,
)
from stream.index.search import fact, weight
from stream.suggest.typos import UNFINISHED
from stream.suggest.work import (
    GUESS,
    REAL,
    ROTATIONS,
    SEARCHES,
    byte_at,
)

FIRST_PAGE = 10
# Searches almost never end on a line when this share of its voters went on.
GOES_ON = 0.9
# The line that is already in the box saves nothing, so it comes last.
_AS_TYPED = 1e-4


@compiled
def prune(work: Struct, count: int, prior: float) -> int:
    """Take the chance from candidates that aren't shown, whatever their text. Gives those left."""
    left = 0
    typed = work.line_end - work.partial
    no_guesses = work.params.catalogue.rows > 0 or work.params.guess_chance >= 1
    for place in range(count):
        candidate = work.candidates[place]
        as_typed = candidate.end - candidate.start == typed
        if as_typed and work.is_corrected and (candidate.standing == REAL or work.near_count):
            # The scorer knows only unfinished text, and a correction is mostly a whole word.
            work.chances[place] = (
                prior * candidate.share / (candidate.share + UNFINISHED * (1 - candidate.share))
            )
        elif as_typed:
            work.chances[place] *= _AS_TYPED * (candidate.standing == REAL)
        if candidate.standing == GUESS and (no_guesses or not _is_likely(work, place, count)):
            work.chances[place] = 0
        left += work.chances[place] > 0
    return left


@compiled
def _is_likely(work: Struct, place: int, count: int) -> bool:
    """A guess is right too if the user wants one of its longer lines."""
    chance, least = work.chances[place], work.params.guess_chance
    for other in range(count if least / 3 < chance < least else 0):
        chance += work.chances[other] * _lengthens(
            work, work.candidates[other], work.candidates[place]
        )
    return bool(chance >= least)


@compiled
def _lengthens(work: Struct, longer: Struct, candidate: Struct) -> bool:
    size = candidate.end - candidate.start
    unused = np.uint64(8 * max(0, 8 - max(size, 1)))
    if longer.end - longer.start <= size or (longer.first_bytes ^ candidate.first_bytes) >> unused:
        return False
    table, its_table = (
        work.params.sources[candidate.source].table,
        work.params.sources[longer.source].table,
    )
    same = min(size, 8)
    while same < size and byte_at(table, candidate.start + same) == byte_at(
        its_table, longer.start + same
    ):
        same += 1
    return same == size and byte_at(its_table, longer.start + size) == SPACE


@compiled
def gives_way(work: Struct, candidate: Struct, rivals_end: int) -> bool:
    """Whether searches almost never end on a line, while a longer one is on the first page."""
    table = work.params.sources[candidate.source].table
    searched, best, is_listed = 0, 0.0, False
    for place in range(rivals_end):
        other = work.candidates[place]
        if _lengthens(work, other, candidate):
            best, is_listed = max(best, work.chances[place]), is_listed or other.is_listed > 0
            if other.kind == SEARCHES and other.source == candidate.source:
                searched += weight(table, table.windows - 1, other.row)
    going_on = max(
        searched, fact(table, candidate.row, FOLLOWED) if candidate.kind < ROTATIONS else 0
    )
    if going_on < GOES_ON * weight(table, table.windows - 1, candidate.row):
        return False
    ahead = work.listed_count
    for place in range(rivals_end):
        ahead += work.chances[place] > best
    return is_listed or (best > 0 and ahead < FIRST_PAGE)
