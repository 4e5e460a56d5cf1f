"""Sends votes to the shards, in an unbroken chain and under a fence.

Each call leaves a mark on its shard and is refused unless it finds the mark of the call before.
The first is refused unless the shard has reached the offsets that the writer starts from. So a
checkpoint is only ever saved over all the votes before it, whatever Redis has lost meanwhile.

A call is also refused unless it names the shard's fence. Whoever changes what may be written, by
forgetting something or by switching generations, saves that change and then moves the fence.
"""

import secrets
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple, Self

import msgspec

from stream.core.errors import UnavailableError
from stream.store import scripts
from stream.store.checkpoint import Checkpoint
from stream.store.connection import Argument
from stream.store.keys import SHARDS
from stream.store.portions import NO_VOTES, Portion, Votes, portions_by_shard
from stream.store.shards import Shards, pack_values

# A whole round trip must end within the connection's timeout, on a busy Redis too.
_CALLS_PER_TRIP = 128
_NO_CHECKPOINTS = pack_values([])
_BROKEN, _WRITTEN, _FENCED = range(3)


class Call(NamedTuple):
    shard: int
    portion: Portion
    # Only grams with this many voters already get the votes.
    least: int = 0
    checkpoints: bytes = _NO_CHECKPOINTS


class BrokenChainError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("Redis has lost recent votes, or another worker has taken over")


class FencedError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("the rules or the counts were changed during a write")


def prepare(
    votes: Votes, checkpoints: Mapping[str, Checkpoint], picks: Votes | None = None, floor: int = 0
) -> list[list[Call]]:
    """The calls that cast the votes and then save the checkpoints, in two rounds.

    Whole searches go first, so that whatever is cut short, each vote can be traced to its search.
    """
    first, rest = portions_by_shard(votes)
    calls = [[Call(shard, portion) for portion in own] for shard, own in enumerate(rest)]
    for by_shard in portions_by_shard(picks) if picks else ():
        for shard, own in enumerate(by_shard):
            calls[shard] += [Call(shard, portion, floor) for portion in own]
    to_save = pack_values(
        [(source, c.offset, msgspec.json.encode(c).decode()) for source, c in checkpoints.items()]
    )
    for shard, own_calls in enumerate(calls):
        last = own_calls.pop() if own_calls else Call(shard, NO_VOTES)
        own_calls.append(last._replace(checkpoints=to_save))
    wholes = [[Call(shard, portion) for portion in own] for shard, own in enumerate(first)]
    return [_in_turn(wholes), _in_turn(calls)]


def _in_turn(calls: Iterable[list[Call]]) -> list[Call]:
    """Shard by shard, so that all of a cluster's nodes work at once."""
    return [call for turn in zip_longest(*calls) for call in turn if call]


class Writer:
    def __init__(self, shards: Shards, offsets: dict[str, int]) -> None:
        """`offsets` says where each source is read from. A writer without any must be closed."""
        self._shards = shards
        self._offsets = offsets
        self._name = secrets.token_hex(6)
        self._field = f"writer:{min(offsets, default=self._name)}"
        self._calls_made = [0] * SHARDS
        self._fences: list[bytes] = []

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
        self._fences = await self._shards.fences()

    async def send(self, rounds: list[list[Call]]) -> None:
        """After a FencedError it may be opened again, and go on."""
        for calls in rounds:
            for start in range(0, len(calls), _CALLS_PER_TRIP):
                await self._send_trip(calls[start : start + _CALLS_PER_TRIP])

    async def close(self) -> None:
        await self._shards.remove_mark(self._field)

    async def _send_trip(self, calls: list[Call]) -> None:
        arguments = [(call.shard, self._arguments(call)) for call in calls]
        replies = await self._shards.run(scripts.VOTE, arguments)
        if _BROKEN in replies:
            raise BrokenChainError
        for call, reply in zip(calls, replies, strict=True):
            self._calls_made[call.shard] -= reply == _FENCED
        if _FENCED in replies:
            raise FencedError

    def _arguments(self, call: Call) -> tuple[Argument, ...]:
        made = self._calls_made[call.shard]
        self._calls_made[call.shard] += 1
        mark = f"{self._name}:{made + 1}"
        if made:
            link = pack_values(self._field, f"{self._name}:{made}", mark)
        else:
            link = pack_values(self._field, None, mark, self._offsets)
        return *call.portion, link, call.checkpoints, self._fences[call.shard], call.least
