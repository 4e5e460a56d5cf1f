"""Compiled reads of a table. A range is the rows `low` to `high`, which share `depth` bytes."""

import numpy as np

from stream.core.compiling import Array, Struct, compiled, copy_bytes, eight_bytes, entry, int64
from stream.index.layout import (
    A_TABLE,
    BLOCK,
    PREDECESSORS,
    SCOPE_END,
    facts,
    peaks,
    starts,
    sums,
    text,
    weights,
)

# A peak is a weight above a row, which counts down: of equal weights, the first text is higher.
LAST_ROW = 0xFFFF_FFFF
_SCOPE_END = ord(SCOPE_END)
_ROWS = np.zeros(1, np.int64)


@compiled
def _compare(table: Struct, at: int, source: Struct, start: int, end: int) -> int:
    """The key from byte `at`, against the source's bytes: 0 if it starts with them."""
    while start < end:
        unused = np.uint64(8 * max(0, 8 - end + start))
        ours = eight_bytes(text(table), at) >> unused
        theirs = eight_bytes(text(source), start) >> unused
        if ours != theirs:
            return -1 if ours < theirs else 1
        at, start = at + 8, start + 8
    return 0


@compiled
def narrow(
    table: Struct, low: int, high: int, depth: int, source: Struct, start: int, end: int
) -> tuple[int, int]:
    """The rows of a range that go on with the source's bytes from `start` to `end`."""
    if start == end:
        return low, high
    while low < high:
        middle = (low + high) >> 1
        order = _compare(table, starts(table)[middle] + depth, source, start, end)
        if order < 0:
            low = middle + 1
        elif order > 0:
            high = middle
        else:
            first, last = middle, middle + 1
            while low < first:
                row = (low + first) >> 1
                before = _compare(table, starts(table)[row] + depth, source, start, end) < 0
                low, first = (row + 1, first) if before else (low, row)
            while last < high:
                row = (last + high) >> 1
                after = _compare(table, starts(table)[row] + depth, source, start, end) > 0
                last, high = (last, row) if after else (row + 1, high)
            break
    return low, high


@compiled
def first_from(table: Struct, low: int, high: int, depth: int, byte: int) -> int:
    """The first row of a range whose next byte is at least `byte`."""
    while low < high:
        middle = (low + high) >> 1
        before = text(table)[starts(table)[middle] + depth] < byte
        low, high = (middle + 1, high) if before else (low, middle)
    return low


@compiled
def narrow_by(table: Struct, low: int, high: int, depth: int, byte: int) -> tuple[int, int]:
    low = first_from(table, low, high, depth, byte)
    return low, first_from(table, low, high, depth, byte + 1)


@compiled
def find(
    table: Struct, low: int, high: int, depth: int, source: Struct, start: int, end: int
) -> int:
    """The row of a range that is just these bytes more, or -1."""
    while low < high:
        middle = (low + high) >> 1
        at = starts(table)[middle] + depth
        order = _compare(table, at, source, start, end)
        if order == 0 and text(table)[at + end - start] == 0:
            return middle
        low, high = (middle + 1, high) if order < 0 else (low, middle)
    return -1


@compiled
def weight(table: Struct, view: int, row: int) -> int:
    """0 where a window is under the floor: there, fewer people must not move anything."""
    value = int64(weights(table)[view * table.rows + row])
    return int(value) if value >= table.floor else 0


@compiled
def fact(table: Struct, row: int, which: int) -> int:
    return int64(facts(table)[row * (PREDECESSORS + table.windows) + which])


@compiled
def _peak_of_rows(table: Struct, view: int, low: int, high: int) -> int:
    best, row = 0, low
    while row < high:
        best = max(best, weights(table)[view * table.rows + row] << 32 | LAST_ROW - row)
        row += 1
    return best


@compiled
def peak(table: Struct, view: int, low: int, high: int) -> int:
    """The heaviest row of a range, or 0 if none reaches the floor."""
    left, right = (low + BLOCK - 1) // BLOCK, high // BLOCK
    if left >= right:
        best = _peak_of_rows(table, view, low, high)
    else:
        best = _peak_of_rows(table, view, low, left * BLOCK)
        best = max(best, _peak_of_rows(table, view, right * BLOCK, high))
        tree, left, right = 2 * view * table.blocks, left + table.blocks, right + table.blocks
        while left < right:
            # Reading a node twice does no harm to a maximum, and spares a branch.
            best = max(best, peaks(table)[tree + left], peaks(table)[tree + right - 1])
            left, right = (left + 1) >> 1, right >> 1
    return best if best >> 32 >= table.floor else 0


@compiled
def row_of(found: int) -> int:
    return LAST_ROW - (found & LAST_ROW)


@compiled
def _mass_before(table: Struct, view: int, end: int) -> int:
    total, row = sums(table)[view * (table.blocks + 1) + end // BLOCK], end - end % BLOCK
    while row < end:
        total, row = total + weight(table, view, row), row + 1
    return int(total)


@compiled
def mass(table: Struct, view: int, low: int, high: int) -> int:
    """The weight of a whole range."""
    return _mass_before(table, view, high) - _mass_before(table, view, low) if low < high else 0


@entry(A_TABLE, A_TABLE, 0)
def rows_starting(table: Struct, source: Struct, size: int) -> tuple[int, int]:
    return narrow(table, 0, table.rows, 0, source, 0, size)


@entry(A_TABLE, A_TABLE, _ROWS, _ROWS, gil=False)
def locate(table: Struct, others: Struct, places: Array, found: Array) -> None:
    """For each key of `others`, the row that it has or would take, and whether it has it."""
    low = 0
    for other in range(others.rows):
        start, end = int64(starts(others)[other]), int64(starts(others)[other + 1]) - 1
        low, high = narrow(table, low, table.rows, 0, others, start, end)
        places[other] = low
        found[other] = low < high and text(table)[starts(table)[low] + end - start] == 0


@entry(A_TABLE, A_TABLE, _ROWS, gil=False)
def find_named(table: Struct, names: Struct, rows: Array) -> None:
    """A stored name has its segment after SCOPE_END, where a key has it before."""
    end = int64(-1)
    default_low, default_high = narrow_by(table, int64(0), table.rows, int64(0), _SCOPE_END)
    for number in range(len(rows)):
        start = mark = end + 1
        while text(names)[mark] and text(names)[mark] != _SCOPE_END:
            mark += 1
        end, low, high = mark, default_low, default_high
        while text(names)[end]:
            end += 1
        if mark < end:
            low, high = narrow(table, 0, table.rows, 0, names, mark + 1, end)
            low, high = narrow_by(table, low, high, end - mark - 1, _SCOPE_END)
        rows[number] = find(table, low, high, max(1, end - mark), names, start, mark)


@entry(A_TABLE, _ROWS, np.zeros(1, np.uint8), gil=False)
def put_names(table: Struct, rows: Array, names: Array) -> int:
    """The rows' stored names, each with a zero byte after it. Returns their size."""
    at = int64(0)
    for row in rows:
        start, end = int64(starts(table)[row]), int64(starts(table)[row + 1]) - 1
        mark = start
        while text(table)[mark] != _SCOPE_END:
            mark += 1
        at = copy_bytes(names, at, text(table), mark + 1, end - mark - 1)
        if start < mark:
            names[at] = _SCOPE_END
            at = copy_bytes(names, at + 1, text(table), start, mark - start)
        names[at], at = 0, at + 1
    return at
