"""Sends searches to a topic as they are needed, so that each is new when it is read."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from confluent_kafka import Producer

from benchmarks.workload import Search, message

# Longer than `settle` and two writes, so a worker never waits, but within the shortest window.
_BACKLOG_S = 8
_STEP_S = 0.2
_PATIENCE_S = 90


class Feeder:
    """With `segments`, each user keeps to one of them."""

    def __init__(
        self,
        address: str,
        topic: str,
        searches: Iterable[Search] = (),
        segments: Sequence[str] = (),
    ) -> None:
        self._producer = Producer(
            {"bootstrap.servers": address, "queue.buffering.max.messages": 0, "log_level": 3}
        )
        self._topic = topic
        self._segments = segments
        self._searches = iter(searches)
        self._progress: deque[tuple[float, int]] = deque(maxlen=round(_BACKLOG_S / _STEP_S))
        self._advanced = time.monotonic()
        self.sent = 0

    def send(self, searches: Iterable[Search], time_ms: int = 0) -> None:
        """Keyed by user. Their Kafka timestamp is `time_ms`, or else now."""
        for user, query in searches:
            segment = self._segments[user % len(self._segments)] if self._segments else None
            self._producer.produce(
                self._topic, message(user, query, segment), b"u%d" % user, timestamp=time_ms
            )
            self.sent += 1
        self._producer.poll(0)

    def send_next(self, count: float, time_ms: int = 0) -> None:
        self.send(islice(self._searches, max(0, int(count))), time_ms)

    def keep_busy(self, read: Callable[[], int], backlog: int, until: Callable[[], bool]) -> None:
        """Keeps a few seconds of work, and at least `backlog` searches, ahead of the reader."""
        sent_at = time.monotonic() - _STEP_S
        while not until():
            now, done = time.monotonic(), read()
            if self._progress and done > self._progress[-1][1]:
                self._advanced = now
            elif now - self._advanced > _PATIENCE_S:
                raise TimeoutError(f"stuck at {done} of the {self.sent} searches in {self._topic}")
            self._progress.append((now, done))
            then, before = self._progress[0]
            per_s = (done - before) / max(now - then, _BACKLOG_S)
            missing = done + max(backlog, per_s * _BACKLOG_S) - self.sent
            # Evenly, as a crowd would: searches that arrive in one lump also settle in one.
            self.send_next(min(missing, (1.25 * per_s + backlog / 2) * (now - sent_at)))
            sent_at = now
            time.sleep(_STEP_S)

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

    def __enter__(self) -> "Feeder":
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.flush(30)


def after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() >= deadline
