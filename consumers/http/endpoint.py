"""One endpoint process: uvicorn, and the loops that run beside it."""

import asyncio
import gc
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import uvicorn

from consumers.http.app import application
from consumers.http.handoff import taking_connections
from consumers.http.lookups import Lookups
from consumers.http.picks import PickCounter
from consumers.http.posting import InboxPosting, KafkaPosting
from consumers.http.protocol import LookupProtocol
from consumers.http.resources import Resources
from consumers.index_folder import remove_if_orphaned
from consumers.opening import open_store
from consumers.supervision import together
from consumers.upkeep import repeat
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.index.reader import IndexReader

_REFRESH_INDEX_EVERY_S = 0.02
_REFRESH_STORE_EVERY_S = 0.1
_SAVE_PICKS_EVERY_S = 0.5
_FINISH_REQUESTS_S = 10


class _Server(uvicorn.Server):
    """It listens on no socket, since its connections come from the parent."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """A signal cancels `answer_requests`, which stops things in order."""
        yield

    async def end_slow_connections(self) -> None:
        LookupProtocol.set_date()
        for connection in list(self.server_state.connections):
            if isinstance(connection, LookupProtocol):
                connection.count_second()


async def answer_requests(
    settings: Settings, redis_url: str, folder: Path, broker: str | None, channel: socket.socket
) -> None:
    """Until it is cancelled. Requests that are under way are then finished."""
    # Reports and posts run in threads; lookups shouldn't wait long for their turn.
    sys.setswitchinterval(0.001)
    try:
        async with open_store(settings, redis_url) as store:
            reader = IndexReader(folder, settings)
            posting = (KafkaPosting if settings.kafka else InboxPosting)(store, settings)
            lookups = Lookups(reader, settings)
            picks = PickCounter(store, settings, reader)
            resources = Resources(settings, broker, store, reader, lookups, posting, picks)
            try:
                await _serve(resources, channel)
            finally:
                lookups.publish_metrics()
                with suppress(UnavailableError):
                    await picks.save()
    finally:
        remove_if_orphaned(folder)


async def _serve(resources: Resources, channel: socket.socket) -> None:
    config = uvicorn.Config(
        application(resources),
        http=LookupProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_FINISH_REQUESTS_S,
    )
    config.load()
    server = _Server(config)
    # What has been loaded so far stays, so no collection needs to walk it.
    gc.freeze()

    async def refresh_index() -> None:
        resources.lookups.refresh()

    def new_protocol() -> LookupProtocol:
        return LookupProtocol(config, server.server_state, resources.lookups)

    loops = asyncio.create_task(
        together(
            repeat(refresh_index, _REFRESH_INDEX_EVERY_S),
            repeat(resources.store.refresh, _REFRESH_STORE_EVERY_S),
            repeat(resources.picks.save, _SAVE_PICKS_EVERY_S),
            repeat(server.end_slow_connections, 1),
            resources.posting.keep(),
        )
    )
    serving = asyncio.create_task(server.serve(sockets=[]))
    try:
        with taking_connections(channel, new_protocol):
            await asyncio.wait([loops])
    finally:
        server.should_exit = True
        await serving
        loops.cancel()
        await loops
