"""Writes votes to the shards: under a lease, in an unbroken chain, and behind a fence.

For each part of a batch, a writer takes the shard's lease (take.lua), reads what the votes touch,
merges them in (merging.py) and writes the result (write.lua). A write is refused once the lease has
gone to another, and the part is then done again. Meanwhile other writers work on other shards.

Each part leaves a mark on its shard and is refused unless it finds the mark of the part before.
The first is refused unless the shard has reached the offsets that the writer starts from. So a
checkpoint is only ever saved over all the votes before it, whatever Redis has lost meanwhile.

A part is also refused unless it names the shard's fence. Whoever changes what may be written, by
forgetting something or by switching generations, saves that change and then moves the fence.
"""

import asyncio
import random
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple, Self

import msgspec

from stream.core.errors import UnavailableError
from stream.store import scripts
from stream.store.batches import VOTES_PER_PART, Part, Votes, parts_of
from stream.store.checkpoint import Checkpoint
from stream.store.connection import ScriptCall
from stream.store.keys import SHARDS
from stream.store.shards import FEED_KEPT_MS, Shards, pack_values

if TYPE_CHECKING:
    from stream.store.merging import Write

_TAKEN, _BUSY, _FENCED, _BROKEN = range(4)
# How long a writer that has died holds up the others. One that is too slow for it asks for more.
_LEASE_MS = 1_000
_SHORTEST_WAIT_S, _LONGEST_WAIT_S = 0.002, 0.02

# Lists of parts. All of one list are written before any of the next.
Rounds = Sequence[Sequence[Part]]


class Outcome(StrEnum):
    """What came of the time that a writer spent. The values are metric labels."""

    USEFUL = "useful"
    REPEATED = "repeated"
    WAITING = "waiting"


class BrokenChainError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("Redis has lost recent votes, or another worker has taken over")


class FencedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("the rules or the counts were changed during a write")


class _Lease(NamedTuple):
    part: Part
    name: str
    floor: int
    horizons: list[int]


def rounds_of(votes: Votes, picks: Votes | None = None, floor: int = 0) -> Rounds:
    """Whole searches go first, so that whatever is cut short, each vote can be traced to one.

    Picks go last, and only to grams that are at the floor by then.
    """
    picked = [[p._replace(least=floor) for p in own] for own in parts_of(picks)] if picks else []
    return [parts for parts in (*parts_of(votes), *picked) if parts]


