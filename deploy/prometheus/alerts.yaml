# Prometheus rules for a sitemill cluster. docs/operating.md says what to do about each alert.
# Clusters are told apart by the label `namespace`, where the scraper adds one.
groups:
  - name: sitemill
    rules:
      - alert: SitemillServiceDown
        expr: >-
          count by (namespace, role) (max_over_time(sitemill_info[1d]))
          unless count by (namespace, role) (sitemill_live == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.role }} is alive."

      - alert: SitemillBackendUnavailable
        expr: count by (namespace, backend) (sitemill_backend_up == 0)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} replica(s) cannot use the backend {{ $labels.backend }}."

      - alert: SitemillJobsStalled
        expr: sum by (namespace) (sitemill_stalled_jobs) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} job(s) get no answer from any fetcher or converter, and fail after an hour of that."

      - alert: SitemillFallingBehind
        expr: sum by (namespace, role) (sitemill_unread_records) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} has {{ $value }} records still to read."

      - alert: SitemillPartitionsPaused
        expr: sum by (namespace, role) (sitemill_paused_partitions) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partition(s) wait for a newer {{ $labels.role }}."

      # The second half catches a replica whose first scrape already shows some.
      - alert: SitemillDeadLetters
        expr: >-
          sum by (namespace, role) (
            increase(sitemill_dead_letters_total[30m]) > 0
            or (sitemill_dead_letters_total > 0 unless sitemill_dead_letters_total offset 30m)
          )
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} has set records aside in the last 30 minutes."

      - alert: SitemillPagesFailing
        expr: >-
          sum by (namespace) (increase(sitemill_pages_total{outcome="failed"}[15m])) > 100
          and sum by (namespace) (rate(sitemill_pages_total{outcome="failed"}[15m]))
            / sum by (namespace) (rate(sitemill_pages_total[15m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over a fifth of all pages fail."

      - alert: SitemillCannotPublish
        expr: sum by (namespace) (increase(sitemill_jobs_ended_total{ending="unwritable"}[30m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The store has refused a job's writes in the last 30 minutes."
