# For `promtool test rules`. A series has one value a minute. Each check lists all that fire.
rule_files: [../../deploy/helm/files/alerts.yml]

tests:
  - name: a healthy system is quiet
    interval: 1m
    input_series:
      - &worker {series: 'up{stack="querygram", role="worker"}', values: 1x200}
      - &endpoint {series: 'up{stack="querygram", role="endpoint"}', values: 1x200}
      - {series: 'querygram_redis_up{stack="querygram"}', values: 1x60}
      - {series: 'querygram_staleness_seconds{stack="querygram"}', values: 0.1x60}
      - {series: 'querygram_searches_counted_total{stack="querygram"}', values: 0+60000x60}
      - {series: 'querygram_searches_dropped_total{stack="querygram", reason="keystroke"}', values: 0+90000x60}
      - {series: 'querygram_searches_dropped_total{stack="querygram", reason="malformed"}', values: 0+600x60}
      - {series: 'querygram_consumer_lag{stack="querygram"}', values: 5000x60}
      - {series: 'querygram_records_lost_total{stack="querygram"}', values: 0x60}
      - {series: 'querygram_kafka_retention_short{stack="querygram"}', values: 0x60}
      - {series: 'querygram_expiry_backlog_seconds{stack="querygram"}', values: 1x60}
      - {series: 'querygram_lookup_seconds_count{stack="querygram", route="suggest"}', values: 0+100x60}
      - {series: 'querygram_lookups_empty_total{stack="querygram", route="suggest"}', values: 0+20x60}
      - {series: 'querygram_lookup_seconds_bucket{stack="querygram", le="0.05"}', values: 0+100x60}
      - {series: 'querygram_lookup_seconds_bucket{stack="querygram", le="+Inf"}', values: 0+100x60}
      - {series: 'querygram_redis_memory_bytes{stack="querygram"}', values: 900x60}
      - {series: 'querygram_redis_memory_limit_bytes{stack="querygram"}', values: 0x60}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []

  - name: the only worker fails, and the endpoints are gone
    interval: 1m
    input_series:
      - {series: 'up{stack="querygram", role="worker"}', values: 1x9 0x50}
    promql_expr_test:
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="QuerygramNoEndpoint"}', value: 1}
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="QuerygramNoEndpoint"}', value: 1}
          - {labels: '{alertname="QuerygramNoWorker"}', value: 1}

  - name: Redis goes down, and lookups outlast it for five minutes
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_redis_up{stack="querygram"}', values: 1x9 0x50}
      - {series: 'querygram_staleness_seconds{stack="querygram"}', values: 0x9 60+60x50}
      - {series: 'querygram_lookups_failed_total{stack="querygram"}', values: 0x14 100+100x45}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 13m
        exp_samples:
          - {labels: '{alertname="QuerygramRedisDown"}', value: 1}
          - {labels: '{alertname="QuerygramStaleAnswers"}', value: 1}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="QuerygramRedisDown"}', value: 1}
          - {labels: '{alertname="QuerygramStaleAnswers"}', value: 1}
          - {labels: '{alertname="QuerygramLookupsFailing"}', value: 1}

  - name: searches stop
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_searches_counted_total{stack="querygram"}', values: 0+100x5 500x55}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: []
      - expr: *firing
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="QuerygramNoSearches"}', value: 1}

  - name: the workers fall behind
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_searches_counted_total{stack="querygram"}', values: 0+6000x60}
      - {series: 'querygram_consumer_lag{stack="querygram"}', values: 0+1000x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="QuerygramLagging"}', value: 1}

  - name: a producer changes its format
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_searches_counted_total{stack="querygram"}', values: 0+100x60}
      - {series: 'querygram_searches_dropped_total{stack="querygram", reason="no_query"}', values: 0+30x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="QuerygramManyDropped"}', value: 1}

  - name: a running worker finds records gone
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_records_lost_total{stack="querygram"}', values: 0x70 40x200}
    promql_expr_test:
      - expr: *firing
        eval_time: 65m
        exp_samples: []
      - expr: *firing
        eval_time: 75m
        exp_samples:
          - {labels: '{alertname="QuerygramRecordsLost"}', value: 1}

  - name: a new worker finds records gone before its first scrape
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_records_lost_total{stack="querygram"}', values: 40x200}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="QuerygramRecordsLost"}', value: 1}
      - expr: *firing
        eval_time: 70m
        exp_samples: []

  - name: retention is short, expiry behind and Redis nearly full
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_kafka_retention_short{stack="querygram"}', values: 1x60}
      - {series: 'querygram_expiry_backlog_seconds{stack="querygram"}', values: 0+60x60}
      - {series: 'querygram_redis_memory_bytes{stack="querygram"}', values: 900x60}
      - {series: 'querygram_redis_memory_limit_bytes{stack="querygram"}', values: 1000x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="QuerygramRetentionShort"}', value: 1}
          - {labels: '{alertname="QuerygramExpiryBehind"}', value: 1}
          - {labels: '{alertname="QuerygramRedisMemory"}', value: 1}

  - name: lookups are empty and slow
    interval: 1m
    input_series:
      - *worker
      - *endpoint
      - {series: 'querygram_lookup_seconds_count{stack="querygram", route="suggest"}', values: 0+100x60}
      - {series: 'querygram_lookups_empty_total{stack="querygram", route="suggest"}', values: 0+80x60}
      - {series: 'querygram_lookup_seconds_bucket{stack="querygram", le="0.05"}', values: 0+90x60}
      - {series: 'querygram_lookup_seconds_bucket{stack="querygram", le="0.1"}', values: 0+100x60}
      - {series: 'querygram_lookup_seconds_bucket{stack="querygram", le="+Inf"}', values: 0+100x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="QuerygramEmptyAnswers"}', value: 1}
          - {labels: '{alertname="QuerygramSlowLookups"}', value: 1}
