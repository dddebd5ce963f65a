# Prometheus rules for the metrics of `rm-list -o prometheus`. Add this file to rule_files.
groups:
  - name: resmatch
    rules:
      # A job that has stopped leaves its last file, in which the age no longer grows.
      - alert: ResmatchStateStale
        expr: time() - resmatch_snapshot_timestamp_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The state has had no snapshot for {{ $value | humanizeDuration }}.
          description: See why the job that runs rm-reconcile fails.

      - alert: ResmatchMetricsMissing
        expr: absent(resmatch_snapshot_timestamp_seconds)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No metrics of resmatch arrive.
          description: See that the job writes its file where the textfile collector reads.

      # Raise this where hours of waiting are usual.
      - alert: ResmatchQueueStuck
        expr: resmatch_oldest_wait_seconds > 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Work has waited for {{ $value | humanizeDuration }}{{ with $labels.queue }} in {{ . }}{{ end }}.
          description: rm-list --waiting --sort-by submitted shows it.

      # The free GPUs would fill the largest node, but no node has that many free.
      - alert: ResmatchGPUsFragmented
        expr: |
          resmatch_free{resource=~"(.+/)?gpu"} >= resmatch_largest_capacity
            and resmatch_largest_free < resmatch_largest_capacity
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} of {{ $labels.resource }} are free, but a pod that needs a whole node's would wait."
          description: rm-list nodes shows where they are. The match policy pack keeps nodes whole.
