"""Compiled steps that fill a new table: its keys, its facts and its trees."""

import numpy as np

from stream.core.compiling import Array, Struct, compiled, copy_bytes, entry, int64
from stream.core.gram import MAX_ORDER, QUERY, WRITTEN
from stream.index.layout import (
    A_TABLE,
    BLOCK,
    ENDED,
    FOLLOWED,
    HAS_FORM,
    PRECEDED,
    PREDECESSORS,
    SCOPE_END,
    SPACE,
    TAB,
    facts,
    peaks,
    starts,
    sums,
    text,
    weights,
)
from stream.index.rows import DISPLAY
from stream.index.search import LAST_ROW, find, narrow, narrow_by, weight

# A row's links are two other rows. For an n-gram: itself without its last word, and without its
# first. For a whole search: none, and its last word. For a written form: its gram, and none.
# A link is UNSOUGHT in a new row, and for as long as the other row hasn't arrived.
NO_LINK, UNSOUGHT = -1, -2

_SCOPE_END, _QUERY, _WRITTEN, _DISPLAY, _WORD = map(ord, (SCOPE_END, QUERY, WRITTEN, DISPLAY, "1"))
_INTS = np.zeros(1, np.int32)
_LONGS, _FLAGS = np.zeros(1, np.int64), np.zeros(1, np.bool_)
_GRID = np.zeros((1, 1), np.int32)


@entry(_LONGS, _FLAGS, _FLAGS, _INTS, _INTS, gil=False)
def trace_rows(places: Array, known: Array, alive: Array, origins: Array, moved: Array) -> None:
    """From each change's place among the old rows: each new row's origin, each old row's new one.

    An origin is an old row, or the complement of a change's. A row that goes has moved to UNSOUGHT.
    """
    old = row = 0
    for change in range(len(places) + 1):
        run = (places[change] if change < len(places) else len(moved)) - old
        _count_from(origins[row : row + run], old)
        _count_from(moved[old : old + run], row)
        old, row = old + run, row + run
        if change < len(places) and known[change]:
            moved[old], old = row if alive[change] else UNSOUGHT, old + 1
        if change < len(places) and alive[change]:
            origins[row], row = ~change, row + 1


@compiled
def _count_from(target: Array, first: int) -> None:
    for n in range(len(target)):
        target[n] = first + n


@entry(A_TABLE, A_TABLE, A_TABLE, _INTS, gil=False)
def copy_rows(table: Struct, old: Struct, changes: Struct, origins: Array) -> None:
    """Keys, weights and facts, a run of neighbours at a time."""
    row = size = 0
    width = PREDECESSORS + table.windows
    while row < table.rows:
        source, first = (old, origins[row]) if origins[row] >= 0 else (changes, ~origins[row])
        step, run = 1 if origins[row] >= 0 else -1, 1
        while row + run < table.rows and origins[row + run] == origins[row] + step * run:
            run += 1
        start, end = starts(source)[first], starts(source)[first + run]
        copy_bytes(text(table), size, text(source), start, end - start)
        _copy(starts(table)[row:], starts(source)[first : first + run], size - start)
        _copy(facts(table)[row * width :], facts(source)[first * width : (first + run) * width], 0)
        for view in range(table.views):
            at = view * source.rows + first
            _copy(weights(table)[view * table.rows + row :], weights(source)[at : at + run], 0)
        row, size = row + run, size + end - start
    starts(table)[row] = size


@compiled
def _copy(target: Array, source: Array, plus: int) -> None:
    for n in range(len(source)):
        target[n] = source[n] + np.int32(plus)


@entry(_INTS, _INTS, _INTS, _INTS, gil=False)
def carry_links(links: Array, old_links: Array, origins: Array, moved: Array) -> None:
    """One of each row's two links, as the rows now stand."""
    for row in range(len(links)):
        link = old_links[origins[row]] if origins[row] >= 0 else UNSOUGHT
        links[row] = moved[link] if link >= 0 else link


