"""The compiled lookup, from the typed bytes to the answer's JSON."""

from stream.core.compiling import Struct, compiled, copy_bytes, entry, record_at
from stream.index.layout import SPACE, text
from stream.suggest import scorer
from stream.suggest.answer import close_answer, open_answer
from stream.suggest.any_order import offer_any_order
from stream.suggest.catalogue_words import offer_catalogue_words
from stream.suggest.corrections import correct_finished_words, replace, weigh_by_context
from stream.suggest.generators import offer_grams, offer_previous
from stream.suggest.listing import list_best
from stream.suggest.offers import describe_text, note_previous_words
from stream.suggest.pruning import FIRST_PAGE, prune
from stream.suggest.typos import find_near, find_swapped, is_known
from stream.suggest.work import (
    DEEPEST,
    LONGEST_BYTES,
    MAX_LIMIT,
    SEARCHES,
    WORDS,
    WORK,
    append_byte,
    byte_at,
    find_words,
    is_letter,
)

# What `suggest` gives in place of the answer's size: the text needs the tokenizer, or some lines
# need the rules.
NEEDS_TOKENIZER, NEEDS_RULES = -1, -2
# How its text is given: as typed, or as the tokenizer has read it, with these flags added.
AS_TYPED, TOKENIZED, CUT, UNSPACED, SIGNED = 0, 1, 2, 4, 8

# The rows read from each range, and how far they fill the list. The pages don't depend on the
# limit, so a short list is the start of a long one.
_PAGES = ((12, FIRST_PAGE), (36, 30), (DEEPEST, MAX_LIMIT))
# A correction's lines are listed down to this share of the chance of the next correction.
_NEXT_READING = 0.3
# The chance that an unknown word is a typo, and not a word that too few have searched for.
_TYPO = 0.3
# With more lines than these for the typed text, a swap isn't tried, or other orders aren't.
_FEW_LINES, _ENOUGH_LINES = 3, 6
_work_at = record_at(WORK)


@entry(0, b"", b"", 0)
def suggest(address: int, typed: bytes, previous: bytes, how: int) -> int:
    """Write the answer into the WORK at `address`, and give its size.

    The text is completed as it stands and then, while the list is short, as each of its likely
    corrections.
    """
    work = _work_at(address)
    if not _read(work, typed, previous, how):
        return NEEDS_TOKENIZER
    work.has_pair = work.listed_count = work.doubt_count = work.hidden_count = work.is_corrected = 0
    if not work.is_unspaced:
        correct_finished_words(work)
    work.near_count = 0
    _complete(work, _TYPO if work.is_corrected else 1.0, 0.0)

    if work.listed_count < work.params.limit:
        line, start, end = work.line, work.partial, work.line_end
        if work.is_unspaced:
            # Where words end is a guess in these scripts, so whole searches are compared.
            line, start, end, work.words = work.whole, work.whole, work.whole_end, 0
            if not work.listed_count and not work.is_cut:
                find_near(work, SEARCHES, start, end, False)
        elif end - start > 2 and not work.listed_count and not is_known(work, start, end, False):
            find_near(work, WORDS, start, end, False)
        elif work.listed_count < _FEW_LINES and not work.words:
            find_swapped(work, start, end)
        weigh_by_context(work)
        while work.listed_count < work.params.limit:
            best, second = _likeliest_reading(work)
            if best < 0:
                break
            chance, work.near[best].chance = work.near[best].chance, 0.0
            if replace(work, line, start, end, end, best):
                _complete(work, _TYPO * chance, _TYPO * second * _NEXT_READING)
    return NEEDS_RULES if work.doubt_count else close_answer(work)


