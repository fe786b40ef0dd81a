{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $store := .Values.store }}
{{- $ports := list }}
{{- range .Values.kafka.brokers }}
{{- $ports = append $ports (splitList ":" . | last) }}
{{- end }}
{{- $endpoint := urlParse ($store.endpoint | default "https://s3") }}
{{- $ports = append $ports (regexFind ":[0-9]+$" $endpoint.host | trimPrefix ":" | default (eq $endpoint.scheme "http" | ternary "80" "443")) }}
{{- range $component := splitList " " (include "sitemill.services" .) | concat (empty .Values.recrawls | ternary list (list "recrawl")) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "sitemill.name" $ }}-{{ $component }}
  labels:
    {{- include "sitemill.labels" (list $ $component) | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "sitemill.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- if ne $component "recrawl" }}
  ingress:
    - ports: [{port: 9090}]
      {{- with $policy.metricsFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- if eq $component "gateway" }}
    - ports: [{port: 8080}]
      {{- with $policy.gatewayFrom }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels:
              {{- include "sitemill.selector" (list $ "recrawl") | nindent 14 }}
      {{- end }}
    {{- end }}
  {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if eq $component "recrawl" }}
    - ports: [{port: 8080}]
      to:
        - podSelector:
            matchLabels:
              {{- include "sitemill.selector" (list $ "gateway") | nindent 14 }}
    {{- else }}
    # Kafka and the store.
    - ports:
        {{- range uniq $ports }}
        - port: {{ . }}
        {{- end }}
      {{- with $policy.backendsTo }}
      to: {{ toJson . }}
      {{- end }}
    {{- if not $store.existingSecret }}
    # The agent of EKS Pod Identity.
    - ports: [{port: 80}]
      to:
        - ipBlock: {cidr: 169.254.170.23/32}
    {{- end }}
    {{- if eq $component "fetcher" }}
    # The sites.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: {cidr: "2000::/3"}
        {{- range $.Values.allowNetworks }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
    {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
