"""Seeds with a copy in the archive. An entry for each says which upload Redis should hold."""

import asyncio
import logging
import secrets
from contextlib import suppress

import msgspec

from stream.core.errors import UnavailableError
from stream.store import seeds
from stream.store.archive import Archive, IncompleteError, Upload
from stream.store.connection import Connection
from stream.store.lease import Lease
from stream.store.metadata import Metadata
from stream.store.seeds import SeedInfo, field_of

log = logging.getLogger(__name__)

_SEED = "seed:"
_LEASE_S = 5


class _Kept(msgspec.Struct):
    info: SeedInfo
    # None if it was seeded without Kafka.
    copy: Upload | None


async def save(
    connection: Connection,
    metadata: Metadata,
    archive: Archive | None,
    name: str,
    segment: str,
    rows: int,
    seed: bytes,
) -> None:
    info, parts = seeds.in_parts(name, segment, rows, seed)
    await metadata.refresh()
    if archive or _SEED + field_of(name, segment) in metadata.known:
        await _keep(metadata, archive, info, parts)
    try:
        await seeds.save_parts(connection, info, parts)
    except UnavailableError:
        # With a copy it has been accepted: `restore` does the rest.
        if not archive:
            raise


async def remove(
    connection: Connection, metadata: Metadata, archive: Archive | None, name: str, segment: str
) -> bool:
    await metadata.refresh()
    kept = metadata.values(_SEED, _Kept).get(field_of(name, segment))
    if kept:
        await metadata.put(_SEED + field_of(name, segment), None)
        await _delete_copy(archive, kept)
    return await seeds.remove_seed(connection, name, segment) or kept is not None


async def restore(connection: Connection, metadata: Metadata, archive: Archive) -> None:
    """Make Redis hold what the metadata says, and copy the seeds that have no copy yet."""
    if await _differences(connection, metadata):
        async with Lease(connection, "seeds", _LEASE_S).held() as held:
            for info, kept in await _differences(connection, metadata) if held else ():
                await _settle(connection, metadata, archive, info, kept)


async def _differences(
    connection: Connection, metadata: Metadata
) -> list[tuple[SeedInfo, _Kept | None]]:
    # In this order, since an entry is written before its seed.
    held = {field_of(info.name, info.segment): info for info in await seeds.list_seeds(connection)}
    await metadata.refresh()
    kept = metadata.values(_SEED, _Kept)
    lost = [(k.info, k) for field, k in kept.items() if k.copy and held.get(field) != k.info]
    return lost + [
        (info, kept.get(field))
        for field, info in held.items()
        if field not in kept or kept[field] == _Kept(info, None)
    ]


async def _settle(
    connection: Connection, metadata: Metadata, archive: Archive, info: SeedInfo, kept: _Kept | None
) -> None:
    name = _SEED + field_of(info.name, info.segment)
    if kept and (copy := kept.copy):
        try:
            parts = await asyncio.to_thread(lambda: sorted(archive.read(copy)))
            await seeds.save_parts(connection, info, [part for _, part in parts])
        except IncompleteError as error:
            await metadata.refresh()
            if metadata.values(_SEED, _Kept).get(name.removeprefix(_SEED)) == kept:
                log.error("the seed %r can't be restored (%s): seed it again", info.name, error)
                await metadata.put(name, _Kept(info, None))
    elif not kept and name in metadata.known:
        await seeds.remove_seed(connection, info.name, info.segment)
    else:
        await _keep(metadata, archive, info, await seeds.read_parts(connection, info))


async def _keep(
    metadata: Metadata, archive: Archive | None, info: SeedInfo, parts: list[bytes]
) -> None:
    field, copy = field_of(info.name, info.segment), None
    replaced = metadata.values(_SEED, _Kept).get(field)
    if archive:
        copy = Upload(secrets.token_hex(8))
        await asyncio.to_thread(archive.append, copy, parts)
    await metadata.put(_SEED + field, _Kept(info, copy))
    if replaced:
        await _delete_copy(archive, replaced)


async def _delete_copy(archive: Archive | None, kept: _Kept) -> None:
    if archive and kept.copy:
        with suppress(UnavailableError):
            await asyncio.to_thread(archive.delete, kept.copy)
