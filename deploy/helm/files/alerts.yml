# Compose loads this file as it is. The chart puts its own release in every `stack` selector.
groups:
  - name: querygram
    rules:
      - alert: QuerygramNoWorker
        expr: absent(up{stack="querygram", role="worker"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is running, so nothing is counted.
          runbook_url: docs/runbook.md#querygramnoworker

      - alert: QuerygramNoEndpoint
        expr: absent(up{stack="querygram", role="endpoint"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No endpoint is running, so lookups fail.
          runbook_url: docs/runbook.md#querygramnoendpoint

      - alert: QuerygramRedisDown
        expr: max by (stack) (querygram_redis_up{stack="querygram"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Redis doesn't answer. Counting waits, and lookups serve old answers.
          runbook_url: docs/runbook.md#querygramredisdown

      - alert: QuerygramStaleAnswers
        expr: max by (stack) (querygram_staleness_seconds{stack="querygram"}) > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: An endpoint's index is over a minute old.
          runbook_url: docs/runbook.md#querygramstaleanswers

      - alert: QuerygramLookupsFailing
        expr: sum by (stack) (rate(querygram_lookups_failed_total{stack="querygram"}[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Lookups are refused with 503.
          runbook_url: docs/runbook.md#querygramlookupsfailing

      - alert: QuerygramNoSearches
        expr: sum by (stack) (rate(querygram_searches_counted_total{stack="querygram"}[30m])) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No search has been counted for over half an hour.
          runbook_url: docs/runbook.md#querygramnosearches

      - alert: QuerygramLagging
        expr: |
          sum by (stack) (querygram_consumer_lag{stack="querygram"})
            > 1000 + 60 * sum by (stack) (rate(querygram_searches_counted_total{stack="querygram"}[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The workers are over a minute of work behind the topic.
          runbook_url: docs/runbook.md#querygramlagging

      - alert: QuerygramManyDropped
        expr: |
          sum by (stack) (rate(querygram_searches_dropped_total{stack="querygram", reason!~"keystroke|crawler|not_a_search|repeated_line|forgotten"}[10m]))
            > 0.1 * sum by (stack) (rate(querygram_searches_counted_total{stack="querygram"}[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: More than one message is dropped for every ten counted.
          runbook_url: docs/runbook.md#querygrammanydropped

      - alert: QuerygramRecordsLost
        expr: |
          sum by (stack) (
            increase(querygram_records_lost_total{stack="querygram"}[1h]) > 0
            # A new worker finds the gap before its first scrape, so its counter never rises.
            or (querygram_records_lost_total{stack="querygram"} > 0
              unless querygram_records_lost_total{stack="querygram"} offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted searches before they were counted.
          runbook_url: docs/runbook.md#querygramrecordslost

      - alert: QuerygramRetentionShort
        expr: max by (stack) (querygram_kafka_retention_short{stack="querygram"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Kafka keeps less than the longest window, so it can't refill Redis.
          runbook_url: docs/runbook.md#querygramretentionshort

      - alert: QuerygramExpiryBehind
        expr: max by (stack) (querygram_expiry_backlog_seconds{stack="querygram"}) > 120
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Dead votes have been due for removal for over two minutes.
          runbook_url: docs/runbook.md#querygramexpirybehind

      - alert: QuerygramEmptyAnswers
        expr: |
          sum by (stack) (rate(querygram_lookups_empty_total{stack="querygram", route=~"/?suggest"}[15m]))
            > 0.5 * sum by (stack) (rate(querygram_lookup_seconds_count{stack="querygram", route=~"/?suggest"}[15m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over half of the answers from /suggest are empty.
          runbook_url: docs/runbook.md#querygramemptyanswers

      - alert: QuerygramSlowLookups
        expr: |
          histogram_quantile(0.99,
            sum by (stack, le) (rate(querygram_lookup_seconds_bucket{stack="querygram"}[5m]))
          ) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One lookup in a hundred takes over 50 ms.
          runbook_url: docs/runbook.md#querygramslowlookups

      - alert: QuerygramRedisMemory
        expr: |
          max by (stack) (querygram_redis_memory_bytes{stack="querygram"})
            / (max by (stack) (querygram_redis_memory_limit_bytes{stack="querygram"}) > 0) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis uses over 85% of its memory limit.
          runbook_url: docs/runbook.md#querygramredismemory
