"""What we need to know about topics. Every call blocks."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from aiokafka import TopicPartition
from confluent_kafka import Consumer, KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, ConfigResource  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic

from consumers.kafka.security import librdkafka_options
from stream.core.errors import UnavailableError
from stream.core.settings import Settings

log = logging.getLogger(__name__)

TIMEOUT_S = 5
_NEW_TOPIC_PARTITIONS = 12
_DAY_S = 86_400
# Time for whoever deleted a topic to make it again in their own way.
_REMAKE_AFTER_S = 10
_NO_CONFIG = (KafkaError.UNKNOWN_TOPIC_OR_PART, KafkaError._UNSUPPORTED_FEATURE)


class RefusedError(UnavailableError):
    """Kafka's authorizer has refused us."""

    def __init__(self, permission: str, kind: str, name: str) -> None:
        super().__init__(
            f"Kafka refuses us {permission} on the {kind} {name}: grant that permission "
            "(docs/kafka.md lists all that are needed)"
        )


class MissingTopicError(UnavailableError):
    def __init__(self, name: str) -> None:
        super().__init__(f"the topic {name} doesn't exist")


def group_of(settings: Settings) -> str:
    return settings.kafka_group or f"querygram-{settings.topics[0]}"


def rules_topic_of(settings: Settings) -> str:
    return f"{settings.topics[0]}-querygram-rules"


class Topic(NamedTuple):
    # Changes when the topic is deleted and made again, and with it the meaning of its offsets.
    id: str
    partitions: tuple[int, ...]


class Topics(NamedTuple):
    """The topics that hold the searches."""

    ids: dict[str, str]
    partitions: tuple[TopicPartition, ...]

    def source(self, partition: TopicPartition) -> str:
        return f"kafka:{self.ids[partition.topic]}:{partition.partition}"

    def label(self, partition: TopicPartition) -> str:
        topic = f" of {partition.topic}" if len(self.ids) > 1 else ""
        return f"partition {partition.partition}{topic}"


class Admin:
    def __init__(self, settings: Settings) -> None:
        self._address = settings.kafka
        self._settings = settings
        self._missing_since: dict[str, float] = {}
        self._unchecked: set[str] = set()
        self._last_fault: str | None = None
        self._is_real = False
        self.options = {**librdkafka_options(settings), "error_cb": self._remember}
        self._client = AdminClient(self.options)

    def searches(self, remake_for_window_s: int | None = None) -> Topics:
        """Given the longest window, a topic that stays deleted is made again."""
        ids, partitions = {}, []
        for name in self._settings.topics:
            if not (topic := self.describe(name)):
                missing_s = time.monotonic() - self._missing_since.setdefault(
                    name, time.monotonic()
                )
                if remake_for_window_s and missing_s > _REMAKE_AFTER_S:
                    self.create_searches([name], remake_for_window_s)
                raise MissingTopicError(name)
            self._missing_since.pop(name, None)
            ids[name] = topic.id
            partitions += [TopicPartition(name, number) for number in topic.partitions]
        return Topics(ids, tuple(partitions))

    def create_searches(self, names: Sequence[str], longest_window_s: int) -> None:
        """Make those topics that don't exist, so that they can refill Redis."""
        retention = {"retention.ms": str((longest_window_s + _DAY_S) * 1000)}
        for name in names:
            self.create(name, _NEW_TOPIC_PARTITIONS, retention)

    @contextmanager
    def reader(self, topic: str) -> Iterator[Consumer]:
        """A consumer to assign partitions to. It reports their ends, and never joins its group."""
        options = {
            # The library insists on a group and looks it up, so it is one that we may use.
            "group.id": group_of(self._settings),
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 20,
        }
        consumer = Consumer({**self.options, **options})
        try:
            with self.plain_errors("Read", topic):
                yield consumer
        finally:
            consumer.close()

    def describe(self, name: str) -> Topic | None:
        with self.plain_errors("Describe", name):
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
        with self.plain_errors("Create", name):
            if not self.describe(name):
                topic = NewTopic(name, partitions, replication_factor=-1, config=config)
                try:
                    self._client.create_topics([topic], request_timeout=TIMEOUT_S)[name].result()
                except KafkaException as error:
                    if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                        raise
                self._wait_until_known(name)
        if config.get("cleanup.policy") == "compact":
            self.check_compacted(name)

    def check_compacted(self, name: str) -> None:
        """Refuse a topic for backups that was made beforehand, and lets its records expire."""
        try:
            config = self.config(name)
        except RefusedError as error:
            if name not in self._unchecked:
                self._unchecked.add(name)
                log.warning("%s. Until then, we can't tell whether it is compacted", error)
            return
        policy = config.get("cleanup.policy", "compact")
        limits = {config.get(limit, "-1") for limit in ("retention.ms", "retention.bytes")}
        if "compact" not in policy or ("delete" in policy and limits != {"-1"}):
            raise UnavailableError(
                f"the topic {name} has cleanup.policy={policy}, so the backup in it would expire: "
                "set its cleanup.policy to compact"
            )

    def retention_s(self, name: str) -> float | None:
        """How long the topic keeps a record, or None if for ever."""
        retention_ms = int(self.config(name).get("retention.ms", -1))
        return retention_ms / 1000 if retention_ms >= 0 else None

    def config(self, name: str) -> dict[str, str]:
        """Empty if the topic doesn't exist, or the broker doesn't tell."""
        resource = ConfigResource(ConfigResource.Type.TOPIC, name)
        with self.plain_errors("DescribeConfigs", name):
            if self._mock_cluster():
                return {}
            future = self._client.describe_configs([resource], request_timeout=TIMEOUT_S)[resource]
            try:
                return {key: entry.value for key, entry in future.result().items() if entry.value}
            except KafkaException as error:
                if error.args[0].code() not in _NO_CONFIG:
                    raise
        return {}

    @contextmanager
    def plain_errors(self, permission: str, topic: str) -> Iterator[None]:
        """Around a call that needs that permission on that topic."""
        try:
            yield
        except KafkaException as error:
            if error.args[0].code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                raise RefusedError(permission, "topic", topic) from None
            if error.args[0].code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
                raise RefusedError("Read", "group", group_of(self._settings)) from None
            self._client.poll(0)
            cause = self._last_fault or error.args[0].str()
            raise UnavailableError(f"Kafka at {self._address} is unavailable: {cause}") from None

    def _wait_until_known(self, name: str) -> None:
        """Brokers hear of a new topic a moment after the controller has made it."""
        deadline = time.monotonic() + TIMEOUT_S
        while not self.describe(name) and time.monotonic() < deadline:
            time.sleep(0.02)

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
