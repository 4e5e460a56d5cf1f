"""Counts a whole topic into a generation that isn't live yet, outside the workers' group."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiokafka import AIOKafkaConsumer
from aiokafka.errors import KafkaError

from consumers.drops import DropLog
from consumers.kafka.admin import Admin, Topics
from consumers.kafka.fetcher import Fetcher, new_consumer
from consumers.kafka.topic_counter import TopicCounter
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.pipeline import Pipeline
from stream.counting.voters import Voters
from stream.store.store import Store, Stored

# A pass this quick leaves the workers little to catch up on after the switch.
_LAST_PASS_S = 5
_STALLED_S = 60


class Recount:
    def __init__(self, settings: Settings, topic: Topics, consumer: AIOKafkaConsumer) -> None:
        self.topic = topic
        self.sources = list(map(topic.source, topic.partitions))
        self._settings = settings
        self._consumer = consumer
        self._partitions = list(topic.partitions)
        consumer.assign(self._partitions)
        self._fetcher = Fetcher(consumer)

    async def deleted_records(self, starts: dict[str, int], since_ms: int) -> dict[str, int]:
        """For each source, the records that Kafka has deleted, if any may be since then."""
        first = await self._consumer.beginning_offsets(self._partitions)
        at_time = await self._consumer.offsets_for_times(dict.fromkeys(self._partitions, since_ms))
        deleted = {}
        for tp, offset in first.items():
            gone = offset - starts.get(self.topic.source(tp), 0)
            keeps_older = at_time[tp] is not None and at_time[tp].offset > offset
            if at_time[tp] is None:
                keeps_older = (await self._consumer.end_offsets([tp]))[tp] > offset
            if gone > 0 and not keeps_older:
                deleted[self.topic.source(tp)] = gone
        return deleted

    async def count(
        self, store: Store, target: Stored, voters: Voters, on_progress: Callable[[int, int], None]
    ) -> int:
        """Returns the number of messages read."""
        settings, topic = self._settings, self.topic
        analyzer = Analyzer(target.config, settings.entity_model)
        pipeline = await Pipeline.resume(store, target, analyzer, settings.settle, self.sources)
        counter = TopicCounter(
            pipeline, topic, frozenset(topic.partitions), settings, voters, DropLog(settings)
        )
        took_s = last_s = float("inf")
        while took_s > _LAST_PASS_S + settings.settle and took_s <= last_s:
            started, last_s = time.monotonic(), took_s
            await self._count_to_the_end(store, counter, on_progress)
            took_s = time.monotonic() - started
        return sum(buffer.tally.total() for buffer in pipeline.buffers.values())

    async def _count_to_the_end(
        self, store: Store, counter: TopicCounter, on_progress: Callable[[int, int], None]
    ) -> None:
        ends = await self._consumer.end_offsets(self._partitions)
        heard_at = time.monotonic()
        while any(counter.saved()[partition] < end for partition, end in ends.items()):
            await store.refresh()
            fetch = await self._fetcher.fetch(counter.positions())
            if any(piece.end != piece.start for piece in fetch.slices.values()):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at > _STALLED_S + self._settings.settle:
                raise UnavailableError("Kafka has stopped answering; the live counts are unchanged")
            await counter.count(fetch)
            on_progress(sum(counter.saved().values()), sum(ends.values()))


@asynccontextmanager
async def open_recount(settings: Settings) -> AsyncIterator[Recount]:
    topic = await asyncio.to_thread(Admin(settings).searches)
    consumer = new_consumer(settings)
    try:
        await consumer.start()
        yield Recount(settings, topic, consumer)
    except KafkaError as error:
        raise UnavailableError(f"Kafka at {settings.kafka} is unavailable: {error!r}") from None
    finally:
        await consumer.stop()
