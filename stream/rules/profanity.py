"""Profanity, by whole word: glin-profanity's list for a language, less our ordinary words."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from glin_profanity import Filter

from stream.text.folding import base_language
from stream.text.phrases import Phrases, parts_of
from stream.text.tokenizer import Tokenizer

_LIST_NAMES = {
    "ar": "arabic",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "hi": "hindi",
    "hu": "hungarian",
    "it": "italian",
    "ja": "japanese",
    "ko": "korean",
    "nb": "norwegian",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
    "th": "thai",
    "tr": "turkish",
    "zh": "chinese",
}
# Entries such as `a$$`, `s&m` and `13.` would lose their signs and match ordinary words.
_SPELLED_WITH_SIGNS = re.compile(r"[$@!*&＆]|\.$")


class _Lists(NamedTuple):
    """One language's lists, as profanity.toml explains them."""

    profane: Phrases
    allowed: list[list[str]]
    suggestive: Phrases
    sought: Phrases
    beginnings: list[str]


class Profanity:
    def __init__(self, tokenizer: Tokenizer, allow: Iterable[str] = ()) -> None:
        self._tokenizer = tokenizer
        self._lists = _lists(base_language(tokenizer.language))
        self._allowed = Phrases(self._lists.allowed + [self._read(text) for text in allow])

    def phrases(self) -> list[str]:
        """A text that holds none of these is never profane."""
        return self._lists.profane.texts + self._lists.suggestive.texts + self._lists.beginnings

    def occurs_in(self, folded_text: str) -> bool:
        parts = parts_of(folded_text) if folded_text.isascii() else self._read(folded_text)
        return self._holds(self._lists.profane, parts) or (
            self._holds(self._lists.suggestive, parts) and self._holds(self._lists.sought, parts)
        )

    def _read(self, text: str) -> list[str]:
        """A text's parts, with a compound cut back to the listed word that it begins with."""
        beginnings = self._lists.beginnings
        parts = _parts(text, self._tokenizer)
        return [next(filter(part.startswith, beginnings), part) for part in parts]

    def _holds(self, phrases: Phrases, parts: list[str]) -> bool:
        """Whether one of the phrases occurs outside every allowed phrase."""
        if not phrases.occur_in(parts):
            return False
        allowed = {place for span in self._allowed.spans(parts) for place in range(*span)}
        return any(not allowed.issuperset(range(*span)) for span in phrases.spans(parts))


def _parts(text: str, tokenizer: Tokenizer) -> list[str]:
    return parts_of(" ".join(tokenizer.words(text)))


def _library_list(language: str) -> list[str]:
    if language not in _LIST_NAMES:
        return []
    # Only its words are wanted. These options leave them as listed, and build no matcher.
    options = {"normalize_unicode": False, "word_boundaries": False}
    listed = sorted(Filter({"languages": [_LIST_NAMES[language]], **options}).words)
    return [text for text in listed if not _SPELLED_WITH_SIGNS.search(text)]


@cache
def _lists(language: str) -> _Lists:
    changes = Path(__file__).with_name("profanity.toml").read_text(encoding="utf-8")
    ours = tomllib.loads(changes).get(language, {})
    tokenizer = Tokenizer(language)

    def phrases(key: str) -> list[list[str]]:
        return [_parts(text, tokenizer) for text in ours.get(key, "").split(",")]

    ordinary = phrases("ordinary")
    listed = [_parts(text, tokenizer) for text in _library_list(language)]
    return _Lists(
        profane=Phrases([parts for parts in listed if parts not in ordinary] + phrases("profane")),
        allowed=phrases("allowed"),
        suggestive=Phrases(phrases("suggestive")),
        sought=Phrases(phrases("sought")),
        beginnings=["".join(parts) for parts in phrases("beginnings") if parts],
    )
