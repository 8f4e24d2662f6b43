{{- if .Values.inCluster.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "node-labels.namespaced" (list $ "node-labels") }}
  annotations:
    {{- /* Flux would take the script's template strings for its own variables. */}}
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  handler.mjs: {{ .Files.Get "handler.mjs" | quote }}
  clusters.json: {{ include "node-labels.settings" $ | quote }}
{{- end }}
