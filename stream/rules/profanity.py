"""Profanity, by whole word: glin-profanity's list for a language, less our ordinary words."""

import json
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from stream.rules.phrases import Phrases, parts_of
from stream.text.folding import base_language
from stream.text.lexicon import package_file
from stream.text.tokenizer import Tokenizer

_LISTS = {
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


class Profanity:
    def __init__(self, tokenizer: Tokenizer, allow: Iterable[str] = ()) -> None:
        self._tokenizer = tokenizer
        self._profane, allowed = _lists(base_language(tokenizer.language))
        self._allowed = Phrases([*allowed, *(_parts(text, tokenizer) for text in allow)])

    def occurs_in(self, folded_text: str) -> bool:
        """Whether the text holds a listed word or phrase outside every allowed one."""
        if folded_text.isascii():
            parts = parts_of(folded_text)
        else:
            parts = _parts(folded_text, self._tokenizer)
        if not self._profane.occur_in(parts):
            return False
        allowed = {place for span in self._allowed.spans(parts) for place in range(*span)}
        return any(not allowed.issuperset(range(*span)) for span in self._profane.spans(parts))


def _parts(text: str, tokenizer: Tokenizer) -> list[str]:
    return parts_of(" ".join(tokenizer.words(text)))


@cache
def _lists(language: str) -> tuple[Phrases, list[list[str]]]:
    """A language's profane phrases, and the phrases inside which they are ordinary."""
    if language not in _LISTS:
        return Phrases([]), []
    path = package_file("glin_profanity", "data", "dictionaries", f"{_LISTS[language]}.json")
    listed = json.loads(path.read_bytes())["words"]
    changes = Path(__file__).with_name("profanity.toml").read_text(encoding="utf-8")
    ours = tomllib.loads(changes).get(language, {})
    tokenizer = Tokenizer(language)

    def phrases(key: str) -> list[list[str]]:
        return [_parts(text, tokenizer) for text in ours.get(key, "").split(",")]

    ordinary = phrases("ordinary")
    theirs = [_parts(text, tokenizer) for text in listed if not _SPELLED_WITH_SIGNS.search(text)]
    profane = [phrase for phrase in theirs if phrase not in ordinary] + phrases("profane")
    return Phrases(profane), phrases("allowed")
