# Example alerts, as a plain Prometheus rule file. docs/troubleshooting.md covers each symptom.
groups:
  - name: deltaberg
    rules:
      - alert: DeltabergDown
        expr: absent(up{job="deltaberg"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No deltaberg replica answers.

      - alert: DeltabergRequestsFailing
        expr: >-
          sum(rate(deltaberg_http_requests_seconds_count{status=~"5.."}[5m]))
          / sum(rate(deltaberg_http_requests_seconds_count{route!~"/health/.*|/metrics"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 5% of requests fail. The log names the cause, which is usually storage.

      - alert: DeltabergTableBehind
        expr: max by (warehouse) (deltaberg_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A table in {{ $labels.warehouse }} is {{ $value | humanizeDuration }} behind its Delta log. The web page names it.

      - alert: DeltabergTableRefused
        expr: max by (warehouse) (deltaberg_tables{state="refused"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} tables in {{ $labels.warehouse }} are refused. The web page gives each cause and remedy."

      - alert: DeltabergRefreshFailing
        expr: sum by (warehouse, trigger) (increase(deltaberg_refresh_failures_total[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Background refresh of {{ $labels.warehouse }} keeps failing, so stored metadata may be stale.

      - alert: DeltabergSettingsNotApplied
        expr: max(deltaberg_settings_error) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The settings file has an error. Earlier settings are in force, and a new replica would not start. The log gives the line.

      - alert: DeltabergCacheTooSmall
        expr: rate(deltaberg_cache_evictions_total[15m]) > 1
        for: 30m
        labels: {severity: info}
        annotations:
          summary: Tables keep leaving the cache and being read back from storage. Raise cache-size.