@compiled
def _complete(work: Struct, prior: float, least: float) -> None:
    """List the lines for one reading of the text, down to a chance of `least`."""
    work.stem_size = 0
    for depth, page in _PAGES:
        # 1. Generators.
        work.candidate_count = work.offer_count = work.has_more = 0
        work.evidence = 0.0
        offer_grams(work, depth)
        # Words that only share a row are no match for what many have searched for.
        if work.params.catalogue.rows and work.words and not work.is_sure:
            if work.offer_count < depth + depth // 2:
                offer_catalogue_words(work, depth)
            else:
                work.has_more = True
        offer_previous(work)

        # 2. The scorer, for the lines that start with the text, and then for the others.
        starting, offers = work.candidate_count, work.offer_count
        describe_text(work, scorer.NO_LINE)
        scorer.score(work, 0, 0, prior)
        showable = prune(work, starting, prior)
        is_last = depth == DEEPEST or not work.has_more or least > 0
        if is_last and not least and showable < _ENOUGH_LINES:
            offer_any_order(work, depth)
            if work.offer_count > offers:
                describe_text(work, scorer.NO_LINE)
                scorer.score(work, starting, offers, prior)

        # 3. The list, and its JSON.
        limit = work.params.limit if is_last else min(page, work.params.limit)
        list_best(work, 0, starting, limit, least)
        list_best(work, starting, work.candidate_count, limit, least)
        if is_last or work.listed_count >= work.params.limit or work.doubt_count:
            return


@compiled
def _likeliest_reading(work: Struct) -> tuple[int, float]:
    """Its place, or -1; and the chance of the one after it."""
    best, chance, second = -1, 0.0, 0.0
    for place in range(work.near_count):
        if work.near[place].chance > chance:
            best, chance, second = place, work.near[place].chance, chance
        else:
            second = max(second, work.near[place].chance)
    return best, second


@compiled
def _read(work: Struct, typed: bytes, previous: bytes, how: int) -> bool:
    """Put the texts in the arena. Only letters, digits and single spaces are read as typed.

    A text that has been read is five, each ended by a zero byte: the typed text as JSON, the line,
    the start of a whole search, and the head before a spaced word and before an unspaced one.
    """
    if how == AS_TYPED and max(len(typed), len(previous)) > LONGEST_BYTES:
        return False
    size = work.arena_size = copy_bytes(text(work.arena), 0, typed, 0, len(typed))
    work.is_cut, work.is_unspaced, work.is_signed = how & CUT, how & UNSPACED, how & SIGNED
    if how == AS_TYPED:
        for at in range(size):
            byte = _lowered(work, byte_at(work.arena, at))
            is_gap = byte == SPACE and at > 0 and byte_at(work.arena, at - 1) != SPACE
            if byte >= 0x80 or not (is_letter(byte) or is_gap):
                return False
            append_byte(work, byte)
        work.line = work.whole = size
        work.line_end = work.whole_end = 2 * size
        find_words(work)
        work.head = work.bare_head = 0
        work.head_end = work.bare_head_end = work.partial - size
    else:
        size = _next_zero(work, 0)
        work.line, work.line_end = size + 1, _next_zero(work, size + 1)
        work.whole, work.whole_end = work.line_end + 1, _next_zero(work, work.line_end + 1)
        work.head, work.head_end = work.whole_end + 1, _next_zero(work, work.whole_end + 1)
        work.bare_head, work.bare_head_end = work.head_end + 1, work.arena_size - 1
        find_words(work)
    open_answer(work, 0, size)

    work.previous = work.arena_size
    for at in range(len(previous)):
        if how == AS_TYPED and previous[at] >= 0x80:
            return False
        append_byte(work, max(_lowered(work, previous[at] + 0), SPACE))
    work.previous_end = work.arena_size
    append_byte(work, 0)
    note_previous_words(work)
    return True


@compiled
def _lowered(work: Struct, byte: int) -> int:
    return byte | 0x20 if 0x41 <= byte <= 0x5A and work.params.lowers_capitals else byte


@compiled
def _next_zero(work: Struct, at: int) -> int:
    while byte_at(work.arena, at):
        at += 1
    return at
