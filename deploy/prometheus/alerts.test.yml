# promtool test rules deploy/prometheus/alerts.test.yml
# Most series are healthy for their first half, and bad for their second.
rule_files:
  - alerts.yml

tests:
  - name: one replica goes, and then the other
    interval: 1m
    input_series:
      - series: 'up{job="antfacets", instance="a"}'
        values: 1+0x9 0+0x30
      - series: 'up{job="antfacets", instance="b"}'
        values: 1+0x19 0+0x20
    alert_rule_test:
      - {alertname: AntfacetsReplicaDown, eval_time: 12m, exp_alerts: []}
      - alertname: AntfacetsReplicaDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: a, job: antfacets, severity: warning}
            exp_annotations:
              summary: a does not answer.
              runbook_url: docs/runbook.md#antfacetsreplicadown
      - {alertname: AntfacetsDown, eval_time: 21m, exp_alerts: []}
      - alertname: AntfacetsDown
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of antfacets answers.
              runbook_url: docs/runbook.md#antfacetsdown

  - name: no replica is found at all
    interval: 1m
    input_series:
      - series: 'up{job="other"}'
        values: 1+0x10
    alert_rule_test:
      - alertname: AntfacetsDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of antfacets answers.
              runbook_url: docs/runbook.md#antfacetsdown

  - name: 5xx replies rise, while probes fail all along
    interval: 1m
    input_series:
      - series: 'antfacets_requests_total{job="antfacets", route="search", code="5xx"}'
        values: 0+1x30 50+20x30
      - series: 'antfacets_requests_total{job="antfacets", route="search", code="2xx"}'
        values: 0+99x30 3050+80x30
      - series: 'antfacets_requests_total{job="antfacets", route="own", code="5xx"}'
        values: 0+50x60
    alert_rule_test:
      - {alertname: AntfacetsRequestsFailing, eval_time: 30m, exp_alerts: []}
      - {alertname: AntfacetsRequestsFailing, eval_time: 35m, exp_alerts: []}
      - alertname: AntfacetsRequestsFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: critical}
            exp_annotations:
              summary: 20% of requests get a 5xx reply.
              runbook_url: docs/runbook.md#antfacetsrequestsfailing

  - name: selections fail
    interval: 1m
    input_series:
      - series: 'antfacets_selections_total{job="antfacets", outcome="unresolved"}'
        values: 0+1x30 50+20x30
      - series: 'antfacets_selections_total{job="antfacets", outcome="topic"}'
        values: 0+99x30 3050+80x30
    alert_rule_test:
      - {alertname: AntfacetsSelectionsFailing, eval_time: 30m, exp_alerts: []}
      - {alertname: AntfacetsSelectionsFailing, eval_time: 40m, exp_alerts: []}
      - alertname: AntfacetsSelectionsFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: critical}
            exp_annotations:
              summary: 20% of clicks on a topic get an error.
              runbook_url: docs/runbook.md#antfacetsselectionsfailing

  - name: calls time out
    interval: 1m
    input_series:
      - series: 'antfacets_upstream_errors_total{job="antfacets", kind="timeout"}'
        values: 0+1x30 40+10x30
      - series: 'antfacets_upstream_errors_total{job="antfacets", kind="cut"}'
        values: 0+0x60
    alert_rule_test:
      - {alertname: AntfacetsUpstreamErrors, eval_time: 30m, exp_alerts: []}
      - alertname: AntfacetsUpstreamErrors
        eval_time: 45m
        exp_alerts:
          - exp_labels: {kind: timeout, job: antfacets, severity: warning}
            exp_annotations:
              summary: Calls to the cluster keep failing (timeout).
              runbook_url: docs/runbook.md#antfacetsupstreamerrors

  - name: AWS refuses the signature until a rotated key is read, and then for good
    interval: 1m
    input_series:
      - series: 'antfacets_upstream_errors_total{job="antfacets", kind="signature"}'
        values: 0+0x4 50+0x15 62+12x30
    alert_rule_test:
      - {alertname: AntfacetsSignatureRefused, eval_time: 9m, exp_alerts: []}
      - alertname: AntfacetsSignatureRefused
        eval_time: 26m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: critical}
            exp_annotations:
              summary: AWS refuses the sidecar's signature.
              runbook_url: docs/runbook.md#antfacetssignaturerefused
      - {alertname: AntfacetsUpstreamErrors, eval_time: 45m, exp_alerts: []}

  - name: the breaker opens for a moment and then for long, which is not the sidecar's overload
    interval: 1m
    input_series:
      - series: 'antfacets_shed_total{job="antfacets", cause="breaker"}'
        values: 0+0x4 50+0x15 100+50x30
      - series: 'antfacets_topics_total{job="antfacets", status="skipped"}'
        values: 0+100x60
    alert_rule_test:
      - {alertname: AntfacetsBreakerOpen, eval_time: 11m, exp_alerts: []}
      - alertname: AntfacetsBreakerOpen
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: Window queries are held back, because the cluster rejects them or is slow.
              runbook_url: docs/runbook.md#antfacetsbreakeropen
      - {alertname: AntfacetsOverloaded, eval_time: 45m, exp_alerts: []}

  - name: the queue fills
    interval: 1m
    input_series:
      - series: 'antfacets_shed_total{job="antfacets", cause="queue"}'
        values: 0+1x30 45+15x30
      - series: 'antfacets_shed_total{job="antfacets", cause="wait"}'
        values: 0+0x30 5+5x30
      - series: 'antfacets_topics_total{job="antfacets", status="skipped"}'
        values: 0+100x60
    alert_rule_test:
      - {alertname: AntfacetsOverloaded, eval_time: 30m, exp_alerts: []}
      - alertname: AntfacetsOverloaded
        eval_time: 50m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: 20% of searches lose their topics to load.
              runbook_url: docs/runbook.md#antfacetsoverloaded

  - name: topics fail
    interval: 1m
    input_series:
      - series: 'antfacets_topics_total{job="antfacets", status="failed"}'
        values: 0+1x30 50+20x30
      - series: 'antfacets_topics_total{job="antfacets", status="complete"}'
        values: 0+99x30 3050+80x30
    alert_rule_test:
      - {alertname: AntfacetsTopicsFailing, eval_time: 30m, exp_alerts: []}
      - {alertname: AntfacetsTopicsFailing, eval_time: 40m, exp_alerts: []}
      - alertname: AntfacetsTopicsFailing
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: 20% of searches lose their topics to an error.
              runbook_url: docs/runbook.md#antfacetstopicsfailing

  - name: topics are capped
    interval: 1m
    input_series:
      - series: 'antfacets_topics_total{job="antfacets", status="capped"}'
        values: 0+5x30 170+20x30
      - series: 'antfacets_topics_total{job="antfacets", status="complete"}'
        values: 0+95x30 2930+80x30
    alert_rule_test:
      - {alertname: AntfacetsTopicsCapped, eval_time: 30m, exp_alerts: []}
      - {alertname: AntfacetsTopicsCapped, eval_time: 45m, exp_alerts: []}
      - alertname: AntfacetsTopicsCapped
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: 20% of searches get unfinished topics.
              runbook_url: docs/runbook.md#antfacetstopicscapped

  - name: added time nears the budget
    interval: 1m
    input_series:
      - series: 'antfacets_budget_seconds{job="antfacets"}'
        values: 2+0x60
      - series: 'antfacets_added_seconds_bucket{job="antfacets", le="1.5"}'
        values: 0+995x30 30750+900x30
      - series: 'antfacets_added_seconds_bucket{job="antfacets", le="2.0"}'
        values: 0+1000x60
      - series: 'antfacets_added_seconds_bucket{job="antfacets", le="+Inf"}'
        values: 0+1000x60
    alert_rule_test:
      - {alertname: AntfacetsNearBudget, eval_time: 30m, exp_alerts: []}
      - alertname: AntfacetsNearBudget
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: The slowest 1% of searches use over three quarters of the budget.
              runbook_url: docs/runbook.md#antfacetsnearbudget

  - name: most hits fit no topic
    interval: 1m
    input_series:
      - series: 'antfacets_other_share_sum{job="antfacets"}'
        values: 0+20x120 2490+90x120
      - series: 'antfacets_other_share_count{job="antfacets"}'
        values: 0+100x240
    alert_rule_test:
      - {alertname: AntfacetsTopicsPoor, eval_time: 2h, exp_alerts: []}
      - alertname: AntfacetsTopicsPoor
        eval_time: 4h
        exp_alerts:
          - exp_labels: {job: antfacets, severity: warning}
            exp_annotations:
              summary: 90% of the hits fit no topic.
              runbook_url: docs/runbook.md#antfacetstopicspoor

  - name: a reload fails, and a later one works
    interval: 1m
    input_series:
      - series: 'antfacets_reload_failed{job="antfacets", instance="a"}'
        values: 0+0x10 1+0x20 0+0x10
    alert_rule_test:
      - {alertname: AntfacetsReloadFailed, eval_time: 10m, exp_alerts: []}
      - alertname: AntfacetsReloadFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: antfacets, instance: a, severity: warning}
            exp_annotations:
              summary: a refused its new settings, and runs the old ones.
              runbook_url: docs/runbook.md#antfacetsreloadfailed
      - {alertname: AntfacetsReloadFailed, eval_time: 35m, exp_alerts: []}

  - name: an idle sidecar is not a failing one
    interval: 1m
    input_series:
      - series: 'antfacets_topics_total{job="antfacets", status="failed"}'
        values: 7+0x60
      - series: 'antfacets_selections_total{job="antfacets", outcome="unresolved"}'
        values: 7+0x60
      - series: 'antfacets_breaker_open{job="antfacets"}'
        values: 1+0x60
    alert_rule_test:
      - {alertname: AntfacetsTopicsFailing, eval_time: 1h, exp_alerts: []}
      - {alertname: AntfacetsSelectionsFailing, eval_time: 1h, exp_alerts: []}
      - {alertname: AntfacetsBreakerOpen, eval_time: 1h, exp_alerts: []}
