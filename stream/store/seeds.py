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


async def read_seed(connection: Connection, info: SeedInfo) -> bytes:
    parts = [await connection.call("HGET", keys.SEED_PARTS, name) for name in info.part_names()]
    if not all(parts):
        raise UnavailableError(f"the seed {info.name!r} was replaced while it was being read")
    return zlib.decompress(b"".join(parts))


async def save_seed(
    connection: Connection, name: str, segment: str, rows: int, seed: bytes
) -> None:
    packed = zlib.compress(seed, level=1)
    parts = [packed[at : at + _PART_BYTES] for at in range(0, len(packed), _PART_BYTES)]
    info = SeedInfo(name, segment, rows, secrets.token_hex(8), len(parts))
    replaced = await _find(connection, name, segment)
    for part_name, part in zip(info.part_names(), parts, strict=True):
        await connection.call("HSET", keys.SEED_PARTS, part_name, part)
    await connection.call("HSET", keys.SEEDS, _field(name, segment), msgspec.json.encode(info))
    if replaced:
        await connection.call("HDEL", keys.SEED_PARTS, *replaced.part_names())


async def remove_seed(connection: Connection, name: str, segment: str) -> bool:
    info = await _find(connection, name, segment)
    if info:
        await connection.call("HDEL", keys.SEEDS, _field(name, segment))
        await connection.call("HDEL", keys.SEED_PARTS, *info.part_names())
    return info is not None


async def _find(connection: Connection, name: str, segment: str) -> SeedInfo | None:
    text = await connection.call("HGET", keys.SEEDS, _field(name, segment))
    return msgspec.json.decode(text, type=SeedInfo) if text else None


def _field(name: str, segment: str) -> str:
    return f"{name}{keys.SEGMENT_MARK}{segment}"
