"""The rows of a table to searches."""

from collections.abc import Iterator

from stream.core.search import DEFAULT_SEGMENT, MAX_QUERY_CHARS, Drop, Reason, Search
from stream.reading.events import OTHER_EVENT, is_other_event
from stream.reading.fields import (
    MISSING,
    NO_SEARCH,
    SearchMaker,
    bad_time,
    category_named,
    hit_count,
    is_yes,
    query_fault,
    user_named,
)
from stream.reading.layout import Layout, Table, is_comment
from stream.reading.names import usual_roles
from stream.reading.records import ROLES

_HEADER_AGAIN = Drop(Reason.NOT_A_SEARCH, "the header, repeated")
_OTHER_TABLE = Drop(Reason.NOT_A_SEARCH, "a row of another table, below the first")


def table_searches(table: Table, maker: SearchMaker) -> Iterator[Search | Drop]:
    columns = table.layout.columns
    query_at = columns["query"]
    user_at, time_at, segment_at, hits_at, id_at, category_at = map(columns.get, ROLES[1:])
    picked_at, event_at = columns.get("picked"), columns.get("event")
    read_time = maker.times.read_cell
    dated_apart = "date" in columns
    last_time, time_ms = "", None
    for row in even_rows(table):
        if isinstance(row, Drop):
            yield row
            continue
        query = row[query_at].strip()
        if (query in NO_SEARCH or len(query) > MAX_QUERY_CHARS) and (fault := query_fault(query)):
            yield fault
            continue
        if event_at is not None and is_other_event(row[event_at]):
            yield OTHER_EVENT
            continue
        if time_at is not None:
            time = _time_text(row, columns) if dated_apart else row[time_at].strip()
            if time != last_time:
                try:
                    time_ms = None if time in MISSING else read_time(time)
                except ValueError:
                    yield bad_time(time)
                    continue
                last_time = time
        search = Search(query, None, time_ms, DEFAULT_SEGMENT)
        if user_at is not None:
            search.user = user_named("" if row[user_at] in MISSING else row[user_at])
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
        if category_at is not None:
            search.category = category_named(row[category_at])
        if picked_at is not None:
            search.picked = is_yes(row[picked_at])
        yield search


def even_rows(table: Table) -> Iterator[list[str] | Drop]:
    """The rows that aren't blank, each with a cell for every column."""
    header, width, query_at = table.layout.header, table.layout.width, table.layout.columns["query"]
    after_gap = elsewhere = False
    for row in table.rows():
        if after_gap or len(row) != width or not row[query_at].strip():
            if not "".join(row).strip() or (header and width > 1 and is_comment(row)):
                after_gap = True
                continue
            if after_gap:
                elsewhere = row != header and (elsewhere or _is_other_header(row, table.layout))
                after_gap = elsewhere
                if elsewhere:
                    yield _OTHER_TABLE
                    continue
            if "".join(row[width:]).strip():
                is_last = query_at == width - 1 and table.delimiter == ","
                if is_last and (header or row[query_at].startswith('"')):
                    # An unquoted comma in the last column is part of the query.
                    row = [*row[:query_at], ",".join(row[query_at:])]
                # Google Analytics labels its grand total in a cell past the last column.
                elif header and table.delimiter and row[-1].strip().lower() != "grand total":
                    detail = (
                        f"a row of {len(row)} cells under {width} columns: quote its separators"
                    )
                    yield Drop(Reason.MALFORMED, detail)
                    continue
            row = row + [""] * (width - len(row))
        yield _HEADER_AGAIN if row == header else row


def _is_other_header(row: list[str], layout: Layout) -> bool:
    """Whether a row below a gap starts another table, as in Google Analytics' exports."""
    if not layout.header or any(cell.strip()[:1].isdigit() for cell in row):
        return False
    count_at = layout.columns.get("count", len(row))
    if count_at < len(row) and row[count_at].strip() not in MISSING:
        return True
    others = [cell for at, cell in enumerate(row) if at != layout.columns["query"] and cell.strip()]
    return "count" in usual_roles(others) or (
        "count" in layout.columns and len(row) < layout.width and len(row) > 1
    )


def table_times(table: Table) -> Iterator[tuple[int, str]]:
    columns = table.layout.columns
    if "time" in columns:
        last = max(columns["time"], columns.get("date", 0))
        for number, row in enumerate(table.rows(), table.layout.skipped + 1):
            if len(row) > last and (text := _time_text(row, columns)) not in MISSING:
                yield number, text


def _time_text(row: list[str], columns: dict[str, int]) -> str:
    time = row[columns["time"]].strip()
    if "date" not in columns or ":" not in time[:3]:
        return time or (row[columns["date"]].strip() if "date" in columns else "")
    return f"{row[columns['date']].strip().removesuffix('T00:00:00')} {time}"
