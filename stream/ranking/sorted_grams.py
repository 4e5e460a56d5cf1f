"""Grams in text order, so that those with one prefix lie together."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from stream.core.gram import Gram

_CHUNK = 512
# Sorts after every character of a gram.
_LAST = "\U0010ffff"


class SortedGrams:
    """A chunked sorted list. A general one takes several times as long to find a short range."""

    def __init__(self, grams: Iterable[Gram]) -> None:
        ordered = [*sorted(grams), _LAST * 2]
        self._chunks = [ordered[at : at + _CHUNK] for at in range(0, len(ordered), _CHUNK)]
        self._lasts = [chunk[-1] for chunk in self._chunks]

    def add(self, gram: Gram) -> None:
        number = bisect_left(self._lasts, gram)
        chunk = self._chunks[number]
        insort(chunk, gram)
        if len(chunk) > 2 * _CHUNK:
            self._chunks[number : number + 1] = chunk[:_CHUNK], chunk[_CHUNK:]
            self._lasts.insert(number, chunk[_CHUNK - 1])

    def remove(self, gram: Gram) -> None:
        number = bisect_left(self._lasts, gram)
        chunk = self._chunks[number]
        del chunk[bisect_left(chunk, gram)]
        if chunk:
            self._lasts[number] = chunk[-1]
        else:
            del self._chunks[number], self._lasts[number]

    def starting(self, prefix: str, most: float = float("inf")) -> list[Gram]:
        """The grams that start with `prefix`. It may stop early once it has more than `most`."""
        number = bisect_left(self._lasts, prefix)
        chunk = self._chunks[number]
        start = bisect_left(chunk, prefix)
        if not chunk[start].startswith(prefix):
            return []
        end = prefix + _LAST
        found = chunk[start : bisect_left(chunk, end, start)]
        while chunk[-1] < end and len(found) <= most:
            number += 1
            chunk = self._chunks[number]
            found += chunk[: bisect_left(chunk, end)]
        return found

    def holds(self, prefix: str) -> bool:
        return self._first_from(prefix).startswith(prefix)

    def branches(self, prefix: str) -> Iterator[str]:
        """Each way to lengthen `prefix` by one character that some gram starts with."""
        after = prefix + "\0"
        while True:
            gram = self._first_from(after)
            if gram[0] == _LAST or not gram.startswith(prefix):
                return
            branch = gram[: len(prefix) + 1]
            yield branch
            after = prefix + chr(ord(branch[-1]) + 1)

    def _first_from(self, text: str) -> Gram:
        chunk = self._chunks[bisect_left(self._lasts, text)]
        return chunk[bisect_left(chunk, text)]
