"""Work that must be finished whatever happens to the process that began it.

Each piece can be told from Redis alone to be unfinished, and can be done twice. So after a crash or
a restore, any process finishes it.
"""

from collections.abc import Callable
from contextlib import suppress

from stream.counting.carrying import carry_over, earlier_shards, hand_over
from stream.counting.forgetting import finish_forgetting, unfinished
from stream.counting.kept_files import kept_files
from stream.counting.migration import migrate
from stream.store import activity
from stream.store.checkpoint import COUNTED
from stream.store.lease import Lease
from stream.store.shards import Shards
from stream.store.store import Store, Stored
from stream.store.writer import FencedError, Writer

GENERATIONS_LEASE_S = 8


def generations_lease(store: Store) -> Lease:
    """For making or deleting a generation."""
    return Lease(store.connection, "generations", GENERATIONS_LEASE_S)


async def mend(store: Store, on_progress: Callable[[float], None] = lambda share: None) -> int:
    """Returns, once the live counts are whole and hold nothing forgotten, the votes it removed."""
    await store.refresh()
    if not store.exists:
        return 0
    await migrate(store.shards)
    while any(g < store.stored.generation for g in await store.shards.other_generations()):
        await tidy(store, wait_s=0.2)
        await store.refresh()
    return await finish_forgetting(store, on_progress=on_progress)


async def tidy(store: Store, wait_s: float = 0) -> None:
    """Retire every generation but the live one, unless `reset` or `rebuild` is at work."""
    if store.exists and await store.shards.other_generations():
        async with generations_lease(store).held(wait_s) as held:
            if held:
                with suppress(FencedError):
                    await retire_others(store)


async def retire_others(store: Store) -> None:
    """Needs the generations' lease."""
    await store.refresh()
    stored, live = store.stored, store.shards
    others = await live.other_generations()
    await hand_over(store)
    for generation in others:
        old = earlier_shards(store, generation)
        if generation > stored.generation:
            await old.move_fence()
        elif stored.keeps(generation):
            while not await inherit(store, old, stored):
                pass
        await old.delete()


async def inherit(store: Store, old: Shards, heir: Stored, entity_model: str | None = None) -> bool:
    """Carry an old generation over, unless Kafka gave back all of it or that has been done.

    Returns False if it was cut short, since something may have been forgotten meanwhile.
    """
    new, field = store.shards_of(heir), f"carried:{old.generation}"
    writes = repr((await old.marks("writes"))[0])
    if set((await new.marks(field))[0]) == {writes.encode()} or (
        heir.recounted and not await not_in_kafka(store, old, heir.recounted)
    ):
        return True
    await migrate(old)
    await finish_forgetting(store, old)
    processes = await new.processes()
    with suppress(FencedError):
        async with Writer(new, {}) as writer:
            await store.refresh()
            if not await unfinished(store, old):
                old_config = heir.earlier_config or heir.config
                await carry_over(old, old_config, new, writer, heir, entity_model)
                await new.set_mark(field, writes, processes)
                return True
    return False


async def not_in_kafka(store: Store, shards: Shards, recounted: list[str]) -> list[str]:
    """What these counts hold beside the recounted sources and the archived files."""
    archived = kept_files(store)
    held = [
        f"{file.tally[COUNTED]:,} searches loaded from the file {file.name}"
        for key, file in (await activity.read_files(shards)).items()
        if file.tally.get(COUNTED) and not (recounted and key in archived)
    ]
    checkpoints = (await shards.checkpoints()).items()
    if others := sum(c.tally.get(COUNTED, 0) for s, c in checkpoints if s not in recounted):
        held.append(f"{others:,} searches that were posted, or that Kafka can't give back")
    return held
