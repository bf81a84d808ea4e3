global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: antfacets # the two alerts on `up` look for this name
    metrics_path: /_antfacets/metrics
    static_configs:
      - targets: ["antfacets:9280"]
