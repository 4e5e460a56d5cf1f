"""The rows of a table to searches."""

from collections.abc import Iterator

from msgspec import UNSET

from stream.core.search import Drop, Reason, Search
from stream.reading.events import OTHER_EVENT, is_other_event
from stream.reading.fields import MISSING, SearchMaker, bad_time, hit_count
from stream.reading.layout import Layout, TableFile, is_comment
from stream.reading.names import usual_roles
from stream.reading.records import ROLES

_HEADER_AGAIN = Drop(Reason.NOT_A_SEARCH, "the header, repeated")
_OTHER_TABLE = Drop(Reason.NOT_A_SEARCH, "a row of another table, below the first")


def table_searches(table: TableFile, maker: SearchMaker) -> Iterator[Search | Drop]:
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
        if event_at is not None and is_other_event(row[event_at]):
            yield maker.query_fault(query) or OTHER_EVENT
            continue
        if time_at is not None:
            time = _time_text(row, columns) if dated_apart else row[time_at].strip()
            if time != last_time:
                try:
                    time_ms = None if time in MISSING else read_time(time)
                except ValueError:
                    yield maker.query_fault(query) or bad_time(time)
                    continue
                last_time = time
        yield maker.checked(
            query,
            UNSET if user_at is None else None if row[user_at] in MISSING else row[user_at],
            time_ms,
            None if segment_at is None else row[segment_at],
            None if hits_at is None else hit_count(row[hits_at]),
            None if id_at is None else row[id_at].strip(),
            None if category_at is None else row[category_at],
            None if picked_at is None else row[picked_at],
        )


def even_rows(table: TableFile) -> Iterator[list[str] | Drop]:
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


def table_times(table: TableFile) -> Iterator[tuple[int, str]]:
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
