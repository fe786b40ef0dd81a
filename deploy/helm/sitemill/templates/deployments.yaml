{{- range $service := splitList " " (include "sitemill.services" .) }}
{{- $own := get $.Values $service }}
{{- $common := $.Values.pods }}
{{- $pod := mergeOverwrite (deepCopy $common) $own }}
{{- $tls := $.Values.kafka.tls }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sitemill.name" $ }}-{{ $service }}
  labels:
    {{- include "sitemill.labels" (list $ $service) | nindent 4 }}
spec:
  {{- if not (and $.Values.keda.enabled (dig $service "enabled" false $.Values.keda)) }}
  replicas: {{ int $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "sitemill.selector" (list $ $service) | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "sitemill.labels" (list $ $service) | fromYaml) $pod.labels | toYaml | nindent 8 }}
      {{- with $pod.annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "sitemill.pod" (list $ $pod) | nindent 6 }}
      serviceAccountName: {{ include "sitemill.serviceAccount" $ }}
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "sitemill.selector" (list $ $service) | nindent 14 }}
      containers:
        - name: {{ $service }}
          {{- include "sitemill.container" (list $ $own.image) | nindent 10 }}
          {{- if eq $service "gateway" }}
          args: [serve, gateway, --port, "8080"]
          # Requests keep coming until the pod has left every node's endpoints.
          lifecycle:
            preStop:
              exec:
                command: [sleep, "5"]
          {{- else }}
          args: [serve, {{ $service }}]
          {{- end }}
          env:
            {{- include "sitemill.environment" (list $ $service) | trim | nindent 12 }}
            {{- with concat $common.env ($own.env | default list) }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9090}
            {{- if eq $service "gateway" }}
            - {name: http, containerPort: 8080}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
          resources:
            {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $tls.ca.existingSecret }}
            - {name: kafka-ca, mountPath: /etc/kafka-ca, readOnly: true}
            {{- end }}
            {{- if $tls.client.existingSecret }}
            - {name: kafka-client, mountPath: /etc/kafka-client, readOnly: true}
            {{- end }}
            {{- with concat $common.volumeMounts ($own.volumeMounts | default list) }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: {{ $own.tmpSize }}
        {{- if $tls.ca.existingSecret }}
        - name: kafka-ca
          secret:
            secretName: {{ quote $tls.ca.existingSecret }}
            items:
              - {key: {{ quote $tls.ca.key }}, path: ca.crt}
        {{- end }}
        {{- if $tls.client.existingSecret }}
        - name: kafka-client
          secret:
            secretName: {{ quote $tls.client.existingSecret }}
            items:
              - {key: {{ quote $tls.client.certKey }}, path: tls.crt}
              - {key: {{ quote $tls.client.keyKey }}, path: tls.key}
        {{- end }}
        {{- with concat $common.volumes ($own.volumes | default list) }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