@compiled
def _next_byte(table: Struct, at: int, end: int, byte: int, step: int) -> int:
    while at != end and text(table)[at] != byte:
        at += step
    return at


@entry(A_TABLE, _GRID, gil=False)
def seek_links(table: Struct, links: Array) -> None:
    low = high = depth = 0
    for row in range(table.rows):
        if links[0, row] != UNSOUGHT and links[1, row] != UNSOUGHT:
            continue
        key, end = int64(starts(table)[row]), int64(starts(table)[row + 1]) - 1
        if row >= high:
            depth = _next_byte(table, key, end, _SCOPE_END, 1) + 1 - key
            low, high = narrow(table, 0, table.rows, 0, table, key, key + depth)
        start, kind = key + depth + 1, int64(text(table)[key + depth])
        last_space = _next_byte(table, end - 1, start - 1, SPACE, -1)
        links[0, row] = links[1, row] = NO_LINK
        if _WORD < kind < _WORD + MAX_ORDER:
            first, last = narrow_by(table, low, high, depth, kind - 1)
            second_word = min(end, _next_byte(table, start, end, SPACE, 1) + 1)
            links[0, row] = _link(find(table, first, last, depth + 1, table, start, last_space))
            links[1, row] = _link(find(table, first, last, depth + 1, table, second_word, end))
        elif kind == _QUERY:
            first, last = narrow_by(table, low, high, depth, _WORD)
            links[1, row] = _link(find(table, first, last, depth + 1, table, last_space + 1, end))
        elif kind in (_WRITTEN, _DISPLAY):
            tab = _next_byte(table, start, end, TAB, 1)
            links[0, row] = _link(find(table, low, high, depth, table, start, tab))


@compiled
def _link(row: int) -> int:
    return row if row >= 0 else UNSOUGHT


@entry(A_TABLE, _GRID, _FLAGS, gil=False)
def add_up_facts(table: Struct, links: Array, stale: Array) -> None:
    """The facts of the stale rows, which start blank, from all the rows that link to them."""
    width, firsts, seconds = PREDECESSORS + table.windows, links[0], links[1]
    for row in range(table.rows):
        first, second = firsts[row], seconds[row]
        # `stale` has spare places at its end, for links that aren't rows.
        if not stale[first] | stale[second]:
            continue
        kind_at = starts(table)[row]
        while text(table)[kind_at] != _SCOPE_END:
            kind_at += 1
        kind, votes = text(table)[kind_at + 1], weight(table, table.windows - 1, row)
        if kind == _QUERY:
            _add(table, second * width + ENDED, votes)
        elif kind > _WORD + MAX_ORDER:
            facts(table)[first * width] |= HAS_FORM
        else:
            if stale[first]:
                _add(table, first * width + FOLLOWED, votes)
            if stale[second]:
                _add(table, second * width + PRECEDED, votes - 1)
                for window in range(table.windows):
                    shown = weight(table, window, row) > 0
                    facts(table)[second * width + PREDECESSORS + window] += shown


@compiled
def _add(table: Struct, at: int, votes: int) -> None:
    facts(table)[at] = min(facts(table)[at] + votes, 0x7FFF_FFFF)


@entry(A_TABLE, gil=False)
def plant_trees(table: Struct) -> None:
    for view in range(table.views):
        tree, total = peaks(table)[2 * view * table.blocks :], 0
        own, least = weights(table)[view * table.rows : (view + 1) * table.rows], table.floor
        for block in range(table.blocks):
            sums(table)[view * (table.blocks + 1) + block] = total
            best, first = 0, block * BLOCK
            # Only the last block is short, and a loop of a fixed length is unrolled.
            for n in range(BLOCK):
                if first + n < len(own):
                    value = own[np.uint64(first + n)]
                    best = max(best, value << 32 | LAST_ROW - first - n)
                    total += value * (value >= least)
            tree[table.blocks + block] = best
        sums(table)[view * (table.blocks + 1) + table.blocks] = total
        for node in range(table.blocks - 1, 0, -1):
            tree[node] = max(tree[2 * node], tree[2 * node + 1])
