"""The counts of one generation, spread over the shards by gram."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import msgspec

from stream.core.floor import at_floor
from stream.core.gram import Counts
from stream.store import keys, scripts
from stream.store.cells import NO_RECORD, measure
from stream.store.checkpoint import Checkpoint
from stream.store.clock import LEAP_MS, PROOF_MS
from stream.store.connection import Argument, Connection
from stream.store.scripts import Script
from stream.store.ticks import EPOCH_MS, TICK_MS, steps_of

# Set in a fence once it lists every generation that has keys on its shard.
_LISTED = b"listed"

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
        before_scan: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        """Without `clock_ms`, windows slide by Redis's clock, which all processes share."""
        self.connection = connection
        self.generation = generation
        self.windows_s = windows_s
        self.keys = keys.shard_keys(generation)
        self._clock_ms = clock_ms
        lengths = [window_s * 1000 // TICK_MS for window_s in windows_s]
        self._timing = pack_values(
            generation, lengths, steps_of(windows_s), TICK_MS, EPOCH_MS, LEAP_MS, PROOF_MS
        )
        self._before_scan = before_scan
        # Readers only ever let votes go, so each time the clock comes back their feeds must break.
        self._latest_horizon = self._times_back = 0

    async def run(
        self, script: Script, calls: Iterable[tuple[int, Sequence[Argument]]]
    ) -> list[Any]:
        """Run a script that starts with clock.lua, once for each shard number and arguments."""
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
        return self._watched((await self.run(scripts.HORIZONS, [(0, ())]))[0])

    async def subscribe(self, floor: int) -> list[bytes]:
        """Start a feed of changes to grams at or over the floor. Returns its cursors."""
        await self._prepare_scan()
        era = self._era()
        changes = await self.run(scripts.SUBSCRIBE, [(s, (floor,)) for s in range(keys.SHARDS)])
        return [era + change for change in changes]

    async def changes(self, cursors: list[bytes], floor: int) -> Changes | None:
        """What changed after the cursors, or None if some of it can no longer be told."""
        era = self._era()
        if not cursors[0].startswith(era):
            return None
        asked = zip(self.keys, cursors, strict=True)
        calls = [(own, (cursor.removeprefix(era), floor)) for own, cursor in asked]
        replies = await self.connection.run_all(scripts.CHANGES, calls)
        if not all(replies):
            return None
        return Changes(
            cursors=[era + reply[0] for reply in replies],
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
        await self._prepare_scan()
        async for found in self._scan(floor):
            yield found

    async def counts(self, floor: int) -> dict[str, Counts]:
        """The grams at or over the floor, by stored name, with any that are being forgotten."""
        counted: dict[str, Counts] = {}
        async for names, records, horizons in self._scan(floor):
            counts = measure(records, horizons).counts
            pairs = zip(names, zip(*counts.tolist(), strict=True), strict=True)
            counted.update(compress(pairs, at_floor(names, counts, floor).tolist()))
        return counted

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

    async def marks(self, *fields: str) -> list[list[bytes | None]]:
        """For each field of the shards' state, its value on each shard."""
        states = await self.connection.call_all([("HMGET", k.state, *fields) for k in self.keys])
        return list(map(list, zip(*states, strict=True)))

    async def processes(self) -> list[bytes]:
        """The Redis process that holds each shard. Ask before some work, for `set_mark`."""
        return await self.run(scripts.MARK, [(s, ("", "", "")) for s in range(keys.SHARDS)])

    async def set_mark(self, field: str, value: str, processes: list[bytes]) -> None:
        """Note finished work beside the votes, so that whatever loses the one loses the other."""
        await self.run(scripts.MARK, [(s, (p, field, value)) for s, p in enumerate(processes)])

    async def remove_mark(self, field: str) -> None:
        await self.connection.call_all([("HDEL", own.state, field) for own in self.keys])

    async def fences(self) -> list[bytes]:
        fences = await self.connection.call_all([("HGET", k.fence, "fence") for k in self.keys])
        return [fence or b"" for fence in fences]

    async def move_fence(self) -> None:
        """Refuse every write that is under way, in any generation (see writer.py)."""
        await self._set_in_fences("fence", secrets.token_hex(8))

    async def list_generation(self) -> None:
        """Call before and after making a key of this generation other than by a script."""
        await self._set_in_fences(self.generation, "")

    async def other_generations(self) -> list[int]:
        """Those that may still have keys."""
        listed = await self.connection.call_all([("HKEYS", own.fence) for own in self.keys])
        if not all(_LISTED in fields for fields in listed):
            # The fences are new, so any generation so far may have left some, or the next one.
            held = []
            for generation in range(self.generation + 2):
                calls = [("EXISTS", *own[:-1]) for own in keys.shard_keys(generation)]
                held += [generation] * any(await self.connection.call_all(calls))
            for field in (*map(str, held), _LISTED.decode()):
                await self._set_in_fences(field, "")
            return await self.other_generations()
        return sorted({int(f) for own in listed for f in own if f.isdigit()} - {self.generation})

    async def delete(self) -> None:
        others = (*keys.segment_keys(self.generation), keys.files_key(self.generation))
        # Before, in case we are killed, and after, for what a late writer has added.
        await self.connection.call("UNLINK", *others)
        await self.connection.run_all(scripts.DELETE, [(k, (self.generation,)) for k in self.keys])
        await self.connection.call("UNLINK", *others)

    async def walk(self, script: Script, *arguments: Argument) -> AsyncIterator[Any]:
        """The results of a script that uses walk.lua, step by step over every shard."""
        cursors: dict[int, bytes] = dict.fromkeys(range(keys.SHARDS), b"0")
        while cursors:
            calls = [(shard, (cursor, *arguments)) for shard, cursor in cursors.items()]
            replies = await self.run(script, calls)
            for (shard, _), (cursor, result) in zip(calls, replies, strict=True):
                if cursor == b"0":
                    del cursors[shard]
                else:
                    cursors[shard] = cursor
                yield result
                await asyncio.sleep(0)

    async def _set_in_fences(self, *fields: Argument) -> None:
        await self.connection.run_all(scripts.SET_FENCE, [([k.fence], fields) for k in self.keys])

    async def _prepare_scan(self) -> None:
        if self._before_scan:
            await self._before_scan()

    async def _scan(self, floor: int) -> AsyncIterator[Found]:
        async for names, records, horizons in self.walk(scripts.SCAN, floor):
            if by_name := dict(zip(_unpack(names), records, strict=True)):
                yield Found(list(by_name), list(by_name.values()), self._watched(horizons))

    def _watched(self, horizons: list[int]) -> list[int]:
        if horizons[0] < self._latest_horizon - steps_of(self.windows_s)[0] - LEAP_MS // TICK_MS:
            self._times_back += 1
        self._latest_horizon = horizons[0]
        return horizons

    def _era(self) -> bytes:
        return b"%d/" % self._times_back
