"""What `status` needs beside the checkpoints: loaded files, bad messages and live workers."""

import msgspec

from stream.store import keys
from stream.store.connection import Connection
from stream.store.shards import Shards

SAMPLES_KEPT = 20
_SAMPLES_KEPT_S = 86_400
_WORKER_SILENT_MS = 15_000


class Sample(msgspec.Struct, omit_defaults=True):
    """A bad message."""

    reason: str
    detail: str
    where: str
    hint: str | None = None


class LoadedFile(msgspec.Struct):
    name: str
    tally: dict[str, int]
    has_hits: bool = False
    # Version 0.2 gave a row its voter by the whole file's digest. Loading it again must as well.
    voters_by_prefix: bool = False


class WorkerReport(msgspec.Struct):
    kafka: str
    topic: str
    lag: int
    time_ms: int
    # Why it can't count just now.
    problem: str | None = None


async def add_samples(connection: Connection, samples: list[Sample]) -> None:
    await connection.call_all(
        [
            ("LPUSH", keys.SAMPLES, *map(msgspec.json.encode, samples[-SAMPLES_KEPT:])),
            ("LTRIM", keys.SAMPLES, 0, SAMPLES_KEPT - 1),
            ("EXPIRE", keys.SAMPLES, _SAMPLES_KEPT_S),
        ]
    )


async def clear_samples(connection: Connection) -> None:
    await connection.call("DEL", keys.SAMPLES)


async def read_samples(connection: Connection) -> list[Sample]:
    texts = await connection.call("LRANGE", keys.SAMPLES, 0, -1)
    return [msgspec.json.decode(text, type=Sample) for text in texts]


async def add_file(shards: Shards, key: str, file: LoadedFile) -> None:
    """A file that is loaded again replaces its own entry."""
    entry = msgspec.json.encode(file)
    await shards.list_generation()
    await shards.connection.call("HSET", keys.files_key(shards.generation), key, entry)
    await shards.list_generation()


async def read_files(shards: Shards) -> dict[str, LoadedFile]:
    texts = await shards.connection.call("HGETALL", keys.files_key(shards.generation))
    return {k.decode(): msgspec.json.decode(text, type=LoadedFile) for k, text in texts.items()}


async def report_worker(connection: Connection, name: str, report: WorkerReport | None) -> None:
    if report is None:
        await connection.call("HDEL", keys.WORKERS, name)
    else:
        await connection.call("HSET", keys.WORKERS, name, msgspec.json.encode(report))


async def read_workers(connection: Connection, now_ms: int) -> list[WorkerReport]:
    """The workers that are still reporting. The others are removed."""
    alive = []
    for name, text in (await connection.call("HGETALL", keys.WORKERS)).items():
        report = msgspec.json.decode(text, type=WorkerReport)
        if abs(now_ms - report.time_ms) < _WORKER_SILENT_MS:
            alive.append(report)
        else:
            await connection.call("HDEL", keys.WORKERS, name)
    return alive
