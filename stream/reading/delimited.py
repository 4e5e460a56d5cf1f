"""Lines to cells. A stray quote costs no other row, though logs rarely escape theirs."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

_MOST_LINES_IN_A_ROW = 300


def split_rows(
    blocks: Iterable[list[str]], delimiter: str, width: int, spaced: bool
) -> Iterator[list[str]]:
    """`width` is the number of columns, or 0 if unknown. `spaced`: a space follows delimiters."""
    dialect = csv.reader((), delimiter=delimiter, strict=True, skipinitialspace=spaced).dialect
    waiting: list[str] = []
    for block in chain(blocks, [None]):
        lines = waiting + (block or [])
        try:
            rows = list(csv.reader(lines, dialect))
        except csv.Error:
            rows = []
        if len(rows) == len(lines):
            yield from rows
            waiting = []
            continue
        # The last lines wait for the next block, which may hold the end of their row.
        place, end = 0, len(lines) - (_MOST_LINES_IN_A_ROW if block else 0)
        while place < end:
            cells, used = _row_at(lines, place, dialect, width)
            yield cells
            place += used
        waiting = lines[place:]


def _row_at(lines: list[str], place: int, dialect: Any, width: int) -> tuple[list[str], int]:
    """The row that starts at a line, and the number of lines that it takes."""
    line, delimiter = lines[place], dialect.delimiter
    if '"' in line:
        following = (lines[number] + "\n" for number in range(place, len(lines)))
        reader = csv.reader(islice(following, _MOST_LINES_IN_A_ROW), dialect)
        try:
            cells = next(reader)
        except csv.Error:
            return _loose_cells(line, delimiter), 1
        if reader.line_num == 1 or not _swallowed_rows(cells, delimiter, width):
            return cells, reader.line_num
    return line.split(delimiter), 1


def _loose_cells(line: str, delimiter: str) -> list[str]:
    """The cells of a line whose quotes break the rules: they are the searcher's own."""
    return [
        cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell
        for cell in line.split(delimiter)
    ]


def _swallowed_rows(cells: list[str], delimiter: str, width: int) -> bool:
    """Whether two stray quotes only look like a cell with line breaks, and hold whole rows."""
    if width and len(cells) != width:
        return True
    return any(
        cell.count(delimiter) - cell.count(", ") * (delimiter == ",")
        >= (len(cells) - 1) * max(1, cell.replace("\n\n", "\n").count("\n"))
        > 0
        for cell in cells
        if "\n" in cell
    )
