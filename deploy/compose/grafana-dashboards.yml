apiVersion: 1
providers:
  - name: querygram
    type: file
    options:
      path: /etc/grafana/dashboards
