"""Other readings of a mistyped text. A reading is completed like any text, and marked as fuzzy."""

from stream.core.compiling import Struct, compiled
from stream.index.layout import SPACE
from stream.index.search import narrow, peak
from stream.suggest.catalogue_words import word_number
from stream.suggest.prefilter import is_non_word
from stream.suggest.typos import find_near, is_known, letters_of
from stream.suggest.work import LONGEST_BYTES, SEARCHES, WORDS, append, byte_at, find_words

_CORRECTED_WORDS = 4
# A shorter finished word is one edit from too many others.
_SHORTEST_FINISHED = 4
# What a correction gains if it was counted right after the word before it.
_FITS_CONTEXT = 100.0


@compiled
def replace(work: Struct, line: int, start: int, end: int, line_end: int, place: int) -> bool:
    """Read on with a line whose bytes from `start` to `end` are one of the near texts."""
    near, begins = work.near[place], work.arena_size
    if line_end - line - (end - start) + near.end - near.start > LONGEST_BYTES:
        return False
    append(work, work.arena, line, start)
    append(work, work.params.sources[near.source].table, near.start, near.end)
    work.line = work.whole = work.head = work.bare_head = begins
    work.line_end = work.whole_end = append(work, work.arena, end, line_end)
    find_words(work)
    work.head_end = work.bare_head_end = work.partial
    work.is_corrected = True
    return True


@compiled
def correct_finished_words(work: Struct) -> None:
    """Replace each unknown word by one that was counted beside a neighbour, if there is one."""
    has_catalogue, live = work.params.catalogue.rows > 0, work.params.sources[0]
    low, high, depth = (
        live.low[SEARCHES],
        live.high[SEARCHES] * (work.words > 0),
        live.depth[SEARCHES],
    )
    low, high = narrow(live.table, low, high, depth, work.arena, work.whole, work.whole_end)
    for back in range(min(work.words, _CORRECTED_WORDS), 0, -1):
        word = work.words - back
        start, end = work.word_starts[word], work.word_starts[word + 1] - 1
        # All the words of a text that begins some search are known, but for slips.
        if low < high and not is_non_word(work.params, work.arena, start, end):
            continue
        if letters_of(work, start, end) < _SHORTEST_FINISHED or is_known(work, start, end, True):
            continue
        if has_catalogue and word_number(work, start, end) >= 0:
            continue
        # An unfinished word that begins no other is a typo itself, and rules nothing out.
        after = work.word_starts[word + 2] - 1 if back > 1 else work.line_end
        if back == 1 and not is_known(work, work.partial, work.line_end, False):
            after = work.partial
        find_near(work, WORDS, start, end, True)
        before = work.word_starts[max(word - 1, 0)]
        chosen = 0 if has_catalogue or is_non_word(work.params, work.arena, start, end) else -1
        # Nearly any word fits beside a stop word, and most of those are short.
        fits_before = start - before > _SHORTEST_FINISHED
        fits_after = back == 1 or after - end > _SHORTEST_FINISHED
        for place in range(work.near_count):
            if (fits_before and _is_pair(work, before, start, place, end, end)) or (
                fits_after and _is_pair(work, start, start, place, end, after)
            ):
                chosen = place
                break
        if 0 <= chosen < work.near_count and not _is_other_number(work, start, end, chosen):
            replace(work, work.line, start, end, work.line_end, chosen)


@compiled
def _is_other_number(work: Struct, start: int, end: int, place: int) -> bool:
    """A plural is no slip for its singular, nor the other way round."""
    near = work.near[place]
    ours = byte_at(work.arena, end - 1) == ord("s")
    theirs = byte_at(work.params.sources[near.source].table, near.end - 1) == ord("s")
    return bool(ours != theirs and end - start - ours == near.end - near.start - theirs)


@compiled
def weigh_by_context(work: Struct) -> None:
    """Turn the odds of the unfinished word's corrections into chances."""
    total, before = 0.0, work.word_starts[max(work.words - 1, 0)]
    for place in range(work.near_count):
        if work.words and _is_pair(work, before, work.partial, place, 0, 0):
            work.near[place].chance *= _FITS_CONTEXT
        total += work.near[place].chance
    for place in range(work.near_count):
        work.near[place].chance /= total


@compiled
def _is_pair(work: Struct, before: int, start: int, place: int, end: int, after: int) -> bool:
    """Whether a counted n-gram begins with a near text, between two pieces of the arena."""
    near, begins = work.near[place], work.arena_size
    append(work, work.arena, before, start)
    append(work, work.params.sources[near.source].table, near.start, near.end)
    ends, work.arena_size = append(work, work.arena, end, after), begins
    kind = 1
    for at in range(begins, ends):
        kind += byte_at(work.arena, at) == SPACE
    for number in range(work.params.source_count if kind <= work.params.order else 0):
        source = work.params.sources[number]
        low, high, depth = source.low[kind], source.high[kind], source.depth[kind]
        low, high = narrow(source.table, low, high, depth, work.arena, begins, ends)
        if peak(source.table, source.rank_view, low, high):
            return True
    return False
