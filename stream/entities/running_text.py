"""Plain text as sentences of words, split as biomedical corpora split it: at all punctuation."""

import regex

from stream.entities.conll import MAX_SENTENCE_WORDS
from stream.entities.searches import PIECE

_WORD = regex.compile(rf"{PIECE.pattern}|\S", regex.V1)
_SENTENCE_BREAK = regex.compile(r"\n|(?<=[.!?])\s(?=\s?[\p{Lu}(\[])|(?<=[。！？])")


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def split_sentences(text: str) -> list[list[regex.Match[str]]]:
    """The words of each sentence, with their places in the text."""
    sentences = []
    start = 0
    for end in [*(found.end() for found in _SENTENCE_BREAK.finditer(text)), len(text)]:
        words = list(_WORD.finditer(text, start, end))
        for first in range(0, len(words), MAX_SENTENCE_WORDS):
            sentences.append(words[first : first + MAX_SENTENCE_WORDS])
        start = end
    return sentences
