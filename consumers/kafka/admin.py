"""What we need to know about topics. Every call blocks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

from consumers.kafka.security import librdkafka_options
from stream.core.errors import UnavailableError
from stream.core.settings import Settings

log = logging.getLogger(__name__)

TIMEOUT_S = 5


class Topic(NamedTuple):
    # Changes when the topic is deleted and made again, and with it the meaning of its offsets.
    id: str
    partitions: tuple[int, ...]

    def source(self, partition: int) -> str:
        return f"kafka:{self.id}:{partition}"


class Admin:
    def __init__(self, settings: Settings) -> None:
        self._address = settings.kafka
        self._last_fault: str | None = None
        self._is_real = False
        self.options = {**librdkafka_options(settings), "error_cb": self._remember}
        self._client = AdminClient(self.options)

    def describe(self, name: str) -> Topic | None:
        with self.plain_errors():
            if mock := self._mock_cluster():
                # It has no controller to ask, and makes any topic that it is asked about.
                found = self._client.list_topics(name, timeout=TIMEOUT_S).topics[name]
                return Topic(f"{name}/{mock}", tuple(sorted(found.partitions)))
            (future,) = self._client.describe_topics(
                TopicCollection([name]), request_timeout=TIMEOUT_S
            ).values()
            try:
                topic = future.result()
            except KafkaException as error:
                if error.args[0].code() == KafkaError.UNKNOWN_TOPIC_OR_PART:
                    return None
                raise
        self._last_fault = None
        return Topic(f"{name}/{topic.topic_id}", tuple(sorted(p.id for p in topic.partitions)))

    def create(self, name: str, partitions: int, config: dict[str, str]) -> None:
        """Make the topic, unless it exists."""
        with self.plain_errors():
            if not self.describe(name):
                topic = NewTopic(name, partitions, replication_factor=-1, config=config)
                try:
                    self._client.create_topics([topic], request_timeout=TIMEOUT_S)[name].result()
                except KafkaException as error:
                    if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                        raise

    def retention_s(self, name: str) -> float | None:
        """How long the topic keeps a record, or None if for ever, or if we may not ask."""
        resource = ConfigResource(ConfigResource.Type.TOPIC, name)
        try:
            if self._mock_cluster():
                return None
            future = self._client.describe_configs([resource], request_timeout=TIMEOUT_S)[resource]
            retention_ms = int(future.result()["retention.ms"].value)
        except (KafkaException, KeyError):
            return None
        return retention_ms / 1000 if retention_ms >= 0 else None

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except KafkaException as error:
            self._client.poll(0)
            cause = self._last_fault or error.args[0].str()
            raise UnavailableError(f"Kafka at {self._address} is unavailable: {cause}") from None

    def _mock_cluster(self) -> str | None:
        """If this is librdkafka's mock, a name that differs each time that it starts."""
        if self._is_real:
            return None
        cluster = self._client.list_topics(timeout=TIMEOUT_S)
        self._is_real = not str(cluster.cluster_id).startswith("mockCluster")
        return None if self._is_real else f"{cluster.cluster_id}@{self._address}"

    def _remember(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._last_fault = error.str()
