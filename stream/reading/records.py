"""JSON objects of any layout: parsing, field paths and shippers' envelopes."""

from typing import Any, TypeAlias

import msgspec
from msgspec import UNSET

from stream.core.search import Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.fields import SearchMaker
from stream.reading.samples import field_names, json_type, shape_of

Record: TypeAlias = dict[str, Any]

ROLES = ("query", "user", "time", "segment", "hits", "id")
# Filebeat and Vector put the line in `message`, Fluent Bit and Docker in `log`.
_LINE_FIELDS = ("message", "log", "event.original")


def parse_record(text: str) -> Record | Drop:
    try:
        value = msgspec.json.decode(text)
    except RecursionError:
        return Drop(Reason.TOO_DEEP, f"JSON nested too deeply: {shape_of(text)}")
    except ValueError as error:
        # msgspec's messages give a place in the text, and never quote it.
        return Drop(Reason.MALFORMED, f"{error}: {shape_of(text)}")
    if not isinstance(value, dict):
        return Drop(Reason.MALFORMED, f"{json_type(value)}, not a JSON object: {shape_of(text)}")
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


def first_at(record: Record, *paths: str) -> Any:
    """The first value that is neither missing nor null, or None."""
    for path in paths:
        value = value_at(record, path)
        if value is not UNSET and value is not None:
            return value
    return None


def wrapped_line(record: Record) -> str | None:
    """The log line inside a shipper's envelope."""
    for path in _LINE_FIELDS:
        line = value_at(record, path)
        if isinstance(line, str):
            return line.strip()
    return None


def given_fields(settings: Settings) -> dict[str, str]:
    """The field or column that the settings name, by role."""
    return {role: path for role in ROLES if (path := getattr(settings, f"{role}_field"))}


class FieldReader:
    """Reads a JSON object by field paths. Unless set, they are the native message's."""

    def __init__(self, paths: dict[str, str], maker: SearchMaker) -> None:
        self._paths = [paths.get(role, role) for role in ROLES]
        # A record that lacks a field named as the user's comes from a source that tracks users.
        self._missing_user = None if "user" in paths else UNSET
        self._maker = maker

    def holds_query(self, record: Record) -> bool:
        return value_at(record, self._paths[0]) is not UNSET

    def read(self, record: Record) -> Search | Drop:
        query, user, *rest = (value_at(record, path) for path in self._paths)
        if query is UNSET:
            detail = f"no field {self._paths[0]!r}; the fields are {field_names(record)}"
            return Drop(Reason.NO_QUERY, detail)
        # Parsed query strings hold a list for each parameter.
        if isinstance(query, list) and len(query) == 1 and self._paths[0] != "query":
            query = query[0]
        return self._maker.make(
            query,
            self._missing_user if user is UNSET else user,
            *(None if value is UNSET else value for value in rest),
        )
