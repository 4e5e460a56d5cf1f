"""Metrics of one lookup route. They are added up here and published many times a second,
because writing them one by one would cost as much as a lookup does."""

from bisect import bisect_right

from consumers.metrics import declared as metrics


class RouteMetrics:
    def __init__(self, route: str) -> None:
        # Since the last `publish`: how long each lookup took, and how many found nothing.
        self.seconds: list[float] = []
        self.empty = 0
        self.failed = metrics.failed_lookups.labels(route)
        self._empty = metrics.empty_answers.labels(route)
        self._sum = metrics.lookup_latency.labels(route, "sum")
        self._buckets = [metrics.lookup_latency.labels(route, bound) for bound in metrics.LOOKUP_S]

    def publish(self) -> None:
        if not self.seconds:
            return
        self.seconds.sort()
        self._sum.inc(sum(self.seconds))
        below = 0
        for bound, bucket in zip(metrics.LOOKUP_S, self._buckets, strict=True):
            if (up_to := bisect_right(self.seconds, bound)) > below:
                bucket.inc(up_to - below)
                below = up_to
        self._empty.inc(self.empty)
        self.seconds, self.empty = [], 0
