{{- if or .Values.inCluster.enabled (include "node-labels.requestsTokens" $) }}
apiVersion: v1
kind: ServiceAccount
{{ include "node-labels.namespaced" (list $ "node-labels-reader") }}
automountServiceAccountToken: false
{{- end }}
