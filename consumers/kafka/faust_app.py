"""The Faust application: one agent, whose events are whole fetches."""

import asyncio
import time
from collections.abc import AsyncIterable, Callable
from contextlib import suppress

from aiokafka import TopicPartition

from consumers.kafka.admin import RefusedError, group_of
from consumers.kafka.faust_overrides import BatchApp, Event, KafkaConsumer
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
    return 0 if fetch.is_behind() else _BUSY_CYCLE_S


class QuerygramApp(BatchApp):
    # Faust has a `_fetcher` of its own.
    _partition_fetcher: Fetcher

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
        self._settings = settings
        self._worker = worker
        self._fail = fail
        self._fetched_at = self._committed_at = self._cycle_s = 0.0
        self._has_read = False
        self._committing: asyncio.Task[None] | None = None
        self._agent_idle = asyncio.Event()
        self._agent_idle.set()

        @self.agent(self.topic_of_events(*settings.topics), name="querygram.count_searches")
        async def count_searches(events: AsyncIterable[Event[Fetch]]) -> None:
            async for event in events:
                try:
                    await worker.count(event.batch)
                except Exception as error:
                    # Faust would start the agent again and carry on past the lost searches.
                    return fail(error)
                self._agent_idle.set()

    def new_kafka_consumer(self) -> KafkaConsumer:
        timeout_ms = int(self._settings.kafka_session_timeout * 1000)
        consumer = new_consumer(
            self._settings,
            group_id=self.conf.id,
            session_timeout_ms=timeout_ms,
            heartbeat_interval_ms=min(1_000, timeout_ms // 3),
        )
        self._partition_fetcher = Fetcher(consumer)
        return consumer

    def on_positions_moved(self) -> None:
        self._partition_fetcher.forget_positions()

    async def next_event(self) -> Event[Fetch] | None:
        # Each fetch starts where the agent's buffers end, so it waits for the one before.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._agent_idle.wait(), _AGENT_WAIT_S)
        await asyncio.sleep(self._fetched_at + self._cycle_s - time.monotonic())
        self._fetched_at = time.monotonic()
        if self._fetched_at - self._committed_at > _COMMIT_EVERY_S:
            self._committed_at = self._fetched_at
            if not self._committing or self._committing.done():
                self._committing = asyncio.create_task(self.commit_saved())

        fetch = await self.in_consumer_thread(self._fetch, self._worker.positions())
        if isinstance(fetch, RefusedError):
            self._refused(fetch)
            await asyncio.sleep(RETRY_S)
            return None
        self._has_read |= any(piece.latest is not None for piece in fetch.slices.values())
        self._cycle_s = _cycle_after(fetch)
        if not fetch.assigned:
            await self._worker.count(fetch)
        elif self.takes_events:
            self._agent_idle.clear()
            return Event(fetch, min(fetch.assigned))
        return None

    async def check_group(self) -> None:
        """Faust fetches nothing until it has partitions, and so would never hear of a refusal."""
        if not self.is_subscribed:
            return
        if refusal := await self.in_consumer_thread(self._partition_fetcher.refusal_to_join):
            self._refused(refusal)

    async def commit_saved(self) -> None:
        if counter := self._worker.counter:
            await self.in_consumer_thread(self._partition_fetcher.commit, counter.saved())

    async def _fetch(self, wanted: dict[TopicPartition, int]) -> Fetch | RefusedError:
        """Faust would log an error that crosses threads, with its traceback."""
        try:
            return await self._partition_fetcher.fetch(wanted)
        except RefusedError as error:
            return error

    def _refused(self, refusal: RefusedError) -> None:
        """At the start it is a fault of setup. Later it may be someone's passing mistake."""
        (warn_of if self._has_read else self._fail)(refusal)
