# The whole system on one machine, reachable only from that machine. See docs/deployment.md.
name: querygram

x-image: &image
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # For the compiled code, and the endpoint's index.
  tmpfs: [/tmp]
  volumes: ["querygram:/var/lib/querygram"]

x-settings: &settings
  QUERYGRAM_KAFKA: kafka:29092
  QUERYGRAM_REDIS_URL: redis://redis:6379

x-program: &program
  <<: *image
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    secrets: {condition: service_completed_successfully}
    topic: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8080/readyz")
    interval: 10s
    start_period: 60s

services:
  worker:
    <<: *program
    command: [worker]
    environment:
      <<: *settings
      QUERYGRAM_WORKER_PORT: "8080"

  endpoint:
    <<: *program
    command: [serve]
    environment: *settings
    ports: ["127.0.0.1:8080:8080"]

  # Makes the token and the voter key on the first start, so that no two installations share them.
  secrets:
    <<: *image
    entrypoint: [python, -c]
    command:
      - |
        import os, secrets
        os.umask(0o077)
        if not os.path.exists("querygram.toml"):
            with open("querygram.toml", "w") as file:
                for name in "token", "voter_key":
                    print(f'{name} = "{secrets.token_hex(32)}"', file=file)

  kafka:
    image: &kafka-image apache/kafka:4.1.1
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:29092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:29092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server=kafka:29092, --list]
      interval: 20s
      start_period: 60s

  # Keeps 31 days, a day more than the longest default window, so that Kafka can refill Redis.
  topic:
    image: *kafka-image
    depends_on:
      kafka: {condition: service_healthy}
    entrypoint: [/opt/kafka/bin/kafka-topics.sh]
    command:
      - --bootstrap-server=kafka:29092
      - --create
      - --if-not-exists
      - --topic=searches
      - --partitions=8
      - --config=retention.ms=2678400000

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --rdbcompression, "no",
              --maxmemory, 2gb, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 60s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/files/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    # Read-only, with no account and so no default password.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/querygram.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/querygram.yml:ro
      - ./deploy/compose/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/querygram.yml:ro
      - ./deploy/helm/files/dashboard.json:/etc/grafana/dashboards/querygram.json:ro

volumes:
  kafka:
  prometheus:
  querygram:
  redis:
