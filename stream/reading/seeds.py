"""Background text for `seed`: titles, documents, or queries with counts."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Reason
from stream.core.settings import Settings
from stream.reading.content import Lines, json_fields, recognise
from stream.reading.fields import user_named
from stream.reading.layout import Table
from stream.reading.numbers import whole_number
from stream.reading.options import FileOptions
from stream.reading.records import NO_FIELD, first_at, given_fields, parse_record
from stream.reading.samples import outline
from stream.reading.source import Source
from stream.reading.tables import even_rows

_TEXT_ROLES = ["query", "title"]
_SEED_ROLES = ("query", "count", "user")
_FOOTERS = ("total", "totals", "grand total", "sum")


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
        for cells in even_rows(content):
            if not isinstance(cells, Drop):
                yield {role: cells[column] for role, column in columns.items()}
            elif cells.reason is Reason.MALFORMED:
                raise QuerygramError(f"{name} has {cells.detail}")
    elif content.format == "json":
        fields = json_fields(name, content, given, _TEXT_ROLES)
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
        yield from ({"query": line} for line in content.read())
    else:
        raise QuerygramError(f"{name} is a server's log: count it with `querygram load`")


def _count(text: str, place: str) -> int:
    count = whole_number(text)
    if count is None:
        raise QuerygramError(
            f"{place}: a count shaped like {outline(text)} is not a number: "
            "correct it, or name the counts' column with --count-field"
        )
    return count
