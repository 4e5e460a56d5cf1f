"""Background text for `seed`: titles, documents, or queries with counts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Reason
from stream.core.settings import Settings
from stream.reading.content import Lines, json_fields, recognise
from stream.reading.fields import user_named
from stream.reading.layout import Table
from stream.reading.names import plain_name, usual_roles
from stream.reading.numbers import whole_number
from stream.reading.options import FileOptions
from stream.reading.records import NO_FIELD, Record, first_at, given_fields, parse_record
from stream.reading.samples import field_names, outline
from stream.reading.source import Source
from stream.reading.tables import even_rows

_TEXT_ROLES = ["query", "title"]
_SEED_ROLES = ("query", "count", "user")
_FOOTERS = ("total", "totals", "grand total", "sum")
_ROWS_TRIED = 50
_ROW_NUMBER = re.compile(r"|.*(?:id|index|rank)|no|nr|row|unnamed0")
# A line from `uniq -c`, which pads its counts on the left.
_TALLIED = re.compile(r"(?=[ \d]{3}\d |[ \d]{6}\d ) *(?P<count>\d+) (?P<query>.*)")


def seed_rows(path: str, settings: Settings, **options: Any) -> Iterator[tuple[str, int | None]]:
    """Each text with its count, or None for a title or document.

    A file with users but no counts is a log: a text's count is its users, so the floor holds.
    `options` are the fields of FileOptions.
    """
    chosen = FileOptions(**options)
    given = given_fields(settings) | ({"count": chosen.count_field} if chosen.count_field else {})
    with closing(Source(path, chosen.encoding)) as source:
        source.digest()  # Finds a wrong encoding before the first row.
        content = recognise(source, settings.format, given, chosen, _TEXT_ROLES)
        users: defaultdict[str, set[str]] = defaultdict(set)
        for number, row in enumerate(_rows(source.name, content, given), 1):
            if len(row["query"]) > MAX_MESSAGE_BYTES:
                raise QuerygramError(
                    f"{source.name} has a text of over {MAX_MESSAGE_BYTES:,} characters: split it"
                )
            if not (text := chosen.extracted(row["query"])):
                continue
            if "count" in row:
                if row["count"].strip() not in ("", "-") and text.lower() not in _FOOTERS:
                    yield text, _count(row["count"], f"{source.name}, data row {number}")
            elif "user" not in row:
                yield text, None
            else:
                users[text.lower()].add(user_named(row["user"]))
        yield from ((text, len(who)) for text, who in users.items())


def _rows(name: str, content: Table | Lines, given: dict[str, str]) -> Iterator[dict[str, str]]:
    if isinstance(content, Table):
        columns = {r: c for r, c in content.layout.columns.items() if r in _SEED_ROLES}
        header = content.layout.header
        if header and len(columns) == 1 and "count" not in given:
            first = [
                row for row in islice(even_rows(content), _ROWS_TRIED) if isinstance(row, list)
            ]
            named = [dict(zip(header, row, strict=False)) for row in first]
            _refuse_uncounted_searches(name, header[columns["query"]], named)
        for cells in even_rows(content):
            if not isinstance(cells, Drop):
                yield {role: cells[column] for role, column in columns.items()}
            elif cells.reason is Reason.MALFORMED:
                raise QuerygramError(f"{name} has {cells.detail}")
    elif content.format == "json":
        fields = json_fields(name, content, given, _TEXT_ROLES)
        if "count" not in fields and "user" not in fields:
            records = list(islice(content.records(), _ROWS_TRIED))
            _refuse_uncounted_searches(name, fields["query"], records)
        for number, record in enumerate(map(parse_record, content.read()), 1):
            if isinstance(record, Drop):
                raise QuerygramError(f"{name}, record {number}: {record.detail}")
            values = {
                role: first_at(record, fields[role])
                for role in _SEED_ROLES
                if fields.get(role, NO_FIELD) != NO_FIELD
            }
            if isinstance(values.get("query"), str):
                yield {role: "" if value is None else str(value) for role, value in values.items()}
    elif content.format in ("auto", "text"):
        tallied = content.format == "auto" and _is_tally(list(islice(content.read(), _ROWS_TRIED)))
        for line in content.read():
            found = _TALLIED.fullmatch(line) if tallied else None
            yield found.groupdict() if found else {"query": line}
    else:
        raise QuerygramError(f"{name} is a server's log: count it with `querygram load`")


def _is_tally(lines: list[str]) -> bool:
    return all(map(_TALLIED.fullmatch, lines)) and any(line[0] == " " for line in lines)


def _refuse_uncounted_searches(name: str, text_field: str, first: list[Record]) -> None:
    """Taken for titles, people's searches would be shown without the floor."""
    if not first or "query" not in usual_roles([text_field]):
        return
    numeric = [
        field
        for field in first[0]
        if field != text_field
        and not _ROW_NUMBER.fullmatch(plain_name(field))
        and all(whole_number(str(row.get(field) or 0)) is not None for row in first)
        and any(row.get(field) for row in first)
    ]
    public = "or give --count-field none if every text may be shown"
    if "time" in usual_roles(first[0]):
        raise QuerygramError(
            f"{name} looks like a search log: count it with `querygram load`, name its counts "
            f"with --count-field, {public}"
        )
    if numeric:
        raise QuerygramError(
            f"{name} has queries beside numbers ({field_names(numeric)}): name the counts with "
            f"--count-field, {public}"
        )


def _count(text: str, place: str) -> int:
    count = whole_number(text)
    if count is None:
        raise QuerygramError(
            f"{place}: a count shaped like {outline(text)} is not a number: "
            "correct it, or name the counts' column with --count-field"
        )
    return count
