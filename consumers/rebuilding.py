"""Counts everything again under new settings: from Kafka, or else from the votes themselves."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from consumers.embedded.data_dir import kept_secret
from consumers.generations import succession
from consumers.worker_settings import as_the_workers_read
from stream.core.errors import QuerygramError
from stream.core.search import Reason
from stream.core.settings import Settings
from stream.counting.forgetting import finish_forgetting
from stream.counting.kept_files import kept_files, restore_files
from stream.counting.mending import inherit, not_in_kafka
from stream.counting.migration import migrate
from stream.counting.voters import Voters
from stream.store.checkpoint import COUNTED, Tally
from stream.store.shards import Shards
from stream.store.store import FORMAT_VERSION, Store, Stored

if TYPE_CHECKING:
    from consumers.kafka.recount import Recount


class Rebuilt(NamedTuple):
    # Messages read from Kafka.
    read: int
    lost: list[str]


async def rebuild(
    store: Store,
    settings: Settings,
    confirm: Callable[[list[str]], None],
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Rebuilt:
    """`confirm` is told what would be lost, and raises to stop it."""
    settings, key = as_the_workers_read(store, settings), kept_secret(settings, "voter_key")
    if settings.kafka and not key:
        raise QuerygramError("rebuild needs voter_key, as the workers have it")
    async with AsyncExitStack() as stack:
        change = await stack.enter_async_context(succession(store, settings))
        recount = None
        if settings.kafka:
            from consumers.kafka.recount import open_recount

            recount = await stack.enter_async_context(open_recount(settings))
        target = await _planned(store, change.target, recount)
        losses = await _losses(store, target)
        await asyncio.to_thread(confirm, losses)

        new = store.shards_of(target)
        await migrate(new)
        while target.heir_of is not None and not await inherit(
            store, store.shards, target, settings.entity_model
        ):
            # It may hold parts of a search that has just been forgotten.
            await new.delete()
            await migrate(new)
        read, later = 0, []
        await restore_files(store, target, settings.entity_model)
        if recount and key:
            read = await recount.count(store, target, Voters(key), on_progress)
            later = await _shortfall(store.shards, new, recount.sources)
        await finish_forgetting(store, new)
        later += [loss for loss in await _losses(store, target) if loss not in losses]
        await asyncio.to_thread(confirm, later)
        await change.switch_to(target)
    return Rebuilt(read, losses + later)


async def _planned(store: Store, target: Stored, recount: Recount | None) -> Stored:
    stored = store.stored
    target = replace(target, key_fingerprint=target.key_fingerprint or stored.key_fingerprint)
    if recount:
        window_s = min(stored.config.windows_s[-1], target.config.windows_s[-1])
        deleted = await recount.deleted_records(target.starts, store.clock_ms() - window_s * 1000)
        target = replace(target, recounted=[s for s in recount.sources if s not in deleted])
    # A vote can be carried over only if its voter is still the same.
    if (
        stored.format == FORMAT_VERSION
        and stored.config.count == target.config.count
        and stored.key_fingerprint in (None, target.key_fingerprint)
    ):
        first = stored.generation if stored.heir_of is None else stored.heir_of
        target = replace(target, heir_of=first, earlier_config=stored.config)
    return target


async def _losses(store: Store, target: Stored) -> list[str]:
    stored, losses = store.stored, []
    held = await not_in_kafka(store, store.shards, target.recounted)
    if target.heir_of is None:
        losses += held
        losses += [
            f"{kept.file.tally.get(COUNTED, 0):,} searches loaded from the file {kept.file.name}"
            for kept in kept_files(store).values()
            if target.recounted and stored.keeps(kept.generation)
        ]
    elif held and _becomes_expert(stored, target):
        losses.append("the fields and signs of searches that were counted as plain words")
    forgotten = sum(rule.action == "forget-user" for rule in store.rules.values())
    if forgotten and target.key_fingerprint != stored.key_fingerprint:
        losses.append(f"the rules that forget {forgotten:,} users, which need the old voter_key")
    return losses


def _becomes_expert(stored: Stored, target: Stored) -> bool:
    """Or stays so in another language. Either way its searches would have to be parsed again."""
    old, new = stored.config, target.config
    return any(
        new.syntax_of(name) == "expert"
        and (old.syntax_of(name), old.language_of(name)) != ("expert", new.language_of(name))
        for name in {"", *old.segments, *new.segments}
    )


async def _shortfall(old: Shards, new: Shards, sources: list[str]) -> list[str]:
    """Whether the topic was read far less well than the workers read it."""

    async def share_read(shards: Shards) -> float | None:
        tally: Tally = Counter()
        for source, checkpoint in (await shards.checkpoints()).items():
            tally.update(checkpoint.tally if source in sources else {})
        understood = tally[COUNTED] + tally[Reason.TOO_OLD] + tally[Reason.FORGOTTEN]
        return understood / tally.total() if tally.total() else None

    before, after = await share_read(old), await share_read(new)
    if before is None or after is None or after >= before / 2:
        return []
    return [
        f"most searches: {after:.0%} of the messages could be counted, against the workers' "
        f"{before:.0%} (check format and query_field)"
    ]
