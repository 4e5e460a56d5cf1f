"""Find the words that a mistyped one may stand for, without reading the vocabulary.

Two strings one edit apart are equal once at most one letter is deleted from each. So a word is
filed under its first letters with each one deleted in turn, and a typo is looked for the same way.
"""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from stream.text.lexicon import twin_key

SHORTEST_TYPO = 3
# From this length on a word may hold two edits.
LONG_WORD = 7
_LONGEST_TYPO = 40
# Shorter words are too often one edit from another real word: form, from.
SHORTEST_MISSPELLING = 6
_TIMES_AS_COMMON = 5
# Words are filed by this many letters. Shorter beginnings are filed as such.
_HEAD = 5
# A crowded shelf is read no further, so that look-alike codes can't make a lookup slow.
_MOST_PER_SHELF = 1_000


def may_be_typo(word: str) -> bool:
    """Numbers aren't corrected: 2019 is no slip for 2018."""
    return SHORTEST_TYPO <= len(word) <= _LONGEST_TYPO and not word.replace(".", "").isdigit()


def is_misspelling_of(word: str, other: str, count: int, other_count: int, language: str) -> bool:
    """Whether a counted word looks like a slip for a much commoner one, and not a form of it."""
    return (
        len(word) >= SHORTEST_MISSPELLING
        and other_count >= _TIMES_AS_COMMON * count > 0
        and word[0] == other[0]
        and word.isalpha()
        and OSA.distance(word, other, score_cutoff=1) == 1
        and other.isalpha()
        and twin_key(word, language) != twin_key(other, language)
    )


def _deletions(text: str) -> set[str]:
    return {text[:at] + text[at + 1 :] for at in range(len(text))}


class _Shelves:
    """Strings filed under the deletions of their heads."""

    def __init__(self) -> None:
        self._shelves: dict[str, list[str]] = {}

    def add(self, text: str) -> None:
        for key in self._keys(text):
            self._shelves.setdefault(key, []).append(text)

    def remove(self, text: str) -> None:
        for key in self._keys(text):
            self._shelves[key].remove(text)
            if not self._shelves[key]:
                del self._shelves[key]

    def near(self, text: str) -> set[str]:
        """Every string whose head is one edit from this one's, and some others."""
        found: set[str] = set()
        for key in self._keys(text):
            if shelf := self._shelves.get(key):
                found.update(shelf[:_MOST_PER_SHELF])
        return found

    @staticmethod
    def _keys(text: str) -> set[str]:
        return _deletions(text[:_HEAD]) if len(text) >= _HEAD else {text, *_deletions(text)}


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = _Shelves()
        self._beginnings = _Shelves()
        self._words_by_beginning: dict[str, int] = {}
        for word in words:
            self.add(word)

    def add(self, word: str) -> None:
        self._words.add(word)
        for beginning in _beginnings(word):
            words = self._words_by_beginning[beginning] = (
                self._words_by_beginning.get(beginning, 0) + 1
            )
            if words == 1:
                self._beginnings.add(beginning)

    def remove(self, word: str) -> None:
        self._words.remove(word)
        for beginning in _beginnings(word):
            self._words_by_beginning[beginning] -= 1
            if not self._words_by_beginning[beginning]:
                del self._words_by_beginning[beginning]
                self._beginnings.remove(beginning)

    def near_words(self, typo: str) -> dict[str, int]:
        """Other words within reach of a whole typed word, each with its number of edits."""
        near = _within(typo, list(self._words.near(typo)), _reach(typo))
        return {word: edits for word, edits in near if edits}

    def near_completions(self, typo: str) -> dict[str, int]:
        """Words that don't start with a half-typed word, but with something within its reach."""
        words = list(self._words.near(typo))
        reach, length = _reach(typo), len(typo)
        # Cutting a word at the wrong place adds edits, so this first sieve is coarser.
        cut = process.extract(
            typo,
            [w[:length] for w in words],
            scorer=OSA.distance,
            score_cutoff=reach + 1,
            limit=None,
        )
        found = {}
        for _, edits, place in cut:
            word = words[place]
            if edits > 1:
                for other in (word[: length - 1], word[: length + 1], word):
                    edits = min(edits, OSA.distance(typo, other))
            if 0 < edits <= reach:
                found[word] = int(edits)
        return found

    def near_beginnings(self, typo: str) -> list[str]:
        """For a typo too short to have a head: beginnings of words that are one edit from it."""
        if len(typo) >= _HEAD:
            return []
        near = _within(typo, list(self._beginnings.near(typo)), 1)
        return [beginning for beginning, _ in near if not beginning.startswith(typo)]


def _beginnings(word: str) -> set[str]:
    return {word[:length] for length in range(SHORTEST_TYPO, min(len(word) + 1, _HEAD))}


def _reach(typo: str) -> int:
    return 2 if len(typo) >= LONG_WORD else 1


def _within(typo: str, texts: list[str], reach: int) -> list[tuple[str, int]]:
    found = process.extract(typo, texts, scorer=OSA.distance, score_cutoff=reach, limit=None)
    return [(text, int(edits)) for text, edits, _ in found]
