"""The one definition of a word."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import regex

# A word holds these between letters or digits: covid-19, node.js, o'neill, max_size.
JOINERS = "-.'_"

_UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー〆]"
    r"&&[\p{L}\p{Nl}\p{M}]]"
)
_SPACED = rf"[[\p{{L}}\p{{N}}\p{{Mn}}\p{{Mc}}\u200c\u200d]--{_UNSPACED}]"


def _word_pattern(letter: str, after_joiner: str = "") -> str:
    after_one_letter = f"(?<!{letter}{letter})"
    signs = "|".join(
        (
            r"\+\+[0-9]*",  # c++, notepad++, c++11
            rf"(?:{after_one_letter}|(?<=[0-9]))\+",  # k+, cd4+
            rf"{after_one_letter}(?<![0-9])#",  # c#
        )
    )
    body = rf"{letter}+(?:[{JOINERS}]{after_joiner}{letter}+)*"
    return rf"{body}(?:(?=[+#])(?:{signs})(?!{letter}))?"


ASCII_WORD = re.compile(_word_pattern("[a-z0-9]"))
# A mark alone may fold to nothing, so it starts neither a word nor a part of one.
_NO_MARK = r"(?=[\p{L}\p{N}])"
_WORD_OR_RUN = regex.compile(
    rf"{_NO_MARK}(?:(?P<run>{_UNSPACED}[{_UNSPACED}\p{{Mn}}]*)|{_word_pattern(_SPACED, _NO_MARK)})",
    regex.V1,
)
UNSPACED_LETTER = regex.compile(_UNSPACED, regex.V1)
_SPACE_IN_RUN = regex.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED})", regex.V1)
# ICU's time grows faster than a run's length, and no real search has a run this long.
_LONGEST_RUN = 500


def word_spans(cleaned: str) -> list[tuple[int, int]]:
    """Where each word of cleaned text starts and ends."""
    if cleaned.isascii():
        return [match.span() for match in ASCII_WORD.finditer(cleaned)]
    spans: list[tuple[int, int]] = []
    for match in _WORD_OR_RUN.finditer(cleaned):
        start, end = match.span()
        if match.lastindex is None:
            spans.append((start, end))
            continue
        for piece in range(start, end, _LONGEST_RUN):
            for word in _word_breaker()(cleaned[piece : min(end, piece + _LONGEST_RUN)], "und"):
                spans.append((start, start := start + len(word)))
    return spans


@cache
def _word_breaker() -> Callable[[str, str], Iterable[str]]:
    from icu4py.breakers import WordBreaker

    return WordBreaker


def is_unspaced(character: str) -> bool:
    """Whether a letter's script is written without spaces between words."""
    return not character.isascii() and UNSPACED_LETTER.match(character) is not None


def close_up(text: str) -> str:
    """Drop the spaces between words of unspaced scripts."""
    return text if text.isascii() else _SPACE_IN_RUN.sub("", text)
