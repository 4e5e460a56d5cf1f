"""Lists the scored candidates, best first: each becomes a line, is checked, and is written."""

from stream.core.compiling import Struct, compiled
from stream.index.layout import (
    IS_PUBLIC,
    PLURAL_BYTES,
    SPACE,
    TRAITS,
)
from stream.index.search import fact, find, weight
from stream.suggest.answer import write_line
from stream.suggest.labels import entity_type, finds_nothing
from stream.suggest.line_checks import (
    duplicate_key,
    is_ascii,
    is_muddled,
    is_wanted_type,
    leads_on,
    starts_inside,
)
from stream.suggest.prefilter import gives_up, may_show
from stream.suggest.pruning import gives_way
from stream.suggest.work import (
    ASSEMBLED,
    ELSEWHERE,
    ENTITIES,
    GUESS,
    REAL,
    SEARCHES,
    append,
    append_byte,
    byte_at,
)


@compiled
def list_best(work: Struct, first: int, end: int, limit: int, least: float) -> None:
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
def _list(work: Struct, place: int, rivals_end: int, chance: float) -> bool:
    """Add a candidate to the answer, unless a check refuses it."""
    candidate, line = work.candidates[place], work.listed[work.listed_count]
    new_words = _build_line(work, line, candidate)
    start, end = line.start, line.end

    is_pair = False
    for other in range(work.listed_count):
        listed = work.listed[other]
        if listed.duplicate_key == line.duplicate_key:
            # One singular and its plural may both be listed, if either leads on to longer lines.
            is_pair = (
                listed.plural != line.plural
                and not work.has_pair
                and (listed.leads_on or line.leads_on) > 0
            )
            if not is_pair:
                candidate.is_listed = True
                return False
    if candidate.kind != SEARCHES:
        _settle_standing(work, line, candidate)
    if _is_unhelpful(work, line, candidate, new_words, rivals_end):
        return False

    live, label, label_end = work.params.sources[0], 0, 0
    if live.low[ENTITIES] < live.high[ENTITIES]:
        label, label_end = entity_type(work, start, new_words, end)
    if work.params.entity_type_size and not is_wanted_type(work, label, label_end):
        return False
    if finds_nothing(work, start, end) or not may_show(work, start, new_words, end):
        return False
    write_line(work, line, candidate, chance, label, label_end)
    work.listed_count, candidate.is_listed = work.listed_count + 1, True
    work.has_pair |= is_pair
    return True


@compiled
def _build_line(work: Struct, line: Struct, candidate: Struct) -> int:
    """Put the finished words and the candidate in the arena. Gives where the new words start."""
    table, arena = work.params.sources[candidate.source].table, work.arena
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

    line.start, line.end, line.corrected = start, work.arena_size, work.is_corrected
    line.source, line.kind, line.row = candidate.source, candidate.kind, candidate.row
    line.standing = candidate.standing
    line.plural = fact(table, candidate.row, TRAITS) & PLURAL_BYTES
    line.duplicate_key = duplicate_key(arena, start, line.end - line.plural)
    line.leads_on = leads_on(work, table, candidate)
    return int(new_words)


@compiled
def _is_unhelpful(
    work: Struct, line: Struct, candidate: Struct, new_words: int, rivals_end: int
) -> bool:
    table = work.params.sources[candidate.source].table
    is_searched = line.standing == REAL and not fact(table, candidate.row, TRAITS) & IS_PUBLIC
    if is_searched and line.kind != SEARCHES and gives_way(work, candidate, rivals_end):
        return True
    if line.kind != SEARCHES and not work.words and starts_inside(work, candidate):
        return True
    if line.standing >= REAL:
        return False
    # A corrected text is shown folded, which only plain letters can bear.
    if work.is_corrected and not is_ascii(work.arena, line.start, new_words):
        return True
    return is_muddled(work, line.start, new_words, line.end, rivals_end)


@compiled
def _settle_standing(work: Struct, line: Struct, candidate: Struct) -> None:
    """A generator reads only the top of each range, so a line may be surer than it was offered."""
    params, arena, words = work.params, work.arena, 1
    for at in range(line.start, line.end):
        words += byte_at(arena, at) == SPACE
    stem = work.whole_end - work.whole - (work.line_end - work.partial)
    for number in range(0 if work.is_cut else params.source_count):
        source, low, high = (
            params.sources[number],
            work.searches[number, 0],
            work.searches[number, 1],
        )
        kind, depth = SEARCHES, source.depth[SEARCHES]
        row = (
            find(source.table, low, high, depth + stem, arena, line.start + stem, line.end)
            if low < high
            else -1
        )
        if (
            row < 0
            and work.has_ngrams
            and words <= params.order
            and (line.standing < REAL or number < line.source)
        ):
            kind, low, high = words, source.low[words], source.high[words]
            row = find(source.table, low, high, depth, arena, line.start, line.end)
        if row >= 0 and weight(source.table, source.rank_view, row):
            line.source, line.kind, line.row, line.standing = number, kind, row, REAL
            return
        if line.standing == REAL and number == line.source:
            return
    if line.standing == GUESS and params.order > 1 and work.words:
        table, start = params.sources[candidate.source].table, work.arena_size
        first_end = candidate.start
        while first_end < candidate.end and byte_at(table, first_end) != SPACE:
            first_end += 1
        append(work, arena, work.word_starts[work.words - 1], work.partial)
        end, work.arena_size = append(work, table, candidate.start, first_end), start
        for number in range(params.source_count):
            source = params.sources[number]
            row = find(
                source.table, source.low[2], source.high[2], source.depth[2], arena, start, end
            )
            if row >= 0 and weight(source.table, source.rank_view, row):
                line.standing = ASSEMBLED
