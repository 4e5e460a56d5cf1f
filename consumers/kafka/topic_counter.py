"""Counts fetches from some partitions of a topic, from their checkpoints on."""

import asyncio
import logging
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import Any

from aiokafka import TopicPartition

from consumers.drops import DropLog
from consumers.kafka.admin import Topics
from consumers.kafka.fetcher import Fetch
from consumers.kafka.framing import framing_of
from consumers.metrics import declared as metrics
from consumers.metrics.counting import observe_times
from stream.core.search import Drop, Search
from stream.core.settings import Settings
from stream.counting.intake import Intake
from stream.counting.pipeline import PIECE, Pipeline
from stream.counting.source_buffer import Batch
from stream.counting.voters import Voters
from stream.reading.messages import message_reader

log = logging.getLogger(__name__)

_SCHEMA_WAIT_S = 0.5
# A worker that is behind anyway gathers searches into larger writes.
_LONGEST_GATHERING_S = 4


class TopicCounter:
    def __init__(
        self,
        pipeline: Pipeline,
        topic: Topics,
        partitions: frozenset[TopicPartition],
        settings: Settings,
        voters: Voters,
        drops: DropLog,
    ) -> None:
        self.pipeline = pipeline
        self.topic = topic
        self.partitions = partitions
        self._buffers = {p: pipeline.buffers[topic.source(p)] for p in partitions}
        self._intakes = {
            p: Intake(voters, pipeline.stored.config, topic.source(p)) for p in partitions
        }
        self._readers: dict[TopicPartition, Callable[[bytes | None], Search | Drop]] = {
            p: message_reader(settings, config=pipeline.stored.config) for p in partitions
        }
        self._framing = framing_of(settings)
        self._drops = drops
        self._latest: dict[TopicPartition, int] = {}
        self._fetched_at = time.monotonic()

    def positions(self) -> dict[TopicPartition, int]:
        return {partition: buffer.position for partition, buffer in self._buffers.items()}

    def saved(self) -> dict[TopicPartition, int]:
        return {p: self.pipeline.saved[self.topic.source(p)] for p in self.partitions}

    def lag(self) -> int | None:
        """None until a fetch has told where a partition ends."""
        if not self._latest:
            return None
        return sum(max(0, self._latest.get(p, 0) - saved) for p, saved in self.saved().items())

    async def count(self, fetch: Fetch) -> None:
        now = time.monotonic()
        elapsed_ms = (now - self._fetched_at) * 1000
        self._fetched_at = now
        for partition, piece in fetch.slices.items():
            buffer = self._buffers.get(partition)
            if buffer is None or piece.start != buffer.position:
                continue  # Asked for before a rewind.
            readable = await self._framing.readable(piece.records)
            if readable < len(piece.records):
                # The rest wait for their schema, and are fetched again.
                end = piece.records[readable].offset
                piece = piece._replace(records=piece.records[:readable], end=end)
                if not readable:
                    await asyncio.sleep(_SCHEMA_WAIT_S / len(fetch.slices))
            if piece.latest is not None:
                self._latest[partition] = piece.latest
                if piece.end >= piece.latest:
                    buffer.wait(elapsed_ms)
            # In small batches, each of which can settle without waiting for the rest.
            for start in range(0, len(piece.records), PIECE):
                buffer.add(self._read(partition, piece.records[start : start + PIECE]))
                await asyncio.sleep(0)
            if buffer.position != piece.end:
                buffer.add(Batch([], Counter(), piece.end))
            # A new install starts from 0, and has lost nothing by starting late.
            if piece.lost and piece.start:
                buffer.lost += piece.lost
                metrics.records_lost.inc(piece.lost)
                log.error(
                    "Kafka deleted %d records of %s before they were counted",
                    *(piece.lost, self.topic.label(partition)),
                )
        is_due = time.monotonic() - self.pipeline.flushed_at > _LONGEST_GATHERING_S
        if is_due or not fetch.is_behind() or self.pipeline.has_full_write():
            await self.pipeline.flush()

    def _read(self, partition: TopicPartition, records: list[Any]) -> Batch:
        intake, read = self._intakes[partition], self._readers[partition]
        now_ms = time.time_ns() // 1_000_000
        # A record in an old format has no timestamp, or -1.
        arrivals = [t if (t := record.timestamp) and t > 0 else now_ms for record in records]
        offsets = [record.offset for record in records]
        values = list(map(self._framing.value_of, records))
        rows = [value if isinstance(value, Drop) else read(value) for value in values]

        def on_drop(offset: int, drop: Drop) -> None:
            value = values[bisect_left(offsets, offset)]
            where = f"{self.topic.label(partition)}, offset {offset}"
            self._drops.add(drop, where, None if isinstance(value, Drop) else value)

        searches, dropped = intake.accept_all(rows, offsets, arrivals, now_ms, on_drop)
        observe_times(intake)
        first_ms, last_ms = min(arrivals[0], now_ms), min(arrivals[-1], now_ms)
        return Batch(searches, dropped, offsets[-1] + 1, first_ms, last_ms)
