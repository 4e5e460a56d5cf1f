"""Writes the answer's JSON, line by line."""

import numpy as np

from stream.core.compiling import Struct, compiled, copy_bytes, int64
from stream.core.gram import QUERY
from stream.index.layout import HAS_FORM, SPACE, TRAITS, starts, text
from stream.index.search import fact, weight
from stream.suggest.labels import written
from stream.suggest.work import (
    ENTITIES,
    FORMS,
    GUESS,
    LONGEST_FORM_BYTES,
    MAX_LIMIT,
    REAL,
    SEARCHES,
    answer,
    append,
    append_byte,
    byte_at,
    is_letter,
)


def _json(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


_OPENING, _LINES = _json('{"query":"'), _json('","suggestions":[')
_TEXT, _COUNT, _SCORE = _json(',{"text":"'), _json('","count":'), _json(',"score":0.')
_SOURCES = _json("".join(f',"source":"{name}"' for name in ("query", "ngram", "fuzzy", "seed")))
_SOURCE_BYTES = len(',"source":"query"')
_FROM_QUERY, _FROM_NGRAM, _FROM_FUZZY, _FROM_SEED = range(4)
_TYPE, _GUESS, _CLOSING = _json(',"type":"'), _json(',"guess":true'), _json("]}")
_SCORE_DIGITS = 6
ONE = 10**_SCORE_DIGITS
_QUERY, _QUOTE, _BACKSLASH = map(ord, (QUERY, '"', "\\"))


@compiled
def open_answer(work: Struct, start: int, end: int) -> None:
    """The arena has the typed text there, as JSON has it between quotes."""
    at = copy_bytes(answer(work), 0, _OPENING, 0, len(_OPENING))
    at = copy_bytes(answer(work), at, text(work.arena), start, end - start)
    work.answer_size = copy_bytes(answer(work), at, _LINES, 0, len(_LINES))
    work.last_score = ONE


@compiled
def close_answer(work: Struct) -> int:
    return int(copy_bytes(answer(work), work.answer_size, _CLOSING, 0, len(_CLOSING)))


@compiled
def write_line(
    work: Struct, line: Struct, candidate: Struct, chance: float, label: int, label_end: int
) -> None:
    source, is_first = work.params.sources[line.source], int64(work.listed_count == 0)
    at = copy_bytes(answer(work), work.answer_size, _TEXT, is_first, len(_TEXT) - is_first)
    at = _write_text(work, at, line, candidate)
    at = copy_bytes(answer(work), at, _COUNT, 0, len(_COUNT))
    view = source.count_view if line.source == 0 else source.table.windows - 1
    at = _write_number(work, at, weight(source.table, view, line.row) * (line.standing >= REAL), 1)

    # Scores fall from line to line, also where a rule and not the chance sets the order.
    work.last_score = max(
        min(int(chance * ONE), work.last_score - 1), MAX_LIMIT - work.listed_count
    )
    at = copy_bytes(answer(work), at, _SCORE, 0, len(_SCORE))
    at = _write_number(work, at, work.last_score, _SCORE_DIGITS)
    origin = _FROM_QUERY if line.kind == SEARCHES else _FROM_NGRAM
    origin = _FROM_FUZZY if work.is_corrected else _FROM_SEED if line.source else origin
    size = _SOURCE_BYTES - (origin == _FROM_SEED)
    at = copy_bytes(answer(work), at, _SOURCES, origin * _SOURCE_BYTES, size)
    if label:
        at = copy_bytes(answer(work), at, _TYPE, 0, len(_TYPE))
        at = _write_escaped(work, at, work.params.sources[0].table, label, label_end)
        answer(work)[at], at = _QUOTE, at + 1
    if line.standing == GUESS:
        at = copy_bytes(answer(work), at, _GUESS, 0, len(_GUESS))
    answer(work)[at], work.answer_size = ord("}"), at + 1


@compiled
def _write_text(work: Struct, at: int, line: Struct, candidate: Struct) -> int:
    """A real line as it is written. Any other is the typed text, and new words as they are."""
    is_whole = line.standing >= REAL and line.kind != ENTITIES
    source = work.params.sources[line.source if is_whole else candidate.source]
    table = source.table
    if is_whole:
        start, end = (
            starts(table)[line.row] + source.depth[line.kind],
            starts(table)[line.row + 1] - 1,
        )
    else:
        start, end = candidate.start, candidate.end
        bare = byte_at(table, start) >= 0x80
        head, head_end = (
            (work.bare_head, work.bare_head_end) if bare else (work.head, work.head_end)
        )
        at = copy_bytes(answer(work), at, text(work.arena), head, head_end - head)
    # Forms are kept by the segment's own rows, and not by a category's or an entity's.
    row, kind = (line.row, line.kind) if is_whole else (candidate.row, candidate.kind)
    if (
        fact(table, row, TRAITS) & HAS_FORM
        or source.depth[kind] != source.depth[FORMS]
        or kind == ENTITIES
    ):
        gram, kind = work.arena_size, ord("1")
        for place in range(start, end):
            kind += byte_at(table, place) == SPACE
        append_byte(work, _QUERY if is_whole and line.kind == SEARCHES else kind)
        gram_end, work.arena_size = append(work, table, start, end), gram
        form, form_end = written(source, work.arena, gram, gram_end)
        if 0 < form_end - form <= LONGEST_FORM_BYTES:
            # The sign of `$50` may have been typed already.
            sign = byte_at(table, form)
            is_typed = not is_whole and not is_letter(sign) and answer(work)[at - 1] == sign
            return _write_escaped(work, at, table, form + is_typed, form_end)
    # Folded text has nothing that JSON escapes.
    return int(copy_bytes(answer(work), at, text(table), start, end - start))


@compiled
def _write_escaped(work: Struct, at: int, source: Struct, start: int, end: int) -> int:
    for place in range(start, min(end, start + LONGEST_FORM_BYTES)):
        byte = byte_at(source, place)
        if (byte == _QUOTE) | (byte == _BACKSLASH):
            answer(work)[at], at = _BACKSLASH, at + 1
        answer(work)[at], at = max(byte, SPACE), at + 1
    return at


@compiled
def _write_number(work: Struct, at: int, number: int, digits: int) -> int:
    size, rest = 1, np.uint64(number)
    while number >= 10 or size < digits:
        size, number = size + 1, number // 10
    for place in range(at + size - 1, at - 1, -1):
        answer(work)[place], rest = ord("0") + int64(rest % np.uint64(10)), rest // np.uint64(10)
    return at + size
