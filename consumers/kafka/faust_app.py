"""The Faust application: one agent, whose events are whole fetches.

An event costs Faust some 150 µs, more than all our work on a search, so its consumer is changed
to make one event of each fetch. Offsets come from Redis, so Faust's own seeks and commits are off.
"""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from contextlib import suppress
from typing import Any

import faust
from aiokafka import AIOKafkaConsumer
from faust.app.base import BootStrategy
from faust.serializers.codecs import Codec
from faust.transport.drivers import aiokafka as driver
from faust.types import TP
from faust.types.tuples import ConsumerMessage

from consumers.kafka.admin import RefusedError, group_of
from consumers.kafka.fetcher import Fetch, Fetcher, new_consumer
from consumers.kafka.security import brokers_of
from consumers.kafka.worker import Worker
from consumers.upkeep import RETRY_S, warn_of
from stream.core.settings import Settings

_COMMIT_EVERY_S = 1
# Faust drops queued events in a rebalance, so the agent may never see the one we wait for.
_AGENT_WAIT_S = 1
# Waiting gathers searches into fewer writes, and at high rates merges their votes for a gram.
_SHORTEST_CYCLE_S = 0.05
_BUSY_CYCLE_S = 0.15
_BUSY_RECORDS = 200


def _cycle_after(fetch: Fetch) -> float:
    slices = fetch.slices.values()
    records = sum(len(piece.records) for piece in slices)
    if records < _BUSY_RECORDS:
        return _SHORTEST_CYCLE_S
    is_behind = any(piece.end < (piece.latest or 0) for piece in slices)
    return 0 if is_behind else _BUSY_CYCLE_S


class _Fetched:
    """Faust would take a tuple or a mapping for one of its own models."""

    def __init__(self, fetch: Fetch) -> None:
        self.fetch = fetch


class _AsIs(Codec):
    def loads(self, s: Any) -> Any:
        return s


class _Thread(driver.AIOKafkaConsumerThread):
    app: "QuerygramApp"
    fetcher: Fetcher
    is_subscribed = False

    def _create_worker_consumer(self, transport: Any) -> AIOKafkaConsumer:
        timeout_ms = int(self.app.settings.kafka_session_timeout * 1000)
        consumer = new_consumer(
            self.app.settings,
            group_id=self.app.conf.id,
            session_timeout_ms=timeout_ms,
            heartbeat_interval_ms=min(1_000, timeout_ms // 3),
        )
        self.fetcher = Fetcher(consumer)
        return consumer

    async def subscribe(self, topics: Iterable[str]) -> None:
        await super().subscribe(topics)
        self.is_subscribed = True

    async def fetch(self, wanted: dict[TP, int]) -> Fetch | RefusedError:
        """Faust would log an error that crosses threads, with its traceback."""
        try:
            return await self.fetcher.fetch(wanted)
        except RefusedError as error:
            return error

    async def on_partitions_revoked(self, revoked: set[TP]) -> None:
        self.fetcher.forget_positions()
        await super().on_partitions_revoked(revoked)

    async def on_partitions_assigned(self, assigned: set[TP], generation_id: int = 0) -> None:
        self.fetcher.forget_positions()
        await super().on_partitions_assigned(assigned, generation_id)

    async def seek_to_committed(self) -> dict[TP, int]:
        return {}

    def verify_event_path(self, now: float, tp: TP) -> None:
        """Faust would report partitions without events of their own as stuck."""


class _Consumer(driver.Consumer):
    app: "QuerygramApp"
    _thread: _Thread
    _fetched_at = _committed_at = _cycle_s = 0.0
    _has_read = False
    _committing: "asyncio.Task[None] | None" = None

    def _new_consumer_thread(self) -> _Thread:
        return _Thread(self, loop=self.loop, beacon=self.beacon)

    async def getmany(self, timeout: float) -> AsyncIterator[tuple[TP, ConsumerMessage]]:
        app, thread = self.app, self._thread
        # Each fetch starts where the agent's buffers end, so it waits for the one before.
        with suppress(TimeoutError):
            await asyncio.wait_for(app.agent_idle.wait(), _AGENT_WAIT_S)
        await asyncio.sleep(self._fetched_at + self._cycle_s - time.monotonic())
        self._fetched_at = time.monotonic()
        if self._fetched_at - self._committed_at > _COMMIT_EVERY_S:
            self._committed_at = self._fetched_at
            if not self._committing or self._committing.done():
                self._committing = asyncio.create_task(self.commit_saved())

        fetch = await thread.call_thread(thread.fetch, app.worker.positions())
        if isinstance(fetch, RefusedError):
            self._refused(fetch)
            await asyncio.sleep(RETRY_S)
            return
        self._has_read |= any(piece.latest is not None for piece in fetch.slices.values())
        self._cycle_s = _cycle_after(fetch)
        if not fetch.assigned:
            await app.worker.count(fetch)
        elif self.flow_active and not app.rebalancing:
            tp = TP(*min(fetch.assigned))
            app.agent_idle.clear()
            value: Any = _Fetched(fetch)
            yield (
                tp,
                ConsumerMessage(
                    *(tp.topic, tp.partition, 0, time.time(), 0, None, None, value, None, 0, 0, tp),
                    generation_id=app.consumer_generation_id,
                ),
            )

    async def check_group(self) -> None:
        """Faust fetches nothing until it has partitions, and so would never hear of a refusal."""
        thread = self._thread
        if not thread.is_subscribed:
            return
        if refusal := await thread.call_thread(thread.fetcher.refusal_to_join):
            self._refused(refusal)

    def _refused(self, refusal: RefusedError) -> None:
        """At the start it is a fault of setup. Later it may be someone's passing mistake."""
        (warn_of if self._has_read else self.app.fail)(refusal)

    async def commit_saved(self) -> None:
        if counter := self.app.worker.counter:
            await self._thread.call_thread(self._thread.fetcher.commit, counter.saved())


class _Transport(driver.Transport):
    Consumer = _Consumer


class _Boot(BootStrategy):
    enable_kafka_producer = False
    enable_web = False


class QuerygramApp(faust.App):
    BootStrategy = _Boot
    consumer: _Consumer

    def __init__(
        self, settings: Settings, worker: Worker, folder: str, fail: Callable[[Exception], None]
    ) -> None:
        super().__init__(
            group_of(settings),
            broker=[f"kafka://{broker}" for broker in brokers_of(settings)],
            datadir=folder,
            topic_allow_declare=False,
            topic_disable_leader=True,
            stream_buffer_maxsize=2,
            stream_wait_empty=False,
            stream_recovery_delay=0,
        )
        self.settings = settings
        self.worker = worker
        self.fail = fail
        self.agent_idle = asyncio.Event()
        self.agent_idle.set()
        searches = self.topic(*settings.topics, value_serializer=_AsIs(), acks=False)

        @self.agent(searches, name="querygram.count_searches")
        async def count_searches(fetches: AsyncIterable[_Fetched]) -> None:
            async for fetched in fetches:
                try:
                    await worker.count(fetched.fetch)
                except Exception as error:
                    # Faust would start the agent again and carry on past the lost searches.
                    return fail(error)
                self.agent_idle.set()

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker_consumer, self)
