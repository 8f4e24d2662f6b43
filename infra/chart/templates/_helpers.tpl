{{/* The metadata of a cluster-wide object, given its name. */}}
{{- define "node-labels.metadata" -}}
metadata:
  name: {{ . }}
  labels:
    app.kubernetes.io/part-of: node-labels-injector
{{- end }}

{{/* The same in our namespace, whose name the Worker counts on. */}}
{{- define "node-labels.namespaced" -}}
{{ include "node-labels.metadata" . }}
  namespace: node-labels
{{- end }}
