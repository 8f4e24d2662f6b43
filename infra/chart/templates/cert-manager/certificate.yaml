{{- if and .Values.inCluster.enabled .Values.inCluster.certManager }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "node-labels.namespaced" (list $ "node-labels-tls") }}
spec:
  secretName: node-labels-tls
  dnsNames: [node-labels.node-labels.svc]
  issuerRef: { name: node-labels-ca }
{{- end }}
