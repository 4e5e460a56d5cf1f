"""What the servers' records have in common, and the step from there to a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote_to_bytes

from msgspec import UNSET

from stream.core.count_config import CountConfig
from stream.core.search import DEFAULT_SEGMENT, Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.fields import SearchMaker, category_named, is_yes
from stream.reading.records import (
    NO_FIELD,
    PICKED_PARAMETER,
    JsonObject,
    first_at,
    shipped_time,
    value_at,
)
from stream.reading.servers.lucene import typed_words


@dataclass(slots=True)
class Request:
    query: object
    user: object = UNSET
    time: object = None
    hits: object = None
    id: object = None
    # The names that index_segments may map, best first.
    indexes: tuple[str, ...] = ()
    # Where user_field and segment_field look before they try the envelope.
    extras: JsonObject = field(default_factory=dict)
    # Whether the application may have wrapped the typed words in Lucene's syntax.
    lucene: bool = False


class RequestReader:
    def __init__(self, settings: Settings, maker: SearchMaker) -> None:
        self._settings = settings
        self._config = CountConfig(
            syntax=settings.syntax or "plain", segments=settings.segments or {}
        )
        self._maker = maker

    def read(self, request: Request, envelope: JsonObject) -> Search | Drop:
        user, user_field = request.user, self._settings.user_field
        if user_field:
            user = UNSET if user_field == NO_FIELD else _named(user_field, request, envelope)
        segment = self._segment(request, envelope)
        if isinstance(segment, Drop):
            return segment
        time = request.time or shipped_time(envelope)
        search = self._maker.make(request.query, user, time, None, request.hits, request.id)
        if isinstance(search, Search):
            search.segment = segment
            self._add_extras(search, request, envelope)
            if request.lucene and self._config.syntax_of(segment) != "expert":
                search.query = typed_words(search.query)
                if not search.query:
                    return Drop(Reason.NOT_A_SEARCH, "a lookup by id, range or wildcard")
        return search

    def time_ms(self, time: object, envelope: JsonObject) -> int:
        """For a line that is no search, and so has no fault: 0 if its time can't be read."""
        try:
            return self._maker.times.read(time or shipped_time(envelope))
        except ValueError:
            return 0

    def _add_extras(self, search: Search, request: Request, envelope: JsonObject) -> None:
        path = self._settings.category_field
        if path != NO_FIELD and (path or "category" in request.extras):
            search.category = category_named(_named(path or "category", request, envelope))
        if PICKED_PARAMETER in request.extras:
            search.picked = is_yes(request.extras[PICKED_PARAMETER])

    def _segment(self, request: Request, envelope: JsonObject) -> str | Drop:
        if path := self._settings.segment_field:
            name = _named(path, request, envelope)
            if isinstance(name, str | int) and name != "":
                return self._maker.segment(str(name))
        if not self._settings.index_segments or not request.indexes:
            return DEFAULT_SEGMENT
        for index in request.indexes:
            if segment := self._maker.segment_of_index(index):
                return segment
        # An index that nobody listed may hold private data, and the default segment is public.
        return Drop(Reason.NOT_A_SEARCH, "its index or core is not in index_segments")


def _named(path: str, request: Request, envelope: JsonObject) -> Any:
    value = value_at(request.extras, path)
    return first_at(envelope, path) if value is UNSET else value


def url_parameters(query_string: str | bytes) -> dict[str, str]:
    """The first value of each parameter. Bytes that aren't UTF-8 become U+FFFD."""
    data = query_string.encode() if isinstance(query_string, str) else query_string
    parameters: dict[str, str] = {}
    for pair in data.replace(b"+", b" ").split(b"&"):
        name, _, value = pair.partition(b"=")
        parameters.setdefault(_unquoted(name), _unquoted(value))
    return parameters


def searched_text(parameters: Mapping[str, str], name: str) -> str | Drop:
    if name not in parameters:
        return Drop(Reason.NO_QUERY, f"no parameter {name!r} (see search_param)")
    if "\ufffd" in parameters[name]:
        return Drop(Reason.NOT_UTF8, f"the parameter {name!r} is not percent-encoded UTF-8")
    return parameters[name]


def _unquoted(data: bytes) -> str:
    return (unquote_to_bytes(data) if b"%" in data else data).decode(errors="replace")
