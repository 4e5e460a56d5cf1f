"""The one primitive under every lookup: the heaviest grams that start with a prefix.

Nothing is kept in rank order, so a change costs little. A narrow prefix is answered by sorting its
grams, and a wide one by NumPy, whose answer is remembered until the next change.
"""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np

from stream.core.gram import Counts, Gram, Numbers
from stream.ranking.neighbours import Neighbours
from stream.ranking.sorted_grams import SortedGrams
from stream.ranking.table import NOTHING, Column, Table, whole
from stream.ranking.views import View

Ranked: TypeAlias = Sequence[tuple[Gram, int]]
Answer = TypeVar("Answer")

# A lookup reads this many grams of a prefix at most.
DEEPEST = 128
_NARROW = 64
# The leaders of a prefix with more grams than this are first sought among the heavy ones.
_VERY_WIDE = 4_096
_HEAVY_VOTERS = 32
_REMEMBERED = 1 << 14


class Tally(NamedTuple):
    weight: int
    voters: int
    # As `voters`, with those of the grams that the view leaves out.
    votes: int
    grams: int
    # Grams with a count of 1, 2, 3 and 4, which Kneser-Ney's discounts come from.
    ones: int
    twos: int
    threes: int
    fours: int


class GramIndex:
    """Grams of any kind with their counts, in columns by each gram's number.

    A view is named by its place in `views`, which start with one for each window. After them come
    Kneser-Ney's, which rank by predecessors.
    """

    def __init__(self, views: Sequence[View]) -> None:
        self.views = views
        self._table = table = Table()
        self.numbers, self.grams = table.numbers, table.names
        self._windows = [table.new_column() for _ in range(max(v.window for v in views) + 1)]
        self.neighbours = Neighbours(table, len(self._windows), len(views))
        # In the longest window. A gram is shown only if it has some.
        self.voters = self._windows[-1]
        self.weights = [table.new_column() for _ in views] + self.neighbours.predecessors
        self.counts = [self._windows[view.window] for view in views] + self.neighbours.predecessors
        self.sorted, self._heavy = SortedGrams(), SortedGrams()
        self._size = 0
        self._forgetters: list[Callable[[], None]] = []
        self._wide_leaders = self.remembering(self._rank_wide, _REMEMBERED)
        self.tally = self.remembering(self._tally, _REMEMBERED)
        # Reports copy the counts in a thread of their own.
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def __contains__(self, gram: Gram) -> bool:
        return self.voters[self.numbers.get(gram, NOTHING)] > 0

    def remembering(self, work: Callable[..., Answer], most: int) -> Callable[..., Answer]:
        """`work`, with its answers kept until the next change."""
        remembered = lru_cache(most)(work)
        self._forgetters.append(remembered.cache_clear)
        return remembered

    def put(self, grams: Sequence[Gram], counts: Numbers) -> tuple[list[Gram], list[Gram]]:
        """Set the counts of different grams; 0 removes one. Gives those added and those removed."""
        with self._lock:
            numbers = self._table.find(grams)
            old, new = whole(self.voters)[numbers], counts[-1]
            is_new = (old == 0) & (new > 0)
            added = list(compress(grams, is_new.tolist()))
            numbers[is_new] = held = list(map(self.neighbours.hold, added))
            for gram, number in zip(added, held, strict=True):
                self.sorted.add(gram, number)
            self._set_counts(numbers, counts)

            for number in numbers[(old >= _HEAVY_VOTERS) != (new >= _HEAVY_VOTERS)].tolist():
                if self.voters[number] >= _HEAVY_VOTERS:
                    self._heavy.add(self.grams[number], number)
                else:
                    self._heavy.remove(self.grams[number])
            gone = numbers[(old > 0) & (new == 0)].tolist()
            removed = [self.grams[number] for number in gone]
            for gram, number in zip(removed, gone, strict=True):
                self.sorted.remove(gram)
                self.neighbours.let_go(number)
            self._size += len(added) - len(removed)
        for forget in self._forgetters:
            forget()
        return added, removed

    def all_counts(self) -> dict[Gram, Counts]:
        with self._lock:
            grams, windows = self.grams.copy(), [column[:] for column in self._windows]
        return dict(compress(zip(grams, zip(*windows, strict=True), strict=True), windows[-1]))

    def weight(self, gram: Gram, view: int) -> int:
        return self.weights[view][self.numbers.get(gram, NOTHING)]

    def count(self, gram: Gram, view: int) -> int:
        return self.counts[view][self.numbers.get(gram, NOTHING)]

    def weight_after(self, context: Gram, view: int) -> int:
        """The total weight of the n-grams that are a context and one more word."""
        return self.neighbours.followed[view][self.numbers.get(context, NOTHING)]

    def predecessors_view(self, view: int) -> int:
        return len(self.views) + self.views[view].window

    def starting(self, prefix: str) -> list[Gram]:
        return [self.grams[number] for number in self.sorted.starting(prefix)]

    def top(self, prefix: str, view: int, limit: int) -> Ranked:
        """Up to `limit` grams with their weights: heaviest first, then by text."""
        grams, weights = self.grams, self.weights[view]
        return [(grams[number], weights[number]) for number in self.leaders(prefix, view, limit)]

    def leaders(self, prefix: str, view: int, limit: int) -> Sequence[int]:
        """As `top`, but only the grams' numbers."""
        numbers = self.sorted.starting(prefix, _NARROW)
        weights = self.weights[view]
        if len(numbers) < 2:
            return numbers if numbers and weights[numbers[0]] else ()
        if len(numbers) > _NARROW:
            rank = self._wide_leaders if limit <= DEEPEST else self._rank_wide
            return rank(prefix, view, limit)
        ranked = sorted(numbers, key=weights.__getitem__, reverse=True)[:limit]
        return ranked if weights[ranked[-1]] else list(filter(weights.__getitem__, ranked))

    def _rank_wide(self, prefix: str, view: int, limit: int) -> Sequence[int]:
        weights, numbers = self.weights[view], self.sorted.starting(prefix, _VERY_WIDE)
        if len(numbers) > _VERY_WIDE:
            if view < len(self.views):
                heavy = _heaviest(self._heavy.starting(prefix), weights, limit)
                most_of_others = (_HEAVY_VOTERS - 1) * self.views[view].most_per_voter
                if len(heavy) == limit and weights[heavy[-1]] > most_of_others:
                    return heavy
            numbers = self.sorted.starting(prefix)
        return _heaviest(numbers, weights, limit)

    def _tally(self, prefix: str, view: int) -> Tally:
        numbers = whole(self.sorted.starting(prefix))
        weights, votes = whole(self.weights[view])[numbers], whole(self.counts[view])[numbers]
        voters = votes[weights > 0]
        rarest = np.bincount(np.minimum(voters, 5), minlength=5)[1:5].tolist()
        return Tally(int(weights.sum()), int(voters.sum()), int(votes.sum()), len(voters), *rarest)

    def _set_counts(self, numbers: Numbers, counts: Numbers) -> None:
        weights = self.weights[: len(self.views)]
        old = [whole(column)[numbers] for column in weights]
        new = [view.weigh(counts) for view in self.views]
        for column, values in zip(self._windows + weights, [*counts, *new], strict=True):
            whole(column)[numbers] = values
        self.neighbours.change(numbers, old, new)


def _heaviest(in_text_order: Column, all_weights: Column, limit: int) -> Sequence[int]:
    numbers = whole(in_text_order)
    weights = whole(all_weights).take(numbers)
    bar = 1
    if len(numbers) > limit:
        bar = np.partition(weights, -limit)[-limit] or 1
    (over,) = (weights >= bar).nonzero()
    best = (-weights.take(over)).argsort(kind="stable")[:limit]
    return tuple(numbers.take(over.take(best)).tolist())
