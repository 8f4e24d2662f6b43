{{- if and .Values.inCluster.enabled (not .Values.inCluster.certManager) }}
{{- include "node-labels.certificate" $ }}
{{- with .tls.data }}
apiVersion: v1
kind: Secret
{{ include "node-labels.namespaced" (list $ "node-labels-tls") }}
type: kubernetes.io/tls
data: {{ toJson . }}
{{- end }}
{{- end }}
