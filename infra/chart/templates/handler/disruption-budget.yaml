{{- if .Values.inCluster.enabled }}
{{ include "node-labels.budget" (list $ "node-labels" .Values.inCluster) }}
{{- end }}
