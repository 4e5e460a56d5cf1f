"""Find listed words and phrases in a text, in a time that doesn't depend on the list's size."""

import re
from collections.abc import Iterable, Sequence

from stream.text.words import JOINERS

_PART = re.compile(f"[^{JOINERS} \t]+")


def parts_of(folded_text: str) -> list[str]:
    """Words, with compounds taken apart: `kick-ass` and `ass's` both hold `ass`."""
    return _PART.findall(folded_text)


class Phrases:
    """A set of phrases, each a sequence of parts."""

    def __init__(self, phrases: Iterable[Sequence[str]]) -> None:
        # A trie in one dict: (node, part) gives the next node. The root is 0.
        self._next: dict[tuple[int, str], int] = {}
        self._ends: set[int] = set()
        self._first_parts: set[str] = set()
        self.texts: list[str] = []
        for phrase in filter(None, phrases):
            self.texts.append(" ".join(phrase))
            node = 0
            for part in phrase:
                node = self._next.setdefault((node, part), len(self._next) + 1)
            self._ends.add(node)
            self._first_parts.add(phrase[0])

    def __bool__(self) -> bool:
        return bool(self._ends)

    def occur_in(self, parts: Sequence[str]) -> bool:
        return not self._first_parts.isdisjoint(parts) and bool(self.spans(parts))

    def spans(self, parts: Sequence[str]) -> list[tuple[int, int]]:
        """The start and end of every occurrence, overlapping ones too."""
        found: list[tuple[int, int]] = []
        if self._first_parts.isdisjoint(parts):
            return found
        for start in range(len(parts)):
            node, end = 0, start
            while end < len(parts) and (node := self._next.get((node, parts[end]), 0)):
                end += 1
                if node in self._ends:
                    found.append((start, end))
        return found
