"""The loops that every long-running process keeps, whether or not Redis is up."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import NoReturn

from consumers.metrics import declared as metrics
from stream.core.errors import UnavailableError
from stream.counting.kept_files import drop_old_files
from stream.counting.mending import mend, tidy
from stream.store import kept_seeds
from stream.store.store import Store

log = logging.getLogger(__name__)

RETRY_S = 0.5
_REPEAT_WARNING_S = 30
_GAUGES_EVERY_S = 2
_MEND_EVERY_S = 0.5
_warned_at: dict[str, float] = {}


def warn_of(error: UnavailableError) -> None:
    """Log an outage once in a while, however many loops run into it."""
    what = str(error).partition(": ")[0]
    if time.monotonic() - _warned_at.get(what, -_REPEAT_WARNING_S) >= _REPEAT_WARNING_S:
        _warned_at[what] = time.monotonic()
        log.warning("%s; trying again", error)


async def repeat(step: Callable[[], Awaitable[float | None]], every_s: float = 0) -> NoReturn:
    """Run a step for ever, through outages. It may return how long to wait until the next."""
    while True:
        try:
            wait_s = await step()
        except UnavailableError as error:
            warn_of(error)
            wait_s = RETRY_S
        await asyncio.sleep(every_s if wait_s is None else wait_s)


async def keep_store(store: Store) -> None:
    """Remove dead votes, finish what was cut short, keep the backups and watch Redis.

    Any number of processes may.
    """

    async def sweep() -> float:
        return await store.shards.sweep(metrics.expiry_backlog.set)

    async def watch_redis() -> None:
        try:
            infos = await store.connection.infos()
        except UnavailableError:
            metrics.redis_up.set(0)
            raise
        metrics.redis_up.set(1)
        metrics.redis_memory.set(sum(info["used_memory"] for info in infos))
        metrics.redis_memory_limit.set(sum(info["maxmemory"] for info in infos))

    async def finish_work() -> None:
        await mend(store)
        await tidy(store)

    async def keep_archive() -> None:
        if store.archive and store.exists:
            await kept_seeds.restore(store.connection, store.metadata, store.archive)
            await drop_old_files(store)

    await asyncio.gather(
        repeat(sweep),
        repeat(finish_work, _MEND_EVERY_S),
        repeat(keep_archive, 1),
        repeat(watch_redis, _GAUGES_EVERY_S),
        repeat(store.metadata.back_up, 1),
    )
