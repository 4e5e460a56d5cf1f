"""What the routes of one endpoint process work with."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from consumers.http.lookups import Lookups
from consumers.http.picks import PickCounter
from consumers.http.posting import InboxPosting, KafkaPosting
from stream.core.errors import QuerygramError, UnavailableError
from stream.core.settings import Settings
from stream.index.index import Index
from stream.index.reader import IndexReader
from stream.store.store import Store

_CATCH_UP_S = 30


@dataclass(frozen=True)
class Resources:
    settings: Settings
    broker: str | None
    store: Store
    reader: IndexReader
    lookups: Lookups
    posting: KafkaPosting | InboxPosting
    picks: PickCounter

    async def current_index(self) -> Index:
        """The index, with all that Redis held when this was called."""
        await self.store.refresh()
        try:
            index = await asyncio.wait_for(self.reader.catch_up(), _CATCH_UP_S)
        except TimeoutError:
            raise UnavailableError(
                f"the builder hasn't caught up with Redis in {_CATCH_UP_S} s: try again"
            ) from None
        self.lookups.refresh()
        return index

    async def wait_for_index(self, timeout_s: float) -> None:
        """For answers that hold even if the builder is behind."""
        waiting = asyncio.create_task(self._catch_up_quietly())
        await asyncio.wait([waiting], timeout=timeout_s)

    async def _catch_up_quietly(self) -> None:
        with suppress(QuerygramError):
            await self.current_index()
