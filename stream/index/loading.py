"""Reads a store once, for a command that has no builder."""

import asyncio
from itertools import groupby

from stream.core.settings import Settings
from stream.index.follower import Follower
from stream.index.index import Index, RuleFilters
from stream.index.seed import read_stored
from stream.index.seeded import Seeded
from stream.store.seeds import SeedInfo, list_seeds, read_seed
from stream.store.store import Store


async def load_index(store: Store, settings: Settings) -> Index:
    follower = Follower(store, settings)
    await follower.load()
    table, seeds = follower.counts.merge(), {}
    for segment, infos in groupby(await list_seeds(store.connection), lambda info: info.segment):
        seeds[segment] = await load_seeds(store, list(infos), follower.floor)
    rule_filters = RuleFilters(follower.config, list(store.rules.values()), settings)
    non_words = await follower.non_words(seeds)
    return Index(table, seeds, non_words, rule_filters)


async def load_seeds(store: Store, infos: list[SeedInfo], floor: int) -> Seeded:
    """Those of one segment."""
    config, packed = (
        store.stored.config,
        [await read_seed(store.connection, info) for info in infos],
    )
    language = config.language_of(infos[0].segment)

    def prepare() -> Seeded:
        seeds = [read_stored(packed.pop(), language) for _ in infos]
        return Seeded.of(seeds, language, floor, store.clock_ms(), config.windows_s[-1])

    return await asyncio.to_thread(prepare)
