"""Posted searches wait here, in order, where there is no real Kafka to hold them."""

import secrets
from typing import NamedTuple

from stream.core.errors import UnavailableError
from stream.store import keys, scripts
from stream.store.connection import Connection

SOURCE_PREFIX = "inbox:"

_MOST_BYTES = 256 * 1024 * 1024
_LEASE_MS = 2_000


class Taken(NamedTuple):
    # New after a wipe, when offsets start again.
    source: str
    first: int
    end: int
    posts: list[bytes]


class Inbox:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._reader = secrets.token_hex(8)

    async def add(self, post: bytes) -> None:
        name = f"{SOURCE_PREFIX}{secrets.token_hex(6)}"
        if not await self._connection.run(scripts.INBOX_ADD, [keys.INBOX], post, _MOST_BYTES, name):
            raise UnavailableError("searches are being posted faster than they can be counted")

    async def take(self, source: str, counted: int, position: int) -> Taken | None:
        """Delete the posts before `counted`, and read from `position`, if `source` is current.

        None if nothing waits, or if another process is reading.
        """
        reply = await self._connection.run(
            scripts.INBOX_TAKE,
            [keys.INBOX, keys.INBOX_LEASE],
            *(self._reader, _LEASE_MS, source, counted, position),
        )
        return Taken(reply[0].decode(), reply[1], reply[2], reply[3:]) if reply else None

    async def drop_counted(self, source: str, counted: int) -> None:
        """Delete the posts before an offset, whoever is reading."""
        await self._connection.run(
            scripts.INBOX_TAKE,
            [keys.INBOX, keys.lease_key(self._reader)],
            *(self._reader, 1, source, counted, counted),
        )

    async def waiting(self) -> int:
        first, end = await self._connection.call("HMGET", keys.INBOX, "first", "end")
        return int(end or 0) - int(first or 0)
