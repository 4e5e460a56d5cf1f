"""All that we change in Faust and aiokafka, where neither has a setting for it.

An event costs Faust some 150 µs, more than all our work on a search, so its consumer is changed
to make one event of each batch. Offsets come from Redis, so Faust's own seeks and commits are off.
tests/kafka/test_faust_overrides.py fails when an upgrade leaves one of these without effect.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import partial
from typing import Any

import aiokafka.client
import faust
from aiokafka import AIOKafkaConsumer
from aiokafka.protocol.metadata import MetadataRequest
from faust.app.base import BootStrategy
from faust.serializers.codecs import Codec
from faust.transport.drivers import aiokafka as driver
from faust.types import TP, TopicT
from faust.types.tuples import ConsumerMessage

# By asking about a deleted topic, aiokafka would have the broker make one with a single partition
# and a short retention.
aiokafka.client.MetadataRequest = partial(MetadataRequest, allow_auto_topic_creation=False)


class KafkaConsumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def stop(self) -> None:
        """While a broker is away, aiokafka lets out the cancellation of its own fetches."""
        try:
            await super().stop()
        except asyncio.CancelledError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise


class Event[T]:
    """Holds a batch, since Faust would take a tuple or a mapping for one of its own models."""

    def __init__(self, batch: T, partition: tuple[str, int]) -> None:
        self.batch = batch
        # Faust passes on only events of a partition that is assigned to it. Any of them will do.
        self.partition = TP(*partition)


class _AsIs(Codec):
    def loads(self, s: Any) -> Any:
        return s


class _Thread(driver.AIOKafkaConsumerThread):
    app: BatchApp

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        return self.app.new_kafka_consumer()

    async def subscribe(self, topics: Iterable[str]) -> None:
        await super().subscribe(topics)
        self.app.is_subscribed = True

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self.app.on_positions_moved()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self.app.on_positions_moved()
        await super().on_partitions_assigned(assigned, generation_id)

    async def seek_to_committed(self) -> dict[TP, int]:
        return {}

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would report partitions without events of their own as stuck."""


class _Consumer(driver.Consumer):
    app: BatchApp

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, ConsumerMessage]]:
        event: Any = await self.app.next_event()
        if event:
            tp = event.partition
            fields = (tp.topic, tp.partition, 0, time.time(), 0, None, None, event, None, 0, 0, tp)
            yield tp, ConsumerMessage(*fields, generation_id=self.app.consumer_generation_id)


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class BatchApp(faust.App):
    """A Faust app that fetches for itself. A subclass gives the first three methods."""

    BootStrategy = _Boot
    consumer: _Consumer
    is_subscribed = False

    def new_kafka_consumer(self) -> KafkaConsumer:
        """Runs in the consumer's thread."""
        raise NotImplementedError

    def on_positions_moved(self) -> None:
        """Runs in the consumer's thread, at each rebalance."""
        raise NotImplementedError

    async def next_event(self) -> Event[Any] | None:
        """Faust asks again as soon as it has queued the answer for the agent."""
        raise NotImplementedError

    @property
    def takes_events(self) -> bool:
        return self.consumer.flow_active and not self.rebalancing

    def topic_of_events(self, *names: str) -> TopicT:
        return self.topic(*names, value_serializer=_AsIs(), acks=False)

    async def in_consumer_thread[T](self, call: Callable[..., Awaitable[T]], *arguments: Any) -> T:
        result: T = await self.consumer._thread.call_thread(call, *arguments)
        return result

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)
