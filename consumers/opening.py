"""Opens the store that the settings point to."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from consumers.embedded.data_dir import file_backup, kept_secret, made_secret
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.counting.mending import mend
from stream.counting.voters import Voters
from stream.store.archive import Archive
from stream.store.connection import Connection
from stream.store.metadata import Backup
from stream.store.store import Store


@asynccontextmanager
async def open_store(settings: Settings, redis_url: str) -> AsyncIterator[Store]:
    backup, archive = _copies_of(settings)
    connection = await Connection.open(redis_url)
    try:
        store = Store(connection, backup, archive=archive)
        store.mend = mend
        await store.refresh()
        yield store
    finally:
        await connection.close()


async def set_up(store: Store, settings: Settings) -> None:
    """Make the store if it is new, or else refuse settings that don't fit it."""
    await store.create(settings)
    store.check(settings)


async def voters_of(store: Store, settings: Settings) -> Voters:
    """The store's voters. A store that has no key yet gets the given one, or a new one."""
    if store.stored.key_fingerprint and not kept_secret(settings, "voter_key"):
        raise QuerygramError("set voter_key to the key that the counts were made with")
    if settings.redis_url and settings.kafka and not kept_secret(settings, "voter_key"):
        raise QuerygramError(
            "set voter_key to a long random secret, the same for every process, and keep it safe"
        )
    voters = Voters(made_secret(settings, "voter_key"))
    await voters.claim(store)
    return voters


def _copies_of(settings: Settings) -> tuple[Backup, Archive | None]:
    if not settings.kafka:
        return file_backup(settings), None
    from consumers.kafka.archive import KafkaArchive
    from consumers.kafka.backup import KafkaBackup

    return KafkaBackup(settings), KafkaArchive(settings)
