{{/* The metadata of a cluster-wide object, given a list of the root context and its name. */}}
{{- define "node-labels.metadata" -}}
metadata:
  name: {{ last . }}
  labels:
    {{- range $key, $value := (first .).Values.commonLabels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
    app.kubernetes.io/part-of: node-labels-injector
{{- end }}

{{/* The same in our namespace, whose name the Worker counts on. */}}
{{- define "node-labels.namespaced" -}}
{{ include "node-labels.metadata" . }}
  namespace: node-labels
{{- end }}

{{/* Not empty if the given selector picks by a label, and not by exclusion alone. */}}
{{- define "node-labels.picksByLabel" -}}
{{- if .matchLabels }}yes{{ end }}
{{- range .matchExpressions }}
{{- if or (eq .operator "In") (and (eq .operator "Exists") (ne .key "kubernetes.io/metadata.name")) }}yes{{ end }}
{{- end }}
{{- end }}
