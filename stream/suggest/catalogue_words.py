"""The generator over a catalogue: the words of the rows that hold all the finished words."""

from stream.core.compiling import Struct, compiled, int64
from stream.index.catalogue import (
    FIRST_LETTER_BITS,
    beginnings,
    categories,
    numbers,
    posting_starts,
    postings,
    row_starts,
    signatures,
    words,
)
from stream.index.search import find, narrow
from stream.suggest import scorer
from stream.suggest.offers import offer
from stream.suggest.work import ASSEMBLED, WORDS, append, append_byte, byte_at

# For each line that is wanted: the rows whose signatures are tried, and the rows that are read.
_TRIED_ROWS, _READ_ROWS = 300, 3
_MOST_READ_WORDS = 20_000
_SLOTS = 256
_FORMS_APART = 4_096
_WORD, _ROWS, _NEXT, _LAST_ROW = range(4)


@compiled
def offer_catalogue_words(work: Struct, depth: int) -> None:
    """If no row holds all the finished words, their longest end that one does is used."""
    number = work.params.source_count - 1
    source, held = work.params.sources[number], 0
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
        work.held[held] = numbers(work.params.catalogue)[word]
        held += 1
    rows = 0
    while held:
        rows = _tally_words(work, held, low - first, high - first, depth)
        if rows or held == 1 or _tally_words(work, held, 0, 0, depth):
            break
        held -= 1

    for _ in range(depth if rows > 0 else 0):
        best = best_worth = 0
        for place in range(work.tallied):
            slot = work.tallied_slots[place]
            worth = work.tallies[_ROWS, slot] + 3 * work.tallies[_NEXT, slot]
            best, best_worth = (slot, worth) if worth > best_worth else (best, best_worth)
        if not best_worth:
            return
        generator = scorer.NEXT_IN_ROW if work.tallies[_NEXT, best] else scorer.SAME_ROW
        own, row = work.tallies[_ROWS, best], first + work.tallies[_WORD, best]
        offer(work, generator, number, WORDS, row, 0, ASSEMBLED, best_worth / (4 * rows), own)
        work.tallies[_ROWS, best] = work.tallies[_NEXT, best] = 0
    work.has_more |= rows > 0 and work.tallied > depth


@compiled
def word_number(work: Struct, start: int, end: int) -> int:
    """A word's number in the catalogue, or that of its singular or plural, or -1."""
    source, copy = work.params.sources[work.params.source_count - 1], work.arena_size
    low, high, depth = source.low[WORDS], source.high[WORDS], source.depth[WORDS]
    append(work, work.arena, start, end)
    is_plural = byte_at(work.arena, end - 1) == ord("s")
    append_byte(work, ord("s"))
    work.arena_size, size = copy, end - start
    for length in (size, size - 1 if is_plural else size + 1):
        row = find(source.table, low, high, depth, work.arena, copy, copy + length)
        if row >= 0 and _size(work.params.catalogue, numbers(work.params.catalogue)[row - low]):
            return int(row - low)
    return -1


@compiled
def _size(catalogue: Struct, word: int) -> int:
    return int(posting_starts(catalogue)[word + 1] - posting_starts(catalogue)[word])


@compiled
def _tally_words(work: Struct, held: int, low: int, high: int, depth: int) -> int:
    """Count the words from `low` to `high` in the rows that have all that are held.

    Gives the number of rows with such a word, or -1 if it gave up before it found one. With no
    words to count, it only looks for one row.
    """
    catalogue, rarest, word_bits, beginning = work.params.catalogue, work.held[0], 0, 0
    for place in range(held):
        word_bits |= 1 << work.held[place] % 64
        if _size(catalogue, work.held[place]) < _size(catalogue, rarest):
            rarest = work.held[place]
    start, end = posting_starts(catalogue)[rarest], posting_starts(catalogue)[rarest + 1]
    if low < high:
        for place in range(work.tallied):
            work.tallies[_ROWS, work.tallied_slots[place]] = 0
            work.tallies[_NEXT, work.tallied_slots[place]] = 0
        work.tallied = 0
        typed = work.line_end - work.partial
        beginning = beginnings(catalogue)[low] & (
            -1 if typed > 1 else (typed << FIRST_LETTER_BITS) - typed
        )
        # A plural's rows are listed with its singular's, which may come before the range.
        first = posting_starts(catalogue)[min(low, numbers(catalogue)[low])]
        if posting_starts(catalogue)[high] - first < end - start:
            start, end = first, posting_starts(catalogue)[high]

    rows = read = read_words = 0
    for posting in range(start, min(end, start + _TRIED_ROWS * depth)):
        if (
            word_bits & ~signatures(catalogue)[2 * posting]
            | beginning & ~signatures(catalogue)[2 * posting + 1]
        ):
            continue
        row = postings(catalogue)[posting]
        if work.params.category >= 0 and categories(catalogue)[row] != work.params.category:
            continue
        first, last = int64(row_starts(catalogue)[row]), int64(row_starts(catalogue)[row + 1])
        if low == high:
            if _holds_all(work, held, first, last):
                return 1
        else:
            rows += _tally_row(work, held, first, last, low, high)
        read, read_words = read + 1, read_words + last - first
        if read >= _READ_ROWS * depth * (1 if rows else 4) or read_words > _MOST_READ_WORDS:
            return rows or -1
    return rows or -int64(end - start > _TRIED_ROWS * depth)


@compiled
def _holds_all(work: Struct, held: int, first: int, last: int) -> bool:
    """Whether the row with these words has each finished word, in any number."""
    catalogue = work.params.catalogue
    for place in range(held):
        at = first
        while at < last and not _is_form_of(
            catalogue, int64(words(catalogue)[at]), work.held[place]
        ):
            at += 1
        if at == last:
            return False
    return True


@compiled
def _is_form_of(catalogue: Struct, word: int, first_form: int) -> bool:
    # Forms lie close together, so most words are ruled out without being looked up.
    return bool(
        word == first_form
        or (0 < word - first_form < _FORMS_APART and numbers(catalogue)[word] == first_form)
    )


@compiled
def _tally_row(work: Struct, held: int, first: int, last: int, low: int, high: int) -> bool:
    catalogue, found = work.params.catalogue, False
    for at in range(first, last):
        word = words(catalogue)[at]
        if not low <= word < high:
            continue
        if not found and not _holds_all(work, held, first, last):
            return False
        found, slot = True, word * 157 % _SLOTS
        while work.tallies[_ROWS, slot] and work.tallies[_WORD, slot] != word:
            slot = (slot + 1) % _SLOTS
        is_new = work.tallies[_ROWS, slot] == 0
        if work.tallied < _SLOTS // 2 if is_new else work.tallies[_LAST_ROW, slot] != first:
            if is_new:
                work.tallied_slots[work.tallied], work.tallied = slot, work.tallied + 1
            work.tallies[_WORD, slot], work.tallies[_LAST_ROW, slot] = word, first
            work.tallies[_ROWS, slot] += 1
            is_next = at > first and _is_form_of(
                catalogue, int64(words(catalogue)[at - 1]), work.held[0]
            )
            work.tallies[_NEXT, slot] += is_next
    return found
