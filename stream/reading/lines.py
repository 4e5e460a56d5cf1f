"""One line or message of text, in the format that the settings name, to a search."""

from collections.abc import Callable

import msgspec

from stream.core.search import Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.describing import describe, field_names
from stream.reading.fields import SearchMaker
from stream.reading.formats import MOST_ENVELOPES, is_log_line
from stream.reading.records import (
    FieldReader,
    JsonObject,
    given_fields,
    parse_record,
    wrapped_line,
)
from stream.reading.servers import access, front_ends, slowlog, solr, ubi
from stream.reading.servers.request import Request, RequestReader
from stream.reading.servers.shards import ShardMerger


class LineReader:
    """Opens envelopes until it finds its format's record or a line of text."""

    def __init__(
        self, settings: Settings, maker: SearchMaker, shards: ShardMerger | None = None
    ) -> None:
        self._settings, self._maker = settings, maker
        self._fields = FieldReader(given_fields(settings), maker)
        self._requests = RequestReader(settings, maker)
        self._shards = shards or ShardMerger()
        self._w3c = front_ends.W3CReader()
        self._read_text: Callable[[str, JsonObject], Search | Drop] = {
            "auto": self._unmarked_text,
            "text": self._plain_text,
            "solr": self._solr_line,
            "elasticsearch": self._slow_line,
            "opensearch": self._slow_line,
            "access": self._access_line,
        }.get(settings.format, self._not_json)

    def read(self, line: str) -> Search | Drop:
        line = line.strip()
        envelope: JsonObject = {}
        for _ in range(MOST_ENVELOPES + 1):
            if not line.startswith("{"):
                return self._read_text(line, envelope)
            record = parse_record(line)
            if isinstance(record, Drop):
                return record
            if (result := self._read_record(record, envelope)) is not None:
                return result
            inner = wrapped_line(record)
            if inner is None:
                return self._foreign(record)
            line, envelope = inner, envelope | record
        return Drop(Reason.TOO_DEEP, f"more than {MOST_ENVELOPES} envelopes")

    def _read_record(self, record: JsonObject, envelope: JsonObject) -> Search | Drop | None:
        """None if the record isn't of this format, and so may be an envelope."""
        match self._settings.format:
            case "auto" if self._is_unasked_ubi(record):
                return Drop(Reason.NO_QUERY, "a UBI record (see format)")
            case "auto" | "json" if self._fields.holds_query(record):
                return self._fields.read(record, envelope)
            case "elasticsearch" | "opensearch" if slowlog.is_slow_record(record):
                return self._slow_fields(slowlog.slow_record_fields(record), envelope | record)
            case "ubi" if ubi.is_ubi(record) or wrapped_line(record) is None:
                return self._request(ubi.ubi_request(record), envelope)
            case "access" if fields := front_ends.record_fields(record):
                request = access.access_request(fields, self._settings)
                return self._request(request, envelope | record)
        return None

    def _is_unasked_ubi(self, record: JsonObject) -> bool:
        return "user_query" in record and not self._settings.query_field and ubi.is_ubi(record)

    def _foreign(self, record: JsonObject) -> Drop:
        wanted = f"no field {self._settings.query_field or 'query'!r}"
        if self._settings.format not in ("auto", "json"):
            wanted = f"not of format {self._settings.format}"
        return Drop(Reason.NO_QUERY, f"{wanted}; the fields are {field_names(record)}")

    def _unmarked_text(self, line: str, envelope: JsonObject) -> Search | Drop:
        """Text is a query only if it can't be anything else."""
        if is_log_line(line):
            return Drop(Reason.NOT_A_SEARCH, f"a log line (see format): {describe(line)}")
        if envelope or self._settings.query_field:
            return self._not_json(line, envelope)
        if line == "null":
            return Drop(Reason.NULL, "JSON's null")
        if line.startswith(("[", '"{')) and _is_json(line):
            return Drop(Reason.MALFORMED, f"JSON, but not an object: {describe(line)}")
        return self._plain_text(line, envelope)

    def _plain_text(self, line: str, envelope: JsonObject) -> Search | Drop:
        if not line.isprintable() and any(c < " " and c not in "\t\n\r" for c in set(line)):
            return Drop(Reason.MALFORMED, f"binary data, not text: {describe(line)}")
        if envelope:
            return self._requests.read(Request(line), envelope)
        return self._maker.checked(line)

    def _not_json(self, line: str, envelope: JsonObject) -> Drop:
        if envelope:
            return self._foreign(envelope)
        return Drop(Reason.MALFORMED, f"not a JSON object: {describe(line)}")

    def _solr_line(self, line: str, envelope: JsonObject) -> Search | Drop:
        return self._request(solr.solr_request(line, envelope, self._settings), envelope)

    def _access_line(self, line: str, envelope: JsonObject) -> Search | Drop:
        if front_ends.is_directive(line):
            self._w3c.read_directive(line)
            return Drop(Reason.NOT_A_SEARCH, "a line of the log's header")
        if (record := self._w3c.record(line)) and (fields := front_ends.record_fields(record)):
            return self._request(access.access_request(fields, self._settings), envelope | record)
        fields = front_ends.line_fields(line)
        if not fields:
            return access.not_an_access_line(line)
        return self._request(access.access_request(fields, self._settings), envelope)

    def _slow_line(self, line: str, envelope: JsonObject) -> Search | Drop:
        fields = slowlog.slow_line_fields(line)
        return fields if isinstance(fields, Drop) else self._slow_fields(fields, envelope)

    def _slow_fields(self, fields: JsonObject, envelope: JsonObject) -> Search | Drop:
        found = slowlog.slow_request(fields, self._settings)
        if isinstance(found, Drop):
            return found
        request, line = found
        if request is None:
            return self._shards.merge_blank(line, self._requests.time_ms(fields["time"], envelope))
        search = self._requests.read(request, envelope)
        return search if isinstance(search, Drop) else self._shards.merge(search, line)

    def _request(self, request: Request | Drop, envelope: JsonObject) -> Search | Drop:
        return request if isinstance(request, Drop) else self._requests.read(request, envelope)


def _is_json(line: str) -> bool:
    """Whole or cut short. `[tiab] asthma` is a search."""
    if line[1:].lstrip().startswith(("{", "[[")):
        return True
    try:
        msgspec.json.decode(line)
    except (ValueError, RecursionError) as error:
        return isinstance(error, RecursionError)
    return True
