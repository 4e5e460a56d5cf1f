"""`reset` and `rebuild` make a new generation of counts beside the live one, then switch."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from consumers.embedded.data_dir import kept_secret
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import DEFAULT_FLOOR, Settings
from stream.counting.kept_files import drop_old_files
from stream.counting.mending import GENERATIONS_LEASE_S, generations_lease, retire_others
from stream.counting.voters import Voters
from stream.store import activity, seeds
from stream.store.inbox import SOURCE_PREFIX, Inbox
from stream.store.lease import Lease
from stream.store.store import FORMAT_VERSION, Store, Stored

# Long enough to outlast the lease of a command that was killed.
WAIT_S = GENERATIONS_LEASE_S + 2


class Succession:
    def __init__(self, store: Store, settings: Settings, lease: Lease) -> None:
        key, stored = kept_secret(settings, "voter_key"), store.stored
        self._store, self._settings, self._lease = store, settings, lease
        # The stored settings, changed by the given ones, with empty keys to count into.
        self.target = replace(
            stored,
            format=FORMAT_VERSION,
            config=settings.config_over(stored.config),
            key_fingerprint=Voters(key).fingerprint if key else None,
            generation=stored.generation + 1,
            heir_of=None,
            earlier_config=None,
            recounted=[],
        )

    async def switch_to(self, target: Stored) -> None:
        store = self._store
        await store.refresh()
        # Only a command that serves may lower the floor.
        floor = store.stored.floor
        floor = max(self._settings.min_users or floor, min(floor, DEFAULT_FLOOR))
        await self._lease.check()
        await store.save(replace(target, floor=floor))
        # It has happened. Whatever can't be cleared away now, the next process will.
        with suppress(UnavailableError):
            await retire_others(store)
            await drop_old_files(store)


@asynccontextmanager
async def succession(store: Store, settings: Settings) -> AsyncIterator[Succession]:
    """One at a time."""
    lease = generations_lease(store)
    async with lease.held(WAIT_S) as held:
        if not held:
            raise QuerygramError("another `rebuild` or `reset` is running: try again when it ends")
        await retire_others(store)
        try:
            yield Succession(store, settings, lease)
        except BaseException:
            with suppress(UnavailableError):
                await lease.check()
                await retire_others(store)
            raise


async def reset(store: Store, settings: Settings, everything: bool = False) -> None:
    async with succession(store, settings) as change:
        starts = dict(change.target.starts)
        for source, checkpoint in (await store.shards.checkpoints()).items():
            if source.startswith(SOURCE_PREFIX):
                # Its offsets go back with a restore, so none is noted.
                await Inbox(store.connection).drop_counted(source, checkpoint.offset)
            else:
                starts[source] = checkpoint.offset
        await change.switch_to(replace(change.target, starts=starts))
    await activity.clear_samples(store.connection)
    # Last, so that nothing is shown that a rule was hiding.
    if everything:
        for info in await seeds.list_seeds(store.connection):
            await store.remove_seed(info.name, info.segment)
        await store.save_rules(dict.fromkeys(store.rules))
