"""What a worker does with each fetch, and how it finds its place again after any fault."""

import asyncio
import logging
import secrets
import time

from aiokafka import TopicPartition

from consumers.drops import DropLog
from consumers.kafka.admin import Admin, MissingTopicError, Topics
from consumers.kafka.fetcher import Fetch
from consumers.kafka.retention import RetentionWatch
from consumers.kafka.topic_counter import TopicCounter
from consumers.metrics import declared as metrics
from consumers.metrics.counting import observe_written
from consumers.upkeep import RETRY_S, keep_store, repeat, warn_of
from consumers.worker_settings import note_how_workers_read
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.counting.analyzer import Analyzer
from stream.counting.kept_files import restore_files
from stream.counting.pipeline import Pipeline, Written
from stream.counting.voters import Voters
from stream.store import activity
from stream.store.store import Store

log = logging.getLogger(__name__)

_RULES_EVERY_S = 0.2
_REPORT_EVERY_S = 0.5
_TOPIC_EVERY_S = 2
_RETENTION_EVERY_S = 60
_SILENT_S = 60
_DRAIN_S = 10
_FILES_EVERY_S = 1
_STARTING = "it is starting"


class Worker:
    def __init__(self, store: Store, settings: Settings, voters: Voters, admin: Admin) -> None:
        self.counter: TopicCounter | None = None
        # Why nothing can be counted just now.
        self._problem: str | None = _STARTING
        self._kafka_problem: str | None = None
        self._store = store
        self._settings = settings
        self._voters = voters
        self._admin = admin
        self._name = secrets.token_hex(6)
        self._topic: Topics | None = None
        self._config = store.stored.config
        self._analyzer = Analyzer(self._config, settings.entity_model)
        self._drops = DropLog(settings)
        self._active_at = time.monotonic()
        self._lag = 0
        self._retention = RetentionWatch(admin, settings.topics)

    @property
    def has_fetched(self) -> bool:
        """Whether fetches arrive, and can be counted."""
        return not self._why_not_counting()

    def is_alive(self) -> bool:
        """Whether fetches are being dealt with. Waiting for Redis counts."""
        return time.monotonic() - self._active_at < _SILENT_S

    def positions(self) -> dict[TopicPartition, int]:
        self._active_at = time.monotonic()
        return self.counter.positions() if self.counter else {}

    async def count(self, fetch: Fetch) -> None:
        try:
            if self.counter and self._is_current(self.counter, fetch):
                await self.counter.count(fetch)
                # Until something has been written, Redis may still refuse it.
                if self._problem == _STARTING:
                    self._problem = None
            else:
                await self._resume(fetch.assigned)
        except UnavailableError as error:
            warn_of(error)
            self._problem = str(error)
            self._note_lag()
            if self.counter:
                metrics.rewinds.inc()
            self.counter = None
            await asyncio.sleep(RETRY_S)

    async def keep(self) -> None:
        """All that goes on beside the counting."""
        await asyncio.gather(
            keep_store(self._store),
            repeat(self._store.refresh, _RULES_EVERY_S),
            repeat(self._restore_files, _FILES_EVERY_S),
            repeat(self._report, _REPORT_EVERY_S),
            repeat(self._watch_topic, _TOPIC_EVERY_S),
            repeat(self._watch_retention, _RETENTION_EVERY_S),
        )

    async def drain(self) -> None:
        """Go on until all that has been read is in Redis, then sign off."""
        counter = self.counter
        read = counter.positions() if counter else {}
        deadline = time.monotonic() + min(self._settings.settle, _DRAIN_S) + _DRAIN_S
        while counter and counter is self.counter and time.monotonic() < deadline:
            if all(counter.saved()[partition] >= offset for partition, offset in read.items()):
                break
            await asyncio.sleep(0.02)

    async def sign_off(self) -> None:
        self.counter = None
        try:
            await activity.report_worker(self._store.connection, self._name, None)
        except UnavailableError as error:
            log.warning("%s", error)

    def _is_current(self, counter: TopicCounter, fetch: Fetch) -> bool:
        stored = counter.pipeline.stored
        return (
            counter.partitions == fetch.assigned
            and counter.topic == self._topic
            and (stored.generation, stored.config)
            == (self._store.stored.generation, self._store.stored.config)
        )

    async def _resume(self, partitions: frozenset[TopicPartition]) -> None:
        self.counter = None
        topic = self._topic
        if not partitions or not topic:
            self._lag, self._problem = 0, None
            return
        # After a wipe this puts the rules back before any vote.
        await self._store.refresh()
        await self._voters.claim(self._store)
        await note_how_workers_read(self._store, self._settings)
        stored = self._store.stored
        if stored.config != self._config:
            log.warning("the counts have new settings, which this worker now follows")
            self._config = stored.config
            self._analyzer = Analyzer(stored.config, self._settings.entity_model)
        sources = map(topic.source, partitions)
        pipeline = await Pipeline.resume(
            self._store, stored, self._analyzer, self._settings.settle, sources, self._written
        )
        self.counter = TopicCounter(
            pipeline, topic, partitions, self._settings, self._voters, self._drops
        )

    def _written(self, written: Written) -> None:
        self._problem = None
        observe_written(written)
        self._drops.count(written.tally)

    def _why_not_counting(self) -> str | None:
        return self._problem or self._kafka_problem or (None if self.is_alive() else "it is stuck")

    async def _restore_files(self) -> None:
        await restore_files(self._store, self._store.stored, self._settings.entity_model)

    def _note_lag(self) -> None:
        """The last one known stands while the worker finds its place again."""
        if self.counter and (lag := self.counter.lag()) is not None:
            self._lag = lag
        metrics.lag.set(self._lag)

    async def _report(self) -> None:
        self._note_lag()
        settings, connection = self._settings, self._store.connection
        problem = self._why_not_counting()
        report = activity.WorkerReport(
            settings.kafka or "",
            settings.topic,
            self._lag,
            self._store.clock_ms(),
            None if problem == _STARTING else problem,
        )
        await activity.report_worker(connection, self._name, report)
        await self._drops.save(connection)

    async def _watch_topic(self) -> None:
        longest_s = self._store.stored.config.windows_s[-1]
        try:
            self._topic = await asyncio.to_thread(self._admin.searches, longest_s)
        except UnavailableError as error:
            self._kafka_problem = str(error)
            if isinstance(error, MissingTopicError):
                # Or the next topic of that name would be read from this one's offsets.
                self._topic = None
            raise
        self._kafka_problem = None

    async def _watch_retention(self) -> None:
        await asyncio.to_thread(self._retention.check, self._store.stored.config.windows_s[-1])
