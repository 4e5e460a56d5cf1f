"""Kneser-Ney's continuation counts: how many different words come before an n-gram.

Only n-grams at or over the floor are counted, so `a pills`, `b pills` and `c pills` from one user
do nothing for `pills`. The start of a search and all words under the floor stand together as one
more predecessor, which every n-gram has.
"""

from collections.abc import Sequence
from functools import lru_cache
from operator import add

from stream.core.gram import Counts, Gram
from stream.ranking.index import GramIndex
from stream.ranking.views import View, window_view


class Predecessors:
    def __init__(
        self, counts: dict[Gram, Counts], views: Sequence[View], order: int, floor: int
    ) -> None:
        self._lower_kinds = frozenset(map(str, range(1, order)))
        self._higher_kinds = frozenset(map(str, range(2, order + 1)))
        self._shown = lru_cache(1 << 14)(lambda counts: tuple(int(n >= floor) for n in counts))
        # Equal tuples are shared, since nearly all grams have one of a few.
        self._sum = lru_cache(1 << 14)(lambda a, b: tuple(map(add, a, b)))
        self._none = (0,) * (max(view.window for view in views) + 1)
        found: dict[Gram, Counts] = {}
        for gram, gram_counts in counts.items():
            for counted in self._counted_for(gram):
                found[counted] = self._sum(found.get(counted, self._none), self._shown(gram_counts))
        self.index = GramIndex(found, [window_view(view.window, 1) for view in views])

    def change(self, gram: Gram, old: Counts | None, new: Counts | None) -> None:
        was = self._shown(old) if old else self._none
        now = self._shown(new) if new else self._none
        if was != now:
            step = tuple([after - before for before, after in zip(was, now, strict=True)])
            for counted in self._counted_for(gram):
                total = self._sum(self.index.counts.get(counted, self._none), step)
                self.index.put(counted, total if any(total) else None)

    def _counted_for(self, gram: Gram) -> list[Gram]:
        counted = [gram] if gram[0] in self._lower_kinds else []
        if gram[0] in self._higher_kinds:
            counted.append(f"{int(gram[0]) - 1}{gram.partition(' ')[2]}")
        return counted
