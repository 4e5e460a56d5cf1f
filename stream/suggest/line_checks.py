"""What a line's text shows: that it repeats another, is muddled, or isn't what was asked for."""

from stream.core.compiling import Struct, compiled
from stream.index.layout import (
    ENDED,
    FOLLOWED,
    PRECEDED,
    PREDECESSORS,
    SPACE,
)
from stream.index.search import fact, find, weight
from stream.suggest.prefilter import next_unit
from stream.suggest.pruning import GOES_ON
from stream.suggest.work import (
    SEARCHES,
    WORDS,
    byte_at,
    holds_part,
    is_of_part,
    mix,
    part_end,
)


@compiled
def leads_on(work: Struct, table: Struct, candidate: Struct) -> bool:
    """Whether a line is mostly the start of longer ones. A list may then hold its plural too.

    Where searches end on both, as on `red shoe` and `red shoes`, they are one search.
    """
    if candidate.kind == SEARCHES:
        return False
    if (candidate.kind == 1) | (candidate.kind == WORDS):
        return fact(table, candidate.row, ENDED) < GOES_ON * weight(
            table, table.windows - 1, candidate.row
        )
    # Nothing is known to follow the longest n-grams.
    return bool(candidate.kind == work.params.order or fact(table, candidate.row, FOLLOWED))


@compiled
def duplicate_key(arena: Struct, start: int, end: int) -> int:
    """Equal for wi-fi, wifi and wi fi. A separator only tells numbers apart: 5.5mm, 55mm."""
    hashed = before = 0
    for at in range(start, end):
        byte = byte_at(arena, at)
        if byte == ord("y") and at == end - 1:
            byte = ord("i")
        in_number = 0x30 <= before <= 0x39 and 0x30 <= byte_at(arena, at + 1) <= 0x39
        if is_of_part(byte):
            hashed = mix(hashed + 1, byte)
        elif in_number:
            hashed = mix(hashed + 1, byte if byte == ord(".") else SPACE)
        before = byte
    return hashed


@compiled
def starts_inside(work: Struct, candidate: Struct) -> bool:
    """Whether a line starts on a number or letter that is always part of more: 5,5 mm; at&t."""
    source, start = work.params.sources[candidate.source], candidate.start
    table, end = source.table, start
    while 0x30 <= byte_at(table, end) <= 0x39:
        end += 1
    end = max(end, start + 1)
    if byte_at(table, end) > SPACE:
        return False
    row = find(table, source.low[WORDS], source.high[WORDS], source.depth[WORDS], table, start, end)
    if row < 0:
        return False
    after_others = fact(table, row, PRECEDED) + fact(table, row, PREDECESSORS + table.windows - 1)
    return after_others >= weight(table, table.windows - 1, row)


@compiled
def is_muddled(work: Struct, start: int, new_words: int, end: int, first_elsewhere: int) -> bool:
    """Whether a line repeats a typed word, or is a whole search but for order or signs."""
    arena, at = work.arena, new_words
    while at < end:
        stop = part_end(arena, at, end)
        singular = stop - (stop - at > 3 and byte_at(arena, stop - 1) == ord("s"))
        if at < stop and holds_part(arena, start, new_words, arena, at, singular, True):
            return True
        at = stop + 1
    own = _unordered_hash(arena, start, end) if first_elsewhere < work.candidate_count else 0
    for place in range(first_elsewhere, work.candidate_count):
        other = work.candidates[place]
        table = work.params.sources[other.source].table
        if own == _unordered_hash(table, other.start, other.end) or duplicate_key(
            arena, start, end
        ) == duplicate_key(table, other.start, other.end):
            return True
    return False


@compiled
def _unordered_hash(source: Struct, at: int, end: int) -> int:
    hashed = 0
    while at < end:
        at, unit = next_unit(source, at, end)
        hashed ^= unit
    return hashed


@compiled
def is_ascii(source: Struct, at: int, end: int) -> bool:
    while at < end and byte_at(source, at) < 0x80:
        at += 1
    return at == end


@compiled
def is_wanted_type(work: Struct, start: int, end: int) -> bool:
    size, same = end - start, 0
    if size != work.params.entity_type_size:
        return False
    while (
        same < size
        and byte_at(work.params.sources[0].table, start + same) | 0x20
        == work.params.entity_type[same] | 0x20
    ):
        same += 1
    return same == size
