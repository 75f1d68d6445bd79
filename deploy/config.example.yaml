# Every setting of flink-bp. Only a cluster is required; docs/configuration.md has the defaults.
# Check a file with: flink-bp doctor --offline --config FILE

listen: 127.0.0.1:8080 # health, metrics, alerts, and Slack in HTTP mode
data_dir: ./data
channel: C0123456789 # for digests, and for incidents that match no route
language: en # or zh
# font: /usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf

clusters:
  - name: prod # baselines are kept under this name, so keep it when the address changes
    url: http://flink.example.com:8081

  - name: payments
    url: # with high availability, every JobManager
      - https://jm-1.example.com/flink
      - https://jm-2.example.com/flink
    public_url: https://flink-ui.example.com # for the "Open in Flink" button
    exception_text: class # or redacted, the default, or full
    thread_dumps: false # never pause a TaskManager for a thread dump, even on request
    # The keys headers, auth and tls also work under kubernetes, its cluster, and yarn.
    headers:
      X-Tenant: payments
    # A secret is {env: NAME} or {file: PATH}, never the text itself.
    # auth:
    #   token: {env: FLINK_TOKEN}
    # tls:
    #   ca: ca.pem
    #   cert: bot.pem
    #   key: bot-key.pem
    #   server_name: flink.internal

# discovery:
#   interval: 30s
#   kubernetes:
#     - namespaces: [streaming]
#       selector: team=payments
#       url: https://kubernetes.example.com:6443 # the API server; leave it out inside a pod
#       cluster:
#         name: "{name}.{namespace}"
#         url: http://{service}.{namespace}.svc:{port}
#         public_url: https://flink.example.com/{namespace}/{name}
#         exception_text: redacted
#         thread_dumps: true
#   yarn:
#     - url: [http://rm-1.example.com:8088, http://rm-2.example.com:8088]
#       queue: realtime
#       types: [Apache Flink, StreamPark Flink]
#       prefix: yarn.
#       proxy_url: http://proxy.example.com:9046 # if the web proxy does not run in the ResourceManagers
#       public_url: https://yarn.example.com
#       exception_text: redacted
#       thread_dumps: true
#       auth:
#         username: flink-bp
#         password: {file: yarn-password}
#   files: [clusters.yaml]

# Optional: where the metrics of Flink's Prometheus reporter are kept. It takes headers, auth and tls too.
# prometheus:
#   url: http://prometheus.example.com:9090
#   labels: {env: prod} # read only series that have these

sweep:
  schedule: "@every 5m"
digest:
  schedule: "0 9 * * *"
  timezone: Asia/Shanghai
baseline:
  min_samples: 12 # no regression is judged on fewer
  warmup: 5m # samples this soon after a start or restart are not used
evidence: # what "why" answers from
  keep_samples: 8d # every single sample; hourly medians last 35 days
  keep_snapshots: 35d # diagnoses taken during trouble, with their stacks
  max_size: 2GiB # for both, of all jobs together; the oldest go first
backup:
  schedule: "30 3 * * *" # a copy of the store, taken while the bot runs
  keep: 3 # the newest, and two earlier ones
  # file: /var/backups/flink-bp/flink-bp.db # by default in data_dir; another disk is safer

# Every entry that matches a job applies, and later ones win.
rules:
  - jobs: "backfill-*"
    disable: ["regression/*", capacity/burst]
    enable: regression/state
    thresholds:
      saturated: 98%
    notes: # shown in a report that has this rule's finding
      sink/slow: The warehouse is slow during its nightly load. Ask in the data channel before you rescale.

# The first route that matches a job decides.
routes:
  - jobs: ["payments/*", "orders-*"]
    channel: C0PAYMENTS
    owner: S0123456789 # a user or a user group, mentioned when an incident opens
    runbook: https://wiki.example.com/payments/flink # linked in these jobs' incidents and reports

channels:
  - id: C0PAYMENTS
    language: zh
    timezone: Asia/Singapore
    digest: "30 8 * * MON-FRI"
    jobs: ["payments/*", "orders-*"] # all that this channel can see
  - id: C0123456789
  - id: "*" # every other channel, and direct messages
    clusters: [prod]

permissions:
  silence: [U0123456789] # who may mute, unmute, accept, reset, retire and resolve; without it, every member of the workspace

alerts:
  # token: {env: FLINK_BP_ALERT_TOKEN}
  # username: grafana
  # password: {env: ALERT_PASSWORD}
  # hmac:
  #   secret: {env: GRAFANA_HMAC_SECRET}
  #   header: X-Grafana-Alerting-Signature
  #   timestamp_header: X-Grafana-Alerting-Timestamp
  labels:
    job_id: job_id
    job_name: job_name
    task_manager: tm_id
    cluster: cluster
    consumer_group: consumergroup
    topic: topic
  # The jobs behind a Kafka exporter's alerts, where names and topics do not tell.
  # consumers:
  #   - group: orders-v*
  #     topic: orders
  #     job: prod/orders
