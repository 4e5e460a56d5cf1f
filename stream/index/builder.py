"""The builder: it follows the store, and publishes the index for every endpoint process."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from pathlib import Path

from stream.core.settings import Settings
from stream.index.files import About, DamagedError, Manifest, Part, Publisher
from stream.index.follower import Follower
from stream.index.seed_follower import SeedFollower
from stream.store.store import Store

log = logging.getLogger(__name__)

_STEP_EVERY_S = 0.1
_RULES_EVERY_S = 0.2
# Each job waits this many times as long as it took, and so takes a small share of a core.
_COUNTS_REST = 40
_LONGEST_COUNTS_REST_S = 0.3
# The faster changes come, the longer that may be, so that more of them share a merge. It stays a
# small part of the shortest window, within what a vote may outlast that by (see `steps_of`).
_CHANGES_A_SECOND_PER_REST_S, _REST_UNDER_LOAD_S, _REST_PER_WINDOW = 8_000, 1.5, 1 / 1_000
_CHORES_REST = 200
_CHECK_EVERY_S = 2.0
# In a table of fewer rows, non-words are sought at every change.
_SMALL_ROWS = 2_000

# What non-words were sought in, and those of each segment.
_Words = tuple[object, dict[str, list[str]]]


class Builder:
    """What must be loaded again is loaded beside what is in use, which is served meanwhile."""

    def __init__(self, store: Store, settings: Settings, folder: Path) -> None:
        self._store, self._settings, self._folder = store, settings, folder
        self._next: tuple[Follower, asyncio.Task[None]] | None = None
        self._non_words: dict[str, list[str]] = {}
        self._current_at = self._counts_due_at = self._check_due_at = 0.0
        self._start_over()

    async def step(self) -> float:
        """Returns the seconds until the next step is due."""
        try:
            await self._step()
        except DamagedError:
            log.warning("the index's files are damaged; building it again")
            self._publisher.withdraw()
            self._start_over()
        until_counts_s = self._counts_due_at - time.monotonic()
        return until_counts_s if 0 < until_counts_s < 1.5 * _STEP_EVERY_S else _STEP_EVERY_S

    def _start_over(self) -> None:
        self._publisher = Publisher(self._folder)
        self._seeds = SeedFollower(self._store, self._settings, self._publisher)
        self._follower: Follower | None = None
        self._table: Part | None = None
        self._about: tuple[About, Part] | None = None
        self._finding_words: asyncio.Task[_Words] | None = None
        self._words_origin: object = None
        self._complete_at = self._words_due_at = 0.0

    async def _step(self) -> None:
        started, is_complete = time.monotonic(), False
        await self._store.refresh()
        self._check_files()
        if self._next:
            await self._switch_if_loaded(*self._next)
        follower = self._follower
        if follower and self._is_usable(follower) and started >= self._counts_due_at:
            is_current = await self._while_following_rules(
                follower, self._advance(follower, started)
            )
            if is_complete := await self._seeds.step() and is_current:
                await self._follow_non_words(follower)
        # Nothing is awaited from here on, so these are the rules that are published.
        if follower and follower.hide_forgotten(self._store.rules):
            self._merge(follower)
        elif is_complete:
            self._complete_at = started
        if not self._next and not (follower and self._is_usable(follower)):
            new = Follower(self._store, self._settings)
            self._next = new, asyncio.create_task(new.subscribe_and_load())
        # A first index waits for its seeds: without a catalogue it would offer dead ends.
        if follower and self._table and self._complete_at:
            self._publish(follower, self._table)

    async def _while_following_rules(
        self, follower: Follower, work: Coroutine[None, None, bool]
    ) -> bool:
        """Under heavy ingest the counts can take seconds, which a new rule must not wait for."""
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=_RULES_EVERY_S))[0]:
                await self._store.refresh()
                if self._table and self._complete_at:
                    self._publish(follower, self._table)
        finally:
            task.cancel()
        return task.result()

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
        await follower.read_feed()
        await follower.recount()
        await self._store.refresh()
        # A load that a wipe has cut short may lack most grams, so the old counts are better.
        if self._is_usable(follower) or (follower.is_broken and not self._follower):
            self._merge(follower)
            self._follower, self._counts_due_at, self._words_due_at = follower, 0.0, 0.0

    async def _advance(self, follower: Follower, started: float) -> bool:
        """Whether the table now has all that the store held when the step started."""
        cpu_s = time.thread_time()
        await follower.read_feed()
        if follower.is_broken:
            return False
        changes = await follower.recount()
        # An old generation's keys are being deleted, and must not empty its index meanwhile.
        await self._store.refresh()
        if follower.shards is not self._store.shards:
            return False
        if follower.counts.changed:
            self._merge(follower)
        under_load_s = min(
            changes / max(started - self._current_at, _STEP_EVERY_S) / _CHANGES_A_SECOND_PER_REST_S,
            _REST_UNDER_LOAD_S,
            follower.config.windows_s[0] * _REST_PER_WINDOW,
        )
        longest_s = max(_LONGEST_COUNTS_REST_S, under_load_s)
        rest_s = min(_COUNTS_REST * (time.thread_time() - cpu_s), longest_s)
        self._current_at = started
        self._counts_due_at = started + rest_s if rest_s > _STEP_EVERY_S else 0.0
        return True

    def _merge(self, follower: Follower) -> None:
        # A damaged table must not be copied into the next one.
        if follower is self._follower and self._table:
            self._publisher.check(self._table)
        self._table = self._publisher.add_table(lambda room: follower.counts.merge(room).memory)

    def _check_files(self) -> None:
        if time.monotonic() >= self._check_due_at and self._table and self._about:
            cpu_s = time.thread_time()
            for part in (self._table, self._about[1], *self._seeds.files()):
                self._publisher.check(part)
            rest_s = _CHORES_REST * (time.thread_time() - cpu_s)
            self._check_due_at = time.monotonic() + max(_CHECK_EVERY_S, rest_s)

    async def _follow_non_words(self, follower: Follower) -> None:
        """In a large store this takes seconds, for which counts and rules must not wait."""
        origin, is_small = (
            (self._table, self._seeds.files()),
            follower.counts.table.sizes.rows < _SMALL_ROWS,
        )
        is_due = origin != self._words_origin and (
            is_small or time.monotonic() > self._words_due_at
        )
        if is_due and not self._finding_words:
            self._finding_words = asyncio.create_task(self._find_non_words(follower, origin))
        finding = self._finding_words
        if finding and (finding.done() or is_small or not self._complete_at):
            self._finding_words = None
            self._words_origin, self._non_words = await finding

    async def _find_non_words(self, follower: Follower, origin: object) -> _Words:
        cpu_s = time.process_time()
        found = await follower.non_words(self._seeds.seeded())
        self._words_due_at = time.monotonic() + _CHORES_REST * (time.process_time() - cpu_s)
        return origin, found

    def _publish(self, follower: Follower, table: Part) -> None:
        rules = list(self._store.rules.values())
        about = About(follower.config, follower.floor, rules, self._seeds.parts(), self._non_words)
        if not self._about or self._about[0] != about:
            self._about = about, self._publisher.add_about(about)
        manifest = Manifest(table, self._about[1], self._current_at, self._complete_at)
        self._publisher.publish(manifest, self._seeds.files())
