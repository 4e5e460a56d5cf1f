"""JSON that isn't one record a line: an array of records, or records spread over lines."""

import json
import re
from collections.abc import Iterator

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES
from stream.reading.source import Source

_START = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$|"[^"\n]*"\s*[,\]])|\{ *\n)')
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")


def is_json_document(start: list[str]) -> bool:
    return bool(_START.match("\n".join(start[:20])))


def json_values(source: Source) -> Iterator[str]:
    """The JSON text of each record. A bare string is given as the native message."""
    decode = json.JSONDecoder().raw_decode
    with source.text() as text:
        held, place, number = "", 0, 1
        while True:
            if len(held) - place <= MAX_MESSAGE_BYTES and (
                more := text.read(MAX_MESSAGE_BYTES * 2)
            ):
                held, place = held[place:] + more, 0
            gap = _BETWEEN.match(held, place)
            if gap and gap.end() > place:
                place = gap.end()
                continue
            if place == len(held):
                return
            try:
                value, end = decode(held, place)
            except (ValueError, RecursionError):
                raise QuerygramError(
                    f"{source.name}: record {number:,} is not valid JSON, or is over "
                    f"{MAX_MESSAGE_BYTES:,} characters"
                ) from None
            yield f'{{"query":{held[place:end]}}}' if isinstance(value, str) else held[place:end]
            place, number = end, number + 1
