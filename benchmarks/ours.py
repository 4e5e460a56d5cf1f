"""querygram as it runs in production: a worker, an endpoint and a Redis, each its own process."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

import httpx
import numpy as np
import psutil

from benchmarks.feeder import Feeder
from benchmarks.rig import Rig
from benchmarks.usage import Stopwatch, cpu_s
from benchmarks.workload import Search
from tests.support.ports import HOST, free_port
from tests.support.prometheus import totals
from tests.support.redis_servers import BINARIES, RedisServer
from tests.support.server_process import ServerProcess, answers, wait_until

NAME = "querygram"
BACKLOG = 30_000
QUERYGRAM = Path(sys.executable).with_name("querygram")


def environment(settings: dict[str, object]) -> dict[str, str]:
    """These settings, and none from the shell."""
    variables = {f"QUERYGRAM_{name.upper()}": str(value) for name, value in settings.items()}
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    return kept | variables


class Program(ServerProcess):
    def __init__(self, directory: Path, command: str, settings: dict[str, object]) -> None:
        port = free_port()
        self.url = f"http://{HOST}:{port}"
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        settings = {**settings, "worker_port" if command == "worker" else "port": port}
        super().__init__(
            directory,
            [QUERYGRAM, command],
            self._is_up,
            environment(settings),
        )

    def start(self, timeout_s: float = 600) -> Self:
        """An endpoint is slow to load the largest store."""
        return super().start(timeout_s)

    def _is_up(self) -> bool:
        """Connections go only to processes that have started, so wait until all are quiet."""
        if not answers(f"{self.url}/readyz"):
            return False
        before = cpu_s(self.pid)
        time.sleep(0.5)
        return cpu_s(self.pid) - before < 0.2

    @property
    def builder(self) -> psutil.Process:
        return psutil.Process(
            int(re.findall(r"builder is process (\d+)", self.log.read_text())[-1])
        )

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
            "token": secrets.token_hex(),
            **settings,
        }
        self._last_read = 0
        self.worker = Program(rig.folder(), "worker", self._settings)
        self.endpoint = Program(rig.folder(), "serve", self._settings)
        self.endpoint.http.headers["authorization"] = f"Bearer {self._settings['token']}"

    @property
    def servers(self) -> dict[str, ServerProcess]:
        """The endpoint's figures include its builder's."""
        return {"worker": self.worker, "Redis": self.redis, "endpoint": self.endpoint}

    def restart_worker(self, **settings: object) -> None:
        self.worker.stop()
        self.worker = Program(self._rig.folder(), "worker", self._settings | settings).start()

    def command(self, *arguments: object) -> None:
        command = [QUERYGRAM, *map(str, arguments)]
        own = environment(self._settings)
        subprocess.run(command, cwd=self._rig.folder(), env=own, check=True, stdout=subprocess.PIPE)

    def catch_up(self) -> None:
        """Returns once lookups show all that Redis holds."""
        wait_until(lambda: self.endpoint.http.get("/top").is_success, "the builder", 900)

    def feeder(self, searches: Iterable[Search] = (), segments: Sequence[str] = ()) -> Feeder:
        return Feeder(self._rig.kafka.address, self._topic, searches, segments)

    @contextmanager
    def searched(self, per_s: float, segments: Sequence[str] = ()) -> Iterator[None]:
        """Within this the counts are changing, and afterwards they are at rest again."""
        before = self.read()
        with self.feeder(self._rig.further_searches, segments) as feeder, feeder.pacing(per_s):
            wait_until(lambda: self.read() > before, "the counts to change")
            yield
        wait_until(lambda: self.read() >= before + feeder.sent, "the last searches", 300)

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

    def fill(
        self, searches: Iterable[Search], total: int, segments: Sequence[str] = ()
    ) -> dict[str, float]:
        """Counts `total` searches, and says what each cost."""
        empty, before = self.used_memory(), self.read()
        stopwatch = Stopwatch(self.servers)
        done, times_s = [0], [0.0]

        def read() -> int:
            if (now := self.read() - before) > done[-1]:
                done.append(now)
                times_s.append(stopwatch.elapsed_s())
            return now

        with self.feeder(islice(searches, total), segments) as feeder:
            feeder.keep_busy(read, BACKLOG, self.has_read(before + total))
        # Without the start, while the feeder speeds up, and the end, while the last ones settle.
        start_s, end_s = np.interp([0.3 * total, 0.9 * total], done, times_s)
        return {
            "searches/s": 0.6 * total / (end_s - start_s),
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
        ours.worker.start()
        try:
            with ours.endpoint:
                yield ours
        finally:
            ours.worker.stop()
