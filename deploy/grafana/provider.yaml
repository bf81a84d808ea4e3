apiVersion: 1
providers:
  - name: antfacets
    type: file
    options:
      path: /etc/grafana/dashboards
