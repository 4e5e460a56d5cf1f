"""The hard rules: which of the scored candidates are listed, best first."""

import numpy as np

from stream.core.compiling import Record, compiled
from stream.index.layout import (
    ENDED,
    FOLLOWED,
    IS_PUBLIC,
    PLURAL_BYTES,
    PRECEDED,
    PREDECESSORS,
    SPACE,
    TRAITS,
)
from stream.index.search import fact, find, weight
from stream.suggest.answer import write_line
from stream.suggest.gate import gives_up, may_show, next_unit
from stream.suggest.labels import entity_type, finds_nothing
from stream.suggest.typos import UNFINISHED
from stream.suggest.work import (
    ASSEMBLED,
    ELSEWHERE,
    ENTITIES,
    GUESS,
    REAL,
    ROTATIONS,
    SEARCHES,
    WORDS,
    append,
    append_byte,
    byte_at,
    holds_part,
    is_of_part,
    mix,
    part_end,
)

FIRST_PAGE = 10
# Searches almost never end on a line when this share of its voters went on.
_GOES_ON = 0.9
# The line that is already in the box saves nothing, so it comes last.
_AS_TYPED = 1e-4


@compiled
def weed(work: Record, count: int, prior: float) -> int:
    """Take the chance from candidates that aren't shown, whatever their text. Gives those left."""
    left = 0
    typed = work.line_end - work.partial
    no_guesses = work.ask.catalogue.rows > 0 or work.ask.guess_chance >= 1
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
def _is_likely(work: Record, place: int, count: int) -> bool:
    """A guess is right too if the user wants one of its longer lines."""
    chance, least = work.chances[place], work.ask.guess_chance
    for other in range(count if least / 3 < chance < least else 0):
        chance += work.chances[other] * _lengthens(
            work, work.candidates[other], work.candidates[place]
        )
    return bool(chance >= least)


@compiled
def _lengthens(work: Record, longer: Record, candidate: Record) -> bool:
    size = candidate.end - candidate.start
    unused = np.uint64(8 * max(0, 8 - max(size, 1)))
    if longer.end - longer.start <= size or (longer.first_bytes ^ candidate.first_bytes) >> unused:
        return False
    table, its_table = (
        work.ask.sources[candidate.source].table,
        work.ask.sources[longer.source].table,
    )
    same = min(size, 8)
    while same < size and byte_at(table, candidate.start + same) == byte_at(
        its_table, longer.start + same
    ):
        same += 1
    return same == size and byte_at(its_table, longer.start + size) == SPACE


@compiled
def list_best(work: Record, first: int, end: int, limit: int, least: float) -> None:
    """List candidates of a range, until the answer has `limit` lines or their chance is `least`."""
    while work.listed_count < limit and not gives_up(work):
        best, chance = -1, least
        for place in range(first, end):
            best, chance = (
                (place, work.chances[place]) if work.chances[place] > chance else (best, chance)
            )
        if best < 0:
            return
        work.chances[best], mark, doubts = 0, work.arena_size, work.doubt_count
        if not _list(work, best, end, chance) and doubts == work.doubt_count:
            work.arena_size = mark


@compiled
def _list(work: Record, place: int, rivals_end: int, chance: float) -> bool:
    candidate, line, arena = work.candidates[place], work.listed[work.listed_count], work.arena
    table = work.ask.sources[candidate.source].table
    start = new_words = work.arena_size
    if candidate.standing != ELSEWHERE:
        new_words = append(work, arena, work.whole, work.whole_end - (work.line_end - work.partial))
    if work.is_unspaced and candidate.kind != SEARCHES:
        # As a whole search has it: with spaces only beside other scripts.
        for at in range(candidate.start - 1, candidate.end):
            byte = byte_at(table, at) if at >= candidate.start else SPACE
            before = byte_at(arena, work.arena_size - 1) if work.arena_size > start else SPACE
            if byte != SPACE or (before != SPACE and min(before, byte_at(table, at + 1)) < 0x80):
                append_byte(work, byte)
    else:
        append(work, table, candidate.start, candidate.end)
    end = work.arena_size

    line.start, line.end, line.corrected = start, end, work.is_corrected
    line.source, line.kind, line.row = candidate.source, candidate.kind, candidate.row
    line.standing = candidate.standing
    line.plural = fact(table, candidate.row, TRAITS) & PLURAL_BYTES
    line.twin, line.leads_on = (
        _twin(arena, start, end - line.plural),
        _leads_on(work, table, candidate),
    )
    is_pair = False
    for other in range(work.listed_count):
        twin = work.listed[other]
        if twin.twin == line.twin:
            is_pair = (
                twin.plural != line.plural
                and not work.has_pair
                and (twin.leads_on or line.leads_on) > 0
            )
            if not is_pair:
                candidate.is_listed = True
                return False
    if candidate.kind != SEARCHES:
        _settle_standing(work, line, candidate)
    is_searched = line.standing == REAL and not fact(table, candidate.row, TRAITS) & IS_PUBLIC
    if is_searched and line.kind != SEARCHES and _gives_way(work, candidate, rivals_end):
        return False
    if line.kind != SEARCHES and not work.words and _starts_inside(work, candidate):
        return False
    if line.standing < REAL and _is_muddled(work, start, new_words, end, rivals_end):
        return False
    # A corrected text is shown folded, which only plain letters can bear.
    if line.standing < REAL and work.is_corrected and not _is_ascii(arena, start, new_words):
        return False
    live, label, label_end = work.ask.sources[0], 0, 0
    if live.low[ENTITIES] < live.high[ENTITIES]:
        label, label_end = entity_type(work, start, new_words, end)
    if work.ask.entity_type_size and not _is_wanted_type(work, label, label_end):
        return False
    if finds_nothing(work, start, end) or not may_show(work, start, new_words, end):
        return False
    write_line(work, line, candidate, chance, label, label_end)
    work.listed_count, candidate.is_listed = work.listed_count + 1, True
    work.has_pair |= is_pair
    return True


