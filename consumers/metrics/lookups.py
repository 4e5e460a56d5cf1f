"""Metrics of one lookup route. They are added up here and published a few times a second,
because writing them one by one would cost more than a cached lookup does."""

from bisect import bisect_left

from consumers.metrics import declared as metrics


class RouteMetrics:
    def __init__(self, route: str) -> None:
        self.failed = metrics.failed_lookups.labels(route)
        self._latency = metrics.lookup_latency.labels(route)
        self._empty_counter = metrics.empty_answers.labels(route)
        self._cached_counter = metrics.cached_answers.labels(route)
        self._seconds: list[float] = []
        self._empty = self._cached = 0

    def add(self, seconds: float, found: bool, cached: bool) -> None:
        self._seconds.append(seconds)
        self._empty += not found
        self._cached += cached

    def publish(self) -> None:
        seconds, self._seconds = sorted(self._seconds), []
        if not seconds:
            return
        # A histogram has no public way to take many observations at once.
        self._latency._sum.inc(sum(seconds))
        below = 0
        for bound, bucket in zip(self._latency._upper_bounds, self._latency._buckets, strict=True):
            up_to = bisect_left(seconds, bound)
            bucket.inc(up_to - below)
            below = up_to
        self._empty_counter.inc(self._empty)
        self._cached_counter.inc(self._cached)
        self._empty = self._cached = 0
