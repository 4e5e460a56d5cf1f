"""The builder's process: it follows Redis, and publishes the index that the endpoint reads."""

import asyncio
from pathlib import Path

from consumers.index_folder import remove_if_orphaned
from consumers.opening import open_store
from consumers.supervision import together
from consumers.upkeep import RETRY_S, keep_store, repeat, warn_of
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.index.builder import Builder

_FOLLOW_EVERY_S = 0.1


async def build(settings: Settings, redis_url: str, folder: Path) -> None:
    """Until it is cancelled. One that starts during an outage waits for Redis."""
    try:
        while True:
            try:
                await _follow(settings, redis_url, folder)
            except UnavailableError as error:
                warn_of(error)
                await asyncio.sleep(RETRY_S)
    finally:
        remove_if_orphaned(folder)


async def _follow(settings: Settings, redis_url: str, folder: Path) -> None:
    async with open_store(settings, redis_url) as store:
        builder = Builder(store, settings, folder)
        await together(repeat(builder.step, _FOLLOW_EVERY_S), keep_store(store))
