{{- define "sitemill.services" -}}
gateway discovery fetcher converter aggregator
{{- end }}

{{/* With the longest service's name it has to fit in 63 characters. */}}
{{- define "sitemill.name" -}}
{{- if gt (len .Release.Name) 43 }}
{{- fail (printf "the release name %q is longer than 43 characters" .Release.Name) }}
{{- end -}}
{{ .Release.Name }}-sitemill
{{- end }}

{{- define "sitemill.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "sitemill.name" .) | quote }}
{{- end }}

{{/* These two take the root and a component; "" stands for the whole release. */}}
{{- define "sitemill.selector" -}}
app.kubernetes.io/name: sitemill
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "sitemill.labels" -}}
{{- $root := first . -}}
{{ include "sitemill.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
helm.sh/chart: {{ printf "sitemill-%s" $root.Chart.Version | replace "+" "_" }}
{{- end }}
