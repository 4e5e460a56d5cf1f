"""POST /searches: answered only once the searches are durable."""

import asyncio
import re
import time
from collections import Counter
from contextlib import suppress

import msgspec

from consumers.drops import DropLog
from consumers.kafka.admin import Admin
from consumers.kafka.sender import Sender
from consumers.metrics.counting import observe_times, observe_written
from consumers.opening import voters_of
from consumers.upkeep import repeat
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.search import MAX_MESSAGE_BYTES, Drop, Search
from stream.core.settings import Settings
from stream.counting.pipeline import Written
from stream.counting.posts import PostCounter, encode_post, new_intake
from stream.reading.messages import message_reader
from stream.store.inbox import Inbox
from stream.store.store import Store

MAX_BODY_BYTES = 32 * 1024 * 1024
_MAX_LINES = 500_000
_LINES_PER_POST = 5_000
_INBOX_EVERY_S = 0.05
# A broker would refuse an oversized line, and with it the post. This one compresses to nothing,
# and the worker counts it as too large all the same.
_OVERSIZED = b" " * (MAX_MESSAGE_BYTES + 1)
_NOT_JSON_LINES = re.compile(rb"\s*(\[\s*\{|\{[ \t\r]*\n)")


class Receipt(msgspec.Struct):
    accepted: int
    # Lines that can already be seen to hold no search, by reason.
    dropped: dict[str, int]


def messages_of(body: bytes) -> list[bytes]:
    """The lines; or the objects, if it is one JSON array or one object over several lines."""
    if _NOT_JSON_LINES.match(body):
        try:
            value = msgspec.json.decode(body)
        except (ValueError, RecursionError) as error:
            raise QuerygramError(f"the body is neither JSON Lines nor JSON: {error}") from None
        messages = list(map(msgspec.json.encode, value if isinstance(value, list) else [value]))
    else:
        messages = [line for line in body.splitlines() if line.strip()]
    if not 0 < len(messages) <= _MAX_LINES:
        raise QuerygramError(f"the body must hold 1 to {_MAX_LINES:,} searches, as JSON Lines")
    return messages


def _receipt(rows: list[Search | Drop]) -> Receipt:
    dropped = Counter(row.reason.value for row in rows if isinstance(row, Drop))
    return Receipt(len(rows) - dropped.total(), dict(dropped))


class KafkaPosting:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._sender: Sender | None = None

    async def post(self, body: bytes) -> Receipt:
        self._sender = self._sender or Sender(Admin(self._settings))
        return await asyncio.to_thread(self._send, self._sender, body)

    async def keep(self) -> None:
        """The workers do the rest."""

    def _send(self, sender: Sender, body: bytes) -> Receipt:
        messages = messages_of(body)
        rows = list(map(message_reader(self._settings, config=self._store.stored.config), messages))
        keys = (row.user.encode() if isinstance(row, Search) and row.user else None for row in rows)
        values = (m if len(m) <= MAX_MESSAGE_BYTES else _OVERSIZED for m in messages)
        topic = self._settings.topics[0]
        sender.admin.create_searches([topic], self._store.stored.config.windows_s[-1])
        sender.send(topic, zip(keys, values, strict=True))
        return _receipt(rows)


class InboxPosting:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._inbox = Inbox(store.connection)
        self._config = store.stored.config
        self._read = message_reader(settings, config=self._config)
        self._drops = DropLog(settings)
        self._counter = PostCounter(store, settings.settle, settings.entity_model, self._written)
        self._stepped_at = time.monotonic()
        self._in_turn = asyncio.Lock()

    async def post(self, body: bytes) -> Receipt:
        await self._store.refresh()
        if self._config != (config := self._store.stored.config):
            self._config, self._read = config, message_reader(self._settings, config=config)
        intake = new_intake(self._store, await voters_of(self._store, self._settings))
        rows: list[Search | Drop] = []
        async with self._in_turn:
            messages = await asyncio.to_thread(messages_of, body)
            for start in range(0, len(messages), _LINES_PER_POST):
                part = messages[start : start + _LINES_PER_POST]
                rows += await asyncio.to_thread(list, map(self._read, part))
                now_ms = self._store.clock_ms()
                await self._inbox.add(
                    await asyncio.to_thread(encode_post, rows[start:], start, intake, now_ms)
                )
        observe_times(intake)
        for number, (row, message) in enumerate(zip(rows, messages, strict=True), 1):
            if isinstance(row, Drop):
                self._drops.add(row, f"POST /searches, line {number}", message)
        # The searches are in, so nothing may refuse the post now.
        with suppress(UnavailableError):
            await self._drops.save(self._store.connection)
        return _receipt(rows)

    async def keep(self) -> None:
        await repeat(self._step)

    async def _step(self) -> float:
        elapsed_ms = (time.monotonic() - self._stepped_at) * 1000
        self._stepped_at = time.monotonic()
        more = await self._counter.step(elapsed_ms)
        await self._drops.save(self._store.connection)
        return 0 if more else _INBOX_EVERY_S

    def _written(self, written: Written) -> None:
        observe_written(written)
        self._drops.count(written.tally)
