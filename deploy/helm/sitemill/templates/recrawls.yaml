{{- range $name, $recrawl := .Values.recrawls }}
{{- $fullName := printf "%s-recrawl-%s" (include "sitemill.name" $) $name }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $fullName }}
  labels:
    {{- include "sitemill.labels" (list $ "recrawl") | nindent 4 }}
data:
  sites.csv: |
    url,name
    {{- range .sites }}
    "{{ replace "\"" "\"\"" .url }}",{{ .name | default "" }}
    {{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $fullName }}
  labels:
    {{- include "sitemill.labels" (list $ "recrawl") | nindent 4 }}
spec:
  schedule: {{ quote .schedule }}
  {{- with .timeZone }}
  timeZone: {{ quote . }}
  {{- end }}
  suspend: {{ .suspend | default false }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # Another try would crawl every site again; the next run is soon enough.
      backoffLimit: 0
      template:
        metadata:
          labels:
            {{- merge (include "sitemill.labels" (list $ "recrawl") | fromYaml) $.Values.pods.labels | toYaml | nindent 12 }}
          {{- with $.Values.pods.annotations }}
          annotations:
            {{- toYaml . | nindent 12 }}
          {{- end }}
        spec:
          {{- include "sitemill.pod" (list $ $.Values.pods) | nindent 10 }}
          restartPolicy: Never
          containers:
            - name: submit
              {{- include "sitemill.container" (list $ dict) | nindent 14 }}
              # Exit code 3 says that some pages or sites failed, as a few always do; the log names them.
              command: [sh, -c, 'sitemill "$@" || [ $? = 3 ]', sh]
              args: {{ concat (list "submit" "--sites" "/etc/recrawl/sites.csv" "--wait") (.args | default list | toStrings) | toJson }}
              env:
                - name: SITEMILL_GATEWAY
                  value: http://{{ include "sitemill.name" $ }}-gateway:{{ int $.Values.service.port }}
                {{- include "sitemill.fromSecret" (list "SITEMILL_TOKEN" $.Values.auth.existingSecret $.Values.auth.tokenKey) | nindent 16 }}
              resources:
                requests: {cpu: 50m, memory: 64Mi}
                limits: {memory: 256Mi}
              volumeMounts:
                - {name: sites, mountPath: /etc/recrawl, readOnly: true}
          volumes:
            - name: sites
              configMap:
                name: {{ $fullName }}
{{- end }}
