{{- if .Values.tunnel.enabled }}
apiVersion: v1
kind: ResourceQuota
{{ include "node-labels.namespaced" "cloudflared" }}
spec:
  hard: { pods: "10" }
  scopeSelector:
    matchExpressions:
      - { scopeName: PriorityClass, operator: In, values: [system-cluster-critical] }
---
apiVersion: apps/v1
kind: Deployment
{{ include "node-labels.namespaced" "cloudflared" }}
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: cloudflared }
  template:
    metadata:
      labels: { app.kubernetes.io/name: cloudflared }
    spec:
      priorityClassName: system-cluster-critical
      automountServiceAccountToken: false
      nodeSelector: { kubernetes.io/os: linux }
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: cloudflared }
        {{- end }}
      securityContext: { runAsNonRoot: true, runAsUser: 65532, seccompProfile: { type: RuntimeDefault } }
      volumes:
        - { name: cluster-ca, configMap: { name: kube-root-ca.crt } }
      containers:
        - name: cloudflared
          image: {{ quote .Values.tunnel.image }}
          args: [tunnel, --no-autoupdate, --metrics, "0.0.0.0:2000", run]
          env:
            - name: TUNNEL_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.tunnel.secret }}, key: token }
          volumeMounts:
            - { name: cluster-ca, mountPath: /etc/cluster-ca, readOnly: true }
          readinessProbe: { httpGet: { path: /ready, port: 2000 } }
          livenessProbe: { httpGet: { path: /ready, port: 2000 }, failureThreshold: 6 }
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            limits: { memory: 256Mi }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "node-labels.namespaced" "cloudflared" }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: cloudflared }
{{- end }}
