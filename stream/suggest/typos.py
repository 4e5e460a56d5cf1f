"""What a mistyped word stands for. The sorted words are walked as a trie, with an edit or two."""

import numpy as np

from stream.core.compiling import Struct, compiled
from stream.index.layout import SPACE, starts
from stream.index.search import first_from, mass, narrow, narrow_by, peak, row_of, weight
from stream.suggest.prefilter import is_non_word
from stream.suggest.work import MOST_NEAR, WORDS, byte_at

SHORTEST_TYPO = 3
# From this many letters on a word may hold two edits.
LONG_WORD = 7
LONGEST_TYPO = 40
# The odds of a slip. A letter too many, and a wrong first letter, are rarer than the others.
_EDIT, _RARER = 0.01, 0.5
# What a longer word weighs, beside one that the corrected text is whole.
UNFINISHED = 0.1
_MOST_STEPS = 4_000
_SHORTEST_BEGINNING = 5
_SHORTEST_SWAPPED, _FAR_COMMONER = 5, 20
# The sort of edits on the way to a range.
_PLAIN, _UNUSUAL, _SWAPPED = 0, 1, 2


@compiled
def letters_of(work: Struct, start: int, end: int) -> int:
    """0 for a text that is never corrected: `5x7` is no slip for `5x6`."""
    letters = 0
    for at in range(start, end):
        byte = byte_at(work.arena, at)
        if 0x30 <= byte <= 0x39:
            return 0
        letters += byte >> 6 != 2
    return letters if SHORTEST_TYPO <= letters <= LONGEST_TYPO else 0


@compiled
def is_known(work: Struct, start: int, end: int, whole: bool) -> bool:
    """Whether a text is a word that isn't a known slip or, unless `whole`, begins one."""
    for number in range(work.params.source_count):
        source = work.params.sources[number]
        table, depth = source.table, source.depth[WORDS]
        low, high = narrow(
            table, source.low[WORDS], source.high[WORDS], depth, work.arena, start, end
        )
        if low < high and whole:
            high = low + (byte_at(table, starts(table)[low] + depth + end - start) == 0)
        found = peak(table, source.rank_view, low, high)
        if found:
            row = row_of(found)
            if not is_non_word(
                work.params, table, starts(table)[row] + depth, starts(table)[row + 1] - 1
            ):
                return True
    return False


@compiled
def find_near(work: Struct, kind: int, start: int, end: int, whole: bool) -> None:
    """Fill `work.near`, likeliest first. Two edits are tried only if one finds nothing."""
    letters, work.near_count = letters_of(work, start, end), 0
    for reach in range(1, 1 + (letters > 0) + (letters >= LONG_WORD)):
        for number in range(work.params.source_count):
            _walk(work, number, kind, start, end, reach, whole)
            if reach == 1 and kind == WORDS and work.params.order > 1:
                _split(work, number, start, end, whole)
        if work.near_count:
            break


@compiled
def find_swapped(work: Struct, start: int, end: int) -> None:
    """As `find_near` for a text that begins some rare word: far commoner ones, but for a swap."""
    live, work.near_count = work.params.sources[0], 0
    table, top = live.table, live.depth[WORDS]
    low, high, at = live.low[WORDS], live.high[WORDS], start
    if letters_of(work, start, end) < _SHORTEST_SWAPPED:
        return
    while low < high and at < end:
        after, depth = _letter_end(work.arena, at), top + at - start
        if after < end:
            first, last, second = _swapped(work, table, low, high, depth, at)
            first, last = narrow(table, first, last, depth + second - at, work.arena, second, end)
            _note(work, 0, top, first, last, top + end - start, 1.0, True)
        low, high = narrow(table, low, high, depth, work.arena, at, after)
        at = after
    if work.near_count and work.near[0].chance < _FAR_COMMONER * mass(
        table, live.rank_view, low, high
    ):
        work.near_count = 0
    if work.near_count and is_known(work, start, end, True):
        work.near_count = 0


@compiled
def _swapped(
    work: Struct, table: Struct, low: int, high: int, depth: int, at: int
) -> tuple[int, int, int]:
    """The rows that go on with the next two typed letters swapped, and where those end."""
    after = _letter_end(work.arena, at)
    second = _letter_end(work.arena, after)
    low, high = narrow(table, low, high, depth, work.arena, after, second)
    low, high = narrow(table, low, high, depth + second - after, work.arena, at, after)
    return low, high, second


@compiled
def _letter_end(source: Struct, at: int) -> int:
    byte = byte_at(source, at)
    return at + 1 + (byte >= 0xC0) + (byte >= 0xE0) + (byte >= 0xF0)


