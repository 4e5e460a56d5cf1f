"""`reset` and `rebuild` make a new generation of counts beside the live one, then switch."""

import asyncio

from msgspec.structs import replace

from consumers.embedded.data_dir import kept_secret
from stream.core.settings import Settings
from stream.counting.voters import Voters
from stream.store.store import FORMAT_VERSION, Store, Stored

# Long enough for every process to notice the switch and stop writing to the old keys.
_LET_GO_S = 1.5


async def next_generation(store: Store, settings: Settings) -> Stored:
    """The stored settings, changed by the given ones, with empty keys to count into."""
    key = kept_secret(settings, "voter_key")
    target = replace(
        store.stored,
        format=FORMAT_VERSION,
        shape=settings.shape_over(store.stored.shape),
        floor=store.floor_under(settings),
        key_fingerprint=Voters(key).fingerprint if key else None,
        generation=store.stored.generation + 1,
    )
    # A rebuild that was stopped may have left some.
    await store.shards_of(target).delete()
    return target


async def switch_to(store: Store, target: Stored) -> None:
    old = store.shards
    await store.save(target)
    await asyncio.sleep(_LET_GO_S)
    await old.delete()
