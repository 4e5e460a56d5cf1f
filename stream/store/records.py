"""The stored settings and the rules: what can't be counted again from Kafka.

They live in Redis, where every process watches them, and in a backup that outlives Redis. Each is
a stamped record and the highest stamp wins, so that copies can be merged in any order.
"""

import asyncio
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Protocol, TypeVar

import msgspec

from stream.core.errors import UnavailableError
from stream.store import keys, scripts
from stream.store.connection import Connection

Value = TypeVar("Value")

_VERSION = "version"
_RECORDS_PER_CALL = 500


class Record(msgspec.Struct, frozen=True):
    stamp: int
    # JSON. None: deleted. The record stays, so that an older copy can't bring it back.
    value: str | None
    # The name of the backup that its author wrote it to.
    kept_in: str = ""


class Backup(Protocol):
    """Its calls may block; they run in a thread."""

    name: str
    # If so, every process reads it at its start, and so finds a write that a crash cut in two.
    is_quick: bool

    def read(self) -> dict[str, Record]: ...

    def write(self, records: Mapping[str, Record]) -> None: ...


decode_record = msgspec.json.Decoder(Record).decode


def newer(records: Mapping[str, Record], than: Mapping[str, Record]) -> dict[str, Record]:
    return {k: r for k, r in records.items() if k not in than or r.stamp > than[k].stamp}


class Records:
    def __init__(self, connection: Connection, backup: Backup) -> None:
        self.known: dict[str, Record] = {}
        # Goes up whenever `known` changes.
        self.revision = 0
        self._connection = connection
        self._backup = backup
        self._backed_up: dict[str, Record] = {}
        # The record that says our backup has been merged since Redis last lost anything.
        self._restored = f"restored:{backup.name}"
        self._seen_version: bytes | None = None
        self._lock = asyncio.Lock()

    async def refresh(self) -> None:
        """Learn what is new in Redis, and give it back whatever it has lost."""
        async with self._lock:
            version = await self._connection.call("HGET", keys.RECORDS, _VERSION)
            if version and version == self._seen_version:
                return
            fields = await self._connection.call("HGETALL", keys.RECORDS)
            version = fields.pop(_VERSION.encode(), None)
            in_redis = {name.decode(): decode_record(text) for name, text in fields.items()}
            receipt = await self._restore(in_redis.get(self._restored))
            self._learn({k: r for k, r in in_redis.items() if not k.startswith("restored:")})
            await self._merge({**newer(self.known, in_redis), **receipt})
            self._seen_version = version

    async def write(self, values: Mapping[str, str | None], *, first: bool = False) -> None:
        """Set or delete records. With `first`, give way to any that exist or were made earlier.

        If it raises, nothing has changed.
        """
        await self.refresh()
        now_ms = time.time_ns() // 1_000_000
        # A clock that runs behind must not lose to the record that it replaces.
        stamp = -now_ms if first else max([now_ms, *(r.stamp + 1 for r in self.known.values())])
        records = {k: Record(stamp, value, self._backup.name) for k, value in values.items()}
        await asyncio.to_thread(self._backup.write, records)
        try:
            await self._merge(records)
        except UnavailableError:
            if not first:
                await self._undo(records)
            raise
        self._learn(records)

    async def _undo(self, refused: Mapping[str, Record]) -> None:
        """The backup has them and Redis may, so each is outdated by what it was to replace."""
        before = {k: self.known[k].value if k in self.known else None for k in refused}
        undone = {k: Record(r.stamp + 1, before[k], r.kept_in) for k, r in refused.items()}
        self._learn(undone)
        self._seen_version = None
        with suppress(UnavailableError):
            await asyncio.to_thread(self._backup.write, undone)

    def values(self, prefix: str, kind: type[Value]) -> dict[str, Value]:
        """Those whose names start so, by the rest of their names."""
        return {
            name.removeprefix(prefix): msgspec.json.decode(record.value, type=kind)
            for name, record in self.known.items()
            if record.value is not None and name.startswith(prefix)
        }

    async def put(self, name: str, value: object) -> None:
        await self.write({name: None if value is None else msgspec.json.encode(value).decode()})

    async def back_up(self) -> None:
        """Copy into our backup the records that their authors kept somewhere else."""
        foreign = {k: r for k, r in self.known.items() if r.kept_in != self._backup.name}
        if missing := newer(foreign, self._backed_up):
            await asyncio.to_thread(self._backup.write, missing)
            self._backed_up.update(missing)

    async def _restore(self, last: Record | None) -> dict[str, Record]:
        """Read the backup if Redis may lack some of it. Returns the record that says we did."""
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
        return {self._restored: Record(last.stamp + 1 if last else 0, servers)}

    def _learn(self, records: Mapping[str, Record]) -> None:
        if news := newer(records, self.known):
            self.known.update(news)
            self.revision += 1

    async def _merge(self, records: Mapping[str, Record]) -> None:
        fields = chain(*((k.encode(), msgspec.json.encode(r)) for k, r in records.items()))
        while portion := list(islice(fields, 2 * _RECORDS_PER_CALL)):
            await self._connection.run(
                scripts.MERGE_RECORDS, [keys.RECORDS], secrets.token_hex(8), *portion
            )
