{{- if .Values.inCluster.enabled }}
apiVersion: v1
kind: Service
{{ include "node-labels.namespaced" (list $ "node-labels") }}
spec:
  selector: { app.kubernetes.io/name: node-labels }
  ports:
    - { name: https, port: 443, targetPort: https }
{{- end }}