class Writer:
    def __init__(self, shards: Shards, offsets: dict[str, int], *, forgets: bool = False) -> None:
        """`offsets` says where each source is read from. A writer without any must be closed.

        One that `forgets` only moves votes. It has no chain or fence, and works in a full Redis.
        """
        self._seconds = dict.fromkeys(Outcome, 0.0)
        # The votes that it has taken back.
        self.removed = 0
        self._shards = shards
        self._offsets = offsets
        self._forgets = forgets
        self._field = None if forgets else f"writer:{min(offsets, default=secrets.token_hex(6))}"
        self._marks: list[str | None] = [None] * SHARDS
        self._fences: Sequence[str | None] = [None] * SHARDS if forgets else []
        self._lease_ms = _LEASE_MS

    async def __aenter__(self) -> Self:
        await self.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def is_open(self) -> bool:
        return bool(self._fences)

    async def open(self) -> None:
        """Learn where the fence stands. Read the rules and the generation after this."""
        self._fences = [fence.decode() for fence in await self._shards.fences()]

    async def close(self) -> None:
        if self._field:
            await self._shards.remove_mark(self._field)

    def take_seconds(self) -> dict[Outcome, float]:
        """The time spent on sending since the last call."""
        seconds, self._seconds = self._seconds, dict.fromkeys(Outcome, 0.0)
        return seconds

    async def send(
        self, rounds: Rounds, checkpoints: Mapping[str, Checkpoint] | None = None
    ) -> None:
        """Checkpoints go to every shard, with its last part.

        After a FencedError it may be opened again, and go on.
        """
        if any(rounds):
            await _load_merging()
        *earlier, last = rounds or [[]]
        for parts in earlier:
            await self._send_round(parts, [])
        if checkpoints is not None:
            last = [*last, *map(Part, set(range(SHARDS)) - {part.shard for part in last})]
        saved = (checkpoints or {}).items()
        await self._send_round(
            last, [(source, c.offset, msgspec.json.encode(c).decode()) for source, c in saved]
        )

    async def _send_round(self, parts: Iterable[Part], checkpoints: list[object]) -> None:
        left: defaultdict[int, deque[Part]] = defaultdict(deque)
        for part in parts:
            left[part.shard].append(part)
        # Each writer has an order of its own, so that none follows at another's heels.
        turn = deque(random.sample(list(left), len(left)))
        refusals, wait_s = 0, _SHORTEST_WAIT_S
        while turn:
            started, asked, votes = time.monotonic(), [], 0
            while turn and votes + len(left[turn[0]][0].voters) <= VOTES_PER_PART:
                asked.append(left[turn.popleft()][0])
                votes += len(asked[-1].voters)
            leases, error = await self._take(asked)
            ending = [checkpoints if len(left[own.part.shard]) == 1 else [] for own in leases]
            written = await self._write(leases, ending) if leases else []
            if error:
                raise error
            for shard in written:
                left[shard].popleft()
            turn.extend(part.shard for part in asked if left[part.shard])

            if leases:
                refusals, wait_s = 0, _SHORTEST_WAIT_S
                self._lease_ms = _LEASE_MS if len(written) == len(leases) else 2 * self._lease_ms
            elif (refusals := refusals + len(asked)) >= len(turn):
                await asyncio.sleep(wait_s)
                refusals, wait_s = 0, min(2 * wait_s, _LONGEST_WAIT_S)
            took_s, useful = time.monotonic() - started, len(written) / max(1, len(leases))
            self._seconds[Outcome.USEFUL] += took_s * useful
            self._seconds[Outcome.REPEATED if leases else Outcome.WAITING] += took_s * (1 - useful)

    async def _take(self, parts: list[Part]) -> tuple[list[_Lease], UnavailableError | None]:
        """The leases that were free. They must be used after an error too, or others wait."""
        name, calls = secrets.token_hex(8), []
        for part in parts:
            link = self._field, self._marks[part.shard], self._offsets
            lease = f"{name}:0", self._lease_ms, int(part.ticks.max(initial=0))
            calls.append((part.shard, [pack_values(self._fences[part.shard], *link, *lease)]))
        script = scripts.TAKE_TO_FORGET if self._forgets else scripts.TAKE
        replies = await self._shards.run(script, calls)
        answers = {reply[0] for reply in replies}
        if _BROKEN in answers and not self._forgets:
            error: UnavailableError | None = BrokenChainError()
        else:
            error = FencedError() if _FENCED in answers else None
        asked = zip(parts, replies, strict=True)
        return [_Lease(part, name, *r[1:]) for part, r in asked if r[0] == _TAKEN], error

    async def _write(self, leases: list[_Lease], checkpoints: list[list[object]]) -> list[int]:
        """Returns the shards whose parts are written whole."""
        calls: list[ScriptCall] = []
        sent: list[tuple[int, _Lease | None]] = []
        for lease, writes, saved in zip(
            leases, await self._merge(leases), checkpoints, strict=True
        ):
            part, name = lease.part, lease.name
            about = self._fences[part.shard], bool(part.names) and not self._forgets, FEED_KEPT_MS
            # The lease is renamed by each write, so none is taken unless all before it were.
            for number, write in enumerate(writes or [None], 1):
                is_last = number >= len(writes)
                link = pack_values(
                    *(f"{name}:{number - 1}", None if is_last else f"{name}:{number}", *about),
                    *((self._field, name, saved) if is_last else ()),
                )
                calls.append((self._shards.keys[part.shard], (link, *(write or [b""] * 4)[:4])))
                sent.append((write.removed if write else 0, lease if is_last else None))
        script = scripts.WRITE_TO_FORGET if self._forgets else scripts.WRITE
        replies, written = await self._shards.connection.run_all(script, calls), []
        for (removed, ended), is_taken in zip(sent, replies, strict=True):
            self.removed += removed * is_taken
            if ended and is_taken:
                self._marks[ended.part.shard] = self._field and ended.name
                written.append(ended.part.shard)
        return written

    async def _merge(self, leases: list[_Lease]) -> list[list[Write]]:
        shards, voting = self._shards, [lease for lease in leases if lease.part.names]
        if not voting:
            return [[] for _ in leases]
        from stream.store.merging import Merge

        keys = [shards.keys[lease.part.shard] for lease in voting]
        records = await shards.fields(
            [(k.grams, v.part.names) for k, v in zip(keys, voting, strict=True)]
        )
        merges = [
            Merge(v.part, own, v.horizons, shards.steps)
            for v, own in zip(voting, records, strict=True)
        ]
        pages = await shards.fields(
            [(k.pages, m.page_names) for k, m in zip(keys, merges, strict=True)]
        )
        writes = {
            lease.part.shard: list(merge.writes(own, lease.floor))
            for lease, merge, own in zip(voting, merges, pages, strict=True)
        }
        return [writes.get(lease.part.shard, []) for lease in leases]


async def _load_merging() -> None:
    """Numba is heavy, so commands that write no vote do without it. It mustn't load in a lease."""
    from stream.store import merging

    if not merging.is_loaded():
        await asyncio.to_thread(merging.load)
