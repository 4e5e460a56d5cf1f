"""The counts of one generation, spread over the shards by gram."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import msgspec

from stream.core.floor import at_floor, written_floor
from stream.core.gram import Counts
from stream.core.search import MAX_SEGMENTS
from stream.store import keys, scripts
from stream.store.cells import NO_RECORD, measure
from stream.store.checkpoint import Checkpoint
from stream.store.connection import Argument, Connection
from stream.store.scripts import Script
from stream.store.ticks import EPOCH_MS, TICK_MS, steps_of

# How long a segment's place may go without renewal, beyond the longest window.
SEGMENT_RENEWAL_S = 60

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder().decode


class Changes(NamedTuple):
    cursors: list[bytes]
    more: bool
    # For each shard, the stored names of the grams that changed.
    names: list[list[str]]


class Found(NamedTuple):
    """Grams by stored name, with their records. Under the floor, for all that is known yet."""

    names: list[str]
    records: list[bytes]
    # As from `Shards.horizons`, and no older than the records.
    horizons: list[int]

    def pieces(self, size: int) -> Iterator["Found"]:
        for at in range(0, len(self.names), size):
            yield Found(self.names[at : at + size], self.records[at : at + size], self.horizons)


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

    async def sweep(self, watch_overdue_s: Callable[[float], None] = lambda seconds: None) -> float:
        """Remove dead votes, if that is due. Returns the seconds until it may be again."""
        shards: Sequence[int] = range(keys.SHARDS)
        while shards:
            replies = await self.run(scripts.SWEEP, [(shard, ()) for shard in shards])
            overdue_ms = [overdue_ms for overdue_ms, _ in replies]
            watch_overdue_s(max(0, *overdue_ms) / 1000)
            shards = [shard for shard, ms in zip(shards, overdue_ms, strict=True) if ms >= 0]
        return float(replies[-1][1] / 1000)

    async def horizons(self) -> list[int]:
        """For each window, the oldest tick that is in it now."""
        return list((await self.run(scripts.HORIZONS, [(0, ())]))[0])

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
            names=[list(chain.from_iterable(map(_unpack, reply[2:]))) for reply in replies],
        )

    async def read(self, names_by_shard: list[list[str]]) -> Found:
        asked = zip(self.keys, names_by_shard, strict=True)
        replies = await self.connection.call_all(
            [("HMGET", own.grams, *names) for own, names in asked if names]
        )
        records = [record or NO_RECORD for reply in replies for record in reply]
        return Found(list(chain.from_iterable(names_by_shard)), records, await self.horizons())

    async def scan(self, floor: int) -> AsyncIterator[Found]:
        """Yields every gram at or over the floor. Some may come again in a later step."""
        steps = self._walk(scripts.SCAN, floor, written_floor(floor))
        async for _, _, (names, records, horizons) in steps:
            if by_name := dict(zip(_unpack(names), records, strict=True)):
                yield Found(list(by_name), list(by_name.values()), horizons)

    async def counts(self, floor: int) -> dict[str, Counts]:
        """The grams at or over the floor, by stored name."""
        counted: dict[str, Counts] = {}
        async for names, records, horizons in self.scan(floor):
            counts = measure(records, horizons).counts
            pairs = zip(names, zip(*counts.tolist(), strict=True), strict=True)
            counted.update(compress(pairs, at_floor(names, counts, floor).tolist()))
        return counted

    async def forget_voter(self, voter: bytes) -> AsyncIterator[tuple[int, int]]:
        """Yields how many grams a step looked at, and how many votes it removed."""
        async for _, looked_at, removed in self._walk(scripts.FORGET_VOTER, voter):
            yield looked_at, removed

    async def erase(self, doomed: Callable[[str], bool]) -> AsyncIterator[tuple[int, int]]:
        """Remove grams by stored name. Yields as `forget_voter` does, but counts grams."""
        async for shard, looked_at, (packed, *_) in self._walk(scripts.SCAN, 0, 0):
            names = list(filter(doomed, _unpack(packed)))
            if names:
                await self.run(scripts.ERASE, [(shard, (_pack(names),))])
            yield looked_at, len(names)

    async def size(self) -> int:
        """The number of grams, over the floor or not."""
        return sum(await self.connection.call_all([("HLEN", own.grams) for own in self.keys]))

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
