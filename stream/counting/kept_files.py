"""The searches of loaded files, kept in the archive so that they can be counted again.

They are kept as they were counted: with hashed voters, and without what was dropped.
"""

import asyncio
import logging
import secrets
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from stream.core.errors import UnavailableError
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Accepted
from stream.counting.pipeline import Pipeline
from stream.counting.source_buffer import Batch
from stream.store import activity
from stream.store.archive import Archive, IncompleteError, Upload
from stream.store.checkpoint import Checkpoint
from stream.store.lease import Lease
from stream.store.store import Store, Stored

log = logging.getLogger(__name__)

_FILE = "file:"
_MARK = "loaded:"
_PART_BYTES = 900_000
_SEARCHES_PER_PART = 20_000
_LEASE_S = 5
_decode_part = msgspec.msgpack.Decoder(list[Accepted]).decode


class KeptFile(msgspec.Struct):
    file: activity.LoadedFile
    copy: Upload
    generation: int
    newest_ms: int


def kept_files(store: Store) -> dict[str, KeptFile]:
    """By the file's key among the loaded files."""
    return store.metadata.values(_FILE, KeptFile)


class FileCopy:
    """One file on its way into the archive."""

    def __init__(self, store: Store, archive: Archive) -> None:
        self._store = store
        self._archive = archive
        self._shards = store.shards
        self._upload = Upload(secrets.token_hex(8))
        self._newest_ms = 0

    async def add(self, searches: list[Accepted]) -> None:
        if searches:
            self._newest_ms = max(self._newest_ms, max(search.time_ms for search in searches))
            await asyncio.to_thread(
                lambda: self._archive.append(self._upload, list(_parts(searches)))
            )

    async def finish(self, key: str, file: activity.LoadedFile, processes: list[bytes]) -> None:
        if self._upload.parts:
            replaced = kept_files(self._store).get(key)
            kept = KeptFile(file, self._upload, self._shards.generation, self._newest_ms)
            await self._shards.set_mark(_MARK + key, self._upload.id, processes)
            await self._store.metadata.put(_FILE + key, kept)
            if replaced:
                await _delete(self._archive, replaced.copy)

    async def abandon(self) -> None:
        await _delete(self._archive, self._upload)


async def restore_files(store: Store, stored: Stored, entity_model: str | None) -> None:
    """Count the archived files that a generation lacks."""
    archive, shards = store.archive, store.shards_of(stored)
    files = {key: kept for key, kept in kept_files(store).items() if _counts(store, stored, kept)}
    if not archive or not files:
        return
    marks = await shards.marks(*(_MARK + key for key in files))
    for (key, kept), own in zip(files.items(), marks, strict=True):
        if set(own) != {kept.copy.id.encode()}:
            work = f"file:{stored.generation}:{key}"
            async with Lease(store.connection, work, _LEASE_S).held() as held:
                if held:
                    await _count_again(store, stored, archive, key, kept, entity_model)


async def drop_old_files(store: Store) -> None:
    """Take out of the archive what has expired, or what `reset` has thrown away."""
    for key, kept in kept_files(store).items():
        if store.archive and not _counts(store, store.stored, kept):
            await asyncio.to_thread(store.archive.delete, kept.copy)
            await _drop(store, key, kept)


def _counts(store: Store, stored: Stored, kept: KeptFile) -> bool:
    oldest_ms = store.clock_ms() - stored.config.windows_s[-1] * 1000
    return stored.keeps(kept.generation) and kept.newest_ms > oldest_ms


async def _count_again(
    store: Store, stored: Stored, archive: Archive, key: str, kept: KeptFile, model: str | None
) -> None:
    analyzer = Analyzer(stored.config, model)
    pipeline = Pipeline(store, stored, analyzer, 0, {"file": Checkpoint()}, resumable=False)
    pipeline.caps_floods = False
    processes, parts = await pipeline.shards.processes(), archive.read(kept.copy)
    try:
        while part := await asyncio.to_thread(next, parts, None):
            pipeline.buffers["file"].add(
                Batch(_decode_part(zlib.decompress(part[1])), Counter(), 0)
            )
            await pipeline.flush(everything=True)
        await activity.add_file(pipeline.shards, key, kept.file)
        await pipeline.shards.set_mark(_MARK + key, kept.copy.id, processes)
    except IncompleteError as error:
        # Without its entry, `rebuild` carries over whatever the old counts hold of it.
        if await _drop(store, key, kept):
            log.error("the file %r can't be restored (%s): load it again", kept.file.name, error)
    finally:
        await pipeline.close()


async def _drop(store: Store, key: str, kept: KeptFile) -> bool:
    """Unless it has been loaded again meanwhile."""
    await store.refresh()
    if kept_files(store).get(key) != kept:
        return False
    await store.metadata.put(_FILE + key, None)
    await store.shards.remove_mark(_MARK + key)
    return True


def _parts(searches: list[Accepted]) -> Iterator[bytes]:
    if len(searches) <= _SEARCHES_PER_PART:
        part = zlib.compress(msgspec.msgpack.encode(searches), level=1)
        if len(part) <= _PART_BYTES:
            yield part
            return
    yield from _parts(searches[: len(searches) // 2])
    yield from _parts(searches[len(searches) // 2 :])


async def _delete(archive: Archive, upload: Upload) -> None:
    if upload.parts:
        with suppress(UnavailableError):
            await asyncio.to_thread(archive.delete, upload)
