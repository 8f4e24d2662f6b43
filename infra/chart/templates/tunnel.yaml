{{- if .Values.tunnel.enabled }}
{{- $replicas := .Values.tunnel.replicas | int }}
apiVersion: v1
kind: ResourceQuota
{{ include "node-labels.namespaced" (list $ "cloudflared") }}
spec:
  hard: { pods: {{ max 10 (mul 2 $replicas) | quote }} }
  scopeSelector:
    matchExpressions:
      - { scopeName: PriorityClass, operator: In, values: [system-cluster-critical] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "node-labels.namespaced" (list $ "cloudflared") }}
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: cloudflared }
  policyTypes: [Ingress]
---
apiVersion: apps/v1
kind: Deployment
{{ include "node-labels.namespaced" (list $ "cloudflared") }}
spec:
  replicas: {{ $replicas }}
  selector:
    matchLabels: { app.kubernetes.io/name: cloudflared }
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" "cloudflared") .Values.commonLabels | toJson }}
    spec:
      priorityClassName: system-cluster-critical
      automountServiceAccountToken: false
      nodeSelector: {{ merge (dict) .Values.tunnel.nodeSelector (dict "kubernetes.io/os" "linux") | toJson }}
      {{- with .Values.tunnel.tolerations }}
      tolerations: {{ toJson . }}
      {{- end }}
      {{- with .Values.tunnel.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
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
          args: [tunnel, --no-autoupdate, --metrics, "0.0.0.0:2000", {{ with .Values.tunnel.protocol }}--protocol, {{ . }}, {{ end }}run]
          env:
            - name: TUNNEL_TOKEN
              valueFrom:
                secretKeyRef: { name: {{ quote .Values.tunnel.secret }}, key: token }
          volumeMounts:
            - { name: cluster-ca, mountPath: /etc/cluster-ca, readOnly: true }
          readinessProbe: { httpGet: { path: /ready, port: 2000 } }
          livenessProbe: { httpGet: { path: /ready, port: 2000 }, failureThreshold: 6 }
          {{- with .Values.tunnel.resources }}
          resources: {{ toJson . }}
          {{- else }}
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            limits: { memory: 256Mi }
          {{- end }}
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "node-labels.namespaced" (list $ "cloudflared") }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: cloudflared }
{{- end }}
