# Needs no operator in the cluster, only these Secrets in the release's namespace:
#   sitemill-auth    token, secret-key
#   sitemill-store   AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
image:
  repository: registry.example.com/sitemill

kafka:
  brokers: ["kafka-0.kafka.example.com:9092", "kafka-1.kafka.example.com:9092"]
  # tls: {enabled: true}
  # sasl: {existingSecret: sitemill-kafka, mechanism: SCRAM-SHA-512}

store:
  url: s3://crawls/production
  region: eu-west-1
  existingSecret: sitemill-store

auth:
  existingSecret: sitemill-auth

ingress:
  enabled: true
  host: sitemill.example.com
  tlsSecret: sitemill-tls

recrawls:
  nightly:
    schedule: "17 3 * * *"
    timeZone: Etc/UTC
    args: [--depth, unlimited]
    sites:
      - url: https://docs.example.com/
      - url: https://example.org/guide/**
        name: guide

# These two need the Prometheus Operator and KEDA.
# serviceMonitor: {enabled: true}
# keda: {enabled: true}
