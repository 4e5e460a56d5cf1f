"""A search becomes words and grams; a half-typed box becomes words and a prefix."""

import msgspec

from stream.core.count_config import Syntax
from stream.core.gram import QUERY, WRITTEN, Gram
from stream.text import hangul
from stream.text.expert_grams import expert_grams
from stream.text.expert_parser import ExpertSearch, TooDeepError, without_wildcards
from stream.text.folding import (
    clean,
    fold_written,
    is_written_form,
    place_before_cleaning,
    written_form,
)
from stream.text.markup import without_markup
from stream.text.signs import find_ascii_sign, gaps_of, is_suffix, plain_gaps
from stream.text.words import ASCII_WORD, JOINERS, close_up, is_unspaced, word_spans

__all__ = ["Tokenizer", "TooDeepError", "Typed"]

# Typed after a word, these may be the middle of a longer one: covid-, node., notepad+.
_HALF_TYPED_ENDINGS = frozenset(["", *JOINERS, "+"])
_WANTS_SPACE_AFTER = frozenset("+#,;:!?)]%")


class Typed(msgspec.Struct, gc=False):
    """What stands in a search box."""

    # The finished words, folded.
    words: list[str]
    # The unfinished last word, folded; empty after a space.
    partial: str
    # What the text of a QUERY gram must start with.
    query_prefix: str
    # As typed, but without HTML.
    text: str
    # Where each word stands in the cleaned text.
    spans: list[tuple[int, int]]
    # A sign after the partial, as in 50% or disney+. No letter or digit can be added to that word.
    sign: str = ""

    def head(self, n: int) -> str:
        """The text as typed, up to finished word `n`; for `len(words)`, up to the partial."""
        if n >= len(self.spans):
            return self.text
        return self.text[: place_before_cleaning(self.text, self.spans[n][0])]


