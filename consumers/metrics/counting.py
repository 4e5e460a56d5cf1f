"""Metrics of the write path, for the worker and for posts."""

import time

from consumers.metrics import declared as metrics
from stream.core.search import Reason
from stream.counting.intake import Intake
from stream.counting.pipeline import Written
from stream.store.checkpoint import COUNTED

# A series that starts at 0 lets Prometheus see its first rise.
for _reason in Reason:
    metrics.dropped.labels(_reason)


def observe_written(written: Written) -> None:
    for outcome, messages in written.tally.items():
        (metrics.counted if outcome == COUNTED else metrics.dropped.labels(outcome)).inc(messages)
    for use, seconds in written.seconds.items():
        metrics.write_seconds.labels(use).inc(seconds)
    if written.first_arrival_ms:
        metrics.counting_delay.observe(max(0.0, time.time() - written.first_arrival_ms / 1000))


def observe_times(intake: Intake) -> None:
    metrics.late.inc(intake.late)
    metrics.future.inc(intake.future)
    intake.late = intake.future = 0
