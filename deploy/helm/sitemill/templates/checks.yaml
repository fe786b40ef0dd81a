{{- /* What values.schema.json cannot say, or could not say clearly. */}}
{{- $values := .Values }}
{{- $problems := list }}
{{- range $name, $meaning := dict
  "image.repository" "where you pushed the image that deploy/Dockerfile builds"
  "kafka.brokers" "a list of HOST:PORT"
  "store.url" "s3://bucket/prefix"
  "auth.existingSecret" "the name of a Secret that holds the gateway's token"
}}
{{- $path := splitList "." $name }}
{{- if not (index $values (first $path) (last $path)) }}
{{- $problems = append $problems (printf "%s is required (%s)" $name $meaning) }}
{{- end }}
{{- end }}
{{- $tls := $values.kafka.tls }}
{{- if and (or $tls.ca.existingSecret $tls.client.existingSecret) (not $tls.enabled) }}
{{- $problems = append $problems "kafka.tls.enabled must be true when kafka.tls names a Secret" }}
{{- end }}
{{- if and $values.ingress.enabled (not $values.ingress.host) }}
{{- $problems = append $problems "ingress.host is required when ingress.enabled is true" }}
{{- end }}
{{- if not (or $values.serviceAccount.create $values.serviceAccount.name) }}
{{- $problems = append $problems "serviceAccount.name is required when serviceAccount.create is false" }}
{{- end }}
{{- range $service, $scaling := omit $values.keda "enabled" }}
{{- if and $values.keda.enabled $scaling.enabled (lt (int $scaling.maxReplicas) (int (get $values $service).replicas)) }}
{{- $problems = append $problems (printf "keda.%s.maxReplicas is less than %s.replicas" $service $service) }}
{{- end }}
{{- end }}
{{- range $name, $_ := $values.recrawls }}
{{- if gt (len (printf "%s-recrawl-%s" (include "sitemill.name" $) $name)) 52 }}
{{- $problems = append $problems (printf "recrawls.%s: this name and the release's may have 34 characters together" $name) }}
{{- end }}
{{- end }}
{{- with $problems }}
{{- fail (join "; " .) }}
{{- end }}
