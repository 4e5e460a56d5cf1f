"""The counts of one generation, spread over the shards by gram."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from stream.core.gram import Counts, written_floor
from stream.core.search import MAX_SEGMENTS
from stream.store import keys, scripts
from stream.store.checkpoint import Checkpoint
from stream.store.connection import Argument, Connection
from stream.store.scripts import Script
from stream.store.ticks import EPOCH_MS, TICK_MS, steps_of

# How long a segment's place may go without renewal, beyond the longest window.
SEGMENT_RENEWAL_S = 60

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder().decode


class Expiry(NamedTuple):
    """The state of expiry after one round."""

    behind: list[int]
    overdue_s: float
    next_tick_s: float


class Changes(NamedTuple):
    cursors: list[bytes]
    more: bool
    packed: list[bytes]


def pack_values(*values: object) -> bytes:
    """Values as Lua's cmsgpack.unpack returns them: one after another."""
    return b"".join(map(_pack, values))


class Shards:
    def __init__(
        self,
        connection: Connection,
        generation: int,
        windows_s: tuple[int, ...],
        clock_ms: Callable[[], int] | None = None,
    ) -> None:
        """Without `clock_ms`, windows slide by Redis's clock, which all processes share."""
        self.connection = connection
        self.generation = generation
        self.windows_s = windows_s
        self.keys = keys.shard_keys(generation)
        self._clock_ms = clock_ms
        lengths = [window_s * 1000 // TICK_MS for window_s in windows_s]
        self._timing = pack_values(lengths, steps_of(windows_s), TICK_MS, EPOCH_MS)

    async def run(
        self, script: Script, calls: Iterable[tuple[int, Sequence[Argument]]]
    ) -> list[Any]:
        """Run a script that starts with shard.lua, once for each shard number and arguments."""
        timing = self._timing + (_pack(self._clock_ms()) if self._clock_ms else b"")
        return await self.connection.run_all(
            script, [(self.keys[shard], (timing, *arguments)) for shard, arguments in calls]
        )

    async def expire_some(
        self, shards: Sequence[int] = range(keys.SHARDS), calls: int = 1
    ) -> Expiry:
        replies = await self.run(scripts.EXPIRE, [(s, ()) for _ in range(calls) for s in shards])
        last = dict(zip(shards, replies[-len(shards) :], strict=True))
        return Expiry(
            behind=[shard for shard, (overdue_ms, _) in last.items() if overdue_ms >= 0],
            overdue_s=max(0, *(overdue_ms for overdue_ms, _ in last.values())) / 1000,
            next_tick_s=replies[-1][1] / 1000,
        )

    async def expire(self, watch: Callable[[Expiry], None] | None = None) -> Expiry:
        """Remove all that is due."""
        expiry = await self.expire_some()
        while True:
            if watch:
                watch(expiry)
            if not expiry.behind:
                return expiry
            expiry = await self.expire_some(expiry.behind, calls=4)

    async def subscribe(self, floor: int) -> list[bytes]:
        """Start a feed of changes to grams at or over the floor. Returns its cursors."""
        floors = (floor, written_floor(floor))
        return await self.run(scripts.SUBSCRIBE, [(s, floors) for s in range(keys.SHARDS)])

    async def changes(self, cursors: list[bytes], floor: int) -> Changes | None:
        """What changed after the cursors, or None if some of it can no longer be told."""
        calls = [(own, (cursor, floor)) for own, cursor in zip(self.keys, cursors, strict=True)]
        replies = await self.connection.run_all(scripts.CHANGES, calls)
        if not all(replies):
            return None
        return Changes(
            cursors=[reply[0] for reply in replies],
            more=any(reply[1] for reply in replies),
            packed=[packed for reply in replies for packed in reply[2:]],
        )

    def unpack(self, packed: bytes) -> Iterator[tuple[str, Counts]]:
        """The stored names and counts in one change, or in one step of a scan."""
        flat = _unpack(packed)
        width = len(self.windows_s) + 1
        return zip(
            flat[::width], zip(*(flat[k::width] for k in range(1, width)), strict=True), strict=True
        )

    async def scan(self, floor: int) -> AsyncIterator[tuple[int, bytes]]:
        """Yields how many grams a step looked at, and packed those at or over the floor."""
        async for _, looked_at, packed in self._walk(scripts.SCAN, floor, written_floor(floor)):
            yield looked_at, packed

    async def forget_voter(self, voter: bytes) -> AsyncIterator[tuple[int, int]]:
        """Yields how many grams a step looked at, and how many votes it removed."""
        async for _, looked_at, removed in self._walk(scripts.FORGET_VOTER, voter):
            yield looked_at, removed

    async def erase(self, doomed: Callable[[str], bool]) -> AsyncIterator[tuple[int, int]]:
        """Remove grams by stored name. Yields as `forget_voter` does, but counts grams."""
        async for shard, looked_at, packed in self._walk(scripts.SCAN, 0, 0):
            names = [name for name, _ in self.unpack(packed) if doomed(name)]
            if names:
                await self.run(scripts.ERASE, [(shard, (_pack(names),))])
            yield looked_at, len(names)

    async def scrub_journal(self) -> None:
        """Remove the last trace of grams that were forgotten or erased."""
        async for _ in self._walk(scripts.SCRUB_JOURNAL):
            pass

    async def size(self) -> int:
        """The number of grams, over the floor or not."""
        return sum(await self.connection.call_all([("HLEN", own.grams) for own in self.keys]))

    async def size_at(self, floor: int) -> int:
        """The number of grams at or over the floor."""
        return sum([len(_unpack(packed)) async for _, packed in self.scan(floor)]) // (
            len(self.windows_s) + 1
        )

    async def checkpoints(self) -> dict[str, Checkpoint]:
        """For each source, the point that every shard has reached."""
        states = await self.connection.call_all([("HGETALL", own.state) for own in self.keys])
        fields = {field for state in states for field in state if field.startswith(b"checkpoint:")}
        return {
            field.partition(b":")[2].decode(): min(
                (msgspec.json.decode(state.get(field, b"{}"), type=Checkpoint) for state in states),
                key=lambda checkpoint: checkpoint.offset,
            )
            for field in fields
        }

    async def admit(self, segments: Iterable[str]) -> set[str]:
        """Those of the segments that are within the limit. The default segment always is."""
        held_s = self.windows_s[-1] + SEGMENT_RENEWAL_S
        key = keys.segments_key(self.generation)
        admitted = await self.connection.run(
            scripts.ADMIT_SEGMENTS, [key], MAX_SEGMENTS, held_s, *segments
        )
        return {segment.decode() for segment in admitted}

    async def delete(self) -> None:
        others = (keys.segments_key(self.generation), keys.files_key(self.generation))
        await self.connection.call_all([("UNLINK", *own) for own in (*self.keys, others)])

    async def _walk(
        self, script: Script, *arguments: Argument
    ) -> AsyncIterator[tuple[int, int, Any]]:
        cursors: dict[int, bytes] = dict.fromkeys(range(keys.SHARDS), b"0")
        while cursors:
            calls = [(shard, (cursor, *arguments)) for shard, cursor in cursors.items()]
            replies = await self.run(script, calls)
            for (shard, _), (cursor, looked_at, result) in zip(calls, replies, strict=True):
                if cursor == b"0":
                    del cursors[shard]
                else:
                    cursors[shard] = cursor
                yield shard, looked_at, result
                await asyncio.sleep(0)
