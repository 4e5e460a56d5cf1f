"""JSON that isn't one record a line: an array, alone or in an object, or records over lines."""

import json
import re
from collections.abc import Callable, Iterator
from typing import IO

import msgspec

from stream.core.errors import QuerygramError
from stream.core.search import MAX_MESSAGE_BYTES
from stream.reading.input_file import InputFile

_START = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$|"[^"\n]*"\s*[,\]])|\{ *\n)')
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_MOST_DEPTH = 100
_encode = msgspec.json.Encoder(decimal_format="number").encode


class _Utf8:
    """Text as the bytes that ijson reads."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()


def path_of_records(
    source: InputFile, is_query: Callable[[str], bool], is_text: Callable[[str], bool]
) -> str | None:
    """Where a file that is one object keeps its records: `searches` in {"searches": [{...}]}.

    None if there are several objects, or if the object is a search itself.
    """
    import ijson

    found = None
    # The key at each level, or None inside an array.
    keys: list[str | None] = []
    with source.text() as text:
        try:
            for event, value in ijson.basic_parse(_Utf8(text)):
                if event in ("start_map", "start_array"):
                    keys.append(None)
                    if len(keys) > _MOST_DEPTH:
                        return None
                elif event in ("end_map", "end_array"):
                    keys.pop()
                elif event == "map_key":
                    keys[-1] = value
                elif event == "string" and value and not (found and None in keys):
                    outer, is_listed, inner = _split_at_array(keys)
                    if not is_listed and is_query(outer):
                        return None
                    if is_listed and is_text(inner):
                        found = outer
        except ijson.JSONError, ValueError, ArithmeticError:
            return None
    return found


def records_at(source: InputFile, path: str) -> Iterator[str]:
    import ijson

    with source.text() as text:
        for record in ijson.items(_Utf8(text), f"{path}.item"):
            yield _encode(record).decode()


def _split_at_array(keys: list[str | None]) -> tuple[str, bool, str]:
    outer, mark, inner = ".".join("\n" if key is None else key[:100] for key in keys).partition(
        "\n"
    )
    return outer.removesuffix("."), bool(mark), inner.removeprefix(".")


def is_json_document(start: list[str]) -> bool:
    return bool(_START.match("\n".join(start[:20])))


def json_values(source: InputFile) -> Iterator[str]:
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
            except ValueError, RecursionError:
                raise QuerygramError(
                    f"{source.name}: record {number:,} is not valid JSON, or is over "
                    f"{MAX_MESSAGE_BYTES:,} characters"
                ) from None
            yield f'{{"query":{held[place:end]}}}' if isinstance(value, str) else held[place:end]
            place, number = end, number + 1
