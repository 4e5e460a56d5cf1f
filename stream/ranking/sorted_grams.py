"""Grams in text order, so that those with one prefix lie together."""

from array import array
from bisect import bisect_left

from stream.core.gram import Gram
from stream.ranking.table import NOTHING, Column

_CHUNK = 512
# Sorts after every character of a gram.
_LAST = "\U0010ffff"


class SortedGrams:
    """A chunked sorted list. A general one takes several times as long to find a short range."""

    def __init__(self) -> None:
        self._grams = [[_LAST * 2]]
        self._numbers = [array("q", [NOTHING])]
        self._lasts = [_LAST * 2]

    def add(self, gram: Gram, number: int) -> None:
        chunk = bisect_left(self._lasts, gram)
        grams, numbers = self._grams[chunk], self._numbers[chunk]
        place = bisect_left(grams, gram)
        grams.insert(place, gram)
        numbers.insert(place, number)
        if len(grams) > 2 * _CHUNK:
            self._grams[chunk : chunk + 1] = grams[:_CHUNK], grams[_CHUNK:]
            self._numbers[chunk : chunk + 1] = numbers[:_CHUNK], numbers[_CHUNK:]
            self._lasts.insert(chunk, grams[_CHUNK - 1])

    def remove(self, gram: Gram) -> None:
        chunk = bisect_left(self._lasts, gram)
        grams, numbers = self._grams[chunk], self._numbers[chunk]
        place = bisect_left(grams, gram)
        del grams[place], numbers[place]
        if grams:
            self._lasts[chunk] = grams[-1]
        else:
            del self._grams[chunk], self._numbers[chunk], self._lasts[chunk]

    def starting(self, prefix: str, most: float = float("inf")) -> Column:
        """The numbers of the grams with a prefix. It may stop once it has more than `most`."""
        chunk = bisect_left(self._lasts, prefix)
        grams, end = self._grams[chunk], prefix + _LAST
        start = stop = bisect_left(grams, prefix)
        if grams[start] < end:
            stop = bisect_left(grams, end, start)
        found = self._numbers[chunk][start:stop]
        while stop == len(grams) and len(found) <= most:
            chunk += 1
            grams = self._grams[chunk]
            stop = len(grams) if grams[-1] < end else bisect_left(grams, end)
            found += self._numbers[chunk][:stop]
        return found

    def holds(self, prefix: str) -> bool:
        grams = self._grams[bisect_left(self._lasts, prefix)]
        return grams[bisect_left(grams, prefix)].startswith(prefix)
