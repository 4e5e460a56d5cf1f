"""The generator over a catalogue: the words of the rows that hold all the finished words."""

import numpy as np

from stream.index.catalogue import categories, numbers, posting_starts, postings, row_starts, words
from stream.index.compiling import Record, compiled, int64
from stream.index.search import find, narrow
from stream.suggest import scorer
from stream.suggest.offers import offer
from stream.suggest.work import ASSEMBLED, WORDS, append, append_byte, byte_at

# For each line that is wanted: the rows that are tried, and the words of matching rows read.
_TRIED_ROWS = 40
_READ_WORDS = 40
_SLOTS = 256
_WORD, _ROWS, _NEXT, _LAST_ROW = range(4)


@compiled
def offer_catalogue_words(work: Record, depth: int) -> None:
    """If no row holds all the finished words, their longest end that one does is used."""
    number = work.ask.source_count - 1
    source, held = work.ask.sources[number], 0
    first = source.low[WORDS]
    low, high = narrow(
        source.table,
        first,
        source.high[WORDS],
        source.depth[WORDS],
        work.arena,
        work.partial,
        work.line_end,
    )
    while low < high and held < work.words:
        word = word_number(
            work, work.word_starts[work.words - held - 1], work.word_starts[work.words - held] - 1
        )
        if word < 0:
            break
        work.held[held] = numbers(work.ask.catalogue)[word]
        held += 1
    rows = 0
    while held:
        rows = _tally_words(work, held, low - first, high - first, depth)
        if rows or _tally_words(work, held, 0, 0, depth):
            break
        held -= 1

    for _ in range(depth if rows > 0 else 0):
        best = best_worth = 0
        for slot in range(_SLOTS):
            worth = work.tallies[_ROWS, slot] + 3 * work.tallies[_NEXT, slot]
            best, best_worth = (slot, worth) if worth > best_worth else (best, best_worth)
        if not best_worth:
            return
        generator = scorer.NEXT_IN_ROW if work.tallies[_NEXT, best] else scorer.SAME_ROW
        own, row = work.tallies[_ROWS, best], first + work.tallies[_WORD, best]
        offer(work, generator, number, WORDS, row, 0, ASSEMBLED, best_worth / (4 * rows), own)
        work.tallies[_ROWS, best] = work.tallies[_NEXT, best] = 0
    work.has_more |= rows > 0


@compiled
def word_number(work: Record, start: int, end: int) -> int:
    """A word's number in the catalogue, or that of its singular or plural, or -1."""
    source, copy = work.ask.sources[work.ask.source_count - 1], work.arena_size
    low, high, depth = source.low[WORDS], source.high[WORDS], source.depth[WORDS]
    append(work, work.arena, start, end)
    is_plural = byte_at(work.arena, end - 1) == ord("s")
    append_byte(work, ord("s"))
    work.arena_size, size = copy, end - start
    for length in (size, size - 1 if is_plural else size + 1):
        row = find(source.table, low, high, depth, work.arena, copy, copy + length)
        if row >= 0 and _size(work.ask.catalogue, numbers(work.ask.catalogue)[row - low]):
            return int(row - low)
    return -1


@compiled
def _size(catalogue: Record, word: int) -> int:
    return int(posting_starts(catalogue)[word + 1] - posting_starts(catalogue)[word])


@compiled
def _tally_words(work: Record, held: int, low: int, high: int, depth: int) -> int:
    """Count the words from `low` to `high` in the rows that have all that are held.

    Gives the number of rows with such a word, or -1 if it gave up before it found one. With no
    words to count, it only looks for one row.
    """
    catalogue, rarest = work.ask.catalogue, work.held[0]
    for place in range(1, held):
        if _size(catalogue, work.held[place]) < _size(catalogue, rarest):
            rarest = work.held[place]
    start, end = posting_starts(catalogue)[rarest], posting_starts(catalogue)[rarest + 1]
    if low < high:
        work.tallies[:] = 0
        # A plural's rows are listed with its singular's, which may come before the range.
        first = posting_starts(catalogue)[min(low, numbers(catalogue)[low])]
        if posting_starts(catalogue)[high] - first < end - start:
            start, end, rarest = first, posting_starts(catalogue)[high], -1

    rows = read = taken = 0
    # An even sample stands for all the rows, however the file was ordered.
    step = 1 if end - start <= 8 * depth else _step_over(end - start)
    at, tried = 0, min(end - start, _TRIED_ROWS * depth)
    for _ in range(tried):
        row = postings(catalogue)[start + at]
        at = at + step if at + step < end - start else at + step - (end - start)
        if work.ask.category >= 0 and categories(catalogue)[row] != work.ask.category:
            continue
        place = 0
        while place < held and (
            work.held[place] == rarest or _lists(catalogue, work.held[place], row)
        ):
            place += 1
        if place < held:
            continue
        if low == high:
            return 1
        found, before = False, -1
        for token in range(row_starts(catalogue)[row], row_starts(catalogue)[row + 1]):
            word = words(catalogue)[token]
            if low <= word < high:
                found, slot = True, word * 157 % _SLOTS
                while work.tallies[_ROWS, slot] and work.tallies[_WORD, slot] != word:
                    slot = (slot + 1) % _SLOTS
                is_new = work.tallies[_ROWS, slot] == 0
                if taken < _SLOTS // 2 if is_new else work.tallies[_LAST_ROW, slot] != row:
                    taken += is_new
                    work.tallies[_WORD, slot], work.tallies[_LAST_ROW, slot] = word, row
                    work.tallies[_ROWS, slot] += 1
                    work.tallies[_NEXT, slot] += (
                        before >= 0 and numbers(catalogue)[before] == work.held[0]
                    )
            before = word
        rows += found
        read += row_starts(catalogue)[row + 1] - row_starts(catalogue)[row]
        if read > _READ_WORDS * depth * (1 if rows >= depth else 4):
            return rows or -1
    return rows or -int64(tried < end - start)


@compiled
def _step_over(size: int) -> int:
    """A step that visits each of so many places once, far apart."""
    step = int(size * 0.618)
    while np.gcd(step, size) != 1:
        step += 1
    return step


@compiled
def _lists(catalogue: Record, word: int, row: int) -> bool:
    low, high = posting_starts(catalogue)[word], posting_starts(catalogue)[word + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if postings(catalogue)[middle] <= row else (low, middle)
    return bool(postings(catalogue)[low] == row)
