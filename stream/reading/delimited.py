"""Lines to cells. A stray quote costs no other row, though logs rarely escape theirs."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

_MOST_LINES_IN_A_ROW = 300
_ESCAPE = re.compile(r'\\(["\\])')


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
        if len(rows) == len(lines) and '\\"' not in "".join(lines):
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
    if '"' not in line:
        return line.split(delimiter), 1
    cells, used = _quoted_row(lines, place, dialect, str)
    if (len(cells) != width or used > 1) and '\\"' in "".join(lines[place : place + used]):
        # MySQL, Spark and PHP put a backslash before a quote, where the standard doubles it.
        escaped, taken = _quoted_row(lines, place, dialect, _with_doubled_quotes)
        if escaped and (len(escaped) == width or not cells):
            cells, used = escaped, taken
    if not cells:
        return _loose_cells(line, delimiter), 1
    if used == 1 or not _swallowed_rows(cells, delimiter, width):
        return cells, used
    return line.split(delimiter), 1


def _quoted_row(
    lines: list[str], place: int, dialect: Any, mend: Callable[[str], str]
) -> tuple[list[str], int]:
    """No cells if the quotes break the rules."""
    following = (mend(lines[number]) + "\n" for number in range(place, len(lines)))
    reader = csv.reader(islice(following, _MOST_LINES_IN_A_ROW), dialect)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return [], reader.line_num


def _with_doubled_quotes(line: str) -> str:
    return _ESCAPE.sub(lambda escape: '""' if escape[1] == '"' else "\\", line)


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
