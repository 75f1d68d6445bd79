# Scrapes the Flink cluster of ../compose and the bot. See docs/alerts.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: flink
    static_configs:
      - targets: ["jobmanager:9249", "taskmanager:9249"]
        labels:
          # The cluster's name in the bot's configuration.
          cluster: local

  - job_name: flink-bp
    static_configs:
      - targets: ["flink-bp:8080"]
