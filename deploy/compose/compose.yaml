# flink-bp beside a small Flink cluster, Prometheus and Alertmanager. See docs/deployment.md.
name: flink-bp

x-flink: &flink
  image: flink:2.2.0
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 8
      rest.flamegraph.enabled: true
      metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
      metrics.reporter.prom.port: 9249

services:
  flink-bp:
    build: ../..
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 60s
    environment:
      SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:?set it to the bot token, xoxb-...}
      SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:?set it to the app-level token, xapp-...}
      FLINK_BP_ALERT_TOKEN: ${FLINK_BP_ALERT_TOKEN:?set it to any long random text}
    volumes:
      - ./config.yaml:/etc/flink-bp/config.yaml:ro
      - data:/var/lib/flink-bp
      - backups:/var/backups/flink-bp

  jobmanager:
    <<: *flink
    command: jobmanager
    ports: ["127.0.0.1:8081:8081"]

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/rules.yml:/etc/prometheus/rules.yml:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    secrets: [flink_bp_alert_token]
    volumes:
      - ../prometheus/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

secrets:
  flink_bp_alert_token:
    environment: FLINK_BP_ALERT_TOKEN

volumes:
  data:
  backups:
