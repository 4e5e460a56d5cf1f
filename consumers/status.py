"""What `querygram status` and GET /status say."""

import time
from collections import Counter

import msgspec

from consumers.drops import why_most_are_dropped
from stream.core.count_config import format_window
from stream.core.settings import Settings
from stream.counting.forgetting import unfinished
from stream.store import activity
from stream.store.checkpoint import COUNTED, Tally
from stream.store.clock import LEAP_MS
from stream.store.inbox import Inbox
from stream.store.seeds import list_seeds
from stream.store.store import Store

_CLOCK_FAULT_SHOWN_MS = 86_400_000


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
    # Records that Kafka deleted before they were read.
    lost: int
    posts_waiting: int
    windows: list[str]
    order: int
    count: str
    min_users: int
    grams: int
    # Grams under the floor, which no lookup shows.
    hidden: int
    segments: list[str]
    public_segments: list[str]
    seeds: list[str]
    rules: int
    # The `forget` rules whose votes aren't all gone yet.
    forgetting: int
    memory_bytes: int
    warnings: list[str]
    bad_messages: list[activity.Sample]


async def tally_of(store: Store) -> Tally:
    tally: Tally = Counter()
    for checkpoint in (await store.shards.checkpoints()).values():
        tally.update(checkpoint.tally)
    for file in (await activity.read_files(store.shards)).values():
        tally.update(file.tally)
    return +tally


async def status_of(
    store: Store, settings: Settings, tally: Tally, shown: int, segments: list[str]
) -> Status:
    """`shown` is the number of grams at or over the floor."""
    connection, config = store.connection, store.stored.config
    workers = await activity.read_workers(connection, store.clock_ms())
    latest = max(workers, key=lambda report: report.time_ms, default=None)
    samples = await activity.read_samples(connection)
    floor = store.floor_under(settings)
    grams = await store.shards.size()
    warnings = [why_most_are_dropped(tally, samples)]
    if grams and not shown:
        warnings.append(floor_note(grams, grams, floor))
    if settings.kafka and not workers:
        warnings.append("no worker is running")
    warnings += {f"a worker isn't counting: {w.problem}" for w in workers if w.problem}
    lost = sum(checkpoint.lost for checkpoint in (await store.shards.checkpoints()).values())
    forgetting = len(await unfinished(store))
    if lost:
        warnings.append(f"Kafka deleted {lost:,} records before they were counted")
    if forgetting:
        warnings.append(f"{forgetting:,} of the forget rules haven't removed all their votes yet")
    warnings.append(await _clock_warning(store))
    return Status(
        kafka=settings.kafka or (latest.kafka if latest else None),
        topic=latest.topic if latest else settings.topic,
        redis=connection.address,
        workers=len(workers),
        read=tally.total(),
        counted=tally[COUNTED],
        dropped={reason: n for reason, n in tally.most_common() if reason != COUNTED},
        lag=sum(report.lag for report in workers),
        lost=lost,
        posts_waiting=await Inbox(connection).waiting(),
        windows=list(map(format_window, config.windows_s)),
        order=config.order,
        count=config.count,
        min_users=floor,
        grams=grams,
        hidden=max(0, grams - shown),
        segments=segments,
        public_segments=list(settings.public_segments),
        seeds=[seed.name for seed in await list_seeds(connection)],
        rules=len(store.rules),
        forgetting=forgetting,
        memory_bytes=sum(info["used_memory"] for info in await connection.infos()),
        warnings=[warning for warning in warnings if warning],
        bad_messages=samples,
    )


async def _clock_warning(store: Store) -> str | None:
    redis_ms = int((await store.connection.infos())[0]["server_time_usec"]) // 1000
    if abs(apart_ms := redis_ms - time.time_ns() // 1_000_000) > LEAP_MS:
        return f"Redis's clock and this machine's are {abs(apart_ms) // 60_000:,} minutes apart"
    fault_ms = max(int(mark or 0) for mark in (await store.shards.marks("clock_fault"))[0])
    if fault_ms and store.clock_ms() - fault_ms < _CLOCK_FAULT_SHOWN_MS:
        when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(fault_ms // 1000))
        return f"Redis's clock jumped, and went back at {when}: check the machine's time service"
    return None


def floor_note(hidden: int, grams: int, floor: int) -> str:
    return (
        f"the floor hides {hidden:,} of {grams:,} grams: each has fewer than {floor} different "
        "people (see min_users and count)"
    )
