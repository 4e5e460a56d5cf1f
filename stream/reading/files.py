"""A log file of any kind to searches."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import msgspec

from stream.core.count_config import CountConfig
from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.content import Lines, json_fields, recognise
from stream.reading.describing import field_names, is_safe_name
from stream.reading.fields import TOO_LARGE, SearchMaker
from stream.reading.formats import SERVERS
from stream.reading.input_file import InputFile
from stream.reading.layout import TableFile
from stream.reading.messages import message_reader
from stream.reading.names import is_aside, may_tell_who_or_when
from stream.reading.options import FileOptions
from stream.reading.period import Period
from stream.reading.records import ROLES, field_paths, given_fields, value_at
from stream.reading.servers.shards import ShardMerger
from stream.reading.tables import table_searches, table_times
from stream.reading.times import TimeReader, settled_times

_NO_MATCH = Drop(Reason.NO_QUERY, "no match for --extract")
_RECORDS_TRIED = 50


class LogFile:
    """Opening it raises QuerygramError for whatever would spoil the whole file.

    `options` are the fields of FileOptions. A path of `-` is standard input.
    """

    def __init__(self, path: str, settings: Settings, **options: Any) -> None:
        self._options = FileOptions(**options)
        self._settings = settings
        since, until = self._options.since, self._options.until
        self._period = Period(since, until, settings) if since or until else None
        self._source = InputFile(path, self._options.encoding, self._options.sheet)
        self.name, self.size = self._source.name, self._source.size
        try:
            self.digest = self._source.digest()
            given = given_fields(settings)
            self._content = recognise(
                self._source, settings.format, given, self._options, ["query"]
            )
            self._times = self._settle(given)
        except BaseException:
            self._source.close()
            raise
        self._source.file.seek(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()

    @property
    def position(self) -> int:
        """The bytes read so far, of `size`."""
        return self.size if self._source.file.closed else self._source.file.tell()

    @property
    def description(self) -> str:
        """How the file is read, so that a wrong guess is seen. It quotes no data."""
        if isinstance(self._content, TableFile):
            layout = self._content.layout
            places = [
                f"{r} in column {layout.columns[r] + 1}" for r in ROLES if r in layout.columns
            ]
            return f"a table with the {', '.join(places)}"
        if self._content.format == "json":
            paths = given_fields(self._settings)
            return ", ".join(["JSON", *(f"the {role} in {path}" for role, path in paths.items())])
        if self._content.format in ("auto", "text"):
            return "one search" if self._options.whole_file else "a list with one search a line"
        return SERVERS.get(self._content.format, SERVERS["elasticsearch"])

    def check_voters(self) -> None:
        """Refuses a file that may say who searched, or when, in a column that wasn't recognised.

        Each of its rows would be a voter, so one person's three searches would pass the floor.
        """
        if self._unread:
            raise QuerygramError(
                f"{self.name} has no user or time that is known by its name, but it has "
                f"{self._unread}: name the user with --user-field or the time with --time-field, "
                "or give --user-field none if each row is another person"
            )

    def rows(self, config: CountConfig | None = None) -> Iterator[Search | Drop]:
        """A search or a drop for each row that isn't blank, from the start. One pass at a time.

        `config` is that of the store that they are for.
        """
        maker = SearchMaker(self._settings, self._times)
        if isinstance(self._content, TableFile):
            rows = table_searches(self._content, maker)
        elif self._options.whole_file or (self._options.extract and self._content.format == "auto"):
            texts = self._content.read()
            rows = (Search(text) if len(text) <= MAX_MESSAGE_BYTES else TOO_LARGE for text in texts)
        else:
            shards = ShardMerger()
            read = message_reader(self._settings, maker, config=config, shards=shards)
            rows = map(read, map(str.encode, self._content.read()))
            if self._content.format in ("elasticsearch", "opensearch"):
                rows = shards.to_the_end(rows)
        if self._period:
            rows = self._period.rows(self.name, rows)
        cut = self._options.extract or self._options.whole_file
        return (self._extracted(row, maker) for row in rows) if cut else rows

    def _extracted(self, row: Search | Drop, maker: SearchMaker) -> Search | Drop:
        if isinstance(row, Drop):
            return row
        query = self._options.extracted(row.query)
        if query is None:
            return _NO_MATCH
        row.query = query
        return maker.query_fault(query) or row

    def _settle(self, given: dict[str, str]) -> TimeReader:
        """Fixes the format, the fields and the way that times are written, for the whole file."""
        content, day_first = self._content, self._options.day_first
        self._unread = ""
        if isinstance(content, TableFile):
            if not {"user", "time"} & {*given, *content.layout.columns}:
                self._unread = _other_columns(content)
            return settled_times(self.name, lambda: table_times(content), self._settings, day_first)
        changes: dict[str, Any] = {"format": content.format}
        time_field = None
        if content.format == "json":
            fields = json_fields(self.name, content, given, ["query"])
            time_field = fields.get("time")
            if not {"user", "time"} & fields.keys():
                self._unread = _telling_fields(content, fields["query"])
            changes |= {
                f"{role}_field": fields[role] for role in ROLES if fields.get(role, role) != role
            }
        self._settings = msgspec.structs.replace(self._settings, **changes)
        return settled_times(
            self.name,
            lambda: _json_times(content, time_field),
            self._settings,
            day_first,
            strict=False,
        )


def _other_columns(table: TableFile) -> str:
    header, used = table.layout.header, table.layout.columns.values()
    first = list(islice(table.rows(), _RECORDS_TRIED))
    others = [
        at
        for at in range(table.layout.width)
        if at not in used
        and not (header and is_aside(header[at]))
        and any(at < len(row) and row[at].strip() for row in first)
    ]
    names = [header[at] if header and is_safe_name(header[at]) else str(at + 1) for at in others]
    return (
        f"the column{'s' * (len(names) > 1)} {', '.join(names[:_RECORDS_TRIED])}" if names else ""
    )


def _telling_fields(lines: Lines, query_field: str) -> str:
    """A record's other fields are many, and most describe the search: only likely ones count."""
    first = islice(lines.records(), _RECORDS_TRIED)
    paths = dict.fromkeys(path for record in first for path in field_paths(record))
    telling = [path for path in paths if may_tell_who_or_when(path) and path != query_field]
    return f"the field{'s' * (len(telling) > 1)} {field_names(telling)}" if telling else ""


def _json_times(lines: Lines, path: str | None) -> Iterator[tuple[int, str]]:
    """The times that are text. A file that starts with numbers isn't read to its end for them."""
    if path and any(
        isinstance(value_at(record, path), str)
        for record in islice(lines.records(), _RECORDS_TRIED)
    ):
        for number, record in enumerate(lines.records(), 1):
            if isinstance(time := value_at(record, path), str) and time:
                yield number, time
