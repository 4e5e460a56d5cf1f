"""Sends votes to the shards, in an unbroken chain.

Each call leaves a mark on its shard and is refused unless it finds the mark of the call before.
The first is refused unless the shard has reached the offsets that the writer starts from. So a
checkpoint is only ever saved over all the votes before it, whatever Redis has lost meanwhile.
"""

import secrets
from itertools import zip_longest

import msgspec

from stream.core.errors import UnavailableError
from stream.store import scripts
from stream.store.checkpoint import Checkpoint
from stream.store.connection import Argument
from stream.store.keys import SHARDS
from stream.store.portions import Votes, portions_by_shard
from stream.store.shards import Shards, pack_values

# A whole round trip must end within the connection's timeout, on a busy Redis too.
_CALLS_PER_TRIP = 128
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

    def prepare(self, votes: Votes, checkpoints: dict[str, Checkpoint]) -> list[Call]:
        """The calls that cast the votes and then save the checkpoints."""
        to_save = pack_values(
            [
                (source, c.offset, msgspec.json.encode(c).decode())
                for source, c in checkpoints.items()
            ]
        )
        calls: list[list[Call]] = [[] for _ in range(SHARDS)]
        for shard, portions in enumerate(portions_by_shard(votes)):
            for number, portion in enumerate(portions, 1):
                saved = to_save if number == len(portions) else _NO_CHECKPOINTS
                calls[shard].append((shard, (*portion, self._next_link(shard), saved)))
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
