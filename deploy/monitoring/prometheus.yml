# Each run gets a copy of this file, and any copy watches all the runs that are in the same folder:
#   prometheus --config.file runs/NAME/monitoring/prometheus.yml --storage.tsdb.path runs/.prometheus/data \
#     --web.listen-address 127.0.0.1:9090

global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: unrender
    honor_labels: true
    file_sd_configs: &runs
      - {files: [unrender-targets.json, ../../.prometheus/targets/*.json], refresh_interval: 5s}

  # The memory and CPU of each run's machines, which the run relays from its Ray.
  - job_name: nodes
    scrape_interval: 15s
    metrics_path: /nodes
    file_sd_configs: *runs

  # Ray's other metrics need a token, so they are those of this run alone.
  - job_name: ray
    scrape_interval: 15s
    authorization: {credentials_file: ray-token}
    file_sd_configs:
      - {files: [ray-targets.json], refresh_interval: 10s}
    metric_relabel_configs:
      - {source_labels: [__name__], regex: ray_node_.*, action: drop}
