"""Every metric. No label holds search text.

Gauges say how the values of several processes combine, since `run` and `serve` can have many.
"""

import math

from prometheus_client import Counter, Gauge, Histogram

_LOOKUP_US = (10, 25, 50, 100, 250, 500, 1e3, 2.5e3, 5e3, 1e4, 2.5e4, 5e4, 1e5, 2.5e5, 1e6)
LOOKUP_S = (*(bound / 1e6 for bound in _LOOKUP_US), math.inf)
_COUNTING_S = (0.05, 0.1, 0.25, 0.5, 1, 2, 2.5, 3, 5, 10, 30, 60, 300, 1800)


def _gauge(name: str, about: str, *labels: str) -> Gauge:
    return Gauge(name, about, labels, multiprocess_mode="mostrecent")


counted = Counter("querygram_searches_counted", "Searches counted.")
dropped = Counter("querygram_searches_dropped", "Messages not counted.", ["reason"])
late = Counter("querygram_searches_late", "Searches that arrived over a minute after their time.")
future = Counter("querygram_searches_future", "Searches from the future, counted on arrival.")
counting_delay = Histogram(
    "querygram_search_to_counted_seconds",
    "Time from the arrival of a batch's oldest search until it is counted.",
    buckets=_COUNTING_S,
)
write_seconds = Counter(
    "querygram_write_seconds",
    "Time spent writing votes: usefully, repeated after a lost lease, or waiting for a shard.",
    ["outcome"],
)
lag = _gauge("querygram_consumer_lag", "Messages on this worker's partitions not yet dealt with.")
rewinds = Counter("querygram_rewinds", "Times a worker went back to the offsets in Redis.")
records_lost = Counter("querygram_records_lost", "Records that Kafka deleted before we read them.")
retention_short = _gauge(
    "querygram_kafka_retention_short", "1 if Kafka keeps less than the longest window."
)
expiry_backlog = _gauge(
    "querygram_expiry_backlog_seconds", "How long the removal of dead votes has been due."
)

# A Histogram takes one observation at a time. So this has a counter for each bucket and one for
# the sum, and the metrics page shows them as a histogram.
lookup_latency = Counter("querygram_lookup_seconds", "Time to answer a lookup.", ["route", "part"])
empty_answers = Counter("querygram_lookups_empty", "Lookups with no result.", ["route"])
failed_lookups = Counter("querygram_lookups_failed", "Lookups answered with a 503.", ["route"])
staleness = _gauge("querygram_staleness_seconds", "Time since the index was known to be current.")
shown_grams = _gauge("querygram_shown_grams", "Grams at or over the floor.")

lists_offered = Counter("querygram_lists", "Searches made after a list was shown.", ["variant"])
picks = Counter("querygram_picks", "Those that took a suggestion.", ["variant", "source"])
pick_positions = Counter("querygram_pick_positions", "The picks' positions, added up.", ["variant"])
keystrokes_saved = Counter("querygram_keystrokes_saved", "Characters picks saved.", ["variant"])
search_characters = Counter(
    "querygram_search_characters", "Characters of the searches made after a list.", ["variant"]
)

redis_up = _gauge("querygram_redis_up", "1 if Redis answers.")
redis_memory = _gauge("querygram_redis_memory_bytes", "Memory that Redis uses, on all primaries.")
redis_memory_limit = _gauge(
    "querygram_redis_memory_limit_bytes", "Redis's maxmemory on all primaries, or 0 for none."
)
