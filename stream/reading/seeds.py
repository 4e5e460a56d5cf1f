"""Background text for `seed`: titles, documents, or queries with counts."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, Drop
from stream.core.settings import Settings
from stream.reading.content import Lines, json_fields, recognise
from stream.reading.layout import Table
from stream.reading.options import FileOptions
from stream.reading.records import first_at, given_fields
from stream.reading.samples import outline
from stream.reading.source import Source
from stream.reading.tables import even_rows

_TEXT_ROLES = ["query", "title"]
_SEED_ROLES = ("query", "count", "user")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,.'’\s]\d{2,3}){0,4}[,.'’\s]\d{3}(?=(?:[.,]0{1,2})?$)")
_DECIMAL = re.compile(r"\+?\d{1,15}(?:[.,]\d{1,20})?(?:[eE]\+?\d{1,2})?")
_FOOTERS = ("total", "totals", "grand total", "sum")


def seed_rows(path: str, settings: Settings, **options: Any) -> Iterator[tuple[str, int | None]]:
    """Each text with its count, or None for a title or document.

    A file with users but no counts is a log: each user's search counts 1, so that the floor holds.
    `options` are the fields of FileOptions.
    """
    chosen = FileOptions(**options)
    given = given_fields(settings) | ({"count": chosen.count_field} if chosen.count_field else {})
    with closing(Source(path, chosen.encoding)) as source:
        source.digest()  # Finds a wrong encoding before the first row.
        content = recognise(source, settings.format, given, chosen, _TEXT_ROLES)
        voted: set[tuple[str, str]] = set()
        for row in _rows(source.name, content, given):
            if len(row["query"]) > MAX_MESSAGE_BYTES:
                raise QuerygramError(
                    f"{source.name} has a text of over {MAX_MESSAGE_BYTES:,} characters: split it"
                )
            if not (text := chosen.extracted(row["query"])):
                continue
            if "count" in row:
                if text.lower().rstrip(":") not in _FOOTERS:
                    yield text, _count(source.name, row["count"])
            elif "user" not in row:
                yield text, None
            elif (vote := (row["user"], text.casefold())) not in voted:
                voted.add(vote)
                yield text, 1


def _rows(name: str, content: Table | Lines, given: dict[str, str]) -> Iterator[dict[str, str]]:
    if isinstance(content, Table):
        columns = {r: c for r, c in content.layout.columns.items() if r in _SEED_ROLES}
        for cells in even_rows(content):
            if not isinstance(cells, Drop):
                yield {role: cells[column] for role, column in columns.items()}
    elif content.format == "json":
        fields = json_fields(name, content, given, _TEXT_ROLES)
        for record in content.records():
            values = {
                role: first_at(record, fields[role]) for role in _SEED_ROLES if role in fields
            }
            if isinstance(values["query"], str):
                yield {role: "" if value is None else str(value) for role, value in values.items()}
    elif content.format in ("auto", "text"):
        yield from ({"query": line} for line in content.read())
    else:
        raise QuerygramError(f"{name} is a server's log: count it with `querygram load`")


def _count(name: str, text: str) -> int:
    """Counts are whole, so 1,234 and 1.234 are both a thousand and more. A blank is 0."""
    text = text.strip()
    if grouped := _GROUPED.match(text):
        return int(re.sub(r"\D", "", grouped[0]))
    if _DECIMAL.fullmatch(text):
        return round(float(text.replace(",", ".")))
    if text in ("", "-"):
        return 0
    raise QuerygramError(
        f"{name} has a count shaped like {outline(text)}, which is not a number: "
        "correct it, or name the counts' column with --count-field"
    )
