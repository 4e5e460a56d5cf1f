"""The grams at or over the floor, held in this process, so that a lookup needs no round trip."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterable, Callable

import msgspec
import numpy as np

from stream.core.floor import at_floor
from stream.core.gram import Gram, Numbers
from stream.core.search import DEFAULT_SEGMENT
from stream.core.settings import Settings
from stream.lookup.seed import Seed
from stream.lookup.segment import SegmentLookup
from stream.lookup.timetable import Timetable
from stream.rules.rule import Rule
from stream.rules.screen import Screen
from stream.store.cells import measure
from stream.store.keys import SEGMENT_MARK, gram_and_segment
from stream.store.seeds import SeedInfo, list_seeds, read_seed
from stream.store.shards import Found
from stream.store.store import Store
from stream.text.tokenizer import Tokenizer

# Lookups share the thread, so they get a turn after this many grams.
_GRAMS_PER_TURN = 500


class Mirror:
    """One generation of counts, with the floor, the seeds and the rules applied."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.shape = store.stored.shape
        self.shards = store.shards
        self.floor = store.floor_under(settings)
        self.rules = store.rules
        self.seeds: list[SeedInfo] = []
        self._connection = store.connection
        self._settings = settings
        self._segments: dict[str, SegmentLookup] = {}
        self._empty: dict[tuple[str, str], SegmentLookup] = {}
        self._screens: dict[tuple[str | None, str, str], Screen] = {}
        self._segments_with_rules = {rule.segment for rule in self.rules.values()}
        self.timetable = Timetable(len(self.shape.windows_s))
        # A put of one gram costs as much as one of dozens, so each segment's are gathered.
        self._waiting: defaultdict[str, dict[Gram, list[int]]] = defaultdict(dict)
        self._own_segment(DEFAULT_SEGMENT)

    async def load(self) -> None:
        await self.apply(self.shards.scan(self.floor))
        self.seeds = await list_seeds(self._connection)
        seeds = defaultdict(list)
        for info in self.seeds:
            packed = await read_seed(self._connection, info)
            seeds[info.segment].append(msgspec.msgpack.decode(packed, type=Seed))
        for name, own in seeds.items():
            await asyncio.to_thread(self._own_segment(name).set_seeds, own)

    def warm(self) -> None:
        """Build now what lookups would build when first needed."""
        for lookup in self._segments.values():
            lookup.warm()

    def segment(self, name: str) -> SegmentLookup:
        if lookup := self._segments.get(name):
            return lookup
        # Only counts or rules make a segment worth keeping: a caller can ask for any name.
        if name in self._segments_with_rules:
            return self._own_segment(name)
        dialect = self.shape.language_of(name), self.shape.syntax_of(name)
        if dialect not in self._empty:
            self._empty[dialect] = self._new_segment(name)
        return self._empty[dialect]

    def segment_names(self) -> list[str]:
        seeded = {info.segment for info in self.seeds}
        return sorted(name for name, own in self._segments.items() if own.index or name in seeded)

    def size(self) -> int:
        return sum(len(lookup.index) for lookup in self._segments.values())

    async def apply(
        self, news: AsyncIterable[Found], on_change: Callable[[], None] = lambda: None
    ) -> None:
        async for found in news:
            for names, records, horizons in found.pieces(_GRAMS_PER_TURN):
                counts, oldest = measure(records, horizons)
                self.timetable.put(names, oldest, at_floor(names, counts, self.floor))
                self._put(names, counts)
                on_change()
                await asyncio.sleep(0)
        for segment in list(self._waiting):
            self._put_waiting(segment)
            on_change()
            await asyncio.sleep(0)

    async def set_rules(self, rules: dict[str, Rule]) -> None:
        self.rules = rules
        self._segments_with_rules = {rule.segment for rule in rules.values()}
        self._screens, self._empty = {}, {}
        names = list(self._segments)
        screens = await asyncio.to_thread(lambda: [self._screen(name) for name in names])
        for name, screen in zip(names, screens, strict=True):
            self._segments[name].set_screen(screen)

    def _put(self, names: list[str], counts: Numbers) -> None:
        if not self._waiting and SEGMENT_MARK not in "".join(names):
            self._segments[DEFAULT_SEGMENT].put(names, counts)
            return
        for name, own_counts in zip(names, counts.T.tolist(), strict=True):
            gram, segment = gram_and_segment(name)
            self._waiting[segment][gram] = own_counts
            if len(self._waiting[segment]) == _GRAMS_PER_TURN:
                self._put_waiting(segment)

    def _put_waiting(self, segment: str) -> None:
        counts = self._waiting.pop(segment)
        self._own_segment(segment).put(list(counts), np.array(list(counts.values())).T)

    def _own_segment(self, name: str) -> SegmentLookup:
        if name not in self._segments:
            self._segments[name] = self._new_segment(name)
        return self._segments[name]

    def _new_segment(self, name: str) -> SegmentLookup:
        return SegmentLookup(self.shape, name, self.floor, self._screen(name))

    def _screen(self, segment: str) -> Screen:
        """Segments with the same dialect and no rules of their own share one."""
        language, syntax = self.shape.language_of(segment), self.shape.syntax_of(segment)
        key = (segment if segment in self._segments_with_rules else None, language, syntax)
        if key not in self._screens:
            self._screens[key] = Screen(
                self.rules.values(),
                segment,
                Tokenizer(language, syntax),
                profanity=self._settings.profanity,
                allow=self._settings.allow,
            )
        return self._screens[key]
