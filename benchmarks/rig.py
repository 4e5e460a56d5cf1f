"""What all benchmarks of one command share: options, workload, broker and results."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.results import Results
from benchmarks.workload import Workload
from tests.support.apache_kafka import ApacheKafka

PARTITIONS = 4


@dataclass
class Rig:
    workload: Workload
    log: list[str]
    results: Results
    cleanup: ExitStack
    runs: int
    searches: int
    seconds: int
    window_s: int
    processes: int
    redis: str
    append_only: bool
    entity_model: Path | None

    @property
    def short_windows_s(self) -> tuple[int, int]:
        return self.window_s // 2, self.window_s

    def folder(self) -> Path:
        return Path(self.cleanup.enter_context(TemporaryDirectory(prefix="querygram-")))

    @cached_property
    def kafka(self) -> ApacheKafka:
        jvm = ["-Xmx1g", "-XX:+UseParallelGC"]
        return self.cleanup.enter_context(ApacheKafka(self.folder(), jvm=jvm))

    @contextmanager
    def topic(self) -> Iterator[str]:
        """A new topic. It goes at the end, with those named after it, such as changelogs."""
        name = self.folder().name.replace("_", "-")
        self.kafka.create_topic(name, PARTITIONS)
        yield name
        for topic in self.kafka.admin.list_topics(timeout=30).topics:
            if name in topic:
                self.kafka.delete_topic(topic)
