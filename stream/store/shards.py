"""The counts of one generation, spread over the shards by gram."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from itertools import chain, compress
from typing import Any, NamedTuple

import msgspec

from stream.core.gram import Counts, Numbers
from stream.store import keys, scripts
from stream.store.cells import EPOCH_MS, TICK_MS, steps_of
from stream.store.checkpoint import Checkpoint
from stream.store.clock import LEAP_MS, PROOF_MS
from stream.store.connection import Argument, Command, Connection
from stream.store.scripts import Script

# Set in a fence once it lists every generation that has keys on its shard.
_LISTED = b"listed"
FEED_KEPT_MS = 10_000
# More would hold Redis for too long at a time.
_FIELDS_PER_READ = 1_000

_pack = msgspec.msgpack.Encoder().encode


class Found(NamedTuple):
    """Grams by stored name, with their records. Under the floor, for all that is known yet."""

    names: list[bytes]
    # Empty for a gram that has none.
    records: list[bytes]
    # As from `Shards.horizons`, and no older than the records.
    horizons: list[int]

    def counts(self) -> Numbers:
        """A row for each gram, and a column for each window."""
        # Numba is heavy, so commands that count nothing do without it.
        from stream.store.measuring import measure

        return measure(*self).numbers[:, : len(self.horizons)].astype("int64")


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
        mend: Callable[[], Awaitable[object]] | None = None,
    ) -> None:
        """Without `clock_ms`, windows slide by Redis's clock, which all processes share."""
        self.connection = connection
        self.generation = generation
        self.windows_s = windows_s
        self.keys = keys.shard_keys(generation)
        self.steps = steps_of(windows_s)
        self._clock_ms = clock_ms
        lengths = [window_s * 1000 // TICK_MS for window_s in windows_s]
        self._timing = pack_values(
            generation, lengths, self.steps, TICK_MS, EPOCH_MS, LEAP_MS, PROOF_MS, FEED_KEPT_MS
        )
        self._mend = mend
        # Readers only ever let votes go, so each time the clock comes back their feeds must break.
        self._latest_horizon = self.times_back = 0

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

    async def read(self, names: Sequence[bytes]) -> Found:
        """The grams come in another order."""
        own_names = keys.by_shard(names)
        records = await self.fields(
            [(k.grams, own) for k, own in zip(self.keys, own_names, strict=True)]
        )
        return Found(list(chain(*own_names)), list(chain(*records)), await self.horizons())

    async def fields(self, asked: Sequence[tuple[str, Sequence[bytes]]]) -> list[list[bytes]]:
        """For each hash and its fields, their values. A field that it lacks is empty."""
        pieces: list[tuple[int, Command]] = [
            (number, ("HMGET", key, *names[at : at + _FIELDS_PER_READ]))
            for number, (key, names) in enumerate(asked)
            for at in range(0, len(names), _FIELDS_PER_READ)
        ]
        values: list[list[bytes]] = [[] for _ in asked]
        replies = await self.connection.call_all([command for _, command in pieces])
        for (number, _), reply in zip(pieces, replies, strict=True):
            values[number] += [value or b"" for value in reply]
        return values

    async def mended(self) -> None:
        """Wait for whatever a crash has left undone. Call before reading for anyone to see."""
        if self._mend:
            await self._mend()

    async def scan(self, floor: int) -> AsyncIterator[Found]:
        """Yields every gram that may be at or over the floor. Some may come again."""
        await self.mended()
        async for found in self._scan(floor):
            yield found

    async def counts(self, floor: int) -> dict[str, Counts]:
        """The grams at or over the floor, by stored name, with any that are being forgotten."""
        counted: dict[str, Counts] = {}
        async for found in self._scan(floor):
            counts = found.counts()
            pairs = zip(map(bytes.decode, found.names), map(tuple, counts.tolist()), strict=True)
            counted.update(compress(pairs, (counts[:, -1] >= floor).tolist()))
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

    async def _scan(self, floor: int) -> AsyncIterator[Found]:
        async for names, records, horizons in self.walk(scripts.SCAN, floor):
            if names:
                yield Found(names, records, self._watched(horizons))

    def _watched(self, horizons: list[int]) -> list[int]:
        if horizons[0] < self._latest_horizon - self.steps[0] - LEAP_MS // TICK_MS:
            self.times_back += 1
        self._latest_horizon = horizons[0]
        return horizons
