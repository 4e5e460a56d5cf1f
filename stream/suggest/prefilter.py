"""Which lines the rules hide, as compiled code can ask it.

The rules themselves are `RuleFilter`'s, in Python. The prefilter is a set of hashes: of how each
phrase that can hide a line begins, and of the lines that have been judged. Only a new line that
holds such a beginning is put to the filter. It also has the words that are never suggested.
"""

from collections.abc import Collection

import numpy as np

from stream.core.compiling import Array, Struct, compiled, entry, place_of
from stream.index.layout import A_TABLE, SPACE
from stream.index.table import Needle
from stream.rules.filter import RuleFilter
from stream.suggest.work import byte_at, is_letter, mix, new_params, prefilter

# A hash is stored mixed with what it stands for.
BEGINNING, NON_WORD, SHOWN, HIDDEN = 1, 2, 3, 4
_MOST_VERDICTS = 8_192
_MOST_HIDDEN = 120


@compiled
def _slot(params: Struct, key: int) -> int:
    last = len(prefilter(params)) - 1
    slot = key >> 24 & last
    while prefilter(params)[slot] and prefilter(params)[slot] != key:
        slot = (slot + 1) & last
    return slot


@compiled
def _has(params: Struct, hashed: int, meaning: int) -> bool:
    return bool(prefilter(params)[_slot(params, mix(hashed, meaning))])


@compiled
def next_unit(source: Struct, at: int, end: int) -> tuple[int, int]:
    """The end and the hash of the next part, or of one letter of a script such as Chinese.

    The hash is 0 if there is none.
    """
    while at < end and not is_letter(byte_at(source, at)):
        at += 1
    hashed, start = 0, at
    while at < end and is_letter(byte_at(source, at)):
        byte = byte_at(source, at)
        if at > start and (byte >= 0xE0 or (byte_at(source, start) >= 0xE0 and byte >> 6 != 2)):
            break
        hashed, at = mix(hashed + 1, byte), at + 1
    return at, hashed


@compiled
def is_non_word(params: Struct, source: Struct, start: int, end: int) -> bool:
    after, hashed = next_unit(source, start, end)
    return after == end and _has(params, hashed, NON_WORD)


@compiled
def may_show(work: Struct, start: int, new_words: int, end: int) -> bool:
    """Whether a folded line in the arena passes. One in doubt is noted, and doesn't pass yet."""
    at, before, line, in_doubt = start, 0, 0, False
    # The finished words are the same in most lines, so they are gone through once.
    if work.stem_size == new_words - start > 0:
        at, before, in_doubt = new_words, work.stem_unit, work.stem_in_doubt > 0
    while at < end:
        at, unit = next_unit(work.arena, at, end)
        if at > new_words and _has(work.params, unit, NON_WORD):
            return False
        in_doubt = in_doubt or _has(work.params, unit, BEGINNING)
        in_doubt = in_doubt or (before != 0 and _has(work.params, mix(before * 3, unit), BEGINNING))
        before = unit
        if at == new_words - 1 and byte_at(work.arena, at) == SPACE:
            work.stem_size, work.stem_unit, work.stem_in_doubt = new_words - start, unit, in_doubt
    if not in_doubt:
        return True
    for at in range(start, end):
        line = mix(line + 1, byte_at(work.arena, at))
    if _has(work.params, line, SHOWN):
        return True
    if _has(work.params, line, HIDDEN):
        work.hidden_count += 1
    else:
        doubt, work.doubt_count = work.doubt_count, work.doubt_count + 1
        work.doubts[doubt, 0], work.doubts[doubt, 1], work.doubts[doubt, 2] = line, start, end
    return False


@compiled
def gives_up(work: Struct) -> bool:
    """Doubts are settled in rounds that double, and a text that leads to little else is left."""
    return bool(work.doubt_count > 10 + work.hidden_count or work.hidden_count > _MOST_HIDDEN)


@entry(new_params(), 0, 0)
def _add(params: Struct, hashed: int, meaning: int) -> None:
    prefilter(params)[_slot(params, mix(hashed, meaning))] = mix(hashed, meaning)


@entry(A_TABLE, 0, 0)
def _beginning(source: Struct, start: int, end: int) -> int:
    """The hash of a text's first two units, or of its only one."""
    start, first = next_unit(source, start, end)
    second = next_unit(source, start, end)[1]
    return mix(first * 3, second) if second else first


class Prefilter:
    def __init__(self, rule_filter: RuleFilter, non_words: Collection[str]) -> None:
        self.rule_filter, self.non_words = rule_filter, non_words
        texts = [(text, BEGINNING) for text in rule_filter.phrases()]
        texts += [(word, NON_WORD) for word in non_words]
        size = 1 << (2 * (len(texts) + _MOST_VERDICTS)).bit_length()
        self.slots: Array = np.zeros(size, np.int64)
        self._params = new_params()
        self._params["prefilter"] = place_of(self.slots)
        for text, meaning in texts:
            needle = Needle(text)
            _add(self._params, _beginning(needle.record, 0, needle.size), meaning)
        self._taken = np.flatnonzero(self.slots)
        self._verdicts = 0

    def make_room(self) -> None:
        """Call it between lookups: each needs its own verdicts to stay."""
        if self._verdicts > _MOST_VERDICTS:
            kept = self.slots[self._taken]
            self.slots[:], self._verdicts = 0, 0
            self.slots[self._taken] = kept

    def judge(self, hashed: int, folded_line: str) -> None:
        _add(self._params, hashed, HIDDEN if self.rule_filter.hidden(folded_line) else SHOWN)
        self._verdicts += 1
