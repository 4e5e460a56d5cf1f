"""Keeps seeds and loaded files in a compacted topic, where they outlive Redis."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from consumers.kafka.admin import TIMEOUT_S, Admin
from consumers.kafka.sender import Sender
from stream.core.errors import UnavailableError
from stream.core.settings import Settings
from stream.store.archive import IncompleteError, Upload

_READ_TIMEOUT_S = 30
# Compaction, and so deletion, leaves a topic's newest segment alone.
_CONFIG = {"cleanup.policy": "compact", "max.compaction.lag.ms": "86400000"}


class KafkaArchive:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._topic = f"{settings.topics[0]}-querygram-files"

    @cached_property
    def _admin(self) -> Admin:
        return Admin(self._settings)

    @cached_property
    def _sender(self) -> Sender:
        return Sender(self._admin)

    def append(self, upload: Upload, parts: Sequence[bytes]) -> None:
        if not upload.starts:
            self._admin.create(self._topic, 1, _CONFIG)
            upload.place, upload.starts = self._topic, self._ends()
        first, upload.parts = upload.parts, upload.parts + len(parts)
        for number, part in enumerate(parts, first):
            self._sender.send(self._topic, [(_key(upload, number), part)])

    def read(self, upload: Upload) -> Iterator[tuple[int, bytes]]:
        missing = {_key(upload, number): number for number in range(upload.parts)}
        unread = set(upload.starts) if missing and self._admin.describe(upload.place) else set()
        with self._admin.reader(upload.place) as consumer:
            consumer.assign([TopicPartition(upload.place, p, upload.starts[p]) for p in unread])
            while missing and unread:
                message = consumer.poll(_READ_TIMEOUT_S)
                if message is None:
                    raise UnavailableError(f"timed out reading the topic {upload.place}")
                if error := message.error():
                    if error.code() != KafkaError._PARTITION_EOF:
                        raise KafkaException(error)
                    unread.discard(message.partition() or 0)
                elif (key := message.key() or b"") in missing and (part := message.value()):
                    yield missing.pop(key), part
        if missing:
            raise IncompleteError(f"the topic {upload.place} no longer holds all of it")

    def delete(self, upload: Upload) -> None:
        if self._admin.describe(upload.place):
            self._sender.send(upload.place, [(_key(upload, n), None) for n in range(upload.parts)])

    def _ends(self) -> dict[int, int]:
        topic = self._admin.describe(self._topic)
        with self._admin.reader(self._topic) as consumer:
            return {
                p: consumer.get_watermark_offsets(TopicPartition(self._topic, p), TIMEOUT_S)[1]
                # A broker may not yet know a topic that has just been made.
                for p in (topic.partitions if topic else ())
            } or {0: 0}


def _key(upload: Upload, number: int) -> bytes:
    return f"{upload.id}:{number}".encode()
