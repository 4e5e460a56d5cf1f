"""querygram as it runs in production: workers, an endpoint with its builder, and a Redis."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.feeder import Feeder
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch, cpu_s
from benchmarks.workload import Search
from consumers.kafka.admin import group_of
from stream.core.settings import Settings
from stream.store.keys import shard_keys
from tests.support.deployment import Deployment
from tests.support.redis_servers import BINARIES, RedisServer
from tests.support.server_process import wait_until

NAME = "querygram"
# The least that a live feeder keeps ahead of each worker, which gathers large writes when behind.
BACKLOG = 150_000
# Parsing the whole page, several times a second, would take CPU from the workers.
_DEALT_WITH = re.compile(r"^querygram_searches_(counted|dropped)_total\S* (\S+)$", re.MULTILINE)


class Ours:
    def __init__(self, rig: Rig, deployment: Deployment, redis: RedisServer, workers: int) -> None:
        self._rig, self._deployment, self.redis = rig, deployment, redis
        self.topic = deployment.topic
        self._start_workers(workers)
        self.endpoint = deployment.endpoint()
        wait_until(self._is_quiet, "the endpoint's processes to start")
        self._empty_bytes = self.used_memory()

    def _start_workers(self, count: int, *flags: object) -> None:
        self.workers = [self._deployment.worker(*flags, wait=False) for _ in range(count)]
        wait_until(self._all_have_partitions, "the workers to start", 180)

    def _all_have_partitions(self) -> bool:
        time.sleep(0.3)
        if not all(worker.is_ready() for worker in self._living_workers()):
            return False
        name = group_of(Settings(topic=self.topic))
        members = self._rig.kafka.admin.describe_consumer_groups([name])[name].result().members
        return sum(bool(m.assignment.topic_partitions) for m in members) == len(self.workers)

    def _living_workers(self) -> Iterator:
        for worker in self.workers:
            if not worker.running:
                raise RuntimeError(f"a worker stopped:\n{worker.log.read_text()[-3000:]}")
            yield worker

    def _is_quiet(self) -> bool:
        """Connections go only to processes that have started."""
        before = cpu_s([self.endpoint.pid])
        time.sleep(0.5)
        return cpu_s([self.endpoint.pid]) - before < 0.2

    @property
    def parts(self) -> dict[str, list[int]]:
        """Process ids. The builder is a child of the endpoint."""
        workers = [worker.pid for worker in self.workers]
        return {
            "workers": workers,
            "Redis": [self.redis.pid],
            "builder and endpoint": [self.endpoint.pid],
        }

    def restart_workers(self, *flags: object) -> None:
        for worker in self.workers:
            worker.stop()
        self._start_workers(len(self.workers), *flags)

    def command(self, name: str, *arguments: object) -> None:
        self._deployment.querygram(name, *arguments)

    def catch_up(self) -> None:
        """Returns once lookups show all that Redis holds."""
        wait_until(lambda: self.endpoint.request("GET", "/top").is_success, "the builder", 900)

    def feeder(self, searches: Iterable[Search] = (), segments: Sequence[str] = ()) -> Feeder:
        return Feeder(self._rig.kafka.address, self.topic, searches, segments)

    @contextmanager
    def searched(self, per_s: float, segments: Sequence[str] = ()) -> Iterator[None]:
        """Within this the counts are changing, and afterwards they are at rest again."""
        before = self.read()
        with self.feeder(self._rig.further_searches, segments) as feeder, feeder.pacing(per_s):
            wait_until(lambda: self.read() > before, "the counts to change")
            yield
        wait_until(lambda: self.read() >= before + feeder.sent, "the last searches", 300)

    def read(self) -> int:
        """The searches that are in Redis, or were dropped."""
        return self._dealt_with().total()

    def _dealt_with(self) -> Counter[str]:
        pages = "".join(worker.metrics_page() for worker in self._living_workers())
        searches: Counter[str] = Counter()
        for fate, number in _DEALT_WITH.findall(pages):
            searches[fate] += int(float(number))
        return searches

    def counted_share(self) -> float:
        searches = self._dealt_with()
        return searches["counted"] / searches.total()

    def used_memory(self) -> int:
        return self.redis.client.info("memory")["used_memory"]

    def stored_bytes(self) -> int:
        return self.used_memory() - self._empty_bytes

    def wait_for_rest(self) -> None:
        """Until the feeds, which hold the last seconds' changes, are gone."""
        feeds = [keys.feed for keys in shard_keys(0)]
        wait_until(lambda: not self.redis.client.exists(*feeds), "the feeds to empty")

    def appended_bytes(self) -> int:
        """All that Redis's own thread has written, but its replies. A child does the rewrites."""
        replies = self.redis.client.info("stats")["total_net_output_bytes"]
        counters = Path(f"/proc/{self.redis.pid}/task/{self.redis.pid}/io").read_text()
        return int(re.findall(r"wchar: (\d+)", counters)[0]) - replies

    def fill(
        self, searches: Iterable[Search], total: int, segments: Sequence[str] = ()
    ) -> dict[str, float]:
        """Counts `total` searches, and says what each cost."""
        empty, before = self.used_memory(), self.read()
        stopwatch = Stopwatch(self.parts)
        done, times_s = [0], [0.0]

        def read() -> int:
            if (now := self.read() - before) > done[-1]:
                done.append(now)
                times_s.append(stopwatch.elapsed_s())
            return now

        with self.feeder(islice(searches, total), segments) as feeder:
            feeder.keep_busy(read, BACKLOG, lambda: done[-1] >= total)
        # Without the start, while the feeder speeds up, and the end, while the last ones settle.
        start_s, end_s = np.interp([0.3 * total, 0.9 * total], done, times_s)
        costs = stopwatch.cpu_us_each(total)
        return {
            "searches/s": 0.6 * total / (end_s - start_s),
            "CPU µs": sum(costs.values()),
            **costs,
            "Redis B/search": (self.used_memory() - empty) / total,
            "counted share": self.counted_share(),
        }


def windows_flag(windows_s: Iterable[int]) -> list[str]:
    return ["--windows", ",".join(f"{seconds}s" for seconds in windows_s)]


def new_redis(rig: Rig) -> RedisServer:
    arguments = ["--appendonly", "yes" if rig.append_only else "no", "--rdbcompression", "no"]
    return RedisServer(rig.folder(), BINARIES[rig.redis], arguments)


@contextmanager
def running(
    rig: Rig, *flags: object, workers: int = 1, topic_config: dict[str, str] | None = None
) -> Iterator[Ours]:
    """A new system on a new topic, with every setting at its default but those in `flags`."""
    flags = ("--kafka-session-timeout", Settings().kafka_session_timeout, *flags)
    topic = {"partitions": rig.partitions, "topic_config": topic_config}
    with (
        new_redis(rig) as redis,
        Deployment(rig.folder(), rig.kafka, redis.url, *flags, **topic) as deployment,
    ):
        rig.results.about["Redis"] = redis.client.info("server")["redis_version"]
        yield Ours(rig, deployment, redis, workers)
    rig.delete_topics(deployment.topic)
