"""Keeps one generation's live counts in step with the store."""

import asyncio
from collections.abc import Mapping

import numpy as np

from stream.core.settings import Settings
from stream.index.counts import LiveCounts
from stream.index.forgotten import doomed_grams
from stream.index.grams import Grams
from stream.index.non_words import half_words, known_slips, maybe_unfinished
from stream.index.rows import scope_of
from stream.index.seeded import Seeded
from stream.index.table import Table, private_memory, segments_in
from stream.rules.filter import RuleFilter
from stream.rules.rule import Rule
from stream.store.feed import Feed
from stream.store.keys import stored_name
from stream.store.measuring import Counted, measure
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer

_NAMES_PER_READ = 16_000


class Follower:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.config, self.shards = store.stored.config, store.shards
        self.floor = store.floor_under(settings)
        self.counts = LiveCounts(self.config, self.floor)
        self._feed = Feed(self.shards, self.floor)
        self._rules: Mapping[str, Rule] = store.rules
        self._changes: list[Counted] = []

    @property
    def is_broken(self) -> bool:
        """Whether some changes can no longer be told, so that all must be loaded again."""
        return self._feed.is_broken

    async def subscribe_and_load(self) -> None:
        """Counts come whole, so a change during the load can simply be taken after it."""
        await self._feed.start()
        await self.load()

    async def load(self) -> None:
        async for found in self.shards.scan(self.floor):
            self.counts.take(measure(*found))

    async def read_feed(self) -> None:
        changes = await self._feed.read()
        self._changes += changes

    async def recount(self) -> int:
        """Take the changes that were read, and count the grams whose windows have slid.

        Returns the number of those changes.
        """
        changes, self._changes = self._changes, []
        for counted in changes:
            self.counts.take(counted)
        names = self.counts.due(await self.shards.horizons())
        for at in range(0, len(names), _NAMES_PER_READ):
            self.counts.take(measure(*await self.shards.read(names[at : at + _NAMES_PER_READ])))
        return sum(len(counted.numbers) for counted in changes)

    def hide_forgotten(self, rules: Mapping[str, Rule]) -> bool:
        """Whether new rules have taken anything out. The counts must then be loaded again."""
        known, self._rules = self._rules, rules
        new = [] if rules is known else [rule for name, rule in rules.items() if name not in known]
        if not (forgets := [rule for rule in new if rule.action == "forget-text"]):
            return False
        table, names = self.counts.table, []
        for segment in segments_in(table):
            tokenizer = Tokenizer(self.config.language_of(segment))
            rule_filter = RuleFilter(forgets, segment, tokenizer, profanity=False)
            doomed = doomed_grams(Grams(table, scope_of(segment)), rule_filter, self.config.order)
            names += [stored_name(gram, segment) for gram in doomed]
        if names:
            none = np.zeros((len(self.config.windows_s), len(names)), np.int64)
            self.counts.put(names, none, none)
            self._feed.is_broken = True
        return bool(names)

    async def non_words(self, seeds: dict[str, Seeded]) -> dict[str, list[str]]:
        """For each segment that has any, the counted words that are never suggested."""
        # Threads read this copy, while later merges write over the table's own memory.
        memory = private_memory(len(self.counts.table.memory))
        memory[:] = self.counts.table.memory
        table = Table(memory)
        lives = {segment: Grams(table, scope_of(segment)) for segment in segments_in(table)}
        searches = await asyncio.to_thread(
            lambda: {segment: dict(maybe_unfinished(live)) for segment, live in lives.items()}
        )
        grams = {
            segment: {gram for search, longer in own.items() for gram in (search, *longer)}
            for segment, own in searches.items()
        }
        read = await self.shards.read(
            [stored_name(g, s).encode() for s, own in grams.items() for g in own]
        )
        records = dict(zip(map(bytes.decode, read.names), read.records, strict=True))

        def words_of(segment: str) -> list[str]:
            live, own = (
                lives[segment],
                {g: records[stored_name(g, segment)] for g in grams[segment]},
            )
            seeded = Grams(seeds[segment].table, scope_of()) if segment in seeds else None
            halves = half_words(live, searches[segment], own)
            halves = {word for word in halves if not (seeded and seeded.is_public("1" + word))}
            return sorted(halves | known_slips(live, seeded, self.config.language_of(segment)))

        return await asyncio.to_thread(lambda: {s: own for s in lives if (own := words_of(s))})
