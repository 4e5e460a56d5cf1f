"""A log file of any kind, recognised by its content, to searches."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, Self

from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.reading.fields import SearchMaker
from stream.reading.layout import sheet_table, text_table
from stream.reading.messages import message_reader
from stream.reading.options import FileOptions
from stream.reading.records import given_fields
from stream.reading.source import Source
from stream.reading.tables import settled_times, table_searches


class LogFile:
    def __init__(self, path: str, settings: Settings, **options: Any) -> None:
        self._options = FileOptions(**options)
        self._settings = settings
        self._source = Source(path, self._options.encoding)
        self.name, self.size = self._source.name, self._source.size
        self.digest = self._source.digest()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._source.close()

    @property
    def position(self) -> int:
        return self._source.file.tell()

    def rows(self) -> Iterator[Search | Drop]:
        source, given = self._source, given_fields(self._settings)
        if source.is_workbook:
            table = sheet_table(source, given, self._options, ["query"])
        else:
            start = list(islice(chain.from_iterable(source.blocks()), 200)) or [""]
            table = (
                None
                if start[0][:1] == "{"
                else text_table(source, start, given, self._options, ["query"])
            )
        if table:
            times = settled_times(self.name, table, self._settings, self._options.day_first)
            return table_searches(table, SearchMaker(self._settings, times))
        read = message_reader(self._settings)
        return (
            read(line.encode()) for line in chain.from_iterable(source.blocks()) if line.strip()
        )
