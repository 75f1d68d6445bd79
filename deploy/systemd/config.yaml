# The flink-bp service. Every setting is in config.example.yaml, which the .deb puts in /usr/share/flink-bp.
# Check this file with: flink-bp doctor --offline --config /etc/flink-bp/config.yaml

data_dir: /var/lib/flink-bp/data
# channel: C0123456789 # for digests and incidents

clusters:
  - name: prod # baselines are kept under this name, so keep it when the address changes
    url: http://localhost:8081
