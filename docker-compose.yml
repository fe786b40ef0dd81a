# A whole cluster on one machine: `docker compose up`. docs/compose.md is the manual.
name: sitemill

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  target: sitemill

x-environment: &environment
  SECRETS: /secrets
  SITEMILL_KAFKA: kafka:9092
  SITEMILL_STORE: s3://sitemill/cluster
  SITEMILL_LOG_LEVEL: ${SITEMILL_LOG_LEVEL:-info}
  SITEMILL_METRICS_PORT: "9090"
  AWS_ENDPOINT_URL: http://seaweedfs:8333
  AWS_ACCESS_KEY_ID: sitemill
  AWS_DEFAULT_REGION: us-east-1

x-logging: &logging
  driver: local # it rotates its files

x-container: &container
  build: *build
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

x-service: &service
  <<: *container
  entrypoint: [with-secrets, sitemill]
  environment: *environment
  volumes:
    - secrets:/secrets:ro
    - /tmp # on disk, as a large site is spooled here
  depends_on:
    kafka: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  healthcheck:
    test:
      - CMD
      - python3
      - -c
      - |
        import http.client, os, sys
        service = http.client.HTTPConnection("127.0.0.1", int(os.environ["SITEMILL_METRICS_PORT"]))
        service.request("GET", "/readyz")
        sys.exit(service.getresponse().status != 200)
    interval: 10s
    timeout: 5s
    start_period: 60s

services:
  gateway:
    <<: *service
    command: [serve, gateway, --port, "8080"]
    environment:
      <<: *environment
      SITEMILL_TOKEN: ${SITEMILL_TOKEN:-}
      SITEMILL_SECRET_KEY: ${SITEMILL_SECRET_KEY:-}
      SITEMILL_GATEWAY: http://127.0.0.1:8080 # for the commands that `docker compose exec` runs
    ports:
      - 127.0.0.1:${SITEMILL_PORT:-8080}:8080

  discovery:
    <<: *service
    command: [serve, discovery]

  fetcher:
    <<: *service
    build:
      <<: *build
      target: ${SITEMILL_FETCHER_TARGET:-sitemill}
    command: [serve, fetcher]
    environment:
      <<: *environment
      SITEMILL_SECRET_KEY: ${SITEMILL_SECRET_KEY:-}
      SITEMILL_ALLOW_NETWORKS: ${SITEMILL_ALLOW_NETWORKS:-}

  converter:
    <<: *service
    command: [serve, converter]
    environment:
      <<: *environment
      SITEMILL_WORKERS: ${SITEMILL_WORKERS:-}

  aggregator:
    <<: *service
    command: [serve, aggregator]

  kafka:
    image: apache/kafka:4.1.1
    # The image drops all of its defaults once one property is set, so this is the whole configuration.
    environment:
      CLUSTER_ID: c2l0ZW1pbGwtY29tcG9zZQ
      KAFKA_HEAP_OPTS: -Xms256m -Xmx512m
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LOG_ROLL_HOURS: 6 # records expire by whole segments
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
    volumes:
      - kafka:/var/lib/kafka/data
    restart: unless-stopped
    stop_grace_period: 60s
    logging: *logging
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"]
      interval: 5s
      timeout: 5s
      start_period: 120s

  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    # The master, the filer and the volume server ask for no key, so they stay on the container's own loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=1000
      - -volume.minFreeSpace=256MiB
      - -volume.preStopSeconds=0
      - -s3
      - -s3.config=/secrets/seaweedfs.json
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    volumes:
      - store:/data
      - secrets:/secrets:ro
    depends_on:
      secrets: {condition: service_completed_successfully}
    restart: unless-stopped
    stop_grace_period: 60s
    logging: *logging
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8333/healthz"]
      interval: 5s
      timeout: 5s
      start_period: 120s

  # These two run at each start, and exit.
  secrets:
    <<: *container
    entrypoint: [make-secrets]
    environment:
      SECRETS: /secrets
    volumes:
      - secrets:/secrets
    network_mode: none

  bucket:
    <<: *container
    entrypoint: [with-secrets, python3, -c]
    command:
      - |
        import boto3
        store = boto3.client("s3")
        if not any(bucket["Name"] == "sitemill" for bucket in store.list_buckets()["Buckets"]):
            store.create_bucket(Bucket="sitemill")
    environment: *environment
    volumes:
      - secrets:/secrets:ro
    depends_on:
      seaweedfs: {condition: service_healthy}

volumes:
  kafka:
  secrets:
  store:
