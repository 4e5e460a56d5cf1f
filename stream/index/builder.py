"""The builder: it follows the store, and publishes the index for every endpoint process."""

import asyncio
import logging
import time
from pathlib import Path

from stream.core.settings import Settings
from stream.index.files import About, Manifest, Part, Publisher, SeedParts, mapped
from stream.index.follower import Follower
from stream.index.loading import load_seeds
from stream.index.seeded import Seeded
from stream.index.table import Table
from stream.store.seeds import SeedInfo, list_seeds
from stream.store.store import Store

log = logging.getLogger(__name__)

# Each job waits this many times as long as it took, and so takes a small share of a core.
_REST = 40
_LONGEST_REST_S = 0.45
_WORDS_REST = 200
_CHECK_EVERY_S = 2.0
# A table of counts fades in this many steps.
_FADING_STEPS = 60

# What a segment's seeds were made from, and in which step of fading.
_Origin = tuple[object, int]


class Builder:
    """What must be loaded again is loaded beside what is in use, which is served meanwhile."""

    def __init__(self, store: Store, settings: Settings, folder: Path) -> None:
        self._store, self._settings, self._folder = store, settings, folder
        self._publisher = Publisher(folder)
        self._follower: Follower | None = None
        self._next: tuple[Follower, asyncio.Task[None]] | None = None
        self._table: Part | None = None
        self._about: tuple[About, Part] | None = None
        # By segment: what its seeds were made from, the seeds, and their files.
        self._seeds: dict[str, tuple[_Origin, Seeded, SeedParts]] = {}
        self._seeding: asyncio.Task[dict[str, tuple[_Origin, Seeded]]] | None = None
        self._non_words: dict[str, list[str]] = {}
        self._non_words_of: object = None
        self._current_at = self._complete_at = 0.0
        self._counts_due_at = self._words_due_at = self._check_due_at = 0.0

    async def step(self) -> None:
        started = time.monotonic()
        await self._store.refresh()
        self._check_files()
        if self._next:
            await self._switch_if_loaded(*self._next)
        if started >= self._counts_due_at and self._follower and self._is_usable(self._follower):
            cost = time.process_time()
            await self._advance(self._follower, started)
            rest_s = min(_REST * (time.process_time() - cost), _LONGEST_REST_S)
            self._counts_due_at = started + rest_s
            if await self._follow_seeds() and self._current_at == started:
                await self._find_non_words(self._follower)
                self._complete_at = started
        if not self._next and not (self._follower and self._is_usable(self._follower)):
            follower = Follower(self._store, self._settings)
            await follower.subscribe()
            self._next = follower, asyncio.create_task(follower.load())
        # A first index waits for its seeds: without a catalogue it would offer dead ends.
        if self._follower and self._table and self._complete_at:
            self._publish(self._follower, self._table)

    def _is_usable(self, follower: Follower) -> bool:
        return (
            not follower.is_broken
            and follower.shards is self._store.shards
            and follower.floor == self._store.floor_under(self._settings)
        )

    async def _switch_if_loaded(self, follower: Follower, loading: asyncio.Task[None]) -> None:
        if not loading.done():
            await follower.read_feed()
            return
        self._next = None
        loading.result()
        if follower.shards is self._store.shards:
            await follower.recount()
            self._merge(follower)
            self._follower, self._counts_due_at, self._words_due_at = follower, 0.0, 0.0

    async def _advance(self, follower: Follower, started: float) -> None:
        await follower.read_feed()
        if follower.is_broken:
            return
        await follower.recount()
        # An old generation's keys are being deleted, and must not empty its index meanwhile.
        await self._store.refresh()
        if follower.shards is self._store.shards:
            if follower.counts.changed:
                self._merge(follower)
            self._current_at = started

    def _merge(self, follower: Follower) -> None:
        # A damaged table must not be copied into the next one.
        if follower is self._follower and self._table and not self._publisher.is_whole(self._table):
            self._start_over()
            return
        table = follower.counts.merge(self._publisher.room_for_table)
        self._table = self._publisher.latest_table(table.memory)

    def _check_files(self) -> None:
        if time.monotonic() >= self._check_due_at and self._table and self._about:
            cost = time.process_time()
            if not all(
                map(self._publisher.is_whole, [self._table, self._about[1], *self._seed_parts()])
            ):
                self._start_over()
            rest_s = _WORDS_REST * (time.process_time() - cost)
            self._check_due_at = time.monotonic() + max(_CHECK_EVERY_S, rest_s)

    def _start_over(self) -> None:
        log.warning("the index's files are damaged; building it again")
        self._follower = self._table = self._about = None
        self._publisher, self._seeds, self._complete_at = Publisher(self._folder), {}, 0.0

    async def _follow_seeds(self) -> bool:
        """Whether the seeds in use are the store's."""
        if self._seeding:
            if not self._seeding.done():
                return False
            seeding, self._seeding = self._seeding, None
            for segment, (origin, seeded) in seeding.result().items():
                self._seeds[segment] = origin, *self._share(seeded)
        infos: dict[str, list[SeedInfo]] = {}
        for info in await list_seeds(self._store.connection):
            infos.setdefault(info.segment, []).append(info)
        self._seeds = {segment: own for segment, own in self._seeds.items() if segment in infos}
        shape, floor = self._store.stored.shape, self._store.floor_under(self._settings)
        step = self._store.clock_ms() * _FADING_STEPS // (shape.windows_s[-1] * 1000)
        wanted: dict[str, _Origin] = {}
        for segment, own in infos.items():
            known = self._seeds.get(segment)
            made_of = own, shape, floor
            if not known or known[0][0] != made_of or (known[1].is_fading and known[0][1] != step):
                wanted[segment] = made_of, step

        async def load() -> dict[str, tuple[_Origin, Seeded]]:
            return {
                s: (origin, await load_seeds(self._store, infos[s], floor))
                for s, origin in wanted.items()
            }

        if wanted:
            self._seeding = asyncio.create_task(load())
        return not wanted

    def _share(self, seeded: Seeded) -> tuple[Seeded, SeedParts]:
        """The builder then reads the files too, and lets go of its own copy."""
        table = self._publisher.add(seeded.table.memory)
        catalogue = self._publisher.add(seeded.catalogue.memory) if seeded.catalogue else None
        parts = SeedParts(table, catalogue, seeded.category_names, seeded.is_fading)
        return seeded._replace(
            table=Table(mapped(self._folder / table.name)), catalogue=None
        ), parts

    def _seed_parts(self) -> list[Part]:
        return [p for _, _, own in self._seeds.values() for p in (own.table, own.catalogue) if p]

    async def _find_non_words(self, follower: Follower) -> None:
        origin = self._table, self._seed_parts()
        if origin != self._non_words_of and time.monotonic() >= self._words_due_at:
            cost = time.process_time()
            self._non_words = await follower.non_words(
                {s: own[1] for s, own in self._seeds.items()}
            )
            self._non_words_of = origin
            self._words_due_at = time.monotonic() + _WORDS_REST * max(
                0.0, time.process_time() - cost - 0.005
            )

    def _publish(self, follower: Follower, table: Part) -> None:
        seeds = {segment: own[2] for segment, own in self._seeds.items()}
        rules = list(self._store.rules.values())
        about = About(follower.shape, follower.floor, rules, seeds, self._non_words)
        if not self._about or self._about[0] != about:
            self._about = about, self._publisher.add_about(about)
        manifest = Manifest(table, self._about[1], self._current_at, self._complete_at)
        self._publisher.publish(manifest, self._seed_parts())
