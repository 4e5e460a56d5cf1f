"""An Avro record to plain values, by the schema that it was written with."""

import json
from collections.abc import Callable, Mapping
from io import BytesIO
from typing import Any

import fastavro


def avro_decoder(schema: str, references: Mapping[str, str]) -> Callable[[bytes], Any]:
    """`references` holds the schemas that it names, each after those that it needs in turn."""
    named: dict[str, Any] = {}
    for text in references.values():
        fastavro.parse_schema(json.loads(text), named)
    parsed = fastavro.parse_schema(json.loads(schema), named)

    def decode(payload: bytes) -> Any:
        stream = BytesIO(payload)
        record = fastavro.schemaless_reader(stream, parsed)
        if stream.tell() != len(payload):
            raise ValueError("bytes are left over")
        return record

    return decode
