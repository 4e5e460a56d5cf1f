"""What `querygram status` and GET /status say."""

from collections import Counter

import msgspec

from consumers.drops import why_most_are_dropped
from stream.core.settings import Settings
from stream.core.shape import format_window
from stream.store import ledger
from stream.store.checkpoint import COUNTED, Tally
from stream.store.inbox import Inbox
from stream.store.seeds import list_seeds
from stream.store.store import Store


class Status(msgspec.Struct):
    kafka: str | None
    topic: str
    redis: str
    workers: int
    # Messages and rows dealt with so far: counted, or dropped for a reason.
    read: int
    counted: int
    dropped: dict[str, int]
    lag: int
    posts_waiting: int
    windows: list[str]
    order: int
    count: str
    min_users: int
    grams: int
    # Grams under the floor, which no lookup shows.
    hidden: int
    segments: list[str]
    seeds: list[str]
    rules: int
    memory_bytes: int
    warnings: list[str]
    bad_messages: list[ledger.Sample]


async def tally_of(store: Store) -> Tally:
    tally: Tally = Counter()
    for checkpoint in (await store.shards.checkpoints()).values():
        tally.update(checkpoint.tally)
    for file in await ledger.read_files(store.shards):
        tally.update(file.tally)
    return +tally


async def status_of(
    store: Store, settings: Settings, tally: Tally, shown: int, segments: list[str]
) -> Status:
    """`shown` is the number of grams at or over the floor."""
    connection, shape = store.connection, store.stored.shape
    workers = await ledger.read_workers(connection, store.clock_ms())
    latest = max(workers, key=lambda report: report.time_ms, default=None)
    samples = await ledger.read_samples(connection)
    floor = store.floor_under(settings)
    grams = await store.shards.size()
    warnings = [why_most_are_dropped(tally, samples)]
    if grams and not shown:
        warnings.append(floor_note(grams, grams, floor))
    if settings.kafka and not workers:
        warnings.append("no worker is running")
    return Status(
        kafka=settings.kafka or (latest.kafka if latest else None),
        topic=latest.topic if latest else settings.topic,
        redis=connection.address,
        workers=len(workers),
        read=tally.total(),
        counted=tally[COUNTED],
        dropped={reason: n for reason, n in tally.most_common() if reason != COUNTED},
        lag=sum(report.lag for report in workers),
        posts_waiting=await Inbox(connection).waiting(),
        windows=list(map(format_window, shape.windows_s)),
        order=shape.order,
        count=shape.count,
        min_users=floor,
        grams=grams,
        hidden=max(0, grams - shown),
        segments=segments,
        seeds=[seed.name for seed in await list_seeds(connection)],
        rules=len(store.rules),
        memory_bytes=sum(info["used_memory"] for info in await connection.infos()),
        warnings=[warning for warning in warnings if warning],
        bad_messages=samples,
    )


def floor_note(hidden: int, grams: int, floor: int) -> str:
    return (
        f"the floor hides {hidden:,} of {grams:,} grams: each has fewer than {floor} different "
        "voters (see min_users and count)"
    )
