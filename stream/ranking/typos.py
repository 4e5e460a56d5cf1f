"""Find the words that a mistyped one may stand for, without reading the vocabulary.

Two strings one edit apart are equal once at most one letter is deleted from each. So a word is
filed under its first letters with each one deleted in turn, and a typo is looked for the same way.
Two edits may spoil those letters, but then the end is intact: a long word is filed under that too.
"""

from collections.abc import Callable, Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from stream.text.lexicon import twin_key

SHORTEST_TYPO = 3
# From this length on a word may hold two edits.
LONG_WORD = 7
LONGEST_TYPO = 40
# Shorter words are too often one edit from another real word: form, from.
SHORTEST_MISSPELLING = 6
_TIMES_AS_COMMON = 5
# Words are filed by this many letters. Shorter beginnings are filed as such.
_HEAD = 5
_END = 3
# A crowded shelf is read no further, so that look-alike codes can't make a lookup slow.
_MOST_PER_SHELF = 1_000


def may_be_typo(word: str) -> bool:
    """Numbers aren't corrected: 2019 is no slip for 2018."""
    return SHORTEST_TYPO <= len(word) <= LONGEST_TYPO and not word.replace(".", "").isdigit()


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


def _head_keys(text: str) -> set[str]:
    return _deletions(text[:_HEAD]) if len(text) >= _HEAD else {text, *_deletions(text)}


def _end_keys(text: str, edits: int = 0) -> list[str]:
    """The last letters, with each length that so many edits can give a long word."""
    lengths = range(max(LONG_WORD - 1, len(text) - edits), len(text) + edits + 1)
    return [f"{length} {text[-_END:]}" for length in lengths]


class _Shelves:
    """Strings, each filed under several keys."""

    def __init__(self, keys_of: Callable[[str], Collection[str]]) -> None:
        self._keys_of = keys_of
        self._shelves: dict[str, list[str]] = {}

    def add(self, text: str) -> None:
        for key in self._keys_of(text):
            self._shelves.setdefault(key, []).append(text)

    def remove(self, text: str) -> None:
        for key in self._keys_of(text):
            self._shelves[key].remove(text)
            if not self._shelves[key]:
                del self._shelves[key]

    def under(self, keys: Iterable[str]) -> list[str]:
        found: set[str] = set()
        for key in keys:
            if shelf := self._shelves.get(key):
                found.update(shelf[:_MOST_PER_SHELF])
        return list(found)


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = _Shelves(_head_keys)
        self._ends = _Shelves(_end_keys)
        self._beginnings = _Shelves(_head_keys)
        self._words_by_beginning: dict[str, int] = {}
        for word in words:
            self.add(word)

    def add(self, word: str) -> None:
        self._words.add(word)
        self._ends.add(word)
        for beginning in _beginnings(word):
            words = self._words_by_beginning[beginning] = (
                self._words_by_beginning.get(beginning, 0) + 1
            )
            if words == 1:
                self._beginnings.add(beginning)

    def remove(self, word: str) -> None:
        self._words.remove(word)
        self._ends.remove(word)
        for beginning in _beginnings(word):
            self._words_by_beginning[beginning] -= 1
            if not self._words_by_beginning[beginning]:
                del self._words_by_beginning[beginning]
                self._beginnings.remove(beginning)

    def near_words(self, typo: str, reach: int | None = None) -> dict[str, int]:
        """Other words within reach of a whole typed word, each with its number of edits."""
        reach = reach or _reach(typo)
        near = _within(typo, self._words.under(_head_keys(typo)), reach)
        if reach > 1 and not near:
            near = self._with_same_end(typo)
        return {word: edits for word, edits in near if edits}

    def near_completions(self, typo: str) -> dict[str, int]:
        """Words that don't start with a half-typed word, but with something within its reach."""
        words = self._words.under(_head_keys(typo))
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
        if reach > 1 and not found and all(edits for _, edits, _ in cut):
            return dict(self._with_same_end(typo))
        return found

    def near_beginnings(self, typo: str) -> list[str]:
        """For a typo too short to have a head: beginnings of words that are one edit from it."""
        if len(typo) >= _HEAD:
            return []
        near = _within(typo, self._beginnings.under(_head_keys(typo)), 1)
        return [beginning for beginning, _ in near if not beginning.startswith(typo)]

    def _with_same_end(self, typo: str) -> list[tuple[str, int]]:
        return _within(typo, self._ends.under(_end_keys(typo, 2)), 2)


def _beginnings(word: str) -> set[str]:
    return {word[:length] for length in range(SHORTEST_TYPO, min(len(word) + 1, _HEAD))}


def _reach(typo: str) -> int:
    return 2 if len(typo) >= LONG_WORD else 1


def _within(typo: str, texts: list[str], reach: int) -> list[tuple[str, int]]:
    found = process.extract(typo, texts, scorer=OSA.distance, score_cutoff=reach, limit=None)
    return [(text, int(edits)) for text, edits, _ in found]
