"""All that the compiled lookup reads and writes, as one record."""

import numpy as np

from stream.core.compiling import PLACE, Struct, column, compiled, copy_bytes, int64, new_record
from stream.index.catalogue import CATALOGUE
from stream.index.layout import SPACE, TABLE, text

MAX_LIMIT = 100
# Of a longer text only the end is looked up, and a longer line isn't suggested.
LONGEST_BYTES = 400
LONGEST_FORM_BYTES = 1_200
MOST_WORDS = LONGEST_BYTES // 2
MOST_OFFERS = 2_048
MOST_NEAR = 8
DEEPEST = 128
ARENA_BYTES = 1 << 20

# The kinds of row that a source has a range for. 1 to 5 are the n-grams. Up to ENTITIES they are
# those of the category that was asked for, if any.
KINDS = 13
SEARCHES = 0
ROTATIONS, ENTITIES, ZERO_HITS, FORMS, DISPLAYS, WORDS, ALL_ROWS = range(6, KINDS)

# A line's standing, from the least sure: its words aren't known to go together, its last words are,
# or all of it was counted. The last is a whole search that holds the typed words elsewhere.
GUESS, ASSEMBLED, REAL, ELSEWHERE = range(4)
# Whose counts a source has. A table of counts that is still fading is a second LIVE source.
LIVE, BACKGROUND, TITLES = range(3)
MLE, STUPID_BACKOFF, KNESER_NEY = range(3)

FEATURES = 24


def _numbers(names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names.split()]


SOURCE = np.dtype(
    [
        ("table", TABLE),
        *((name, np.int64, KINDS) for name in ("low", "high", "depth")),
        # The view that ranks, the one that counts, and the window of both.
        *_numbers("rank_view count_view window group"),
    ]
)

# What is asked, but for the text. It is made once for each index, segment and set of options.
PARAMS = np.dtype(
    [
        # The live counts come first, and the seeds, if any, last.
        ("sources", SOURCE, 3),
        ("catalogue", CATALOGUE),
        ("prefilter", PLACE),
        ("guess_chance", np.float64),
        ("entity_type", np.uint8, 64),
        *_numbers("source_count order limit model category entity_type_size lowers_capitals"),
    ]
)

# A way to finish the text: the end of a row's gram, from `start` to `end` in its table's text.
CANDIDATE = np.dtype(
    [
        *_numbers("source kind row start end standing is_listed hash slot"),
        ("share", np.float64),
        ("first_bytes", np.uint64),
    ]
)
# A line in the answer. `start` and `end` are its folded text in the arena.
LISTED = np.dtype(
    _numbers("source kind row start end standing corrected plural leads_on duplicate_key")
)
# What a mistyped text may stand for, from `start` to `end` in a source's text.
NEAR = np.dtype([*_numbers("source start end"), ("chance", np.float64)])

WORK = np.dtype(
    [
        ("params", PARAMS),
        # Its text is the arena, which holds the typed text and all that is put together from it.
        ("arena", TABLE),
        ("answer", PLACE),
        ("scorer", PLACE),
        *_numbers("arena_size answer_size"),
        # The text being completed, in the arena. `line` is its folded words with spaces between.
        # `whole` is how a whole search starts with it. `head` is how it is shown, up to `partial`.
        *_numbers("line partial line_end whole whole_end head head_end bare_head bare_head_end"),
        *_numbers(
            "previous previous_end previous_words words is_cut is_unspaced is_signed is_corrected"
        ),
        ("word_starts", np.int64, MOST_WORDS + 1),
        # For each source: the rows that start with the typed text, as searches and as n-grams.
        ("searches", np.int64, (3, 2)),
        ("ranges", np.int64, (3, 2)),
        *_numbers("candidate_count offer_count page_rows has_more is_sure"),
        *_numbers("has_ngrams has_pair listed_count last_score"),
        ("evidence", np.float64),
        ("candidates", CANDIDATE, MOST_OFFERS),
        ("chances", np.float64, MOST_OFFERS),
        ("slots", np.int64, 2 * MOST_OFFERS),
        # For each offer: its candidate, its generator and its features. The last is for no line.
        ("offered", np.int64, MOST_OFFERS + 1),
        ("generators", np.int64, MOST_OFFERS + 1),
        ("features", np.float32, (MOST_OFFERS + 1, FEATURES)),
        # Ranges that `next_heaviest` has yet to take from: a peak, a low row and a high row.
        ("heap", np.int64, (3, DEEPEST + 2)),
        ("heap_size", np.int64),
        ("listed", LISTED, MAX_LIMIT),
        # Lines that only the rules themselves can judge: a hash, a start and an end.
        ("doubts", np.int64, (256, 3)),
        *_numbers("doubt_count hidden_count near_count"),
        # What the prefilter found in the finished words, if it has been through them.
        *_numbers("stem_size stem_unit stem_in_doubt"),
        ("near", NEAR, MOST_NEAR),
        ("stack", np.int64, (1_024, 6)),
        # From the catalogue: the finished words, and for each word found, its rows and those
        # in which it comes next.
        ("held", np.int64, MOST_WORDS),
        ("tallies", np.int32, (4, 256)),
        ("tallied_slots", np.int64, 128),
        ("tallied", np.int64),
    ]
)

answer = column("answer", np.uint8)
prefilter = column("prefilter", np.int64)
scorer = column("scorer", np.float32)


@compiled
def append(work: Struct, source: Struct, start: int, end: int) -> int:
    """Add a source's bytes to the arena, and give its new end."""
    work.arena_size = copy_bytes(
        text(work.arena), work.arena_size, text(source), start, end - start
    )
    return int(work.arena_size)


@compiled
def append_byte(work: Struct, byte: int) -> None:
    text(work.arena)[work.arena_size] = byte
    work.arena_size += 1


@compiled
def mix(hashed: int, byte: int) -> int:
    return (hashed ^ byte) * 0x100_0000_01B3


@compiled
def byte_at(source: Struct, at: int) -> int:
    return int64(text(source)[at])


@compiled
def is_letter(byte: int) -> bool:
    """In folded text: a letter, a digit or a byte of some other script."""
    return byte >= 0x80 or 0x61 <= byte <= 0x7A or 0x30 <= byte <= 0x39


@compiled
def is_of_part(byte: int) -> bool:
    return is_letter(byte) or (byte == ord("+")) | (byte == ord("#"))


@compiled
def part_end(source: Struct, at: int, end: int) -> int:
    """Parts are words, with compounds such as `kt-ins114` taken apart."""
    while at < end and is_of_part(byte_at(source, at)):
        at += 1
    return at


@compiled
def holds_part(
    source: Struct, at: int, end: int, other: Struct, start: int, stop: int, whole: bool
) -> bool:
    """Whether a part of a text starts with another's bytes; if `whole`, with at most an s more."""
    size = stop - start
    while at + size <= end:
        same = 0
        while same < size and byte_at(source, at + same) == byte_at(other, start + same):
            same += 1
        after = part_end(source, at + same, end)
        is_plural = after == at + size + 1 and size > 2 and byte_at(source, after - 1) == ord("s")
        if same == size and (not whole or after == at + size or is_plural):
            return True
        at = after + 1
    return False


@compiled
def find_words(work: Struct) -> None:
    """Note where each finished word of the line starts, and last where the unfinished one does."""
    work.words, work.word_starts[0] = 0, work.line
    for at in range(work.line, work.line_end):
        if byte_at(work.arena, at) == SPACE:
            work.words += 1
            work.word_starts[work.words] = at + 1
    work.partial = work.word_starts[work.words]


def new_params() -> Struct:
    return new_record(PARAMS)
