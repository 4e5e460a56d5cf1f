"""Keeps one generation's live counts in step with the store."""

from stream.core.settings import Settings
from stream.index.counts import LiveCounts
from stream.index.grams import Grams
from stream.index.non_words import half_words, known_slips, maybe_unfinished
from stream.index.rows import scope_of
from stream.index.seeded import Seeded
from stream.index.table import segments_in
from stream.store.keys import SHARDS, shard_numbers, stored_name
from stream.store.shards import Found
from stream.store.store import Store

# For each shard.
_NAMES_PER_READ = 250


class Follower:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.shape, self.shards = store.stored.shape, store.shards
        self.floor = store.floor_under(settings)
        self.counts = LiveCounts(self.shape, self.floor)
        # Whether some changes can no longer be told, so that all must be loaded again.
        self.is_broken = False
        self._cursors: list[bytes] = []
        # However often a gram has changed, its record is read once.
        self._changed: set[str] = set()

    async def subscribe(self) -> None:
        """Records are read whole, so a change during `load` can simply be read after it."""
        self._cursors = await self.shards.subscribe(self.floor)

    async def load(self) -> None:
        async for found in self.shards.scan(self.floor):
            self.counts.take(found)

    async def read_feed(self) -> None:
        while not self.is_broken:
            changes = await self.shards.changes(self._cursors, self.floor)
            if changes is None:
                self.is_broken = True
                return
            self._cursors = changes.cursors
            self._changed.update(*changes.names)
            if not changes.more:
                return

    async def recount(self) -> None:
        """Count the grams that have changed, or whose windows have slid."""
        self._changed.update(self.counts.due(await self.shards.horizons()))
        names = list(self._changed)
        for at in range(0, len(names), SHARDS * _NAMES_PER_READ):
            self.counts.take(await self._read(names[at : at + SHARDS * _NAMES_PER_READ]))
        self._changed = set()

    async def non_words(self, seeds: dict[str, Seeded]) -> dict[str, list[str]]:
        """For each segment that has any, the counted words that are never suggested."""
        table, found = self.counts.table, {}
        lives = {segment: Grams(table, scope_of(segment)) for segment in segments_in(table)}
        searches = {segment: dict(maybe_unfinished(live)) for segment, live in lives.items()}
        names = {
            stored_name(gram, segment)
            for segment, own in searches.items()
            for search, longer in own.items()
            for gram in (search, *longer)
        }
        read = await self._read(list(names))
        records = dict(zip(read.names, read.records, strict=True))
        for segment, live in lives.items():
            own = {
                g: records[stored_name(g, segment)]
                for s, more in searches[segment].items()
                for g in (s, *more)
            }
            seeded = Grams(seeds[segment].table, scope_of()) if segment in seeds else None
            halves = {
                w
                for w in half_words(live, searches[segment], own)
                if not (seeded and seeded.is_public("1" + w))
            }
            if words := halves | known_slips(live, seeded, self.shape.language_of(segment)):
                found[segment] = sorted(words)
        return found

    async def _read(self, names: list[str]) -> Found:
        by_shard: list[list[str]] = [[] for _ in range(SHARDS)]
        for name, shard in zip(names, shard_numbers(names), strict=True):
            by_shard[shard].append(name)
        return await self.shards.read(by_shard)