class Tokenizer:
    def __init__(self, language: str = "en", syntax: Syntax = "plain") -> None:
        self.language = language
        self.syntax = syntax

    def words(self, text: str) -> list[str]:
        """The folded words of a search."""
        if "&" in text or "<" in text:
            text = without_markup(text)
        if self.syntax == "plain" and text.isascii():
            return _ascii_words(text.lower())
        return list(map(fold_written, self._written(*self._locate(text))))

    def grams(self, text: str, order: int) -> list[Gram]:
        """The different grams that a search votes for, its QUERY gram first."""
        if "&" in text or "<" in text:
            text = without_markup(text)
        if self.syntax == "expert":
            search = ExpertSearch(text, self.language)
            grams = self._word_grams(search.cleaned, search.spans(), order)
            return grams and grams + expert_grams(search)
        cleaned = clean(text, self.language)
        if cleaned.isascii():
            if cleaned.replace(" ", "").isalnum():
                return _grams_of(cleaned.split(), order)
            if not find_ascii_sign(cleaned):
                words = ASCII_WORD.findall(cleaned)
                return words and _grams_of(words, order)
        return self._word_grams(cleaned, word_spans(cleaned), order)

    def typed(self, text: str) -> Typed:
        """Read a half-typed search."""
        if self.syntax == "plain" and ("&" in text or "<" in text):
            text = without_markup(text)
        cleaned, spans = self._locate(text)
        if not spans:
            return Typed([], "", "", text, spans)
        if self.syntax == "plain" and cleaned.isascii():
            words = [cleaned[start:end] for start, end in spans]
        else:
            words = list(map(fold_written, self._written(cleaned, spans)))
        prefix = close_up(" ".join(words))
        ending = cleaned[spans[-1][1] :]
        if is_unspaced(prefix[-1]):
            partial = "" if ending else words.pop()
        elif ending and self.syntax == "plain" and _ends_in_sign(cleaned, spans):
            partial = words.pop()
            return Typed(words, partial, prefix, text, spans, ending)
        elif ending in _HALF_TYPED_ENDINGS:
            prefix, partial = prefix + ending, words.pop() + ending
        else:
            prefix, partial = prefix + " ", ""
        return Typed(words, partial, prefix, text, spans)

    def display(self, folded_text: str) -> str:
        """How a gram's text is shown when it has no written form of its own."""
        return folded_text if folded_text.isascii() else hangul.compose(close_up(folded_text))

    def join(self, head: str, continuation: str) -> str:
        """Typed text and what follows it, with a space only where one is needed."""
        if not head or not continuation or head[-1].isspace():
            return head + continuation
        if is_unspaced(head[-1]):
            spaced = not is_unspaced(continuation[0])
        else:
            # A space is needed where a letter would run on into the last word.
            ending = clean(head[-4:])
            runs_on = len(word_spans(ending + "x")) == len(word_spans(ending))
            spaced = runs_on or _wants_space(head, continuation)
        return head + " " * spaced + continuation

    def _locate(self, text: str) -> tuple[str, list[tuple[int, int]]]:
        if self.syntax == "expert":
            search = ExpertSearch(text, self.language)
            return search.cleaned, search.spans()
        cleaned = clean(text, self.language)
        return cleaned, word_spans(cleaned)

    def _word_grams(self, cleaned: str, spans: list[tuple[int, int]], order: int) -> list[Gram]:
        """The QUERY gram, the n-grams, and the WRITTEN grams of those that need one."""
        if not spans:
            return []
        written = self._written(cleaned, spans)
        words = written if cleaned.isascii() else list(map(fold_written, written))
        grams = _grams_of(words, order)
        grams[0] = close_up(grams[0])
        shown = self.display(grams[0][1:])
        if cleaned == shown:
            return grams
        gaps = gaps_of(cleaned, spans) if self.syntax == "plain" else plain_gaps(spans)
        signed = [gaps[n].prefix + word + gaps[n + 1].suffix for n, word in enumerate(written)]
        linked = [gap.link + word for gap, word in zip(gaps, signed, strict=False)]
        whole = signed[0] + "".join(linked[1:])
        if whole == shown:
            return grams
        forms = [f"{WRITTEN}{grams[0]}\t{whole}"]
        for start, (text, form) in enumerate(zip(words, signed, strict=True)):
            for end in range(start, min(start + order, len(words))):
                if end > start:
                    text, form = f"{text} {words[end]}", form + linked[end]
                if form != (text if text.isascii() else self.display(text)):
                    forms.append(f"{WRITTEN}{end - start + 1}{text}\t{form}")
        return grams + list(dict.fromkeys(forms))

    def _written(self, cleaned: str, spans: list[tuple[int, int]]) -> list[str]:
        words = [cleaned[start:end] for start, end in spans]
        if self.syntax == "expert":
            words = list(map(without_wildcards, words))
        return words if is_written_form(cleaned) else list(map(written_form, words))


def _ascii_words(lowered: str) -> list[str]:
    return lowered.split() if lowered.replace(" ", "").isalnum() else ASCII_WORD.findall(lowered)


def _ends_in_sign(cleaned: str, spans: list[tuple[int, int]]) -> bool:
    start, end = spans[-1]
    return is_suffix(cleaned[start:end], cleaned[end:])


def _wants_space(head: str, continuation: str) -> bool:
    """For a head that ends in a sign."""
    before, sign = head[-2:-1], head[-1]
    if before.isdigit() and sign in ",:":
        return not continuation[0].isdigit()
    if before.isdigit() and sign in '"€$':
        return True
    return sign in _WANTS_SPACE_AFTER or (before == " " and sign in "&/")


def _grams_of(words: list[str], order: int) -> list[Gram]:
    if len(words) == 1:
        return [QUERY + words[0], "1" + words[0]]
    grams = [QUERY + " ".join(words)]
    for start, text in enumerate(words):
        grams.append("1" + text)
        size = 1
        for word in words[start + 1 : start + order]:
            size += 1
            text = f"{text} {word}"
            grams.append("012345"[size] + text)
    return grams if len(set(words)) == len(words) else list(dict.fromkeys(grams))
