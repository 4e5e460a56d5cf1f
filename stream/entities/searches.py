"""Searches are short, folded and without punctuation. This makes training text look like them.

Corpora and the tokenizer disagree on whether `covid-19` is one word, so the model for searches
sees both as pieces: runs of letters and digits.
"""

import random
from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex

from stream.entities.corpus import Sentence, Span
from stream.text.folding import fold

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
PIECE = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_LENGTHS = (1, 1, 2, 2, 2, 3, 3, 4, 6)
# An entity may take in what is left of a word if that is as short as `'s` or `-19`.
_TRIFLE_CHARS = 2


def pieces(folded_word: str) -> list[str]:
    if folded_word.isascii() and folded_word.isalnum():
        return [folded_word]
    return PIECE.findall(folded_word)


def entity_key(text: str) -> str:
    """Equal for `Parkinson ' s Disease` and `parkinson's disease`."""
    return "".join(pieces(fold(text)))


def as_pieces(sentence: Sentence) -> Sentence:
    parts = [pieces(fold(word)) for word in sentence.words]
    starts = [0, *accumulate(map(len, parts))]
    spans = [(starts[a], starts[b], type_) for a, b, type_ in sentence.spans if any(parts[a:b])]
    return Sentence([piece for part in parts for piece in part], spans)


def fragments(sentences: Iterable[Sentence], seed: int = 0) -> Iterator[Sentence]:
    """Cut sentences into stretches as long as searches, but never through an entity."""
    choose = random.Random(seed).choice
    for words, spans in map(as_pieces, sentences):
        entity_ends = {place: end for start, end, _ in spans for place in range(start, end)}
        start = 0
        while start < len(words):
            end = min(start + choose(_LENGTHS), len(words))
            end = entity_ends.get(end - 1, end)
            inside = [(a - start, b - start, type_) for a, b, type_ in spans if start <= a < end]
            yield Sentence(words[start:end], inside)
            start = end


def word_spans(parts: list[list[str]], piece_spans: Iterable[Span]) -> list[Span]:
    """From spans of pieces to spans of words. `cocaine-induced` is not the chemical in it."""
    flat = [piece for part in parts for piece in part]
    word_of = [number for number, part in enumerate(parts) for _ in part]
    starts = [0, *accumulate(map(len, parts))]
    spans: list[Span] = []
    for start, end, entity_type in piece_spans:
        first, last = word_of[start], word_of[end - 1]
        rest = flat[starts[first] : start] + flat[end : starts[last + 1]]
        overlaps = spans and spans[-1][1] > first
        if not overlaps and all(len(piece) <= _TRIFLE_CHARS for piece in rest):
            spans.append((first, last + 1, entity_type))
    return spans
