"""One line or message of text, in the format that the settings name, to a search."""

from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.reading.fields import SearchMaker, query_fault
from stream.reading.records import FieldReader, given_fields, parse_record


class LineReader:
    def __init__(self, settings: Settings, maker: SearchMaker) -> None:
        self._fields = FieldReader(given_fields(settings), maker)

    def read(self, line: str) -> Search | Drop:
        line = line.strip()
        if not line.startswith("{"):
            return query_fault(line) or Search(line)
        record = parse_record(line)
        return record if isinstance(record, Drop) else self._fields.read(record)


def hint_for(line: str, settings: Settings) -> str | None:
    return None
