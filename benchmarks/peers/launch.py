"""Starts the stream processors that we compare with, and checks their answers."""

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from benchmarks.feeder import Feeder
from benchmarks.peers.job import grams
from benchmarks.rig import CORES, PARTITIONS, Rig
from tests.support.apache_kafka import QUIET
from tests.support.installed import CACHE
from tests.support.maven import class_path
from tests.support.server_process import ServerProcess, wait_until

_HERE = Path(__file__).parent
_QUIX_VERSION = "3.28.1"
_QUIX_PROCESSES = min(CORES, PARTITIONS)
_HOUR_S = 3600
_SAMPLE = 1_500
_STREAMS = "Kafka Streams 4.4.0"


def _faust() -> list[object]:
    return [sys.executable, "-m", "benchmarks.peers.faust_table"]


def _quix() -> list[object]:
    # In an environment of its own, since it pins another confluent-kafka than ours.
    environment = CACHE / f"quixstreams-{_QUIX_VERSION}"
    python = environment / "bin" / "python"
    if not (environment / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        install = ["-m", "pip", "install", "--quiet", f"quixstreams=={_QUIX_VERSION}"]
        subprocess.run([python, *install], check=True)
        (environment / "installed").touch()
    return [python, "-m", "benchmarks.peers.quix_window"]


def _kafka_streams() -> list[object]:
    jvm = ["-Xms6g", "-Xmx16g", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages", QUIET]
    return ["java", *jvm, "-cp", class_path(_HERE / "kafka_streams"), "CountGrams"]


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[], list[object]]
    mode: str = "tumbling"
    processes: int = 1

    @property
    def slides(self) -> bool:
        return self.mode != "tumbling"

    @property
    def backlog(self) -> int:
        return 30_000 if self.command is _kafka_streams else 2_000


PEERS = {
    "streams": Peer(f"{_STREAMS}, votes in hash maps", _kafka_streams, "heap"),
    "streams-store": Peer(f"{_STREAMS}, votes in its in-memory store", _kafka_streams, "memory"),
    "streams-rocksdb": Peer(f"{_STREAMS}, votes in RocksDB", _kafka_streams, "rocksdb"),
    "streams-tumbling": Peer(f"{_STREAMS}, tumbling", _kafka_streams),
    "quix": Peer(f"Quix Streams {_QUIX_VERSION}, tumbling", _quix, processes=_QUIX_PROCESSES),
    "faust": Peer(f"Faust {version('faust-streaming')} Table, tumbling", _faust),
}


class PeerProcess(ServerProcess):
    def __init__(
        self, rig: Rig, peer: Peer, topic: str, windows_s: Sequence[int], check_after: int = 0
    ) -> None:
        job = [peer.mode, rig.kafka.address, topic, ",".join(map(str, windows_s)), check_after]
        environment = {**os.environ, "PYTHONPATH": str(_HERE.parents[1])}
        super().__init__(rig.folder(), [*peer.command(), *job], self._reports, environment)

    def _reports(self) -> list[str]:
        latest_job = self.log.read_text().rpartition("started\n")[2]
        return re.findall(r"^read (\d+)\n", latest_job, re.MULTILINE)

    def start_afresh(self, topic: str) -> None:
        """Kafka Streams only: starts the job again, in the same JVM."""
        jobs, file = self.log.read_text().count("started\n"), self.directory / "topic"
        file.write_text(topic)
        file.rename(self.directory / "next-topic")
        wait_until(
            lambda: self.log.read_text().count("started\n") > jobs and self._reports(), "the job"
        )

    def read(self) -> int:
        if not self.running:
            raise RuntimeError(f"the peer stopped:\n{self.log.read_text()[-3000:]}")
        return int(self._reports()[-1])

    def counts(self) -> dict[str, list[int]]:
        wait_until(lambda: self.read() >= 0 and "checked\n" in self.log.read_text(), "counts", 120)
        return json.loads((self.directory / "counts.json").read_text())

    def stop(self) -> None:
        self.kill()  # Its state is thrown away, so a clean stop would only take time.


class Job(NamedTuple):
    topic: str
    processes: list[PeerProcess]

    @property
    def parts(self) -> dict[str, list[int]]:
        return {"peer": [process.pid for process in self.processes]}

    def read(self) -> int:
        return sum(process.read() for process in self.processes)


@contextmanager
def running(
    rig: Rig, peer: Peer, windows_s: Sequence[int], topic_config: dict[str, str]
) -> Iterator[Job]:
    with rig.topic(topic_config) as topic, ExitStack() as stack:
        processes = (PeerProcess(rig, peer, topic, windows_s) for _ in range(peer.processes))
        yield Job(topic, [stack.enter_context(process) for process in processes])


class WarmJvm(ExitStack):
    """Kafka Streams, on one new topic after another. It keeps only its compiled code."""

    def __init__(self, rig: Rig, peer: Peer, windows_s: Sequence[int]) -> None:
        super().__init__()
        self._rig, self._peer, self._windows_s = rig, peer, windows_s
        self._process: PeerProcess | None = None

    @contextmanager
    def counting(self) -> Iterator[Job]:
        # A topic stays until the JVM has stopped, which would fail without it.
        topic = self.enter_context(self._rig.topic())
        if self._process:
            self._process.start_afresh(topic)
        else:
            self._process = PeerProcess(self._rig, self._peer, topic, self._windows_s).start()
        self.callback(self._process.stop)
        yield Job(topic, [self._process])


def check(rig: Rig, peer: Peer) -> None:
    """Raises unless the peer counts a sample exactly. Few users, so that many votes repeat.

    With sliding windows, the counts must also outlive a restart, and some votes expire meanwhile.
    """
    windows_s = [_HOUR_S, 2 * _HOUR_S] if peer.slides else [_HOUR_S]
    ages_s = [9000, 2 * _HOUR_S - 1, 60, _HOUR_S - 1, 5400] if peer.slides else [0]
    searches = ((user % 50, query) for user, query in rig.workload.searches())
    voters = defaultdict(lambda: [set() for _ in windows_s])

    def send(*ages_s: int) -> None:
        with Feeder(rig.kafka.address, topic) as feeder:
            for age_s in ages_s:
                sample = list(islice(searches, _SAMPLE))
                feeder.send(sample, int(time.time() - age_s) * 1000)
                kept = [place for place, length in enumerate(windows_s) if age_s < length - 1]
                for number, (user, query) in enumerate(sample):
                    for gram, place in product(grams(query), kept):
                        voters[gram][place].add(user if peer.slides else number)

    with (
        rig.topic() as topic,
        PeerProcess(rig, peer, topic, windows_s, check_after=_SAMPLE * len(ages_s)) as process,
    ):
        if peer.slides:
            send(5000, 30)
            wait_until(lambda: process.read() == 2 * _SAMPLE, "the first counts")
            process.start_afresh(topic)
        send(*ages_s)
        counts = process.counts()
    expected = {gram: list(map(len, sets)) for gram, sets in voters.items()}
    if counts != expected:
        wrong = sorted(g for g in counts | expected if counts.get(g) != expected.get(g))
        raise RuntimeError(f"{peer.name} miscounts {len(wrong)} grams, such as {wrong[0]!r}")
    print(f"{peer.name}: all {len(expected):,} grams of the sample are right", flush=True)
