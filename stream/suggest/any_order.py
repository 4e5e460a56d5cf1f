"""The generator of whole searches that hold the typed words elsewhere, or in another order."""

from stream.index.compiling import Record, compiled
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
_LONGEST_STOP_WORD = 5


@compiled
def offer_any_order(work: Record, depth: int) -> None:
    if work.is_cut or work.words >= _MOST_PARTS or work.line_end - work.line < _SHORTEST_BYTES:
        return
    for number in range(work.ask.source_count):
        source = work.ask.sources[number]
        table = source.table
        start, end = _rarest_part(work, source)
        # A search that starts with a lone part has been offered already.
        alone = start == work.line and end >= work.line_end - 1
        for kind in (ROTATIONS, SEARCHES):
            if start == end or (kind == SEARCHES and alone):
                break
            low, high = source.low[kind], source.high[kind]
            low, high = narrow(table, low, high, source.depth[kind], work.arena, start, end)
            start_heaviest(work, source, low, high)
            wanted = depth
            for _ in range(min(high - low, 3 * depth, DEEPEST)):
                row = next_heaviest(work, source) if wanted else -1
                if row < 0:
                    break
                if not _holds_typed(
                    work, table, starts(table)[row] + source.depth[kind], starts(table)[row + 1] - 1
                ):
                    continue
                share = weight(table, source.rank_view, row) / mass(
                    table, source.rank_view, low, high
                )
                row = _search_of(work, source, row) if kind == ROTATIONS else row
                if row >= 0 and not work.searches[number, 0] <= row < work.searches[number, 1]:
                    generator = source.group * scorer.LISTS + scorer.SEARCH_LIST
                    voters = weight(table, source.count_view, row)
                    offer(work, generator, number, SEARCHES, row, 0, ELSEWHERE, share, voters)
                    wanted -= 1


@compiled
def _rarest_part(work: Record, source: Record) -> tuple[int, int]:
    """The typed part that the fewest searches hold. It is empty if none holds one of them."""
    fewest, rarest, start = 1 << 40, (0, 0), work.line
    while start < work.line_end and fewest:
        end = part_end(work.arena, start, work.line_end)
        if start == work.line and end >= work.line_end - 1:
            return start, end
        # One letter hardly narrows anything.
        if end - start > 1:
            rows = 0
            for kind in (ROTATIONS, SEARCHES):
                low, high, depth = source.low[kind], source.high[kind], source.depth[kind]
                low, high = narrow(source.table, low, high, depth, work.arena, start, end)
                rows += high - low
            # A short part may be a stop word, by which no search is found.
            if rows < fewest and (rows or end - start > _LONGEST_STOP_WORD):
                fewest, rarest = rows, (start, end if rows else start)
        start = end + 1
    return rarest


@compiled
def _holds_typed(work: Record, table: Record, start: int, end: int) -> bool:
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
def _search_of(work: Record, source: Record, rotation: int) -> int:
    table, start = source.table, work.arena_size
    tab = first = starts(table)[rotation] + source.depth[ROTATIONS]
    while byte_at(table, tab) != TAB:
        tab += 1
    is_closed_up = byte_at(table, tab + 1) == TAB
    append(work, table, tab + 1 + is_closed_up, starts(table)[rotation + 1] - 1)
    end, work.arena_size = append(work, table, first, first if is_closed_up else tab), start
    low, high, depth = source.low[SEARCHES], source.high[SEARCHES], source.depth[SEARCHES]
    return find(table, low, high, depth, work.arena, start, end)
