"""Writes to Kafka, and returns only once every replica in sync has the messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from consumers.kafka.admin import Admin
from stream.core.search import MAX_MESSAGE_BYTES

_DELIVERY_TIMEOUT_MS = 10_000


class Sender:
    def __init__(self, admin: Admin) -> None:
        self.admin = admin
        self._producer = self._new_producer()

    def _new_producer(self) -> Producer:
        return Producer(
            {
                **self.admin.options,
                "enable.idempotence": True,
                "allow.auto.create.topics": False,
                "message.timeout.ms": _DELIVERY_TIMEOUT_MS,
                "message.max.bytes": 2 * MAX_MESSAGE_BYTES,
                "compression.type": "lz4",
                "linger.ms": 2,
                # Java's partitioner, so that a user keeps one partition whoever sends.
                "partitioner": "murmur2_random",
                "queue.buffering.max.messages": 0,
            }
        )

    def send(self, topic: str, messages: Iterable[tuple[bytes | None, bytes | None]]) -> None:
        """Each message is a key and a value. Several threads may call this at once."""
        producer = self._producer
        outcomes: list[KafkaError | None] = []

        def delivered(error: KafkaError | None, _: Message) -> None:
            outcomes.append(error)

        with self.admin.plain_errors("Write", topic), self._replaced_on_failure():
            sent = 0
            for key, value in messages:
                producer.produce(topic, value, key, on_delivery=delivered)
                sent += 1
            while len(outcomes) < sent:
                producer.poll(0.01)
            if error := next(filter(None, outcomes), None):
                raise KafkaException(error)

    @contextmanager
    def _replaced_on_failure(self) -> Iterator[None]:
        """A producer remembers a refusal for minutes, and a fatal error for good."""
        try:
            yield
        except KafkaException:
            self._producer = self._new_producer()
            raise
