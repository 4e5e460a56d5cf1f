"""Strings, each with a number that is its place in some columns of integers.

A lookup reads single cells at the speed of a list. An update changes thousands at once, with NumPy.
"""

from array import array
from collections.abc import Sequence
from itertools import repeat
from typing import TypeAlias

import numpy as np

from stream.core.gram import Numbers

Column: TypeAlias = "array[int]"

# The number of no string. Its cells are 0.
NOTHING = 0


def whole(column: Column) -> Numbers:
    """The column's own memory. It can't grow while this is kept."""
    return np.frombuffer(column, np.int64)


class Table:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.names = [""]
        self._columns: list[Column] = []
        self._free: list[int] = []

    def new_column(self) -> Column:
        self._columns.append(array("q", bytes(8 * len(self.names))))
        return self._columns[-1]

    def find(self, names: Sequence[str]) -> Numbers:
        return np.fromiter(map(self.numbers.get, names, repeat(NOTHING)), np.int64, len(names))

    def add(self, name: str) -> int:
        """Gives a new string its number. Its cells are as the number's last owner left them."""
        if not self._free:
            self._grow()
        number = self.numbers[name] = self._free.pop()
        self.names[number] = name
        return number

    def remove(self, number: int) -> None:
        del self.numbers[self.names[number]]
        self.names[number] = ""
        self._free.append(number)

    def _grow(self) -> None:
        size = len(self.names)
        more = min(size + 8, 1_024)
        self.names += [""] * more
        self._free += range(size + more - 1, size - 1, -1)
        for column in self._columns:
            column.frombytes(bytes(8 * more))
