"""The records of the shown grams, kept so that their windows can slide without asking Redis."""

from itertools import compress

import numpy as np

from stream.core.floor import at_floor
from stream.core.gram import Numbers
from stream.ranking.table import NOTHING, Table, whole
from stream.store.cells import NEVER, measure
from stream.store.shards import Found


class Histories:
    def __init__(self, windows: int, floor: int) -> None:
        self._floor = floor
        self._table = Table()
        self._records: dict[int, bytes] = {}
        # For each window, how long before NEVER the oldest vote in it lies: 0 if it has none.
        self._ages = [self._table.new_column() for _ in range(windows)]

    def take(self, found: Found) -> Numbers:
        """Keep the records of those different grams that are at the floor. Gives all the counts."""
        names, table = found.names, self._table
        counts, oldest = measure(found.records, found.horizons)
        shown, numbers = at_floor(names, counts, self._floor), table.find(names)
        is_new = shown & (numbers == NOTHING)
        numbers[is_new] = list(map(table.add, compress(names, is_new.tolist())))
        pairs = zip(numbers.tolist(), found.records, strict=True)
        self._records.update(compress(pairs, shown.tolist()))
        for number in numbers[~shown & (numbers != NOTHING)].tolist():
            table.remove(number)
            del self._records[number]
        for column, ticks in zip(self._ages, oldest, strict=True):
            whole(column)[numbers] = np.where(shown, NEVER - ticks, 0)
        return counts

    def due(self, horizons: list[int]) -> Found:
        """The grams that have lost a vote from some window since they were taken."""
        is_due = [whole(ages) > NEVER - h for ages, h in zip(self._ages, horizons, strict=True)]
        due = np.flatnonzero(np.logical_or.reduce(is_due)).tolist()
        names = list(map(self._table.names.__getitem__, due))
        return Found(names, list(map(self._records.__getitem__, due)), horizons)
