"""One Kafka message, or one line of POST /searches, to a search."""

from collections.abc import Callable
from datetime import datetime

import msgspec
from msgspec import UNSET, UnsetType

from stream.core.count_config import CountConfig
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Reason, Search
from stream.core.settings import Settings
from stream.reading.events import OTHER_EVENT, is_other_event
from stream.reading.fields import TOO_LARGE, SearchMaker
from stream.reading.formats import hint_for
from stream.reading.lines import LineReader
from stream.reading.records import given_fields
from stream.reading.servers.shards import ShardMerger
from stream.reading.times import epoch_ms


class _Native(msgspec.Struct, gc=False):
    """The native message as nearly every producer writes it. Anything else takes the long way."""

    query: str
    user: str | int | UnsetType | None = UNSET
    time: datetime | int | float | None = None
    segment: str | None = None
    hits: int | None = None
    id: str | int | None = None
    category: object = None
    picked: object = None
    qg_picked: object = None
    # These are EVENT_FIELDS.
    event: object = None
    event_type: object = None
    eventType: object = None
    event_name: object = None
    eventName: object = None
    action: object = None
    type: object = None
    # A UBI record has this, and its `query` is the request's body.
    user_query: object = UNSET


def message_reader(
    settings: Settings,
    maker: SearchMaker | None = None,
    *,
    config: CountConfig | None = None,
    shards: ShardMerger | None = None,
) -> Callable[[bytes | None], Search | Drop]:
    """A reader for one partition: it may remember recent lines. It never raises.

    `config` is the store's, whose syntax says whether a server's query is kept whole.
    """
    if config:
        settings = msgspec.structs.replace(settings, syntax=config.syntax, segments=config.segments)
    maker = maker or SearchMaker(settings)
    read_line = LineReader(settings, maker, shards).read

    def read_any(message: bytes | None) -> Search | Drop:
        if message is None:
            return Drop(Reason.NULL, "a message without a value")
        if len(message) > MAX_MESSAGE_BYTES:
            return Drop(Reason.TOO_LARGE, f"{len(message):,} bytes, {TOO_LARGE.detail}")
        try:
            return read_line(message.decode().removeprefix("\ufeff"))
        except UnicodeDecodeError as error:
            detail = f"{error.reason} at byte {error.start:,} of {len(message):,}"
            return Drop(Reason.NOT_UTF8, detail)
        except RecursionError:
            return Drop(Reason.TOO_DEEP, f"JSON of {len(message):,} bytes, nested too deeply")

    remapped = given_fields(settings) or settings.index_segments or settings.time_format
    if remapped or settings.format not in ("auto", "json"):
        return read_any
    decode = msgspec.json.Decoder(_Native).decode
    moment_ms, checked = maker.times.moment_ms, maker.checked

    def read_native(message: bytes | None) -> Search | Drop:
        if not message or message[0] != 0x7B or len(message) > MAX_MESSAGE_BYTES:  # 0x7B is {
            return read_any(message)
        try:
            native = decode(message)
            time = native.time
            if time is not None:
                time = moment_ms(time) if isinstance(time, datetime) else epoch_ms(time)
        except ValueError, OverflowError, RecursionError:
            return read_any(message)
        if native.user_query is not UNSET:
            return read_any(message)
        event = (
            native.event
            or native.event_type
            or native.eventType
            or native.event_name
            or native.eventName
            or native.action
            or native.type
        )
        if event and is_other_event(event):
            return OTHER_EVENT
        return checked(
            native.query,
            native.user,
            time,
            native.segment,
            native.hits,
            native.id,
            native.category,
            native.picked or native.qg_picked,
        )

    return read_native


def format_hint(message: bytes, settings: Settings) -> str | None:
    """Which setting to try, for a message that was dropped. It never quotes a value."""
    if not message or len(message) > MAX_MESSAGE_BYTES:
        return None
    if message[0] == 0:
        return "messages are in a schema registry's framing: set schema_registry to its URL"
    try:
        return hint_for(message.decode().removeprefix("\ufeff"), settings)
    except UnicodeDecodeError:
        return "messages must be UTF-8 text or JSON, or Avro or Protobuf with schema_registry"
