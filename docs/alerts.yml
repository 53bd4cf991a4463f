# Example Prometheus rules. Scrape one web process: each reports the whole exchange.
groups:
  - name: oddsmith
    rules:
      - alert: OddsmithUnreachable
        expr: up{job="oddsmith"} == 0
        for: 1m
        annotations:
          summary: The web process or Redis does not answer.
      - alert: OddsmithUnhealthy
        expr: oddsmith_healthy == 0
        for: 30s
        annotations:
          summary: Commands do not get through, or SQL is not being written. See `oddsmith status`.
      - alert: OddsmithDatabaseBehind
        expr: oddsmith_persistence_lag_rows > 500000
        for: 1m
        annotations:
          summary: New orders are refused once SQL is 2,000,000 rows behind.
      - alert: OddsmithQueueLong
        expr: oddsmith_queue_length{queue="matching"} > 50 or oddsmith_queue_length{queue="inbox"} > 25000
        for: 1m
        annotations:
          summary: The matcher is not keeping up.
      - alert: OddsmithSlow
        expr: histogram_quantile(0.99, rate(oddsmith_command_latency_seconds_bucket[5m])) > 0.5
        for: 5m
        annotations:
          summary: One command in a hundred takes over half a second.
      - alert: OddsmithOutcomesUnknown
        expr: increase(oddsmith_errors_total{code="OUTCOME_UNKNOWN"}[5m]) > 0
        annotations:
          summary: Some callers do not know whether their command ran.
      - alert: OddsmithDeadLetters
        expr: oddsmith_dead_letters > 0
        annotations:
          summary: A command made the engine fail. See `oddsmith dead-letters`.
      - alert: OddsmithFailingOver
        expr: increase(oddsmith_failovers_total[15m]) > 2
        annotations:
          summary: The lease keeps changing hands.
