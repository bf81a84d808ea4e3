# Critical: users get errors. Warning: searches work, but their topics are missing, late or poor.
# Each expression ends with its threshold. Put the address at which you serve the docs before each runbook_url.
groups:
  - name: antfacets
    rules:
      - alert: AntfacetsDown
        expr: (sum(up{job="antfacets"}) or vector(0)) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of antfacets answers.
          runbook_url: docs/runbook.md#antfacetsdown

      - alert: AntfacetsReplicaDown
        expr: up{job="antfacets"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
          runbook_url: docs/runbook.md#antfacetsreplicadown

      # The sidecar's own routes are left out: probes would thin the share, or add their own 503s to it.
      - alert: AntfacetsRequestsFailing
        expr: |
          sum by (job) (rate(antfacets_requests_total{route!="own", code="5xx"}[5m]))
            / sum by (job) (rate(antfacets_requests_total{route!="own"}[5m]))
            > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx reply."
          runbook_url: docs/runbook.md#antfacetsrequestsfailing

      - alert: AntfacetsSelectionsFailing
        expr: |
          sum by (job) (rate(antfacets_selections_total{outcome="unresolved"}[5m]))
            / sum by (job) (rate(antfacets_selections_total[5m]))
            > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of clicks on a topic get an error."
          runbook_url: docs/runbook.md#antfacetsselectionsfailing

      # Those replies are 403, and so no part of AntfacetsRequestsFailing. The probes of `ready` keep it firing.
      - alert: AntfacetsSignatureRefused
        expr: sum by (job) (rate(antfacets_upstream_errors_total{kind="signature"}[2m])) > 0.05
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: AWS refuses the sidecar's signature.
          runbook_url: docs/runbook.md#antfacetssignaturerefused

      - alert: AntfacetsUpstreamErrors
        expr: sum by (job, kind) (rate(antfacets_upstream_errors_total{kind!="signature"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls to the cluster keep failing ({{ $labels.kind }})."
          runbook_url: docs/runbook.md#antfacetsupstreamerrors

      # Not antfacets_breaker_open: a breaker stays open until the next search, so an idle worker would keep alerting.
      - alert: AntfacetsBreakerOpen
        expr: sum by (job) (rate(antfacets_shed_total{cause=~"breaker|cluster"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Window queries are held back, because the cluster rejects them or is slow.
          runbook_url: docs/runbook.md#antfacetsbreakeropen

      - alert: AntfacetsOverloaded
        expr: |
          sum by (job) (rate(antfacets_shed_total{cause=~"queue|wait"}[5m]))
            / sum by (job) (rate(antfacets_topics_total[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches lose their topics to load."
          runbook_url: docs/runbook.md#antfacetsoverloaded

      - alert: AntfacetsTopicsFailing
        expr: |
          sum by (job) (rate(antfacets_topics_total{status="failed"}[5m]))
            / sum by (job) (rate(antfacets_topics_total[5m]))
            > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches lose their topics to an error."
          runbook_url: docs/runbook.md#antfacetstopicsfailing

      - alert: AntfacetsTopicsCapped
        expr: |
          sum by (job) (rate(antfacets_topics_total{status="capped"}[5m]))
            / sum by (job) (rate(antfacets_topics_total[5m]))
            > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches get unfinished topics."
          runbook_url: docs/runbook.md#antfacetstopicscapped

      - alert: AntfacetsNearBudget
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(antfacets_added_seconds_bucket[5m])))
            / max by (job) (antfacets_budget_seconds)
            > 0.75
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The slowest 1% of searches use over three quarters of the budget.
          runbook_url: docs/runbook.md#antfacetsnearbudget

      - alert: AntfacetsTopicsPoor
        expr: |
          sum by (job) (rate(antfacets_other_share_sum[30m]))
            / sum by (job) (rate(antfacets_other_share_count[30m]))
            > 0.7
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the hits fit no topic."
          runbook_url: docs/runbook.md#antfacetstopicspoor

      - alert: AntfacetsReloadFailed
        expr: max by (job, instance) (antfacets_reload_failed) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused its new settings, and runs the old ones."
          runbook_url: docs/runbook.md#antfacetsreloadfailed
