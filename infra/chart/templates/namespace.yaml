{{- if and .Values.createNamespace (or .Values.inCluster.enabled .Values.tunnel.enabled (eq .Values.credential "tokenRequest")) }}
apiVersion: v1
kind: Namespace
{{ include "node-labels.metadata" (list $ "node-labels") }}
{{- end }}
