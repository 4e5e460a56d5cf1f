"""A reader of the shards' feeds, which carry the new counts of the grams at or over a floor."""

import time
from contextlib import suppress

import numpy as np

from stream.core.errors import UnavailableError
from stream.store import scripts
from stream.store.connection import Argument
from stream.store.keys import SHARDS
from stream.store.measuring import Counted
from stream.store.shards import Shards

# The feeds follow the lowest floor that any reader has asked for within this time.
FLOOR_KEPT_MS = 30_000
_RENEW_EVERY_S = 5


class Feed:
    def __init__(self, shards: Shards, floor: int) -> None:
        # Whether some changes can no longer be told.
        self.is_broken = False
        self._shards, self._floor = shards, floor
        self._cursors: list[bytes] = []
        self._times_back = shards.times_back
        self._asked_at = 0.0

    async def start(self) -> None:
        await self._shards.mended()
        self._times_back = self._shards.times_back
        self._cursors = await self._ask()

    async def read(self) -> list[Counted]:
        """What has changed since the last call. A gram's later counts come later."""
        shards, changes = self._shards, []
        if self._cursors and time.monotonic() - self._asked_at > _RENEW_EVERY_S:
            # Reads go on while Redis refuses writes.
            with suppress(UnavailableError):
                await self._ask("renew")
        self.is_broken |= self._times_back != shards.times_back
        cursors = self._cursors.copy()
        behind = list(range(len(cursors)))
        while behind and not self.is_broken:
            calls = [(shards.keys[shard], (cursors[shard], self._floor)) for shard in behind]
            replies = await shards.connection.run_all(scripts.CHANGES, calls)
            if not all(replies):
                self.is_broken = True
                break
            for shard, (cursor, _, *entries) in zip(behind, replies, strict=True):
                cursors[shard] = cursor
                if entries:
                    numbers = np.frombuffer(b"".join(entries[1::2]), "<u4")
                    by_gram = numbers.reshape(-1, 2 * len(shards.windows_s))
                    changes.append(Counted(b"".join(entries[::2]), by_gram))
            behind = [shard for shard, reply in zip(behind, replies, strict=True) if reply[1]]
        # Only now, so that an error on the way loses nothing.
        self._cursors = cursors or self._cursors
        return changes

    async def _ask(self, *how: Argument) -> list[bytes]:
        self._asked_at = time.monotonic()
        calls = [(shard, (self._floor, FLOOR_KEPT_MS, *how)) for shard in range(SHARDS)]
        return await self._shards.run(scripts.SUBSCRIBE, calls)
