"""Shows the counters of the lookups' times as the histogram that they stand for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client.core import HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from consumers.metrics.declared import LOOKUP_S


class WithHistograms(Collector):
    def __init__(self, source: Collector) -> None:
        self._source = source

    def collect(self) -> Iterator[Metric]:
        for metric in self._source.collect():
            yield _histogram(metric) if metric.name == "querygram_lookup_seconds" else metric


def _histogram(counters: Metric) -> Metric:
    routes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for sample in counters.samples:
        if sample.name.endswith("_total"):
            routes[sample.labels["route"]][sample.labels["part"]] += sample.value
    histogram = HistogramMetricFamily(counters.name, counters.documentation, labels=["route"])
    for route, parts in routes.items():
        counts = accumulate(parts[str(bound)] for bound in LOOKUP_S)
        buckets = list(zip(map(floatToGoString, LOOKUP_S), counts, strict=True))
        histogram.add_metric([route], buckets, parts["sum"])
    return histogram
