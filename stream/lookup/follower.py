"""Keeps a mirror in step with the store."""

import asyncio
import time
from collections.abc import AsyncIterator

from stream.core.settings import Settings
from stream.lookup.mirror import Mirror
from stream.store.keys import shard_numbers
from stream.store.seeds import list_seeds
from stream.store.shards import Found
from stream.store.store import Store

_LOADING_POLL_S = 0.05
# For each shard.
_NAMES_PER_READ = 125


class _Feed:
    """A mirror, and how far it has read the store's changes."""

    def __init__(self, mirror: Mirror, cursors: list[bytes]) -> None:
        self.mirror = mirror
        self.broken = False
        self._cursors = cursors
        # For each shard. However often a gram has changed, its record is read once.
        self._changed: list[set[str]] = [set() for _ in cursors]

    async def read(self) -> None:
        while not self.broken:
            changes = await self.mirror.shards.changes(self._cursors, self.mirror.floor)
            if changes is None:
                self.broken = True
                return
            self._cursors = changes.cursors
            for changed, names in zip(self._changed, changes.names, strict=True):
                changed.update(names)
            if not changes.more:
                return

    async def news(self) -> AsyncIterator[Found]:
        """The records of the grams that have changed, or whose windows have slid."""
        shards = self.mirror.shards
        due = self.mirror.timetable.due(await shards.horizons())
        for name, shard in zip(due, shard_numbers(due), strict=True):
            self._changed[shard].add(name)
        changed = list(map(list, self._changed))
        for at in range(0, max(map(len, changed)), _NAMES_PER_READ):
            yield await shards.read([names[at : at + _NAMES_PER_READ] for names in changed])
        self._changed = [set() for _ in changed]


class Follower:
    """A new mirror is loaded beside the one in use, which goes on answering until the switch."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.mirror: Mirror | None = None
        # When the mirror was last known to be current, by time.monotonic.
        self.current_at = 0.0
        # Goes up whenever an answer may have changed.
        self.version = 0
        self._store = store
        self._settings = settings
        self._feed: _Feed | None = None
        self._next: tuple[_Feed, asyncio.Task[None]] | None = None
        self._lock = asyncio.Lock()

    async def step(self) -> None:
        async with self._lock:
            await self._store.refresh()
            if self._feed:
                await self._advance(self._feed)
            if not self._next and await self._needs_reload():
                await self._start_loading()
            if self._next:
                await self._switch_if_loaded(*self._next)

    async def catch_up(self) -> Mirror:
        """The mirror, with all that the store held when this was called."""
        await self.step()
        while self._next or not self.mirror:
            await asyncio.sleep(_LOADING_POLL_S)
            await self.step()
        return self.mirror

    async def _advance(self, feed: _Feed) -> None:
        if feed.mirror.rules is not self._store.rules:
            await feed.mirror.set_rules(self._store.rules)
            self._note_change()
        await feed.read()
        # An old generation's keys are being deleted, and must not empty its mirror meanwhile.
        if feed.mirror.shards is self._store.shards:
            await feed.mirror.apply(feed.news(), self._note_change)
        # Redis has answered. If the feed broke, a new mirror is on its way.
        self.current_at = time.monotonic()

    def _note_change(self) -> None:
        self.version += 1

    async def _needs_reload(self) -> bool:
        feed = self._feed
        return (
            not feed
            or feed.broken
            or feed.mirror.shards is not self._store.shards
            or feed.mirror.floor != self._store.floor_under(self._settings)
            or feed.mirror.seeds != await list_seeds(self._store.connection)
        )

    async def _start_loading(self) -> None:
        mirror = Mirror(self._store, self._settings)
        # Records are read whole, so a change during the scan can simply be read after it.
        cursors = await mirror.shards.subscribe(mirror.floor)
        self._next = _Feed(mirror, cursors), asyncio.create_task(self._load(mirror))

    async def _load(self, mirror: Mirror) -> None:
        await mirror.load()
        await asyncio.to_thread(mirror.warm)

    async def _switch_if_loaded(self, feed: _Feed, loading: asyncio.Task[None]) -> None:
        if not loading.done():
            await feed.read()
            return
        self._next = None
        loading.result()
        await self._advance(feed)
        self._feed, self.mirror = feed, feed.mirror
        self._note_change()
        if feed.broken:
            await self._start_loading()
