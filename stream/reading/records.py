"""JSON objects of any layout: parsing, field paths and shippers' envelopes."""

from typing import Any

import msgspec
from msgspec import UNSET

from stream.core.search import Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.describing import describe, json_type
from stream.reading.events import EVENT_FIELDS, OTHER_EVENT, is_other_event
from stream.reading.fields import SearchMaker

type JsonObject = dict[str, Any]

ROLES = ("query", "user", "time", "segment", "hits", "id", "category")
# Given as a field, it turns off one that would be found by its name.
NO_FIELD = "none"
# The search box adds this to the form when the user took a suggestion.
PICKED_PARAMETER = "qg_picked"
# Filebeat and Vector put the line in `message`, Fluent Bit and Docker in `log`.
_LINE_FIELDS = ("message", "log", "event.original")
_MOST_FIELDS = 50


def parse_record(text: str) -> JsonObject | Drop:
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        return Drop(Reason.TOO_DEEP, f"JSON nested too deeply: {describe(text)}")
    except ValueError as error:
        # msgspec's messages give a place in the text, and never quote it.
        return Drop(Reason.MALFORMED, f"{error}: {describe(text)}")
    if not isinstance(value, dict):
        return Drop(Reason.MALFORMED, f"{json_type(value)}, not a JSON object: {describe(text)}")
    return value


def value_at(value: Any, path: str) -> Any:
    """The value at a path such as `params.q` or `terms.0`, or UNSET. A key may hold dots."""
    if isinstance(value, list):
        head, _, rest = path.partition(".")
        if not head.isdecimal() or int(head) >= len(value):
            return UNSET
        return value_at(value[int(head)], rest) if rest else value[int(head)]
    if not isinstance(value, dict):
        return UNSET
    if path in value:
        return value[path]
    dot = path.find(".")
    while dot > 0:
        if path[:dot] in value:
            found = value_at(value[path[:dot]], path[dot + 1 :])
            if found is not UNSET:
                return found
        dot = path.find(".", dot + 1)
    return UNSET


def first_at(record: JsonObject, *paths: str) -> Any:
    """The first value that is neither missing nor null, or None."""
    for path in paths:
        value = record.get(path, UNSET)
        if value is UNSET and "." in path:
            value = value_at(record, path)
        if value is not UNSET and value is not None:
            return value
    return None


def wrapped_line(record: JsonObject) -> str | None:
    """The log line inside a shipper's envelope."""
    for path in _LINE_FIELDS:
        line = value_at(record, path)
        if isinstance(line, str):
            return line.strip()
    return None


def shipped_time(envelope: JsonObject) -> Any:
    """When the shipper read the line."""
    return first_at(envelope, "@timestamp", "timestamp", "date", "time") if envelope else None


def field_paths(record: JsonObject, depth: int = 4) -> list[str]:
    """The paths of a record's first values, shallowest first."""
    fields = list(record.items())[:_MOST_FIELDS]
    return [name for name, _ in fields] + [
        f"{name}.{path}"
        for name, value in fields
        if depth > 1 and isinstance(value, dict)
        for path in field_paths(value, depth - 1)
    ]


def given_fields(settings: Settings) -> dict[str, str]:
    """The field or column that the settings name, by role."""
    return {role: path for role in ROLES if (path := getattr(settings, f"{role}_field"))}


class FieldReader:
    """Reads a JSON object by field paths. Unless set, they are the native message's."""

    def __init__(self, paths: dict[str, str], maker: SearchMaker) -> None:
        self._given = paths
        self._paths = [(role, paths.get(role)) for role in ROLES]
        self._maker = maker

    def holds_query(self, record: JsonObject) -> bool:
        return value_at(record, self._given.get("query", "query")) is not UNSET

    def read(self, record: JsonObject, envelope: JsonObject) -> Search | Drop:
        if is_other_event(next(filter(None, map(record.get, EVENT_FIELDS)), None)):
            return OTHER_EVENT
        query, user, time, *rest = [
            self._value(path, record, envelope) if path else record.get(role, UNSET)
            for role, path in self._paths
        ]
        if time is UNSET:
            time = shipped_time(envelope)
        rest = [None if value is UNSET else value for value in rest]
        rest.append(record.get("picked") or record.get(PICKED_PARAMETER))
        return self._maker.make(query, user, time, *rest)

    def _value(self, path: str, record: JsonObject, envelope: JsonObject) -> Any:
        if path == NO_FIELD:
            return UNSET
        value = value_at(record, path)
        if value is UNSET:
            # Null, not absent: a source with a user_field tracks users, and couldn't name this one.
            return first_at(envelope, path)
        # A parsed query string holds a list for each parameter.
        return value[0] if isinstance(value, list) and len(value) == 1 else value
