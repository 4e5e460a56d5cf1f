"""Starts the stream processors that we compare with, and checks their answers."""

import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from benchmarks.feeder import Feeder
from benchmarks.peers.job import grams
from benchmarks.rig import PARTITIONS, Rig
from tests.support.apache_kafka import QUIET
from tests.support.installed import CACHE
from tests.support.maven import class_path
from tests.support.server_process import ServerProcess, wait_until

_HERE = Path(__file__).parent
_QUIX_VERSION = "3.28.1"
_HOUR_S = 3600
# Kafka Streams has a thread for each core, and Quix a process.
_CORES = min(os.cpu_count() or 1, PARTITIONS)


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
    jvm = ["-Xms3g", "-Xmx3g", "-XX:+UseParallelGC", QUIET]
    return ["java", *jvm, "-cp", class_path(_HERE / "kafka_streams"), "CountGrams"]


@dataclass(frozen=True)
class Peer:
    name: str
    command: Callable[[], list[object]]
    mode: str = "tumbling"
    processes: int = 1

    @property
    def on_jvm(self) -> bool:
        return self.command is _kafka_streams

    @property
    def backlog(self) -> int:
        return 30_000 if self.on_jvm else 2_000


PEERS = {
    "streams": Peer("Kafka Streams 4.1.1, same job, in memory", _kafka_streams, "memory"),
    "streams-rocksdb": Peer("Kafka Streams 4.1.1, same job, RocksDB", _kafka_streams, "rocksdb"),
    "streams-tumbling": Peer("Kafka Streams 4.1.1, tumbling", _kafka_streams),
    "quix": Peer(f"Quix Streams {_QUIX_VERSION}, tumbling", _quix, processes=_CORES),
    "faust": Peer(f"Faust {version('faust-streaming')} Table, tumbling", _faust),
}


class Running(ServerProcess):
    def __init__(
        self, rig: Rig, peer: Peer, topic: str, windows_s: Sequence[int], check_after: int = 0
    ) -> None:
        job = [peer.mode, rig.kafka.address, topic, ",".join(map(str, windows_s)), check_after]
        environment = {**os.environ, "PYTHONPATH": str(_HERE.parents[1])}
        super().__init__(rig.folder(), [*peer.command(), *job], self._reports, environment)

    def _reports(self) -> list[str]:
        return re.findall(r"^read (\d+)\n", self.log.read_text(), re.MULTILINE)

    def read(self) -> int:
        if not self.running:
            raise RuntimeError(f"the peer stopped:\n{self.log.read_text()[-3000:]}")
        return int(self._reports()[-1])

    def counts(self) -> dict[str, list[int]]:
        wait_until(lambda: self.read() >= 0 and "checked\n" in self.log.read_text(), "counts", 120)
        return json.loads((self.directory / "counts.json").read_text())

    def stop(self) -> None:
        self.kill()  # Its state is thrown away, so a clean stop would only take time.


def check(rig: Rig, peer: Peer) -> None:
    """Raises unless the peer counts a sample exactly. Few users, so that many votes repeat."""
    sliding = peer.mode != "tumbling"
    windows_s = [_HOUR_S, 2 * _HOUR_S] if sliding else [_HOUR_S]
    ages_s = [9000, 60, 5400] if sliding else [0]
    searches = ((user % 50, query) for user, query in rig.workload.searches())
    voters = defaultdict(lambda: [set() for _ in windows_s])
    with rig.topic() as topic:
        with Feeder(rig.kafka.address, topic) as feeder:
            for age_s in ages_s:
                sample = list(islice(searches, 1_500))
                feeder.send(sample, int(time.time() - age_s) * 1000)
                for number, (user, query) in enumerate(sample):
                    for gram in grams(query):
                        for place in (p for p, length in enumerate(windows_s) if age_s < length):
                            voters[gram][place].add(user if sliding else number)
        with Running(rig, peer, topic, windows_s, check_after=feeder.sent) as process:
            counts = process.counts()
    expected = {gram: list(map(len, sets)) for gram, sets in voters.items()}
    if counts != expected:
        wrong = sorted(g for g in counts | expected if counts.get(g) != expected.get(g))
        raise RuntimeError(f"{peer.name} miscounts {len(wrong)} grams, such as {wrong[0]!r}")
    print(f"{peer.name}: all {len(expected):,} grams of the sample are right", flush=True)
