"""Watches that Kafka keeps the searches for long enough to refill Redis."""

import logging
from collections.abc import Sequence

from consumers.kafka.admin import Admin, RefusedError
from consumers.metrics import declared as metrics
from stream.core.count_config import format_window

log = logging.getLogger(__name__)


class RetentionWatch:
    def __init__(self, admin: Admin, topics: Sequence[str]) -> None:
        self._admin = admin
        self._topics = topics
        self._faults: set[str] = set()

    def check(self, longest_window_s: int) -> None:
        """Sets the alert's gauge, and logs each fault when it appears. It blocks."""
        faults = {fault for name in self._topics if (fault := self._fault(name, longest_window_s))}
        metrics.retention_short.set(bool(faults))
        for fault in sorted(faults - self._faults):
            log.warning("%s", fault)
        self._faults = faults

    def _fault(self, topic: str, longest_window_s: int) -> str | None:
        try:
            kept_s = self._admin.retention_s(topic)
        except RefusedError as error:
            return f"{error}. Until then, we can't tell whether it could refill Redis"
        if kept_s is None or kept_s >= longest_window_s:
            return None
        return (
            f"Kafka keeps {topic} for {format_window(int(kept_s))}, less than the longest window "
            f"({format_window(longest_window_s)}): if Redis is lost, older searches can't be "
            "counted again"
        )
