# Adds the bot to an Alertmanager that already pages people. Every alert still
# reaches the receivers that it reached before. "pager" and "databases" stand for yours.
route:
  # Leave your root's own settings as they are.
  receiver: pager
  routes:
    - receiver: flink-bp
      matchers: ['alertname =~ "Flink.*"']
      continue: true
      # One request for each job, or for each TaskManager.
      group_by: [cluster, job_id, tm_id]
      group_wait: 10s
      group_interval: 1m
      # The bot expects a firing alert to be repeated at least this often.
      repeat_interval: 4h
    # Move all your routes under this one. If you have none, keep it with "routes: []":
    # without it, an alert that matched above would no longer reach the root's receiver.
    - routes:
        - receiver: databases
          matchers: ['team = "databases"']

receivers:
  - name: pager
  - name: databases
  - name: flink-bp
    webhook_configs:
      - url: http://flink-bp:8080/alerts
        send_resolved: true
        http_config:
          authorization:
            # The same text as FLINK_BP_ALERT_TOKEN.
            credentials_file: /run/secrets/flink_bp_alert_token
