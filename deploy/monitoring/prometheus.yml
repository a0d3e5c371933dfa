# Each run gets a copy of this file beside the files that it names:
#   prometheus --config.file RUN_DIR/monitoring/prometheus.yml --web.listen-address 127.0.0.1:9090

global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: unrender
    file_sd_configs:
      - {files: [unrender-targets.json], refresh_interval: 10s}

  - job_name: ray
    scrape_interval: 15s
    authorization: {credentials_file: ray-token}
    file_sd_configs:
      - {files: [ray-targets.json], refresh_interval: 10s}
