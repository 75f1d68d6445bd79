listen: ":8080"
# channel: C0123456789 # set this to get alerts and digests
clusters:
  - name: local
    url: http://jobmanager:8081
    public_url: http://localhost:8081
backup:
  schedule: "30 3 * * *"
  file: /var/backups/flink-bp/flink-bp.db
