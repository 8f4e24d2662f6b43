{{- if include "node-labels.inCluster" $ }}
apiVersion: v1
kind: ConfigMap
{{ include "node-labels.namespaced" (list $ "node-labels") }}
  annotations:
    {{- /* Flux would take the script's template strings for its own variables. */}}
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  handler.mjs: {{ .Files.Get "handler.mjs" | quote }}
  {{- /* A replica reads these settings when it meets a rule that its own lack. */}}
  clusters.json: {{ include "node-labels.settings" $ | quote }}
{{- end }}
