"""How a command gets at the counts: those of the live store, or those of some files."""

import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import uvloop

from consumers.embedded.data_dir import has_embedded_store, redis_url_of
from consumers.embedded.redis_server import embedded_redis
from consumers.garbage import collect_seldom
from consumers.opening import open_store, set_up
from stream.core.errors import QuerygramError
from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Intake
from stream.counting.loading import load_rows, newest_time_ms
from stream.counting.voters import Voters
from stream.store import activity
from stream.store.backups import FileBackup
from stream.store.checkpoint import Tally
from stream.store.connection import Connection
from stream.store.store import Store

if TYPE_CHECKING:
    from stream.index.index import Index

# More to do while the store is open.
Also = Callable[[Store], Awaitable[None]]

# The clock of a throwaway store stands still here, so that a report is the same on every run.
_REPORT_TIME_MS = 2_000_000_000_000


def on_store[Result](
    settings: Settings, work: Callable[[Store], Awaitable[Result]], *, create: bool = False
) -> Result:
    """Do some work on the live store, beside a running service or without one."""

    async def run(redis_url: str) -> Result:
        async with open_store(settings, redis_url) as store:
            if create:
                await set_up(store, settings)
            elif not store.exists:
                raise _nothing_counted(store.connection.address)
            return await work(store)

    if not (create or settings.redis_url or has_embedded_store(settings)):
        raise _nothing_counted(settings.data_dir)
    collect_seldom()
    with redis_url_of(settings) as redis_url:
        return uvloop.run(run(redis_url))


async def index_of(store: Store, settings: Settings) -> Index:
    # Numba takes a quarter of a second to import, which most commands can do without.
    from stream.index.loading import load_index

    store.check(settings)
    return await load_index(store, settings)


async def nothing_more(store: Store) -> None:
    pass


def live_index(settings: Settings, also: Also = nothing_more) -> Index:
    async def read(store: Store) -> Index:
        index = await index_of(store, settings)
        await also(store)
        return index

    return on_store(settings, read)


def index_of_rows(
    settings: Settings,
    rows: Iterable[Search | Drop],
    on_tally: Callable[[Tally], None] = lambda tally: None,
    also: Also = nothing_more,
) -> Index:
    """Count rows in a throwaway store. The newest counts as now, and none is too old."""
    collect_seldom()
    rows = list(rows) if isinstance(rows, Iterator) else rows

    async def count(redis_url: str, folder: Path) -> Index:
        connection = await Connection.open(redis_url)
        try:
            store = Store(connection, FileBackup(folder / "rules"), lambda: _REPORT_TIME_MS)
            await store.create(settings)
            config = store.stored.config
            shift_ms = _REPORT_TIME_MS - (newest_time_ms(rows) or _REPORT_TIME_MS)
            intake = Intake(Voters("throwaway"), config, None, shift_ms)
            analyzer = Analyzer(config, settings.entity_model)
            counted = await load_rows(
                store, rows, intake, analyzer, settings.settle, keeps_old=True
            )
            await activity.add_file(store.shards, "", activity.LoadedFile("", {}, counted.has_hits))
            on_tally(Counter(counted.tally))
            await also(store)
            return await index_of(store, settings)
        finally:
            await connection.close()

    with (
        tempfile.TemporaryDirectory(prefix="querygram-") as folder,
        embedded_redis(Path(folder), durable=False) as redis_url,
    ):
        return uvloop.run(count(redis_url, Path(folder)))


def _nothing_counted(where: str) -> QuerygramError:
    return QuerygramError(
        f"nothing has been counted in {where} yet: start with `querygram load FILE` or "
        "`querygram run`, or give --data-dir or --redis-url"
    )
