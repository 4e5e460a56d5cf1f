# Build the Dockerfile and push it to a registry of yours: no image is published.
image:
  repository: querygram
  tag: ""  # the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

# Any setting of docs/settings.md that isn't a secret. Each becomes a QUERYGRAM_ variable.
settings:
  kafka: kafka:9092
  topic: searches

# A Secret that you made, with the keys QUERYGRAM_REDIS_URL, QUERYGRAM_VOTER_KEY and, for the
# operator's routes, QUERYGRAM_TOKEN. It may hold others, such as QUERYGRAM_KAFKA_PASSWORD.
existingSecret: querygram

# For workload identity. Without `create`, `name` is an account that you made.
serviceAccount:
  create: false
  name: ""
  annotations: {}
  # querygram never calls Kubernetes, and the clouds' identities bring tokens of their own.
  automountToken: false

# Added to both kinds of pod. `worker` and `endpoint` can each add to the first three.
podLabels: {}
podAnnotations: {}
extraEnv: []  # as a container's `env`
extraEnvFrom: []  # as its `envFrom`
# For certificates, or an entity model.
volumes: []
volumeMounts: []

worker:
  replicas: 2
  # A worker uses one core at most. Workers beyond the topic's number of partitions sit idle.
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 8, cpuPercent: 70}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 1Gi}
  podLabels: {}
  podAnnotations: {}
  extraEnv: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

endpoint:
  replicas: 2
  autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, cpuPercent: 60}
  disruptionBudget: {enabled: true, maxUnavailable: 1}
  # A pod holds one index of the grams at or over the floor. See docs/deployment.md for sizing.
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 2Gi}
  podLabels: {}
  podAnnotations: {}
  extraEnv: []
  nodeSelector: {}
  tolerations: []
  affinity: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# Exposes the public routes, and no others.
ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  annotations: {}

# These two need the Prometheus operator. `labels` are those by which your Prometheus selects them.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
alerts:
  enabled: false
  labels: {}
  # Names of alerts to leave out.
  disabled: []
  # Where your copy of docs/runbook.md is served.
  runbookUrl: docs/runbook.md

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
