{{- if and .Values.createNamespace (or .Values.tunnel.enabled (eq .Values.credential "tokenRequest")) }}
apiVersion: v1
kind: Namespace
{{ include "node-labels.metadata" "node-labels" }}
{{- end }}
