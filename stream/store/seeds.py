"""Named seeds, kept as opaque bytes."""

import secrets
import zlib

import msgspec

from stream.core.errors import UnavailableError
from stream.store import keys
from stream.store.connection import Connection

# Small enough that reading one part doesn't hold Redis up.
_PART_BYTES = 512 * 1024


class SeedInfo(msgspec.Struct, frozen=True):
    name: str
    segment: str
    rows: int
    # New for each upload, so that a reader never mixes the parts of two.
    upload: str
    parts: int

    def part_names(self) -> list[str]:
        return [f"{self.upload}:{number}" for number in range(self.parts)]


async def list_seeds(connection: Connection) -> list[SeedInfo]:
    infos = (
        msgspec.json.decode(v, type=SeedInfo) for v in await connection.call("HVALS", keys.SEEDS)
    )
    return sorted(infos, key=lambda info: (info.segment, info.name))


async def read_parts(connection: Connection, info: SeedInfo) -> list[bytes]:
    parts = [await connection.call("HGET", keys.SEED_PARTS, name) for name in info.part_names()]
    if not all(parts):
        raise UnavailableError(f"the seed {info.name!r} was replaced while it was being read")
    return parts


async def read_seed(connection: Connection, info: SeedInfo) -> bytes:
    return zlib.decompress(b"".join(await read_parts(connection, info)))


def in_parts(name: str, segment: str, rows: int, seed: bytes) -> tuple[SeedInfo, list[bytes]]:
    packed = zlib.compress(seed, level=1)
    parts = [packed[at : at + _PART_BYTES] for at in range(0, len(packed), _PART_BYTES)]
    return SeedInfo(name, segment, rows, secrets.token_hex(8), len(parts)), parts


async def save_seed(
    connection: Connection, name: str, segment: str, rows: int, seed: bytes
) -> None:
    await save_parts(connection, *in_parts(name, segment, rows, seed))


async def save_parts(connection: Connection, info: SeedInfo, parts: list[bytes]) -> None:
    replaced = await _find(connection, info.name, info.segment)
    for part_name, part in zip(info.part_names(), parts, strict=True):
        await connection.call("HSET", keys.SEED_PARTS, part_name, part)
    field = field_of(info.name, info.segment)
    await connection.call("HSET", keys.SEEDS, field, msgspec.json.encode(info))
    if replaced and replaced != info:
        await connection.call("HDEL", keys.SEED_PARTS, *replaced.part_names())


async def remove_seed(connection: Connection, name: str, segment: str) -> bool:
    info = await _find(connection, name, segment)
    if info:
        await connection.call("HDEL", keys.SEEDS, field_of(name, segment))
        await connection.call("HDEL", keys.SEED_PARTS, *info.part_names())
    return info is not None


async def _find(connection: Connection, name: str, segment: str) -> SeedInfo | None:
    text = await connection.call("HGET", keys.SEEDS, field_of(name, segment))
    return msgspec.json.decode(text, type=SeedInfo) if text else None


def field_of(name: str, segment: str) -> str:
    return f"{name}{keys.SEGMENT_MARK}{segment}"
