"""Counts the rows of a file."""

import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice, repeat

from stream.core.search import Drop, Search
from stream.counting.analyzer import Analyzer
from stream.counting.intake import Accepted, Intake
from stream.counting.kept_files import FileCopy
from stream.counting.pipeline import PIECE, Pipeline, ReplacedError
from stream.counting.source_buffer import Batch
from stream.store import activity
from stream.store.checkpoint import Checkpoint
from stream.store.store import Store

Keep = Callable[[list[Accepted]], Awaitable[None]]


def newest_time_ms(rows: Iterable[Search | Drop]) -> int | None:
    """The time that `--shift` moves to now. A stray date in the future mustn't set it."""
    now_ms = time.time_ns() // 1_000_000
    past = future = None
    for row in rows:
        if isinstance(row, Search) and (time_ms := row.time_ms) is not None:
            if time_ms <= now_ms:
                past = time_ms if past is None or time_ms > past else past
            else:
                future = time_ms if future is None or time_ms > future else future
    if future is not None and (past is None or future - now_ms < 2 * 86_400_000):
        return future
    return past


async def load_file(
    store: Store,
    key: str,
    name: str,
    by_prefix: bool,
    count: Callable[[Keep | None], Awaitable[Checkpoint]],
) -> activity.LoadedFile:
    """Returns only if all that `count` counted is in the live counts, and in any archive."""
    shards, processes = store.shards, await store.shards.processes()
    copy = FileCopy(store, store.archive) if store.archive else None
    try:
        counted = await count(copy.add if copy else None)
        file = activity.LoadedFile(name, counted.tally, counted.has_hits, by_prefix)
        await activity.add_file(shards, key, file)
        await store.refresh()
        if store.stored.generation != shards.generation:
            raise ReplacedError
        if copy:
            await copy.finish(key, file, processes)
    except BaseException:
        if copy:
            await copy.abandon()
        raise
    return file


async def load_rows(
    store: Store,
    rows: Iterable[Search | Drop],
    intake: Intake,
    analyzer: Analyzer,
    settle_s: float,
    on_drop: Callable[[int, Drop], None] = lambda number, drop: None,
    on_piece: Callable[[], None] = lambda: None,
    *,
    keep: Keep | None = None,
    keeps_old: bool = False,
) -> Checkpoint:
    """See Pipeline for `keep` and `keeps_old`."""
    pipeline = Pipeline(
        store, store.stored, analyzer, settle_s, {"file": Checkpoint()}, resumable=False
    )
    pipeline.keep, pipeline.keeps_old = keep, keeps_old
    buffer = pipeline.buffers["file"]
    rows = iter(rows)
    try:
        while piece := list(islice(rows, PIECE)):
            numbers = itertools.count(buffer.position + 1)
            searches, dropped = intake.accept_all(
                piece, numbers, repeat(None), store.clock_ms(), on_drop
            )
            buffer.add(Batch(searches, dropped, buffer.position + len(piece)))
            if pipeline.has_full_write():
                await store.refresh()
                await pipeline.flush()
            on_piece()
            await asyncio.sleep(0)
        await pipeline.flush(everything=True)
    finally:
        await pipeline.close()
    return buffer.checkpoint()
