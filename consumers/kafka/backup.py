"""Keeps the stored settings and the rules in a compacted topic, where they outlive Redis."""

import time
from collections.abc import Mapping
from functools import cached_property

import msgspec
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, TopicPartition

from consumers.kafka.admin import TIMEOUT_S, Admin, rules_topic_of
from consumers.kafka.sender import Sender
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.store.metadata import Stamped, decode_stamped, newer

_READ_TIMEOUT_S = 30


class KafkaBackup:
    is_quick = False

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._topic = rules_topic_of(settings)
        self.name = f"kafka-{self._topic}"

    @cached_property
    def _admin(self) -> Admin:
        return Admin(self._settings)

    def read(self) -> dict[str, Stamped]:
        topic = self._admin.describe(self._topic)
        if not topic:
            return {}
        self._admin.check_compacted(self._topic)
        with self._admin.reader(self._topic) as consumer:
            return self._read_all(consumer, set(topic.partitions))

    def write(self, records: Mapping[str, Stamped]) -> None:
        self._admin.create(self._topic, 1, {"cleanup.policy": "compact"})
        messages = [(name.encode(), msgspec.json.encode(r)) for name, r in records.items()]
        Sender(self._admin).send(self._topic, messages)

    def _read_all(self, consumer: Consumer, unread: set[int]) -> dict[str, Stamped]:
        consumer.assign([TopicPartition(self._topic, p, OFFSET_BEGINNING) for p in unread])
        records: dict[str, Stamped] = {}
        deadline = time.monotonic() + _READ_TIMEOUT_S
        while unread:
            message = consumer.poll(TIMEOUT_S)
            if time.monotonic() > deadline:
                raise UnavailableError(f"timed out reading the rules from the topic {self._topic}")
            if message is None:
                continue
            if error := message.error():
                if error.code() != KafkaError._PARTITION_EOF:
                    raise KafkaException(error)
                unread.discard(message.partition() or 0)
            elif (key := message.key()) and (value := message.value()):
                records.update(newer({key.decode(): decode_stamped(value)}, records))
        return records
