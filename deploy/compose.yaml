# OpenSearch, the sidecar, Prometheus and Grafana on one machine:  docker compose -f deploy/compose.yaml up
# For trying things out. Nothing here asks for a password, so every port is bound to loopback.
name: antfacets

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - opensearch:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      interval: 5s
      timeout: 5s
      start_period: 120s

  antfacets:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      ANTFACETS_UPSTREAM: http://opensearch:9200
      ANTFACETS_WORKERS: "2"
      # After: docker compose -f deploy/compose.yaml run --rm antfacets learn --output /var/lib/antfacets/topics.profile
      # ANTFACETS_PROFILE: /var/lib/antfacets/topics.profile
    volumes:
      - profile:/var/lib/antfacets
    ports:
      - 127.0.0.1:9280:9280
    depends_on:
      opensearch:
        condition: service_healthy
    read_only: true
    tmpfs:
      - /tmp:size=128m,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 1g
    stop_grace_period: 35s # longer than drain_timeout
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/antfacets.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/antfacets.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/antfacets.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/antfacets.json:ro
    depends_on: [prometheus]

volumes:
  opensearch:
  profile:
  prometheus:
