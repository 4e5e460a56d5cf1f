"""Lets one process at a time do a piece of work. It is soon free again if that process dies."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from stream.core.errors import UnavailableError
from stream.store import keys, scripts
from stream.store.connection import Connection

_POLL_S = 0.05


class Lease:
    def __init__(self, connection: Connection, work: str, seconds: float) -> None:
        self._connection = connection
        self._work = work
        self._seconds = seconds
        self._holder = secrets.token_hex(8)

    @asynccontextmanager
    async def held(self, wait_s: float = 0) -> AsyncIterator[bool]:
        """Yields whether it was taken in that time."""
        deadline = time.monotonic() + wait_s
        while not await self._ask(self._seconds, renewing=False):
            if time.monotonic() >= deadline:
                yield False
                return
            await asyncio.sleep(_POLL_S)
        renewal = asyncio.create_task(self._keep())
        try:
            yield True
        finally:
            renewal.cancel()
            with suppress(UnavailableError):
                await self._ask(0, renewing=True)

    async def check(self) -> None:
        """Call before a step that must not be taken by two."""
        if not await self._ask(self._seconds, renewing=True):
            raise UnavailableError(
                "this command stalled for too long, or Redis lost recent writes: run it again"
            )

    async def _keep(self) -> None:
        while True:
            await asyncio.sleep(self._seconds / 5)
            with suppress(UnavailableError):
                await self._ask(self._seconds, renewing=True)

    async def _ask(self, seconds: float, *, renewing: bool) -> bool:
        arguments = self._holder, int(seconds * 1000), int(renewing)
        return bool(
            await self._connection.run(scripts.LEASE, [keys.lease_key(self._work)], *arguments)
        )
