"""A Protobuf message to plain values, by the schema that it was written with.

Protobuf's own JSON mapping is several times slower, renames fields, and leaves out a count of 0.
"""

from base64 import b64decode
from collections.abc import Callable, Collection, Mapping
from datetime import UTC
from functools import cache, lru_cache
from typing import Any

# Importing this puts the files that a registry takes as known in Protobuf's default pool.
import confluent_kafka.schema_registry.protobuf  # noqa: F401
from google.protobuf import descriptor_pool, json_format, message_factory
from google.protobuf.descriptor_pb2 import FileDescriptorProto

Convert = Callable[[Any], Any]

_LONGEST_INDEX_BYTES = 64


def protobuf_decoder(
    schema: str, references: Mapping[str, str], unset_if_zero: Collection[str]
) -> Callable[[bytes], Any]:
    """Schemas are file descriptors in Base64, and `references` holds the imported ones by name.

    A plain proto3 number can't tell 0 from unset. It is read as 0, unless its name is in
    `unset_if_zero`.
    """
    files = {name: _file(name, text) for name, text in references.items()}
    root = _file("querygram-root.proto", schema)
    pool = descriptor_pool.DescriptorPool()
    _add(root, files, pool, set())

    @cache
    def converter(descriptor: Any) -> Convert:
        return _converter(descriptor, converter, unset_if_zero)

    @lru_cache(maxsize=256)
    def message_at(indexes: tuple[int, ...]) -> tuple[Convert, Convert]:
        message = root.message_type[indexes[0]]
        names = [root.package, message.name]
        for index in indexes[1:]:
            message = message.nested_type[index]
            names.append(message.name)
        descriptor = pool.FindMessageTypeByName(".".join(filter(None, names)))
        return message_factory.GetMessageClass(descriptor).FromString, converter(descriptor)

    def decode(payload: bytes) -> Any:
        indexes, start = _message_indexes(payload)
        parse, convert = message_at(indexes)
        return convert(parse(payload[start:]))

    return decode


def _file(name: str, text: str) -> Any:
    file = FileDescriptorProto.FromString(b64decode(text, validate=True))
    file.name = name
    return file


def _add(file: Any, files: Mapping[str, Any], pool: Any, added: set[str]) -> None:
    for name in file.dependency:
        if name not in added:
            added.add(name)
            _add(files.get(name) or _well_known(name), files, pool, added)
    pool.Add(file)


def _well_known(name: str) -> Any:
    found = descriptor_pool.Default().FindFileByName(name)
    return FileDescriptorProto.FromString(found.serialized_pb)


def _message_indexes(payload: bytes) -> tuple[tuple[int, ...], int]:
    """Which of the file's messages this is, and where its bytes start.

    The framing gives a count and then that many indexes, as zigzag varints. A lone 0 is the first.
    """
    if payload[0] == 0:
        return (0,), 1
    numbers: list[int] = []
    value = shift = 0
    for read, byte in enumerate(payload[:_LONGEST_INDEX_BYTES], 1):
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            if value & 1:
                break
            numbers.append(value >> 1)
            value = shift = 0
            if len(numbers) > numbers[0]:
                return tuple(numbers[1:]), read
    raise ValueError("its message indexes can't be read")


def _converter(
    descriptor: Any, converter: Callable[[Any], Convert], unset_if_zero: Collection[str]
) -> Convert:
    if descriptor.full_name == "google.protobuf.Timestamp":
        return lambda message: message.ToDatetime(UTC)
    if descriptor.file.name == "google/protobuf/wrappers.proto":
        return lambda message: message.value
    if descriptor.file.name == "google/protobuf/struct.proto":
        return lambda message: json_format.MessageToDict(message)

    fields = {
        field: (field.name, _field_converter(field, converter)) for field in descriptor.fields
    }
    unset = {}
    for field, (name, convert) in fields.items():
        has_default = not (field.has_presence or field.is_repeated or name in unset_if_zero)
        default = field.default_value if has_default else None
        unset[name] = convert(default) if convert and has_default else default

    def convert_message(message: Any) -> dict[str, Any]:
        record = unset.copy()
        for field, value in message.ListFields():
            # An extension isn't among the fields.
            if known := fields.get(field):
                name, convert = known
                record[name] = convert(value) if convert else value
        return record

    return convert_message


def _field_converter(field: Any, converter: Callable[[Any], Convert]) -> Convert | None:
    """None if the value is plain already."""
    if field.message_type and field.message_type.GetOptions().map_entry:
        each = _value_converter(field.message_type.fields_by_name["value"], converter)
        return lambda entries: {str(k): each(v) if each else v for k, v in entries.items()}
    each = _value_converter(field, converter)
    if field.is_repeated:
        return lambda values: list(map(each, values) if each else values)
    return each


def _value_converter(field: Any, converter: Callable[[Any], Convert]) -> Convert | None:
    if message_type := field.message_type:
        # Looked up late, since a message may hold its own type.
        return lambda message: converter(message_type)(message)
    if field.enum_type:
        names = {value.number: value.name for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    return None
