"""What `seed` reads: titles, documents, or searches with their counts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, UNNAMED_USER, Drop, Reason, SeedRow
from stream.core.settings import DEFAULT_FLOOR, Settings
from stream.reading.content import Lines, json_fields, recognise
from stream.reading.describing import describe, field_names
from stream.reading.events import is_other_event
from stream.reading.fields import (
    MISSING,
    PLACEHOLDERS,
    SearchMaker,
    category_named,
    hit_count,
)
from stream.reading.input_file import InputFile
from stream.reading.layout import TableFile
from stream.reading.names import plain_name, usual_roles
from stream.reading.numbers import whole_number
from stream.reading.options import FileOptions
from stream.reading.records import NO_FIELD, JsonObject, first_at, given_fields, parse_record
from stream.reading.tables import even_rows

_TEXT_ROLES = ["query", "title"]
_SEED_ROLES = ("query", "count", "user", "category", "hits", "segment", "event")
# The rows that sum up a report, and Matomo's for what it cut off or didn't know.
_SUMMARIES = ("total", "totals", "grand total", "sum", "others", "keyword not defined")
_ROWS_TRIED = 50
_ROW_NUMBER = re.compile(r"|.*(?:id|index|rank)|no|nr|row|unnamed0")
# A line from `uniq -c`, which pads its counts on the left.
_TALLIED = re.compile(r"(?=[ \d]{3}\d |[ \d]{6}\d ) *(?P<count>\d+) (?P<query>.*)")


@dataclass(slots=True)
class _Searchers:
    """The users of one search in a log."""

    found: set[str] = field(default_factory=set)
    found_nothing: set[str] = field(default_factory=set)
    by_category: dict[str, set[str]] = field(default_factory=dict)

    def add(self, user: str, category: str | None, hits: int | None) -> None:
        (self.found_nothing if hits == 0 else self.found).add(user)
        if category:
            self.by_category.setdefault(category, set()).add(user)

    def row(self, text: str, segment: str | None, floor: int) -> SeedRow:
        shown = {name: len(who) for name, who in self.by_category.items() if len(who) >= floor}
        category = max(shown, key=shown.__getitem__, default=None)
        if len(self.found_nothing) > len(self.found):
            return SeedRow(text, len(self.found_nothing), category, 0, segment)
        return SeedRow(text, len(self.found), category, None, segment)


def seed_rows(path: str, settings: Settings, **options: Any) -> Iterator[SeedRow]:
    """Each text, with its count unless it is a title or document.

    A file with users but no counts is a log: a text's count is its users, so the floor holds.
    `options` are the fields of FileOptions.
    """
    chosen, maker = FileOptions(**options), SearchMaker(settings)
    given = given_fields(settings) | ({"count": chosen.count_field} if chosen.count_field else {})
    with closing(InputFile(path, chosen.encoding, chosen.sheet)) as source:
        source.digest()  # Finds a wrong encoding before the first row.
        content = recognise(source, settings.format, given, chosen, _TEXT_ROLES)
        logged: defaultdict[tuple[str, str | None], _Searchers] = defaultdict(_Searchers)
        for number, row in enumerate(_rows(source.name, content, given), 1):
            if len(row["query"]) > MAX_MESSAGE_BYTES:
                raise QuerygramError(
                    f"{source.name} has a text of over {MAX_MESSAGE_BYTES:,} characters: split it"
                )
            text = chosen.extracted(row["query"])
            if not text or text in PLACEHOLDERS:
                continue
            if len(row) == 1:
                yield SeedRow(text)
                continue
            category = category_named(row.get("category"))
            hits = hit_count(row["hits"]) if "hits" in row else None
            segment = maker.segment(row["segment"]) if row.get("segment", "").strip() else None
            if isinstance(segment, Drop):
                raise QuerygramError(f"{source.name}, data row {number}: {segment.detail}")
            if "count" not in row and "user" not in row:
                yield SeedRow(text, None, category, hits, segment)
            elif is_other_event(row.get("event")):
                continue
            elif "count" not in row:
                user = UNNAMED_USER if row["user"].strip() in MISSING else row["user"].strip()
                logged[text.lower(), segment].add(user, category, hits)
            elif row["count"].strip() not in MISSING and text.lower() not in _SUMMARIES:
                count = _count(row["count"], source.name, number)
                yield SeedRow(text, count, category, hits, segment)
        floor = settings.min_users or DEFAULT_FLOOR
        yield from (users.row(*key, floor) for key, users in logged.items())


def _rows(name: str, content: TableFile | Lines, given: dict[str, str]) -> Iterator[dict[str, str]]:
    if isinstance(content, TableFile):
        return _table_rows(name, content, given)
    if content.format == "json":
        return _json_rows(name, content, given)
    if content.format not in ("auto", "text"):
        raise QuerygramError(f"{name} is a server's log: count it with `querygram load`")
    if content.format == "auto" and _is_tally(list(islice(content.read(), _ROWS_TRIED))):
        return (
            found.groupdict() if (found := _TALLIED.fullmatch(line)) else {"query": line}
            for line in content.read()
        )
    return ({"query": line} for line in content.read())


def _table_rows(name: str, table: TableFile, given: dict[str, str]) -> Iterator[dict[str, str]]:
    columns = {role: at for role, at in table.layout.columns.items() if role in _SEED_ROLES}
    header = table.layout.header
    if header and not {"count", "user"} & columns.keys() and "count" not in given:
        first = [row for row in islice(even_rows(table), _ROWS_TRIED) if isinstance(row, list)]
        named = [dict(zip(header, row, strict=False)) for row in first]
        _refuse_uncounted_searches(name, header[columns["query"]], named)
    for cells in even_rows(table):
        if not isinstance(cells, Drop):
            yield {role: cells[column] for role, column in columns.items()}
        elif cells.reason is Reason.MALFORMED:
            raise QuerygramError(f"{name} has {cells.detail}")


def _json_rows(name: str, lines: Lines, given: dict[str, str]) -> Iterator[dict[str, str]]:
    fields = json_fields(name, lines, given, _TEXT_ROLES)
    if "count" not in fields and "user" not in fields:
        records = list(islice(lines.records(), _ROWS_TRIED))
        _refuse_uncounted_searches(name, fields["query"], records)
    paths = {role: fields[role] for role in _SEED_ROLES if fields.get(role, NO_FIELD) != NO_FIELD}
    for number, record in enumerate(map(parse_record, lines.read()), 1):
        if isinstance(record, Drop):
            raise QuerygramError(f"{name}, record {number}: {record.detail}")
        values = {role: first_at(record, path) for role, path in paths.items()}
        if isinstance(values.get("query"), str):
            if "category" in values:
                values["category"] = category_named(values["category"])
            yield {role: "" if value is None else str(value) for role, value in values.items()}


def _is_tally(lines: list[str]) -> bool:
    return all(map(_TALLIED.fullmatch, lines)) and any(line[0] == " " for line in lines)


def _refuse_uncounted_searches(name: str, text_field: str, first: list[JsonObject]) -> None:
    """Taken for titles, people's searches would be shown without the floor."""
    if not first or "query" not in usual_roles([text_field]):
        return
    numeric = [
        column
        for column in first[0]
        if column != text_field
        and not _ROW_NUMBER.fullmatch(plain_name(column))
        and all(whole_number(str(row.get(column) or 0)) is not None for row in first)
        and any(row.get(column) for row in first)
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


def _count(text: str, name: str, number: int) -> int:
    count = whole_number(text)
    if count is None:
        raise QuerygramError(
            f"{name}, data row {number}: the count is not a whole number but {describe(text)}: "
            "correct it, or name the counts' column with --count-field"
        )
    return count
