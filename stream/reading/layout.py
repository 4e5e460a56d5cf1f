"""Finding a table in a file: its separator, its header, and the column for each role."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from stream.core.errors import QuerygramError
from stream.reading.delimited import split_rows
from stream.reading.describing import field_names
from stream.reading.input_file import InputFile
from stream.reading.names import plain_name, seed_roles, usual_roles
from stream.reading.options import FileOptions
from stream.reading.parquet import parquet_rows
from stream.reading.records import NO_FIELD
from stream.reading.workbook import sheets

Rows = Sequence[list[str]]

_DELIMITERS = "\t,;|"
_MOST_TITLE_ROWS = 30
_STARTS_WITH_DIGIT = re.compile(r"\s*\d")


@dataclass(frozen=True)
class Layout:
    # The column of each role, from 0.
    columns: dict[str, int]
    header: list[str]
    # The rows above the data: titles and the header.
    skipped: int
    width: int


@dataclass(frozen=True)
class TableFile:
    layout: Layout
    all_rows: Callable[[], Iterator[list[str]]]
    delimiter: str = ""

    def rows(self) -> Iterator[list[str]]:
        return islice(self.all_rows(), self.layout.skipped, None)


def text_table(
    source: InputFile,
    start: list[str],
    given: dict[str, str],
    options: FileOptions,
    main: list[str],
) -> TableFile | None:
    """The table that begins with the lines `start`, or None for a plain list.

    `main` lists the roles that can supply the text, best first; that column becomes "query".
    """
    declared = re.fullmatch(r'"?sep=(.)"?', start[0])
    delimiters = options.delimiter or (declared[1] if declared else _DELIMITERS)
    spaced = {m: f"{m} " in start[0] or any(f'{m} "' in line for line in start) for m in delimiters}
    samples = {mark: list(split_rows([start], mark, 0, spaced[mark])) for mark in delimiters}
    widest_first = sorted(samples, key=lambda mark: -_usual_width(samples[mark]))
    # A line that is one name under a wrong separator mustn't beat the real header.
    tabular = [mark for mark in widest_first if _is_tabular(samples[mark], start, mark)]
    layouts = {
        m: found for m in tabular or widest_first if (found := _find(samples[m], given, main))
    }
    if not layouts:
        if tabular or given:
            raise _no_query_column(source.name, samples[(tabular or widest_first)[0]], given)
        return None
    mark = max(layouts, key=lambda m: (len(layouts[m].columns), len(layouts[m].header), m == ","))
    if not layouts[mark].header:
        mark = next(iter(layouts))
    layout = _checked(source.name, layouts[mark], given)
    width = layout.width if layout.skipped <= 1 else 0
    return TableFile(layout, lambda: split_rows(source.blocks(), mark, width, spaced[mark]), mark)


def sheet_table(
    source: InputFile, given: dict[str, str], options: FileOptions, main: list[str]
) -> TableFile:
    found = dict(sheets(source, options.sheet))
    layouts = {n: layout for n, rows in found.items() if (layout := _find(rows[:200], given, main))}
    if len(layouts) > 1:
        raise QuerygramError(
            f"{source.name} has searches on several sheets ({', '.join(layouts)}): "
            "choose one with --sheet"
        )
    if layouts:
        name, layout = layouts.popitem()
        return TableFile(_checked(source.name, layout, given), lambda: iter(found[name]))
    rows = max(found.values(), key=len, default=[])
    filled = {column for row in rows for column, cell in enumerate(row) if cell}
    if len(filled) > 1 or given:
        raise _no_query_column(source.name, rows[:200], given)
    column = min(filled, default=0)
    return TableFile(Layout({"query": column}, [], 0, column + 1), lambda: iter(rows))


def parquet_table(source: InputFile, given: dict[str, str], main: list[str]) -> TableFile:
    header = next(parquet_rows(source))
    columns = _columns(header, given, main)
    if "query" not in columns:
        raise QuerygramError(
            f"{source.name} has no column named like {given.get('query', 'query')!r}: "
            f"--query-field takes {field_names(header)}"
        )
    layout = _checked(source.name, Layout(columns, header, 1, len(header)), given)
    return TableFile(layout, lambda: parquet_rows(source))


def _find(rows: Rows, given: dict[str, str], main: list[str]) -> Layout | None:
    candidates: list[Layout] = []
    for number, row in enumerate(rows):
        # An analytics export may hold other tables first, each under its comments.
        if number >= _MOST_TITLE_ROWS and (candidates or not is_comment(rows[number - 1])):
            continue
        columns = _columns(row, given, main)
        if "query" in columns and _may_be_header(rows, number, columns, given):
            candidates.append(Layout(columns, row, number + 1, len(row)))
    if candidates:
        counted = [c for c in candidates if "count" in c.columns]
        return (
            counted[0]
            if counted
            else max(candidates, key=lambda c: (len(c.columns), _filled(c.header)))
        )
    numbered = {role: int(name) - 1 for role, name in given.items() if _is_number(name)}
    if "query" in numbered and numbered["query"] < max(map(len, rows), default=0):
        return Layout(numbered, [], 0, max(_usual_width(rows), numbered["query"] + 1))
    return None


def _columns(row: list[str], given: dict[str, str], main: list[str]) -> dict[str, int]:
    roles = seed_roles(row) if "title" in main else usual_roles(row)
    columns = {role: row.index(name) for role, name in roles.items()}
    plain = [plain_name(cell) for cell in row]
    if text_role := next((role for role in main if role in columns), None):
        columns["query"] = columns[text_role]
    columns.pop("title", None)
    if "time" not in given and {"date", "time"} <= set(plain):
        columns["date"] = plain.index("date")
    for role, name in given.items():
        columns.pop(role, None)
        if name == NO_FIELD:
            continue
        if name in row or (plain_name(name) and plain_name(name) in plain and not _is_number(name)):
            place = row.index(name) if name in row else plain.index(plain_name(name))
        elif _is_number(name) and int(name) <= len(row):
            place = int(name) - 1
        else:
            continue
        columns = {r: c for r, c in columns.items() if c != place or r in given} | {role: place}
    return columns


def _may_be_header(rows: Rows, number: int, columns: dict[str, int], given: dict[str, str]) -> bool:
    """Tells a header from a row in which someone searched for `query` or `search`."""
    row, above, below = rows[number], rows[:number], rows[number + 1 :]
    if is_comment(row) and any(map(is_comment, above)):
        return False
    is_fullest = all(_filled(cells) < _filled(row) for cells in above)
    if _is_number(given.get("query", "")):
        named = len(usual_roles(row)) >= min(2, _filled(row))
        return named and is_fullest and not any(map(_STARTS_WITH_DIGIT.match, row))
    if "query" in given or (len(columns) > 1 and (not above or _usual_width(below) != 1)):
        return True
    after_gap = bool(above) and not _filled(above[-1])
    if _filled(row) > 1:
        return _usual_width(below) != 1 and (is_fullest or after_gap)
    titles = [cells for cells in above if _filled(cells) and not cells[0].startswith("#")]
    under_title = after_gap and len(titles) <= 3 and any(map(_filled, below[:1]))
    # A few searches in a list of them may hold a comma.
    return (not titles or under_title) and _usual_filled(below) <= 1


def _checked(name: str, layout: Layout, given: dict[str, str]) -> Layout:
    for role, column in given.items():
        if column != NO_FIELD and layout.columns.get(role, layout.width) >= layout.width:
            known = field_names(layout.header) if layout.header else f"1 to {layout.width}"
            raise QuerygramError(f"{name} has no column {column!r}: --{role}-field takes {known}")
    return layout


def _is_tabular(rows: Rows, lines: list[str], mark: str) -> bool:
    """Whether nearly every line has several cells. `paris, france` is one search, not two cells."""
    widths = [len(row) for row in rows if _filled(row) and not is_comment(row)]
    split = sum(width > 1 for width in widths)
    if split < (0.5 if mark == "\t" else 0.8) * len(widths) or split < (1 if mark == "\t" else 2):
        return False
    if not any(_filled(row) > 1 for row in rows):
        return False
    text = "\n".join(lines)
    in_prose = mark != "\t" and text.count(mark + " ") > text.count(mark) / 2
    return not in_prose or (len(set(widths)) == 1 and widths[0] > 2)


def _no_query_column(name: str, rows: Rows, given: dict[str, str]) -> QuerygramError:
    # The first row may be data, so it isn't quoted.
    fault = f"no column {given['query']!r}" if "query" in given else "no column named like Query"
    return QuerygramError(
        f"{name} has {_usual_width(rows)} column(s) but {fault}: give its name or number with "
        "--query-field (likewise --user-field and --time-field), or --format text if each line "
        "is one search"
    )


def is_comment(row: list[str]) -> bool:
    return bool(row) and row[0].startswith("#") and row[0][1:2] in " -" and _filled(row[1:]) == 0


def _is_number(name: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,4}", name))


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _usual_width(rows: Rows) -> int:
    return _commonest([len(row) for row in rows if _filled(row)])


def _usual_filled(rows: Rows) -> int:
    return _commonest([filled for row in rows if (filled := _filled(row))])


def _commonest(numbers: list[int]) -> int:
    return Counter(numbers).most_common(1)[0][0] if numbers else 0
