# Sends every alert to the bot. Beside other receivers, make this a child route
# with matchers: ['alertname =~ "Flink.*"'] and continue: true.
route:
  receiver: flink-bp
  # One request for each job, or for each TaskManager.
  group_by: [cluster, job_id, tm_id]
  group_wait: 10s
  group_interval: 1m
  # Keep this under a day: the bot gives up on an alert that is not repeated.
  repeat_interval: 4h

receivers:
  - name: flink-bp
    webhook_configs:
      - url: http://flink-bp:8080/alerts
        send_resolved: true
        http_config:
          authorization:
            # The same text as FLINK_BP_ALERT_TOKEN.
            credentials_file: /run/secrets/flink_bp_alert_token
