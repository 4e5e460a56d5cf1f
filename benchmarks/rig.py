"""What all benchmarks of one command share: options, workload, broker and results."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from benchmarks.feeder import Batches, pack
from benchmarks.results import Results
from benchmarks.workload import Search, Workload
from tests.support.apache_kafka import ApacheKafka

PARTITIONS = 4
# Kafka Streams has a thread for each, and we have a worker.
CORES = len(os.sched_getaffinity(0))


@dataclass
class Rig:
    workload: Workload
    log: list[str]
    results: Results
    cleanup: ExitStack
    # Removed at the end.
    scratch: Path
    runs: int
    searches: int
    seconds: int
    window_s: int
    processes: int
    workers: int
    rows: tuple[str, ...]
    redis: str
    append_only: bool
    entity_model: Path | None
    titles: int
    catalogue: Path | None
    solr: bool
    # What several benchmarks use, and only the first has to make.
    shared: dict[str, Any] = field(default_factory=dict)

    def share(self, server: AbstractContextManager[Any]) -> Any:
        """Starts a server that runs until `stop_shared`."""
        if "servers" not in self.shared:
            # The broker was started before them, and so is stopped after them.
            self.kafka  # noqa: B018
            self.shared["servers"] = self.cleanup.enter_context(ExitStack())
        return self.shared["servers"].enter_context(server)

    def stop_shared(self) -> None:
        self.shared.get("servers", ExitStack()).close()
        self.shared.clear()

    @cached_property
    def further_searches(self) -> Iterator[Search]:
        """One stream for all, since a search that is sent again changes no count."""
        return self.workload.searches(1_000)

    @cached_property
    def batches(self) -> Batches:
        """So many that a search has expired long before its turn comes again."""
        return pack(islice(self.workload.searches(), 5 * self.searches), self.partitions)

    @property
    def partitions(self) -> int:
        return max(PARTITIONS, self.workers)

    @property
    def short_windows_s(self) -> tuple[int, int]:
        return self.window_s // 2, self.window_s

    def folder(self) -> Path:
        return Path(mkdtemp(prefix="querygram-", dir=self.scratch))

    @cached_property
    def kafka(self) -> ApacheKafka:
        jvm = ["-Xmx1g", "-XX:+UseParallelGC"]
        return self.cleanup.enter_context(ApacheKafka(self.folder(), jvm=jvm))

    @contextmanager
    def topic(self, config: dict[str, str] | None = None) -> Iterator[str]:
        name = self.folder().name.replace("_", "-")
        self.kafka.create_topic(name, self.partitions, config)
        yield name
        self.delete_topics(name)

    def delete_topics(self, name: str) -> None:
        """With those that are named after it, such as changelogs."""
        for topic in self.kafka.admin.list_topics(timeout=30).topics:
            if name in topic:
                self.kafka.delete_topic(topic)
