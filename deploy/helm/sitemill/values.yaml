# docs/kubernetes.md is the manual. Four values have no default:
# image.repository, kafka.brokers, store.url and auth.existingSecret.

image:
  # Where you pushed the image that deploy/Dockerfile builds.
  repository: ""
  # Default: the chart's appVersion. A digest wins over a tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

kafka:
  # A list of HOST:PORT.
  brokers: []
  # Stands before each topic's and group's name. Releases that share a Kafka need one each.
  prefix: ""
  # For topics that do not exist yet. Replicas beyond it stand idle.
  partitions: 12
  tls:
    enabled: false
    # An authority of your own, in place of the system's.
    ca:
      existingSecret: ""
      key: ca.crt
    # A client certificate.
    client:
      existingSecret: ""
      certKey: tls.crt
      keyKey: tls.key
  sasl:
    # SASL is on when this is set.
    existingSecret: ""
    usernameKey: username
    passwordKey: password
    # PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
    mechanism: PLAIN

store:
  # s3://bucket/prefix. The bucket must exist.
  url: ""
  # For a store other than AWS.
  endpoint: ""
  region: ""
  # Without it, the pods use their service account's cloud identity.
  existingSecret: ""
  accessKeyIdKey: AWS_ACCESS_KEY_ID
  secretAccessKeyKey: AWS_SECRET_ACCESS_KEY

auth:
  existingSecret: ""
  # The gateway's bearer token.
  tokenKey: token
  # Seals a job's headers and password. The Secret may lack it; such jobs are then refused.
  secretKeyKey: secret-key

serviceAccount:
  create: true
  # Default: <release>-sitemill.
  name: ""
  annotations: {}

logLevel: info
# A module of hooks, in the image or mounted at /work.
hooks: ""
# Private ranges that may be crawled. The fetcher and its NetworkPolicy both follow it.
allowNetworks: []

# For every service. A service's own section takes the same keys: its lists are added to these and its maps merged,
# but for tolerations, which replace these.
pods:
  env: []
  volumes: []
  volumeMounts: []
  annotations: {}
  labels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""
  # On OpenShift, set the three ids to null.
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}

# tmpSize bounds /tmp, which lies on the node's disk. No CPU limit is set, as throttling delays Kafka's heartbeats.
gateway:
  replicas: 2
  tmpSize: 256Mi
  resources:
    requests: {cpu: 100m, memory: 160Mi}
    limits: {memory: 512Mi}

discovery:
  replicas: 1
  tmpSize: 4Gi
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 2Gi}

fetcher:
  replicas: 2
  tmpSize: 4Gi
  # Overrides for `image`, to run the target `browser` here alone. Raise the resources with it.
  image: {}
  resources:
    requests: {cpu: 100m, memory: 160Mi}
    limits: {memory: 1Gi}

converter:
  replicas: 2
  # Worker processes in each pod. The worst page takes 1 GiB in one.
  workers: 2
  tmpSize: 256Mi
  resources:
    requests: {cpu: 300m, memory: 256Mi}
    limits: {memory: 2560Mi}

aggregator:
  replicas: 1
  tmpSize: 8Gi
  resources:
    requests: {cpu: 600m, memory: 192Mi}
    limits: {memory: 2Gi}

# The gateway's Service.
service:
  type: ClusterIP
  port: 8080
  annotations: {}

# One pod of each service may be evicted at a time.
disruptionBudget:
  enabled: true

networkPolicy:
  enabled: true
  # NetworkPolicy peers. An empty list stands for any address.
  gatewayFrom: []
  metricsFrom: []
  backendsTo: []
  # Further egress rules for the five services: a proxy, what hooks call, or other ports of the backends.
  extraEgress: []

ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate.
  tlsSecret: ""
  annotations: {}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# Scales on the consumer group's lag, from a service's `replicas` up to `maxReplicas`.
keda:
  enabled: false
  converter: {enabled: true, maxReplicas: 12, lagThreshold: 100}
  # Lag that a site's politeness causes does not fall with more fetchers.
  fetcher: {enabled: false, maxReplicas: 6, lagThreshold: 1000}

# CronJobs by name, each with a schedule and a list of sites; see example-values.yaml.
recrawls: {}
