{{- if .Values.keda.enabled }}
{{- $kafka := .Values.kafka }}
{{- $secrets := list }}
{{- range list
  (list "username" $kafka.sasl.existingSecret $kafka.sasl.usernameKey)
  (list "password" $kafka.sasl.existingSecret $kafka.sasl.passwordKey)
  (list "ca" $kafka.tls.ca.existingSecret $kafka.tls.ca.key)
  (list "cert" $kafka.tls.client.existingSecret $kafka.tls.client.certKey)
  (list "key" $kafka.tls.client.existingSecret $kafka.tls.client.keyKey)
}}
{{- if index . 1 }}
{{- $secrets = append $secrets (dict "parameter" (index . 0) "name" (index . 1) "key" (index . 2)) }}
{{- end }}
{{- end }}
{{- with $secrets }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ include "sitemill.name" $ }}-kafka
  labels:
    {{- include "sitemill.labels" (list $ "") | nindent 4 }}
spec:
  secretTargetRef:
    {{- toYaml . | nindent 4 }}
{{- end }}
{{- range $service, $topic := dict "converter" "fetched" "fetcher" "fetch" }}
{{- $scaling := get $.Values.keda $service }}
{{- if $scaling.enabled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "sitemill.name" $ }}-{{ $service }}
  labels:
    {{- include "sitemill.labels" (list $ $service) | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "sitemill.name" $ }}-{{ $service }}
  minReplicaCount: {{ int (get $.Values $service).replicas }}
  maxReplicaCount: {{ int $scaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      # Each change pauses the whole group for a rebalance, so a short burst is not worth one.
      behavior:
        scaleUp: {stabilizationWindowSeconds: 60}
        scaleDown: {stabilizationWindowSeconds: 600}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: {{ join "," $kafka.brokers | quote }}
        topic: {{ print $kafka.prefix $topic | quote }}
        consumerGroup: {{ print $kafka.prefix "sitemill-" $topic | quote }}
        lagThreshold: {{ int $scaling.lagThreshold | quote }}
        offsetResetPolicy: earliest
        # Kafka 4 has dropped the oldest versions of its protocol.
        version: 2.1.0
        {{- if $kafka.tls.enabled }}
        tls: enable
        {{- end }}
        {{- if $kafka.sasl.existingSecret }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $kafka.sasl.mechanism }}
        {{- end }}
      {{- if $secrets }}
      authenticationRef:
        name: {{ include "sitemill.name" $ }}-kafka
      {{- end }}
{{- end }}
{{- end }}
{{- end }}
