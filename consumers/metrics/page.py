"""The text that Prometheus scrapes: this process's metrics, or those of all that share a folder."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


@contextmanager
def shared_with_children() -> Iterator[None]:
    """Processes started within this write their metrics to one folder, and each serves them all."""
    with tempfile.TemporaryDirectory(prefix="querygram-metrics-") as folder:
        os.environ[_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_FOLDER]


def metrics_page() -> bytes:
    # prometheus_client picks its mode when imported, so that waits until the folder is set.
    from prometheus_client import REGISTRY, CollectorRegistry, generate_latest, multiprocess

    from consumers.metrics.histograms import WithHistograms

    registry = REGISTRY
    if _FOLDER in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(WithHistograms(registry))
