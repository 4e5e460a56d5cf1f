"""The builder's process: it follows Redis, and publishes the index that the endpoint reads."""

import asyncio
import sys
from pathlib import Path

from consumers.index_folder import remove_if_orphaned
from consumers.opening import open_store
from consumers.supervision import together
from consumers.upkeep import RETRY_S, keep_store, repeat, warn_of
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.index.builder import Builder


async def build(settings: Settings, redis_url: str, folder: Path) -> None:
    """Until it is cancelled. One that starts during an outage waits for Redis."""
    # Seeds and non-words are worked out in threads; new counts shouldn't wait long for their turn.
    sys.setswitchinterval(0.0005)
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
        await together(repeat(builder.step), keep_store(store))
