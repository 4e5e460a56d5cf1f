"""Turns messages in a schema registry's framing into JSON. Other messages pass unchanged.

A framed message starts with 0 and a schema's id in 4 bytes, or with 1 and its GUID in 16. Newer
serializers can put that start in a header instead.
"""

import asyncio
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any
from uuid import UUID

import msgspec

from consumers.kafka.registry import Decoder, Registry, UnknownSchemaError
from consumers.upkeep import RETRY_S, warn_of
from stream.core.errors import UnavailableError
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Reason
from stream.core.settings import Settings

_HEADER = "__value_schema_id"
_PREFIX_BYTES = {b"\x00": 5, b"\x01": 17}
_WAIT_S = 0.25
# A registry's replica can be a moment behind the one that took a new schema.
_NEW_MS = 5_000
_MOST_LOOKUPS = 500

_to_json = msgspec.json.Encoder(decimal_format="number").encode


def _split(record: Any) -> tuple[bytes | None, Any]:
    """The bytes that name the schema, if any, and the rest."""
    value = record.value
    if record.headers and value is not None:
        value = (dict(record.headers).get(_HEADER) or b"") + value
    size = _PREFIX_BYTES.get(value[:1]) if value else None
    if size is None or len(value) < size:
        return None, record.value
    return value[:size], value[size:]


def _schema_id(prefix: bytes) -> int | UUID:
    return UUID(bytes=prefix[1:]) if prefix[0] else int.from_bytes(prefix[1:])


class Framing:
    """With no registry to ask, only framed JSON can be read."""

    async def readable(self, records: Sequence[Any]) -> int:
        """How many of the records, from the first on, `value_of` can take before the next call."""
        return len(records)

    def value_of(self, record: Any) -> bytes | Drop | None:
        value: bytes | None = record.value
        if value and value[0] <= 1:
            prefix, payload = _split(record)
            if prefix and payload[:1] == b"{":
                return bytes(payload)
        return value


class RegistryFraming(Framing):
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._decoders: dict[bytes, Decoder | None] = {}
        # When the registry last said that it lacks each.
        self._unknown_ms: dict[bytes, int] = {}
        self._thread = ThreadPoolExecutor(1, "registry")
        self._lookup: Future[None] | None = None
        self._retry_at = 0.0

    async def readable(self, records: Sequence[Any]) -> int:
        if wanted := self._wanted(records):
            await self._look_up(wanted)
            wanted = self._wanted(records)
        return min(wanted.values(), default=len(records))

    def value_of(self, record: Any) -> bytes | Drop | None:
        prefix, payload = _split(record)
        if prefix is None:
            return payload  # type: ignore[no-any-return]
        if len(payload) > MAX_MESSAGE_BYTES:
            return Drop(Reason.TOO_LARGE, f"over the limit of {MAX_MESSAGE_BYTES:,} bytes")
        if prefix not in self._decoders:
            return Drop(Reason.MALFORMED, f"the registry has no schema {_schema_id(prefix)}")
        decode = self._decoders[prefix]
        try:
            return _to_json(decode(payload)) if decode else payload
        except Exception as error:
            # The libraries raise many kinds, whose text may quote the message.
            detail = f"it doesn't fit the schema {_schema_id(prefix)} ({type(error).__name__})"
            return Drop(Reason.MALFORMED, detail)

    def _wanted(self, records: Sequence[Any]) -> dict[bytes, int]:
        """The schemas that we must ask for, each with the place of the first record that waits."""
        wanted: dict[bytes, int] = {}
        for place, record in enumerate(records):
            prefix = _split(record)[0]
            if prefix and prefix not in self._decoders and not self._is_unknown(prefix, record):
                wanted.setdefault(prefix, place)
                if len(wanted) == _MOST_LOOKUPS:
                    break
        return wanted

    def _is_unknown(self, prefix: bytes, record: Any) -> bool:
        """Whether the registry lacked the schema when it should long have had it."""
        asked_ms = self._unknown_ms.get(prefix)
        now_ms = time.time_ns() // 1_000_000
        if asked_ms is None or now_ms - asked_ms > 2 * _NEW_MS:
            return False
        sent_ms = record.timestamp or 0
        return bool(asked_ms > sent_ms + _NEW_MS or sent_ms > now_ms + _NEW_MS)

    async def _look_up(self, wanted: Mapping[bytes, int]) -> None:
        """Waits only briefly, so that partitions with known schemas go on through an outage."""
        if (not self._lookup or self._lookup.done()) and time.monotonic() >= self._retry_at:
            self._lookup = self._thread.submit(self._ask, list(wanted))
            await asyncio.wait([asyncio.wrap_future(self._lookup)], timeout=_WAIT_S)

    def _ask(self, prefixes: list[bytes]) -> None:
        unknown = []
        try:
            for prefix in prefixes:
                try:
                    self._decoders[prefix] = self._registry.decoder(_schema_id(prefix))
                except UnknownSchemaError:
                    unknown.append(prefix)
        except UnavailableError as error:
            warn_of(error)
            self._retry_at = time.monotonic() + RETRY_S
        if unknown:
            now_ms = time.time_ns() // 1_000_000
            recent = {p: ms for p, ms in self._unknown_ms.items() if now_ms - ms < 2 * _NEW_MS}
            if any(prefix in recent for prefix in unknown):
                self._retry_at = time.monotonic() + RETRY_S
            self._unknown_ms = recent | dict.fromkeys(unknown, now_ms)


_by_settings: dict[bytes, Framing] = {}


def framing_of(settings: Settings) -> Framing:
    """One for the process, so that the schemas outlast a rewind or a rebalance."""
    key = msgspec.json.encode(settings)
    if key not in _by_settings:
        has_registry = settings.schema_registry
        _by_settings[key] = RegistryFraming(Registry(settings)) if has_registry else Framing()
    return _by_settings[key]
