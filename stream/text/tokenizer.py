"""A search becomes words and grams; a half-typed box becomes words and a prefix."""

import msgspec

from stream.core.errors import QuerygramError
from stream.core.gram import QUERY, WRITTEN, Gram
from stream.core.shape import Syntax
from stream.text import hangul
from stream.text.folding import clean, fold_written, place_before_cleaning, written_form
from stream.text.words import ASCII_WORD, JOINERS, close_up, gaps, is_unspaced, word_spans

__all__ = ["Tokenizer", "TooDeepError", "Typed"]

# Typed after a word, these may be the middle of a longer one: covid-, node., notepad+.
_HALF_TYPED_ENDINGS = frozenset(["", *JOINERS, "+"])
_WANTS_SPACE_AFTER = frozenset("+#,;:!?)]")


class TooDeepError(QuerygramError):
    """An expert search nests more brackets than the limit."""


class Typed(msgspec.Struct, gc=False):
    """What stands in a search box."""

    # The finished words, folded.
    words: list[str]
    # The unfinished last word, folded; empty after a space.
    partial: str
    # What the text of a QUERY gram must start with.
    query_prefix: str
    text: str
    language: str

    def head(self, n: int) -> str:
        """The text as typed, up to finished word `n`; for `len(words)`, up to the partial."""
        spans = word_spans(clean(self.text, self.language))
        if n >= len(spans):
            return self.text
        return self.text[: place_before_cleaning(self.text, spans[n][0], self.language)]


class Tokenizer:
    def __init__(self, language: str = "en", syntax: Syntax = "plain") -> None:
        self.language = language
        self.syntax = syntax

    def words(self, text: str) -> list[str]:
        """The folded words of a search."""
        if text.isascii():
            return ASCII_WORD.findall(text.lower())
        cleaned = clean(text, self.language)
        return [fold_written(written_form(cleaned[a:b])) for a, b in word_spans(cleaned)]

    def grams(self, text: str, order: int) -> list[Gram]:
        """The different grams that a search votes for, its QUERY gram first."""
        if text.isascii() and ("I" not in text or clean("I", self.language) == "i"):
            words = ASCII_WORD.findall(text.lower())
            return _grams_of(words, order) if words else []
        cleaned = clean(text, self.language)
        spans = word_spans(cleaned)
        if not spans:
            return []
        written = [written_form(cleaned[a:b]) for a, b in spans]
        words = [fold_written(word) for word in written]
        grams = _grams_of(words, order)
        grams[0] = close_up(QUERY + " ".join(words))
        spaced = [gap + word for gap, word in zip(gaps(spans), written, strict=True)]
        if "".join(spaced) == self.display(grams[0][1:]):
            return grams
        forms = [(grams[0], "".join(spaced))] + [
            (f"{n}{' '.join(words[i : i + n])}", "".join(spaced[i : i + n]).lstrip())
            for n in range(1, order + 1)
            for i in range(len(words) - n + 1)
        ]
        return grams + [
            f"{WRITTEN}{gram}\t{form}"
            for gram, form in dict.fromkeys(forms)
            if form != self.display(gram[1:])
        ]

    def typed(self, text: str) -> Typed:
        """Read a half-typed search."""
        cleaned = text.lower() if text.isascii() else clean(text, self.language)
        spans = word_spans(cleaned)
        if not spans:
            return Typed([], "", "", text, self.language)
        words = [fold_written(written_form(cleaned[a:b])) for a, b in spans]
        ending = cleaned[spans[-1][1] :]
        unspaced = is_unspaced(words[-1][-1])
        if unspaced or ending not in _HALF_TYPED_ENDINGS:
            prefix = close_up(" ".join(words)) + ("" if unspaced else " ")
            partial = "" if ending else words.pop()
        else:
            prefix = close_up(" ".join(words)) + ending
            partial = words.pop() + ending
        return Typed(words, partial, prefix, text, self.language)

    def display(self, folded_text: str) -> str:
        """How a gram's text is shown when it has no written form of its own."""
        return folded_text if folded_text.isascii() else hangul.compose(close_up(folded_text))

    def join(self, head: str, continuation: str) -> str:
        """Typed text and what follows it, with a space only where one is needed."""
        if not head or not continuation or head[-1].isspace():
            return head + continuation
        if is_unspaced(head[-1]) and is_unspaced(continuation[0]):
            return head + continuation
        runs_on = len(self.words(head[-9:] + "x")) == len(self.words(head[-9:]))
        needs_space = runs_on or is_unspaced(head[-1]) or head[-1] in _WANTS_SPACE_AFTER
        return head + " " * needs_space + continuation


def _grams_of(words: list[str], order: int) -> list[Gram]:
    grams = [QUERY + " ".join(words)]
    for start, text in enumerate(words):
        grams.append("1" + text)
        for kind, word in zip("2345", words[start + 1 : start + order], strict=False):
            text = f"{text} {word}"
            grams.append(kind + text)
    return grams if len(set(words)) == len(words) else list(dict.fromkeys(grams))
