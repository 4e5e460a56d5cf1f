"""Brings counts from an earlier version up to date, in place. Each step can be taken twice."""

import asyncio
from contextlib import suppress

from stream.store.keys import gram_and_segment, stored_name
from stream.store.lease import Lease
from stream.store.shards import Shards
from stream.store.votes import erase, every_vote
from stream.store.writer import FencedError, Writer, rounds_of
from stream.text.renaming import renamed_grams

# Kept on each shard, so that a restored snapshot is migrated again.
_MARK, _FOLDING = "folding", "2"
_LEASE_S = 2
_POLL_S = 0.05


async def migrate(shards: Shards) -> None:
    while set((await shards.marks(_MARK))[0]) != {_FOLDING.encode()}:
        async with Lease(shards.connection, "migration", _LEASE_S).held() as held:
            if not held:
                await asyncio.sleep(_POLL_S)
                continue
            with suppress(FencedError):
                await _rename(shards)


async def _rename(shards: Shards) -> None:
    processes = await shards.processes()
    outdated: list[str] = []
    async with Writer(shards, {}) as writer:
        async for held in every_vote(shards):
            changed = {n: new for n in held.names if n not in (new := _new_names(n))}
            outdated += changed
            if changed:
                await writer.send(rounds_of(held.renamed([changed.get(n, []) for n in held.names])))
    if outdated:
        await erase(shards, outdated)
    await shards.set_mark(_MARK, _FOLDING, processes)


def _new_names(name: str) -> list[str]:
    if name.isascii():
        return [name]
    gram, segment = gram_and_segment(name)
    return [stored_name(new, segment) for new in renamed_grams(gram)]
