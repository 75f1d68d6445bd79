listen: ":8080"
# channel: C0123456789 # set this to get alerts and digests
discovery:
  kubernetes:
    - namespaces: [flink]
backup:
  schedule: "30 3 * * *"
  file: /var/backups/flink-bp/flink-bp.db
