"""Sends votes to the shards, in an unbroken chain.

Each call leaves a mark on its shard and is refused unless it finds the mark of the call before.
The first is refused unless the shard has reached the offsets that the writer starts from. So a
checkpoint is only ever saved over all the votes before it, whatever Redis has lost meanwhile.
"""

import asyncio
import secrets
from collections.abc import Iterator
from itertools import zip_longest
from zlib import crc32

import msgspec

from stream.core.errors import UnavailableError
from stream.store import scripts
from stream.store.checkpoint import Checkpoint
from stream.store.connection import Argument
from stream.store.keys import SHARDS
from stream.store.shards import Shards, pack_values
from stream.store.ticks import VOTE_BYTES

# More would hold Redis, and so every reader, for too long at a time.
_VOTES_PER_CALL = 400
# A whole round trip must end within the connection's timeout, on a busy Redis too.
_CALLS_PER_TRIP = 128
_CALL_BYTES = _VOTES_PER_CALL * VOTE_BYTES
_NO_CHECKPOINTS = pack_values([])

Call = tuple[int, tuple[Argument, ...]]


class BrokenChainError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("Redis has lost recent votes, or another worker has taken over")


class Writer:
    def __init__(self, shards: Shards, offsets: dict[str, int]) -> None:
        """`offsets` says where each source is read from. Files have none, and need no chain."""
        self._shards = shards
        self._offsets = offsets
        self._field = f"writer:{min(offsets)}" if offsets else None
        self._name = secrets.token_hex(6)
        self._calls_made = [0] * SHARDS

    async def prepare(
        self, votes: dict[str, bytes], checkpoints: dict[str, Checkpoint]
    ) -> list[Call]:
        """The calls that cast the votes (by stored name) and then save the checkpoints."""
        names_by_shard: list[list[str]] = [[] for _ in range(SHARDS)]
        for name in votes:
            names_by_shard[crc32(name.encode()) % SHARDS].append(name)
        to_save = pack_values(
            [
                (source, c.offset, msgspec.json.encode(c).decode())
                for source, c in checkpoints.items()
            ]
        )
        calls: list[list[Call]] = [[] for _ in range(SHARDS)]
        for shard, names in enumerate(names_by_shard):
            portions = list(_portions(names, votes))
            for number, portion in enumerate(portions, 1):
                saved = to_save if number == len(portions) else _NO_CHECKPOINTS
                calls[shard].append((shard, (*portion, self._next_link(shard), saved)))
            await asyncio.sleep(0)
        # Shard by shard in turn, so that all of a cluster's nodes work at once.
        return [call for turn in zip_longest(*calls) for call in turn if call]

    async def send(self, calls: list[Call]) -> None:
        for start in range(0, len(calls), _CALLS_PER_TRIP):
            trip = calls[start : start + _CALLS_PER_TRIP]
            if not all(await self._shards.run(scripts.VOTE, trip)):
                raise BrokenChainError

    def _next_link(self, shard: int) -> bytes:
        made = self._calls_made[shard]
        self._calls_made[shard] += 1
        mark = f"{self._name}:{made + 1}"
        if made:
            return pack_values(self._field, f"{self._name}:{made}", mark)
        return pack_values(self._field, None, mark, self._offsets)


def _portions(names: list[str], votes: dict[str, bytes]) -> Iterator[tuple[bytes, bytes]]:
    """A shard's votes, cut to the size of a call. There is always one, even if empty."""

    def packed() -> tuple[bytes, bytes]:
        return pack_values(taken, [len(part) // VOTE_BYTES for part in parts]), b"".join(parts)

    taken: list[str] = []
    parts: list[bytes] = []
    room = _CALL_BYTES
    for name in names:
        rest = votes[name]
        while len(rest) > room:
            if room:
                taken.append(name)
                parts.append(rest[:room])
                rest = rest[room:]
            yield packed()
            taken, parts, room = [], [], _CALL_BYTES
        taken.append(name)
        parts.append(rest)
        room -= len(rest)
    yield packed()
