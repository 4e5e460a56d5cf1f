"""querygram as it runs in production: a worker, an endpoint and a Redis, each its own process."""

import os
import secrets
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

import httpx

from benchmarks.feeder import Feeder
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch
from benchmarks.workload import Search
from tests.support.ports import HOST, free_port
from tests.support.prometheus import totals
from tests.support.redis_servers import BINARIES, RedisServer
from tests.support.server_process import ServerProcess, answers

NAME = "querygram"
BACKLOG = 30_000
QUERYGRAM = Path(sys.executable).with_name("querygram")


def environment(settings: dict[str, object]) -> dict[str, str]:
    """These settings, and none from the shell."""
    variables = {f"QUERYGRAM_{name.upper()}": str(value) for name, value in settings.items()}
    return {"PATH": os.environ["PATH"], **variables}


class Program(ServerProcess):
    def __init__(self, directory: Path, command: str, settings: dict[str, object]) -> None:
        port = free_port()
        self.url = f"http://{HOST}:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        settings = {**settings, "worker_port" if command == "worker" else "port": port}
        super().__init__(
            directory,
            [QUERYGRAM, command],
            # Many times over, to reach each of its processes.
            lambda: all(answers(f"{self.url}/readyz") for _ in range(30)),
            environment(settings),
        )

    def start(self, timeout_s: float = 600) -> Self:
        """An endpoint is slow to load the largest store."""
        return super().start(timeout_s)

    def metrics(self) -> Counter[str]:
        return totals(self.http.get("/metrics").raise_for_status().text)

    def suggest(self, text: str) -> list[str]:
        answer = self.http.get("/suggest", params={"q": text}).raise_for_status()
        return [suggestion["text"] for suggestion in answer.json()["suggestions"]]


class Ours:
    def __init__(self, rig: Rig, topic: str, redis: RedisServer, settings: dict) -> None:
        self._rig, self._topic, self.redis = rig, topic, redis
        self._settings = {
            "kafka": rig.kafka.address,
            "topic": topic,
            "redis_url": redis.url,
            "voter_key": secrets.token_hex(),
            **settings,
        }
        self._last_read = 0
        self.worker = Program(rig.folder(), "worker", self._settings)
        self.endpoint = self.new_endpoint(processes=1)
        self.servers = {"worker": self.worker, "Redis": redis, "endpoint": self.endpoint}

    def new_endpoint(self, processes: int) -> Program:
        return Program(self._rig.folder(), "serve", {**self._settings, "processes": processes})

    def feeder(self, searches: Iterable[Search] = ()) -> Feeder:
        return Feeder(self._rig.kafka.address, self._topic, searches)

    def read(self) -> int:
        metrics = self.worker.metrics()
        ends = (metrics[f"querygram_searches_{end}_total"] for end in ("counted", "dropped"))
        self._last_read = int(sum(ends))
        return self._last_read

    def has_read(self, searches: int) -> Callable[[], bool]:
        return lambda: self._last_read >= searches

    def counted_share(self) -> float:
        return self.worker.metrics()["querygram_searches_counted_total"] / self.read()

    def used_memory(self) -> int:
        return self.redis.client.info("memory")["used_memory"]

    def fill(self, searches: Iterable[Search], total: int) -> dict[str, float]:
        """Counts `total` searches, and says what each cost."""
        empty = self.used_memory()
        stopwatch = Stopwatch(self.servers)
        with self.feeder(islice(searches, total)) as feeder:
            feeder.keep_busy(self.read, BACKLOG, until=self.has_read(total))
        return {
            "searches/s": total / stopwatch.elapsed_s(),
            **with_total(stopwatch.cpu_us_each(total)),
            "Redis B/search": (self.used_memory() - empty) / total,
            "counted share": self.counted_share(),
        }


def with_total(costs: dict[str, float]) -> dict[str, float]:
    return {"CPU µs": costs["worker CPU µs"] + costs["Redis CPU µs"], **costs}


def windows(windows_s: Iterable[int]) -> str:
    return ",".join(f"{seconds}s" for seconds in windows_s)


def new_redis(rig: Rig) -> RedisServer:
    arguments = ["--appendonly", "yes" if rig.append_only else "no"]
    return RedisServer(rig.folder(), BINARIES[rig.redis], arguments)


@contextmanager
def running(rig: Rig, **settings: object) -> Iterator[Ours]:
    """A new system on a new topic, with every setting at its default but those given."""
    with rig.topic() as topic, new_redis(rig) as redis:
        rig.results.about["Redis"] = redis.client.info("server")["redis_version"]
        ours = Ours(rig, topic, redis, settings)
        with ours.worker, ours.endpoint:
            yield ours
