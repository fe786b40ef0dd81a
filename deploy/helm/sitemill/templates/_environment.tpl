{{/* Takes a variable's name, a Secret and its key. */}}
{{- define "sitemill.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef:
      name: {{ index . 1 | quote }}
      key: {{ index . 2 | quote }}
{{- end }}

{{/* A service's variables; each gets only the secrets that it reads. Takes the root and the service's name. */}}
{{- define "sitemill.environment" -}}
{{- $values := (first .).Values }}
{{- $service := last . }}
{{- $kafka := $values.kafka }}
{{- $plain := dict
  "SITEMILL_KAFKA" (join "," $kafka.brokers)
  "SITEMILL_KAFKA_PREFIX" $kafka.prefix
  "SITEMILL_KAFKA_PARTITIONS" (int $kafka.partitions)
  "SITEMILL_KAFKA_TLS" $kafka.tls.enabled
  "SITEMILL_KAFKA_CA_FILE" (and $kafka.tls.ca.existingSecret "/etc/kafka-ca/ca.crt")
  "SITEMILL_KAFKA_CERT_FILE" (and $kafka.tls.client.existingSecret "/etc/kafka-client/tls.crt")
  "SITEMILL_KAFKA_KEY_FILE" (and $kafka.tls.client.existingSecret "/etc/kafka-client/tls.key")
  "SITEMILL_KAFKA_SASL_MECHANISM" (and $kafka.sasl.existingSecret $kafka.sasl.mechanism)
  "SITEMILL_STORE" $values.store.url
  "AWS_ENDPOINT_URL_S3" $values.store.endpoint
  "AWS_DEFAULT_REGION" $values.store.region
  "SITEMILL_LOG_LEVEL" $values.logLevel
  "SITEMILL_METRICS_PORT" 9090
  "SITEMILL_HOOKS" (and (has $service (list "discovery" "converter" "aggregator")) $values.hooks)
  "SITEMILL_ALLOW_NETWORKS" (and (eq $service "fetcher") (join "," $values.allowNetworks))
  "SITEMILL_WORKERS" (and (eq $service "converter") (int $values.converter.workers))
}}
{{- range $name, $value := $plain }}
{{- if $value }}
- name: {{ $name }}
  value: {{ quote $value }}
{{- end }}
{{- end }}
{{- with $kafka.sasl }}
{{- if .existingSecret }}
{{ include "sitemill.fromSecret" (list "SITEMILL_KAFKA_SASL_USERNAME" .existingSecret .usernameKey) }}
{{ include "sitemill.fromSecret" (list "SITEMILL_KAFKA_SASL_PASSWORD" .existingSecret .passwordKey) }}
{{- end }}
{{- end }}
{{- with $values.store }}
{{- if .existingSecret }}
{{ include "sitemill.fromSecret" (list "AWS_ACCESS_KEY_ID" .existingSecret .accessKeyIdKey) }}
{{ include "sitemill.fromSecret" (list "AWS_SECRET_ACCESS_KEY" .existingSecret .secretAccessKeyKey) }}
{{- end }}
{{- end }}
{{- with $values.auth }}
{{- if eq $service "gateway" }}
{{ include "sitemill.fromSecret" (list "SITEMILL_TOKEN" .existingSecret .tokenKey) }}
{{- end }}
{{- if has $service (list "gateway" "fetcher") }}
{{ include "sitemill.fromSecret" (list "SITEMILL_SECRET_KEY" .existingSecret .secretKeyKey) }}
      optional: true
{{- end }}
{{- end }}
{{- end }}
