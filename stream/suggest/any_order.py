"""The generator of whole searches that hold the typed words elsewhere, or in another order."""

from stream.core.compiling import Struct, compiled
from stream.index.layout import TAB, starts
from stream.index.search import find, mass, narrow, weight
from stream.suggest import scorer
from stream.suggest.offers import next_heaviest, offer, start_heaviest
from stream.suggest.work import (
    DEEPEST,
    ELSEWHERE,
    ROTATIONS,
    SEARCHES,
    append,
    byte_at,
    holds_part,
    part_end,
)

# Fewer bytes are inside too many searches to mean any.
_SHORTEST_BYTES = 3
_MOST_PARTS = 8
_LONGEST_STOP_WORD = 4


@compiled
def offer_any_order(work: Struct, depth: int) -> None:
    if work.is_cut or work.words >= _MOST_PARTS or work.line_end - work.line < _SHORTEST_BYTES:
        return
    if work.words > 1 and work.searches[0, 0] < work.searches[0, 1]:
        # So many words in the order of a search are meant in that order.
        return
    start, end = _longest_part(work)
    # A search that starts with a lone part has been offered already.
    is_alone = start == work.line and end >= work.line_end - 1
    for number in range(1 if work.is_sure else work.params.source_count):
        before = work.offer_count
        _offer_holding(work, number, ROTATIONS, start, end, depth)
        if not is_alone:
            _offer_holding(work, number, SEARCHES, start, end, depth)
        # A search that is typed without its signs is found only by its start.
        if start > work.line and work.offer_count == before:
            _offer_holding(work, number, ROTATIONS, work.line, work.line_end, depth)


@compiled
def _offer_holding(work: Struct, number: int, kind: int, start: int, end: int, wanted: int) -> None:
    """Among the heaviest rows that start with a piece of the text, those that hold all of it."""
    source = work.params.sources[number]
    table, depth = source.table, source.depth[kind]
    low, high = narrow(table, source.low[kind], source.high[kind], depth, work.arena, start, end)
    start_heaviest(work, source, low, high)
    for _ in range(min(high - low, 3 * wanted, DEEPEST)):
        row = next_heaviest(work, source) if wanted else -1
        if row < 0:
            break
        if not _holds_typed(work, table, starts(table)[row] + depth, starts(table)[row + 1] - 1):
            continue
        share = weight(table, source.rank_view, row) / mass(table, source.rank_view, low, high)
        row = _search_of(work, source, row) if kind == ROTATIONS else row
        voters = weight(table, source.count_view, row) if row >= 0 else 0
        if voters and not work.searches[number, 0] <= row < work.searches[number, 1]:
            generator = source.group * scorer.LISTS + scorer.SEARCH_LIST
            offer(work, generator, number, SEARCHES, row, 0, ELSEWHERE, share, voters)
            wanted -= 1


@compiled
def _longest_part(work: Struct) -> tuple[int, int]:
    """It is likely the rarest. A short one may be a stop word, by which no search is found."""
    longest, start = (work.line, work.line), work.line
    while start < work.line_end:
        end = part_end(work.arena, start, work.line_end)
        size = longest[1] - longest[0]
        if end - start >= (size if size > _LONGEST_STOP_WORD else min(size, _SHORTEST_BYTES)):
            longest = start, end
        start = end + 1
    return longest


@compiled
def _holds_typed(work: Struct, table: Struct, start: int, end: int) -> bool:
    at = work.line
    while at < work.line_end:
        stop = part_end(work.arena, at, work.line_end)
        if at < stop and not holds_part(
            table, start, end, work.arena, at, stop, stop < work.line_end
        ):
            return False
        at = stop + 1
    return True


@compiled
def _search_of(work: Struct, source: Struct, rotation: int) -> int:
    table, start = source.table, work.arena_size
    tab = first = starts(table)[rotation] + source.depth[ROTATIONS]
    while byte_at(table, tab) != TAB:
        tab += 1
    is_closed_up = byte_at(table, tab + 1) == TAB
    append(work, table, tab + 1 + is_closed_up, starts(table)[rotation + 1] - 1)
    end, work.arena_size = append(work, table, first, first if is_closed_up else tab), start
    low, high, depth = source.low[SEARCHES], source.high[SEARCHES], source.depth[SEARCHES]
    return find(table, low, high, depth, work.arena, start, end)
