"""When each shown gram next loses a vote from a window, and so must be counted again."""

from itertools import compress

import numpy as np

from stream.core.gram import Numbers
from stream.ranking.table import NOTHING, Table, whole
from stream.store.cells import NEVER


class Timetable:
    def __init__(self, windows: int) -> None:
        self._table = Table()
        # For each window, how long before NEVER the oldest vote in it lies: 0 if it has none.
        self._ages = [self._table.new_column() for _ in range(windows)]

    def put(self, names: list[str], oldest: Numbers, shown: np.typing.NDArray[np.bool_]) -> None:
        """Take different grams' oldest ticks. Those that aren't shown are removed."""
        table = self._table
        numbers = table.find(names)
        is_new = shown & (numbers == NOTHING)
        numbers[is_new] = list(map(table.add, compress(names, is_new.tolist())))
        for number in numbers[~shown & (numbers != NOTHING)].tolist():
            table.remove(number)
        for column, ticks in zip(self._ages, oldest, strict=True):
            whole(column)[numbers] = np.where(shown, NEVER - ticks, 0)

    def due(self, horizons: list[int]) -> list[str]:
        is_due = [whole(ages) > NEVER - h for ages, h in zip(self._ages, horizons, strict=True)]
        numbers = np.flatnonzero(np.logical_or.reduce(is_due)).tolist()
        return list(map(self._table.names.__getitem__, numbers))
