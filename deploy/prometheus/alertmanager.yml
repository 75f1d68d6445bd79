# Sends every alert to the bot, for an Alertmanager that has no other receiver.
# To add the bot to one that already pages people, see alertmanager-with-pager.yml.
route:
  receiver: flink-bp
  # One request for each job, or for each TaskManager.
  group_by: [cluster, job_id, tm_id]
  group_wait: 10s
  group_interval: 1m
  # The bot expects a firing alert to be repeated at least this often.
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
