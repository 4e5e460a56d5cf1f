"""Ways to send searches, all keyed by user: live, from packed batches, and as a backlog."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any, Self

from aiokafka import AIOKafkaProducer
from confluent_kafka import Producer

from benchmarks.workload import Search, key, message

# Each with its partition.
Batches = list[tuple[int, Any]]
STAMPED_BY_BROKER = {"message.timestamp.type": "LogAppendTime"}
# Longer than `settle` and two writes, so a worker never waits, but within the shortest window.
_BACKLOG_S = 8
_STEP_S = 0.25
_PATIENCE_S = 90
_BATCH_BYTES = 128 * 1024
_PRODUCER = {"queue.buffering.max.messages": 0, "log_level": 3}
# A backlog's timestamps are those of a crowd that searches at this rate.
_CROWD_PER_MS = 50
# It begins this long ago, so that it is neither ahead of the clock nor outside the hour's window.
_CROWD_AGE_S = 30 * 60


class _Feeder:
    def __init__(self) -> None:
        self.sent = 0
        # When, and how many had been read.
        self._progress: deque[tuple[float, int]] = deque(maxlen=round(_BACKLOG_S / _STEP_S))
        self._advanced_at = time.monotonic()

    def send_next(self, count: float) -> None:
        raise NotImplementedError

    def keep_busy(self, read: Callable[[], int], backlog: int, until: Callable[[], bool]) -> None:
        """Keeps a few seconds of work, and at least `backlog` searches, ahead of the reader."""
        progress, sent_at = self._progress, time.monotonic() - _STEP_S
        while not until():
            now, done = time.monotonic(), read()
            if progress and done > progress[-1][1]:
                self._advanced_at = now
            elif now - self._advanced_at > _PATIENCE_S:
                raise TimeoutError(f"stuck at {done} of {self.sent} searches")
            progress.append((now, done))
            then, before = progress[0]
            per_s = (done - before) / max(now - then, _BACKLOG_S)
            missing = done + max(backlog, per_s * _BACKLOG_S) - self.sent
            # Evenly, as a crowd would: searches that arrive in one lump also settle in one.
            self.send_next(min(missing, (1.25 * per_s + backlog / 2) * (now - sent_at)))
            sent_at = now
            time.sleep(_STEP_S)


class Feeder(_Feeder):
    """Makes each message as it is needed. With `segments`, each user keeps to one of them."""

    def __init__(
        self,
        address: str,
        topic: str,
        searches: Iterable[Search] = (),
        segments: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._producer = Producer({"bootstrap.servers": address, **_PRODUCER})
        self._topic = topic
        self._segments = segments
        self._searches = iter(searches)

    def send(self, searches: Iterable[Search], time_ms: int = 0) -> None:
        """Their Kafka timestamp is `time_ms`, or else now."""
        for user, query in searches:
            segment = self._segments[user % len(self._segments)] if self._segments else None
            self._producer.produce(
                self._topic, message(user, query, segment), key(user), timestamp=time_ms
            )
            self.sent += 1
        self._producer.poll(0)

    def send_next(self, count: float, time_ms: int = 0) -> None:
        self.send(islice(self._searches, max(0, int(count))), time_ms)

    def keep_pace(self, per_s: float, until: Callable[[], bool]) -> None:
        start, before = time.monotonic(), self.sent
        while not until():
            self.send_next(before + per_s * (time.monotonic() - start) - self.sent)
            time.sleep(0.01)

    @contextmanager
    def pacing(self, per_s: float) -> Iterator[None]:
        """Keeps the pace in the background."""
        done = threading.Event()
        thread = threading.Thread(target=self.keep_pace, args=(per_s, done.is_set))
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.flush(30)


def pack(searches: Iterable[Search], partitions: int) -> Batches:
    async def batches() -> Batches:
        producer, full = AIOKafkaProducer(max_batch_size=_BATCH_BYTES), []
        filling = [producer.create_batch() for _ in range(partitions)]
        for user, query in searches:
            place, name, value = user % partitions, key(user), message(user, query)
            while not filling[place].append(timestamp=0, key=name, value=value):
                full.append((place, filling[place]))
                filling[place] = producer.create_batch()
        await producer.stop()
        return full

    return asyncio.run(batches())


class BatchFeeder(_Feeder):
    """Sends packed batches round and round, which takes little CPU from what is being timed.

    The topic must be STAMPED_BY_BROKER.
    """

    def __init__(self, address: str, topic: str, batches: Batches) -> None:
        super().__init__()
        self._address, self._topic, self._batches = address, topic, cycle(batches)
        self._runner = asyncio.Runner()
        self._due = 0.0

    def send_next(self, count: float) -> None:
        self._due += max(0, count)
        self._runner.run(self._send_due())

    async def _send_due(self) -> None:
        deliveries = []
        while self.sent < self._due:
            place, batch = next(self._batches)
            deliveries.append(await self._producer.send_batch(batch, self._topic, partition=place))
            self.sent += batch.record_count()
        await asyncio.gather(*deliveries)

    async def _start(self) -> None:
        self._producer = AIOKafkaProducer(bootstrap_servers=self._address)
        await self._producer.start()

    def __enter__(self) -> Self:
        self._runner.run(self._start())
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.run(self._producer.stop())
        self._runner.close()


class Backlog:
    """Writes searches in a transaction, so that none is read until all are there."""

    def __init__(self, address: str, topic: str, partitions: int) -> None:
        self._producer = Producer(
            {
                "bootstrap.servers": address,
                "transactional.id": topic,
                "transaction.timeout.ms": 900_000,
                "linger.ms": 100,
                "batch.size": _BATCH_BYTES,
                **_PRODUCER,
            }
        )
        self._producer.init_transactions(60)
        self._topic, self._partitions = topic, partitions
        self._start_ms = int(time.time() - _CROWD_AGE_S) * 1000
        self.sent = 0

    def write(self, searches: Iterable[Search]) -> None:
        self._producer.begin_transaction()
        for user, query in searches:
            self._producer.produce(
                self._topic,
                message(user, query),
                key(user),
                user % self._partitions,
                timestamp=self._start_ms + self.sent // _CROWD_PER_MS,
            )
            self.sent += 1
            if self.sent % 100_000 == 0:
                self._producer.flush()
        self._producer.flush()

    def release(self) -> None:
        self._producer.commit_transaction()


def after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline
