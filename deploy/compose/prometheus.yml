global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

# The alerts and the dashboard need the labels `stack` and `role`, as the chart also sets them.
scrape_configs:
  - job_name: querygram
    # By DNS, so that every container of a scaled service is found.
    dns_sd_configs:
      - {names: [worker, endpoint], type: A, port: 8080, refresh_interval: 15s}
    relabel_configs:
      - {target_label: stack, replacement: querygram}
      - {target_label: role, source_labels: [__meta_dns_name]}