@compiled
def _walk(
    work: Struct, number: int, kind: int, start: int, end: int, reach: int, whole: bool
) -> None:
    """Each step is a range, its depth, the place in the typed text, the edits, and their sort."""
    source, arena = work.params.sources[number], work.arena
    table, top, letters = source.table, source.depth[kind], letters_of(work, start, end)
    size = _push(work, 0, source.low[kind], source.high[kind], top, start, 0, _PLAIN)
    for _ in range(_MOST_STEPS):
        if not size:
            break
        size -= 1
        low, high, depth = work.stack[size, 0], work.stack[size, 1], work.stack[size, 2]
        at, edits, sort = work.stack[size, 3], work.stack[size, 4], work.stack[size, 5]
        if edits == reach:
            low, high = narrow(table, low, high, depth, arena, at, end)
            odds = _EDIT**edits * (_RARER if sort == _UNUSUAL else 1.0)
            # Many words begin with a short text but for one letter, or with any but for its last.
            # There only a swap leads to longer words. Three letters allow no other edit at all.
            is_vague = (at == end or letters < _SHORTEST_BEGINNING) and sort != _SWAPPED
            if letters > SHORTEST_TYPO or sort == _SWAPPED or kind != WORDS:
                _note(work, number, top, low, high, depth + end - at, odds, whole or is_vague)
            continue
        after = min(_letter_end(arena, at), end)
        if at < end:
            first, last = narrow(table, low, high, depth, arena, at, after)
            size = _push(work, size, first, last, depth + after - at, after, edits, sort)
        # Two edits among the first letters would leave nothing to go by.
        if edits and at - start < 2:
            continue
        if at < end:
            size = _push(work, size, low, high, depth, after, edits + 1, _UNUSUAL)
        if after < end:
            first, last, second = _swapped(work, table, low, high, depth, at)
            size = _push(
                work,
                size,
                first,
                last,
                depth + second - at,
                second,
                edits + 1,
                _SWAPPED,
            )
        # Thousands of letters can start a word in some scripts.
        if at == start and (reach > 1 or byte_at(arena, at) >= 0xE4):
            continue
        while low < high and (at < end or whole):
            own = starts(table)[low] + depth
            letter = _letter_end(table, own) - own
            if letter == 1:
                last = first_from(table, low + 1, high, depth, byte_at(table, own) + 1)
            else:
                last = narrow(table, low, high, depth, table, own, own + letter)[1]
            if byte_at(table, own) > SPACE:
                first_letter = _UNUSUAL if at == start else sort & _UNUSUAL
                size = _push(work, size, low, last, depth + letter, at, edits + 1, first_letter)
                if at < end:
                    size = _push(
                        work, size, low, last, depth + letter, after, edits + 1, first_letter
                    )
            low = last


@compiled
def _push(
    work: Struct, size: int, low: int, high: int, depth: int, at: int, edits: int, sort: int
) -> int:
    if low == high or size == len(work.stack):
        return size
    work.stack[size, 0], work.stack[size, 1], work.stack[size, 2] = low, high, depth
    work.stack[size, 3], work.stack[size, 4], work.stack[size, 5] = at, edits, sort
    return size + 1


@compiled
def _split(work: Struct, number: int, start: int, end: int, whole: bool) -> None:
    """Counted pairs of words that the text is, but for the space."""
    source = work.params.sources[number]
    table, low, high, top = source.table, source.low[2], source.high[2], source.depth[2]
    for cut in range(start + 1, end):
        low, high = narrow_by(table, low, high, top + cut - start - 1, byte_at(work.arena, cut - 1))
        first, last = narrow_by(table, low, high, top + cut - start, SPACE)
        first, last = narrow(table, first, last, top + cut - start + 1, work.arena, cut, end)
        _note(
            work,
            number,
            top,
            first,
            last,
            top + end - start + 1,
            _EDIT * _RARER,
            whole or end - cut < 3,
        )


@compiled
def _note(
    work: Struct, number: int, top: int, low: int, high: int, depth: int, odds: float, whole: bool
) -> None:
    """Keep a range among the likeliest. Its text is the bytes from `top` to `depth` of its keys."""
    if low == high:
        return
    source = work.params.sources[number]
    table = source.table
    start, end = starts(table)[low] + top, starts(table)[low] + depth
    exact = weight(table, source.rank_view, low) if byte_at(table, end) == 0 else 0
    longer = 0 if whole else mass(table, source.rank_view, low, high) - exact
    exact *= not is_non_word(work.params, table, start, end)
    chance = odds * (exact + UNFINISHED * longer)
    if not chance:
        return
    place = 0
    while place < work.near_count and (
        work.near[place].start != start or work.near[place].end != end
    ):
        place += 1
    if place == work.near_count < MOST_NEAR:
        work.near_count += 1
    else:
        place = min(place, MOST_NEAR - 1)
        if chance <= work.near[place].chance:
            return
    while place and work.near[place - 1].chance < chance:
        here, above = work.near[place], work.near[place - 1]
        here.source, here.start, here.end, here.chance = (
            above.source,
            above.start,
            above.end,
            above.chance,
        )
        place -= 1
    here = work.near[place]
    here.source, here.start, here.end, here.chance = number, start, end, np.float64(chance)
