"""What other rows say of a gram: how it is written, its entity type, whether it finds nothing."""

from stream.core.compiling import Struct, compiled, entry, new_record
from stream.core.gram import Gram
from stream.index.layout import A_TABLE, HAS_FORM, SPACE, TAB, TRAITS, starts
from stream.index.search import fact, find, mass, narrow, narrow_by, peak, row_of, weight
from stream.index.table import Needle, Table
from stream.suggest.work import (
    ALL_ROWS,
    DISPLAYS,
    ENTITIES,
    FORMS,
    SEARCHES,
    SOURCE,
    ZERO_HITS,
    byte_at,
)

_LONGEST_ENTITY_WORDS = 6


@compiled
def _labels(source: Struct, kind: int, text: Struct, start: int, end: int) -> tuple[int, int]:
    """The rows of a kind that are a text, a tab and a label."""
    depth = source.depth[kind]
    low, high = narrow(source.table, source.low[kind], source.high[kind], depth, text, start, end)
    return narrow_by(source.table, low, high, depth + end - start, TAB)


@compiled
def written(source: Struct, text: Struct, start: int, end: int) -> tuple[int, int]:
    """Where a source has a gram, with its kind, as most of its voters wrote it; or (0, 0)."""
    table, longest = source.table, source.table.windows - 1
    low, high, depth = source.low[ALL_ROWS], source.high[ALL_ROWS], source.depth[ALL_ROWS]
    row = find(table, low, high, depth, text, start, end)
    if row < 0 or not fact(table, row, TRAITS) & HAS_FORM:
        return 0, 0
    voters = weight(table, longest, row)
    for kind in (FORMS, DISPLAYS):
        low, high = _labels(source, kind, text, start, end)
        found = peak(table, longest, low, high)
        if found and (kind == DISPLAYS or found >> 32 >= voters - mass(table, longest, low, high)):
            row = row_of(found)
            return starts(table)[row] + source.depth[kind] + end - start + 1, starts(table)[
                row + 1
            ] - 1
    return 0, 0


@entry(new_record(SOURCE), A_TABLE, 0)
def _written(source: Struct, text: Struct, size: int) -> tuple[int, int]:
    return written(source, text, 0, size)


def written_text(source: Struct, table: Table, gram: Gram) -> str:
    """As `written`, for Python. Empty if the gram is written as it is folded."""
    needle = Needle(gram)
    start, end = _written(source, needle.record, needle.size)
    return str(table.text[start:end].data, "utf-8")


@compiled
def entity_type(work: Struct, start: int, new_words: int, end: int) -> tuple[int, int]:
    """Where the live table has the type of a line's last entity that reaches its new words."""
    live = work.params.sources[0]
    for stop in range(end, new_words, -1):
        if stop < end and byte_at(work.arena, stop) != SPACE:
            continue
        words, row, size = 0, -1, 0
        for begin in range(stop - 1, start - 1, -1):
            if words < _LONGEST_ENTITY_WORDS and (
                begin == start or byte_at(work.arena, begin - 1) == SPACE
            ):
                words += 1
                low, high = _labels(live, ENTITIES, work.arena, begin, stop)
                found = peak(live.table, live.table.windows - 1, low, high)
                if found:
                    row, size = row_of(found), stop - begin
        if row >= 0:
            return starts(live.table)[row] + live.depth[ENTITIES] + size + 1, starts(live.table)[
                row + 1
            ] - 1
    return 0, 0


@compiled
def finds_nothing(work: Struct, start: int, end: int) -> bool:
    """Whether more voters found nothing than something. A seed's 0 gives way to live voters."""
    for number in range(work.params.source_count):
        source = work.params.sources[number]
        low, high, depth = source.low[ZERO_HITS], source.high[ZERO_HITS], source.depth[ZERO_HITS]
        if low < high and find(source.table, low, high, depth, work.arena, start, end) >= 0:
            row = find(source.table, low, high, depth, work.arena, start, end)
            live = work.params.sources[0]
            low, high, depth = live.low[SEARCHES], live.high[SEARCHES], live.depth[SEARCHES]
            search = find(live.table, low, high, depth, work.arena, start, end)
            found = weight(live.table, live.table.windows - 1, search) if search >= 0 else 0
            if not found or (
                number == 0 and weight(live.table, live.table.windows - 1, row) > found
            ):
                return True
    return False