@compiled
def _leads_on(work: Record, table: Record, candidate: Record) -> bool:
    """Whether a line is mostly the start of longer ones. A list may then hold its plural too.

    Where searches end on both, as on `red shoe` and `red shoes`, they are one search.
    """
    if candidate.kind == SEARCHES:
        return False
    if (candidate.kind == 1) | (candidate.kind == WORDS):
        return fact(table, candidate.row, ENDED) < _GOES_ON * weight(
            table, table.windows - 1, candidate.row
        )
    # Nothing is known to follow the longest n-grams.
    return bool(candidate.kind == work.ask.order or fact(table, candidate.row, FOLLOWED))


@compiled
def _twin(arena: Record, start: int, end: int) -> int:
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
def _settle_standing(work: Record, line: Record, candidate: Record) -> None:
    """A generator reads only the top of each range, so a line may be surer than it was offered."""
    ask, arena, words = work.ask, work.arena, 1
    for at in range(line.start, line.end):
        words += byte_at(arena, at) == SPACE
    stem = work.whole_end - work.whole - (work.line_end - work.partial)
    for number in range(0 if work.is_cut else ask.source_count):
        source, low, high = ask.sources[number], work.searches[number, 0], work.searches[number, 1]
        kind, depth = SEARCHES, source.depth[SEARCHES]
        row = (
            find(source.table, low, high, depth + stem, arena, line.start + stem, line.end)
            if low < high
            else -1
        )
        if (
            row < 0
            and work.has_ngrams
            and words <= ask.order
            and (line.standing < REAL or number < line.source)
        ):
            kind, low, high = words, source.low[words], source.high[words]
            row = find(source.table, low, high, depth, arena, line.start, line.end)
        if row >= 0 and weight(source.table, source.rank_view, row):
            line.source, line.kind, line.row, line.standing = number, kind, row, REAL
            return
        if line.standing == REAL and number == line.source:
            return
    if line.standing == GUESS and ask.order > 1 and work.words:
        table, start = ask.sources[candidate.source].table, work.arena_size
        first_end = candidate.start
        while first_end < candidate.end and byte_at(table, first_end) != SPACE:
            first_end += 1
        append(work, arena, work.word_starts[work.words - 1], work.partial)
        end, work.arena_size = append(work, table, candidate.start, first_end), start
        for number in range(ask.source_count):
            source = ask.sources[number]
            row = find(
                source.table, source.low[2], source.high[2], source.depth[2], arena, start, end
            )
            if row >= 0 and weight(source.table, source.rank_view, row):
                line.standing = ASSEMBLED


@compiled
def _gives_way(work: Record, candidate: Record, rivals_end: int) -> bool:
    """Whether searches almost never end on a line, while a longer one is on the first page."""
    table = work.ask.sources[candidate.source].table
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
    if going_on < _GOES_ON * weight(table, table.windows - 1, candidate.row):
        return False
    ahead = work.listed_count
    for place in range(rivals_end):
        ahead += work.chances[place] > best
    return is_listed or (best > 0 and ahead < FIRST_PAGE)


@compiled
def _starts_inside(work: Record, candidate: Record) -> bool:
    """Whether a line starts on a number or letter that is always part of more: 5,5 mm; at&t."""
    source, start = work.ask.sources[candidate.source], candidate.start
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
def _is_muddled(work: Record, start: int, new_words: int, end: int, first_elsewhere: int) -> bool:
    """Whether a line repeats a typed word, or is a whole search but for order or signs."""
    arena, at = work.arena, new_words
    while at < end:
        stop = part_end(arena, at, end)
        singular = stop - (stop - at > 3 and byte_at(arena, stop - 1) == ord("s"))
        if at < stop and holds_part(arena, start, new_words, arena, at, singular, True):
            return True
        at = stop + 1
    own = _bag(arena, start, end) if first_elsewhere < work.candidate_count else 0
    for place in range(first_elsewhere, work.candidate_count):
        other = work.candidates[place]
        table = work.ask.sources[other.source].table
        if own == _bag(table, other.start, other.end) or _twin(arena, start, end) == _twin(
            table, other.start, other.end
        ):
            return True
    return False


@compiled
def _bag(source: Record, at: int, end: int) -> int:
    bag = 0
    while at < end:
        at, unit = next_unit(source, at, end)
        bag ^= unit
    return bag


@compiled
def _is_ascii(source: Record, at: int, end: int) -> bool:
    while at < end and byte_at(source, at) < 0x80:
        at += 1
    return at == end


@compiled
def _is_wanted_type(work: Record, start: int, end: int) -> bool:
    size, same = end - start, 0
    if size != work.ask.entity_type_size:
        return False
    while (
        same < size
        and byte_at(work.ask.sources[0].table, start + same) | 0x20
        == work.ask.entity_type[same] | 0x20
    ):
        same += 1
    return same == size
