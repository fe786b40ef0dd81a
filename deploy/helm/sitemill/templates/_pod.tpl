{{/* What the services' pods and the recrawls' have in common. Takes the root and the pod's settings. */}}
{{- define "sitemill.pod" -}}
{{- $pod := last . -}}
automountServiceAccountToken: false
{{- /* A Service named sitemill-kafka or sitemill-metrics would otherwise set SITEMILL_* variables. */}}
enableServiceLinks: false
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range list "securityContext" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if get $pod . }}
{{ toYaml (pick $pod .) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root and a service's overrides for `image`. */}}
{{- define "sitemill.container" -}}
{{- $root := first . }}
{{- $own := last . | default dict }}
{{- $image := merge (deepCopy $own) $root.Values.image }}
{{- /* The common digest is not that of another repository or tag. */}}
{{- $digest := or $own.repository $own.tag | empty | ternary $image.digest $own.digest }}
{{- $tag := $image.tag | default $root.Chart.AppVersion -}}
image: {{ print $image.repository (empty $digest | ternary (print ":" $tag) (print "@" $digest)) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}
