"""The rows of a table to searches."""

from collections.abc import Iterator
from itertools import islice

from stream.core.errors import QuerygramError
from stream.core.search import DEFAULT_SEGMENT, Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.fields import SearchMaker, bad_time, hit_count, query_fault, user_named
from stream.reading.layout import Table
from stream.reading.records import ROLES
from stream.reading.samples import outline
from stream.reading.times import NUMERIC_DATE, TimeReader

_HEADER_AGAIN = Drop(Reason.NOT_A_SEARCH, "the header, repeated")
_TIMES_TRIED = 50
# How databases, R and spreadsheets export a missing value.
_MISSING = frozenset({"", "-", "NULL", "null", "\\N", "NA", "N/A", "n/a", "#N/A", "NaN", "None"})


def table_searches(table: Table, maker: SearchMaker) -> Iterator[Search | Drop]:
    columns = table.layout.columns
    query_at = columns["query"]
    user_at, time_at, segment_at, hits_at, id_at = (columns.get(role) for role in ROLES[1:])
    read_time = maker.times.read_cell
    dated_apart = "date" in columns
    last_time, time_ms = "", None
    for row in even_rows(table):
        if isinstance(row, Drop):
            yield row
            continue
        query = row[query_at].strip()
        if fault := query_fault(query):
            yield fault
            continue
        if time_at is not None:
            time = _time_text(row, columns) if dated_apart else row[time_at].strip()
            if time != last_time:
                try:
                    time_ms = None if time in _MISSING else read_time(time)
                except ValueError:
                    yield bad_time(time)
                    continue
                last_time = time
        search = Search(query, None, time_ms, DEFAULT_SEGMENT)
        if user_at is not None:
            search.user = user_named("" if row[user_at] in _MISSING else row[user_at])
        if segment_at is not None:
            segment = maker.segment(row[segment_at])
            if isinstance(segment, Drop):
                yield segment
                continue
            search.segment = segment
        if hits_at is not None:
            search.hits = hit_count(row[hits_at])
        if id_at is not None:
            search.id = row[id_at].strip() or None
        yield search


def even_rows(table: Table) -> Iterator[list[str] | Drop]:
    """The rows that aren't blank, each with a cell for every column."""
    header, width, query_at = table.layout.header, table.layout.width, table.layout.columns["query"]
    for row in table.rows():
        if len(row) != width or not row[query_at].strip():
            if not "".join(row).strip():
                continue
            if header and "".join(row[width:]).strip():
                if query_at != width - 1:
                    yield Drop(Reason.MALFORMED, f"{len(row)} cells under {width} columns")
                    continue
                # An unquoted separator in the last column is part of the query.
                row[query_at] = table.delimiter.join(row[query_at:])
            row = row + [""] * (width - len(row))
        yield _HEADER_AGAIN if row == header else row


def settled_times(
    name: str, table: Table, settings: Settings, day_first: bool | None
) -> TimeReader:
    """One way to read all of a table's times. Stops if there is none, or more than one."""
    first = list(islice(_times(table), _TIMES_TRIED))
    undecided = day_first is None and not settings.time_format
    if undecided and any(NUMERIC_DATE.fullmatch(text) for _, text in first):
        day_first = day_comes_first(name, _times(table))
    times = TimeReader(settings, day_first=day_first)
    for _, text in first:
        try:
            times.read_cell(text)
        except ValueError:
            continue
        return times
    if first:
        raise QuerygramError(
            f"{name}, row {first[0][0]}: can't read a time of {len(first[0][1])} characters shaped "
            f"like {outline(first[0][1])}: give its --time-format, such as '%y%m%d%H%M%S' or "
            "'%H:%M:%S', or name another column with --time-field"
        )
    return times


def day_comes_first(name: str, times: Iterator[tuple[int, str]]) -> bool | None:
    """What the first date with a number over 12 shows."""
    doubt = None
    for number, text in times:
        if date := NUMERIC_DATE.fullmatch(text):
            first, second = int(date[1]), int(date[3])
            if (first > 12) != (second > 12):
                return first > 12
            if first != second and date[2] != "." and not doubt:
                doubt = f"row {number}: {text[: date.end(4)]}"
    if doubt:
        raise QuerygramError(
            f"{name}, {doubt} could have the day or the month first: "
            "give --day-first or --month-first (or --time-format)"
        )
    return None


def _times(table: Table) -> Iterator[tuple[int, str]]:
    columns = table.layout.columns
    if "time" in columns:
        last = max(columns["time"], columns.get("date", 0))
        for number, row in enumerate(table.rows(), table.layout.skipped + 1):
            if len(row) > last and (text := _time_text(row, columns)) not in _MISSING:
                yield number, text


def _time_text(row: list[str], columns: dict[str, int]) -> str:
    time = row[columns["time"]].strip()
    if "date" not in columns or ":" not in time[:3]:
        return time or (row[columns["date"]].strip() if "date" in columns else "")
    return f"{row[columns['date']].strip().removesuffix('T00:00:00')} {time}"
