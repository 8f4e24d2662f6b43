{{- if .Values.inCluster.enabled }}
{{- $settings := .Values.inCluster }}
{{- /* A private GKE control plane reaches only 443 and 10250. On the node's own network, the kubelet has 10250. */}}
{{- $port := $settings.port | default (ternary 9443 10250 $settings.hostNetwork) }}
apiVersion: apps/v1
kind: Deployment
{{ include "node-labels.namespaced" (list $ "node-labels") }}
spec:
  replicas: {{ $settings.replicas }}
  selector:
    matchLabels: { app.kubernetes.io/name: node-labels }
  strategy:
    type: RollingUpdate
    {{- /* On the node's own network, a node has room for one replica, so a new one may need an old one's place. */}}
    rollingUpdate: { maxSurge: {{ ternary 0 1 $settings.hostNetwork }}, maxUnavailable: {{ ternary 1 0 $settings.hostNetwork }} }
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" "node-labels") .Values.commonLabels | toJson }}
      annotations:
        node-labels/checksum: {{ print (.Files.Get "handler.mjs") (include "node-labels.settings" $) | sha256sum | quote }}
        {{- if not $settings.certManager }}
        {{- /* The pods roll when the CA changes, so the end of the rollout shows that all serve the new certificate. */}}
        {{- include "node-labels.certificate" $ }}
        node-labels/ca-checksum: {{ sha256sum .tls.ca | quote }}
        {{- end }}
    spec:
      {{- include "node-labels.placement" (list $ "node-labels" $settings) | nindent 6 }}
      {{- if $settings.hostNetwork }}
      hostNetwork: true
      {{- end }}
      serviceAccountName: node-labels-reader
      automountServiceAccountToken: true
      volumes:
        - { name: app, configMap: { name: node-labels } }
        - { name: tls, secret: { secretName: node-labels-tls } }
      containers:
        - name: handler
          image: {{ $settings.image | default "gcr.io/distroless/nodejs24-debian13:nonroot" | quote }}
          {{- /* Left to itself, Node sizes its heap for the machine. */}}
          args: [--max-old-space-size=96, --max-semi-space-size=2, /app/handler.mjs, "--port={{ $port }}"]
          ports:
            - { name: https, containerPort: {{ $port }} }
            - { name: metrics, containerPort: 9444 }
          volumeMounts:
            - { name: app, mountPath: /app, readOnly: true }
            - { name: tls, mountPath: /etc/node-labels/tls, readOnly: true }
          readinessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
            periodSeconds: 2
            failureThreshold: 5
          livenessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
            failureThreshold: 6
          {{- include "node-labels.confinement" $settings | nindent 10 }}
{{- end }}
