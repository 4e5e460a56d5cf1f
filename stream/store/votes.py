"""Single votes: reading them out of the shards, taking them back and casting them again."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from stream.core.gram import Numbers
from stream.store import scripts
from stream.store.batches import Part, Votes, cut
from stream.store.cells import CELL, EPOCH_MS, TICK_MS, voter_numbers
from stream.store.keys import by_shard
from stream.store.shards import Shards, pack_values
from stream.store.writer import Writer

_PER_CALL = 500
_decode = msgspec.msgpack.Decoder(tuple[list[str], list[int]]).decode


class Vote(NamedTuple):
    name: str
    voter: bytes
    tick: int


class Held(NamedTuple):
    """Some grams by stored name, with all their votes. Dead ones may be among them."""

    names: list[str]
    # For each vote, its gram's place in `names`, and its cell.
    grams: Numbers
    cells: np.ndarray

    def cast_by(self, voters: Numbers) -> Iterator[Vote]:
        """`voters` is from `as_numbers`."""
        own = voter_numbers(self.cells)
        nearest = voters.take(voters.searchsorted(own), mode="clip")
        return self._votes(np.flatnonzero(nearest == own))

    def cast_for(self, wanted: Sequence[bool]) -> Iterator[Vote]:
        """`wanted` has a value for each gram."""
        return self._votes(np.flatnonzero(np.array(wanted, bool)[self.grams]))

    def renamed(self, new_names: Sequence[Sequence[str]]) -> Votes:
        """The same votes, for the grams that take each one's place."""
        sizes = np.array(list(map(len, new_names)), np.int64)
        kept = np.flatnonzero(sizes[self.grams])
        cells = self.cells[kept]
        numbers: dict[str, int] = {}
        grams = [numbers.setdefault(name, len(numbers)) for own in new_names for name in own]
        texts = (sizes > 0).cumsum()[self.grams[kept]] - 1
        times_ms = cells["tick"].astype(np.int64) * TICK_MS + EPOCH_MS
        voters = cells.view(np.uint8).reshape(-1, CELL.itemsize)[:, 4:].tobytes()
        sizes = sizes[sizes > 0]
        return Votes(
            list(numbers), grams, sizes.tolist(), texts.tolist(), times_ms.tolist(), [voters]
        )

    def _votes(self, places: Numbers) -> Iterator[Vote]:
        cells = self.cells[places]
        raw = cells.tobytes()
        pairs = zip(self.grams[places].tolist(), cells["tick"].tolist(), strict=True)
        for at, (gram, tick) in zip(range(0, len(raw), CELL.itemsize), pairs, strict=True):
            yield Vote(self.names[gram], raw[at + 4 : at + CELL.itemsize], tick)


def as_numbers(voters: Iterable[bytes]) -> Numbers:
    return np.array(sorted(map(int.from_bytes, voters)), np.int64)


def as_votes(votes: Sequence[Vote]) -> Votes:
    numbers: dict[str, int] = {}
    texts = [numbers.setdefault(vote.name, len(numbers)) for vote in votes]
    times_ms = [vote.tick * TICK_MS + EPOCH_MS for vote in votes]
    grams, voters = list(range(len(numbers))), [vote.voter for vote in votes]
    return Votes(list(numbers), grams, [1] * len(grams), texts, times_ms, voters)


async def every_vote(shards: Shards) -> AsyncIterator[Held]:
    """A gram may come again in a later step."""
    async for packed, cells in shards.walk(scripts.VOTES):
        names, sizes = _decode(packed)
        if names:
            yield Held(names, np.arange(len(names)).repeat(sizes), np.frombuffer(cells, CELL))


async def move_votes(shards: Shards, moves: Iterable[tuple[Vote, int]]) -> int:
    """Give each vote an earlier tick, or with 0 take it back. Returns how many were taken back.

    A vote that no longer has its tick is left alone, unless that is given as 0.
    """
    by_gram: defaultdict[bytes, dict[int, tuple[int, int]]] = defaultdict(dict)
    for vote, to in sorted(moves):
        by_gram[vote.name.encode()][int.from_bytes(vote.voter)] = to, vote.tick
    parts: list[Part] = []
    for shard, names in enumerate(by_shard(list(by_gram))):
        rows = [
            (n, v, *ticks) for n, name in enumerate(names) for v, ticks in by_gram[name].items()
        ]
        parts += cut(shard, names, *np.array(rows, np.int64).reshape(-1, 4).T.copy())
    writer = Writer(shards, {}, forgets=True)
    await writer.send([parts])
    return writer.removed


async def erase(shards: Shards, names: Sequence[str]) -> None:
    """Remove grams with all their votes. It ends every feed, so readers load all again."""
    for shard, own in enumerate(by_shard(list(map(str.encode, names)))):
        for at in range(0, len(own) or 1, _PER_CALL):
            part = list(map(bytes.decode, own[at : at + _PER_CALL]))
            await shards.run(scripts.ERASE, [(shard, (pack_values(part),))])
