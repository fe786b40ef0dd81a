apiVersion: v1
kind: Service
metadata:
  name: {{ include "sitemill.name" . }}-gateway
  labels:
    {{- include "sitemill.labels" (list . "gateway") | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "sitemill.selector" (list . "gateway") | nindent 4 }}
  ports:
    - {name: http, port: {{ int .Values.service.port }}, targetPort: http}
