"""The stored settings and the rules: what can't be counted again from Kafka.

They live in Redis, where every process watches them, and in a backup that outlives Redis. Each is
a stamped entry and the highest stamp wins, so that copies can be merged in any order.
"""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Protocol

import msgspec

from stream.core.errors import UnavailableError
from stream.store import keys, scripts
from stream.store.connection import Connection

_VERSION = "version"
_ENTRIES_PER_CALL = 500


class Stamped(msgspec.Struct, frozen=True):
    stamp: int
    # JSON. None: deleted. The entry stays, so that an older copy can't bring it back.
    value: str | None
    # The name of the backup that its author wrote it to.
    kept_in: str = ""


class Backup(Protocol):
    """Its calls may block; they run in a thread."""

    name: str
    # If so, every process reads it at its start, and so finds a write that a crash cut in two.
    is_quick: bool

    def read(self) -> dict[str, Stamped]: ...

    def write(self, entries: Mapping[str, Stamped]) -> None: ...


decode_stamped = msgspec.json.Decoder(Stamped).decode


def newer(entries: Mapping[str, Stamped], than: Mapping[str, Stamped]) -> dict[str, Stamped]:
    return {k: r for k, r in entries.items() if k not in than or r.stamp > than[k].stamp}


class Metadata:
    def __init__(self, connection: Connection, backup: Backup) -> None:
        self.known: dict[str, Stamped] = {}
        # Goes up whenever `known` changes.
        self.revision = 0
        self._connection = connection
        self._backup = backup
        self._backed_up: dict[str, Stamped] = {}
        # The entry that says our backup has been merged since Redis last lost anything.
        self._restored = f"restored:{backup.name}"
        self._seen_version: bytes | None = None
        self._lock = asyncio.Lock()

    async def refresh(self) -> None:
        """Learn what is new in Redis, and give it back whatever it has lost."""
        async with self._lock:
            version = await self._connection.call("HGET", keys.METADATA, _VERSION)
            if version and version == self._seen_version:
                return
            fields = await self._connection.call("HGETALL", keys.METADATA)
            version = fields.pop(_VERSION.encode(), None)
            in_redis = {name.decode(): decode_stamped(text) for name, text in fields.items()}
            receipt = await self._restore(in_redis.get(self._restored))
            self._learn({k: r for k, r in in_redis.items() if not k.startswith("restored:")})
            await self._merge({**newer(self.known, in_redis), **receipt})
            self._seen_version = version

    async def write(self, values: Mapping[str, str | None], *, first: bool = False) -> None:
        """Set or delete entries. With `first`, give way to any that exist or were made earlier.

        If it raises, nothing has changed.
        """
        await self.refresh()
        now_ms = time.time_ns() // 1_000_000
        # A clock that runs behind must not lose to the entry that it replaces.
        stamp = -now_ms if first else max([now_ms, *(r.stamp + 1 for r in self.known.values())])
        entries = {k: Stamped(stamp, value, self._backup.name) for k, value in values.items()}
        await asyncio.to_thread(self._backup.write, entries)
        try:
            await self._merge(entries)
        except UnavailableError:
            if not first:
                await self._undo(entries)
            raise
        self._learn(entries)

    async def _undo(self, refused: Mapping[str, Stamped]) -> None:
        """The backup has them and Redis may, so each is outdated by what it was to replace."""
        before = {k: self.known[k].value if k in self.known else None for k in refused}
        undone = {k: Stamped(r.stamp + 1, before[k], r.kept_in) for k, r in refused.items()}
        self._learn(undone)
        self._seen_version = None
        with suppress(UnavailableError):
            await asyncio.to_thread(self._backup.write, undone)

    def values[Value](self, prefix: str, kind: type[Value]) -> dict[str, Value]:
        """Those whose names start so, by the rest of their names."""
        return {
            name.removeprefix(prefix): msgspec.json.decode(entry.value, type=kind)
            for name, entry in self.known.items()
            if entry.value is not None and name.startswith(prefix)
        }

    async def put(self, name: str, value: object) -> None:
        await self.write({name: None if value is None else msgspec.json.encode(value).decode()})

    async def back_up(self) -> None:
        """Copy into our backup the entries that their authors kept somewhere else."""
        foreign = {k: r for k, r in self.known.items() if r.kept_in != self._backup.name}
        if missing := newer(foreign, self._backed_up):
            await asyncio.to_thread(self._backup.write, missing)
            self._backed_up.update(missing)

    async def _restore(self, last: Stamped | None) -> dict[str, Stamped]:
        """Read the backup if Redis may lack some of it. Returns the entry that says we did."""
        if last and self._seen_version:
            return {}
        # A Redis that has restarted may have come back from an old snapshot.
        servers = " ".join(sorted(str(info["run_id"]) for info in await self._connection.infos()))
        if last and last.value == servers and not self._backup.is_quick:
            return {}
        self._backed_up = await asyncio.to_thread(self._backup.read)
        self._learn(self._backed_up)
        if last and last.value == servers:
            return {}
        return {self._restored: Stamped(last.stamp + 1 if last else 0, servers)}

    def _learn(self, entries: Mapping[str, Stamped]) -> None:
        if news := newer(entries, self.known):
            self.known.update(news)
            self.revision += 1

    async def _merge(self, entries: Mapping[str, Stamped]) -> None:
        fields = chain(*((k.encode(), msgspec.json.encode(r)) for k, r in entries.items()))
        while portion := list(islice(fields, 2 * _ENTRIES_PER_CALL)):
            await self._connection.run(
                scripts.MERGE_METADATA, [keys.METADATA], secrets.token_hex(8), *portion
            )
