{{- if and .Values.inCluster.enabled .Values.inCluster.certManager }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "node-labels.namespaced" (list $ "node-labels-self-signed") }}
spec: { selfSigned: {} }
{{- end }}
