{{- if .Values.inCluster.enabled }}
{{ include "node-labels.quota" (list $ "node-labels" .Values.inCluster) }}
{{- end }}
