{{- if .Values.disruptionBudget.enabled }}
{{- range $service := splitList " " (include "sitemill.services" .) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "sitemill.name" $ }}-{{ $service }}
  labels:
    {{- include "sitemill.labels" (list $ $service) | nindent 4 }}
spec:
  maxUnavailable: 1
  # No pod is ready while a backend is away, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "sitemill.selector" (list $ $service) | nindent 6 }}
{{- end }}
{{- end }}
