{{- if .Values.inCluster.enabled }}
{{- $settings := .Values.inCluster }}
{{- $ours := list $ "node-labels" $settings }}
{{- $script := .Files.Get "handler.mjs" }}
{{- $registry := include "node-labels.registry" $ }}
{{- $port := int $settings.port | default (ternary 9443 10250 $settings.hostNetwork) }}
apiVersion: v1
kind: ServiceAccount
{{ include "node-labels.namespaced" (list $ "node-labels-reader") }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
{{ include "node-labels.namespaced" (list $ "node-labels") }}
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
data:
  handler.mjs: {{ toRawJson $script }}
  clusters.json: {{ toRawJson $registry }}
---
{{- if $settings.certManager }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "node-labels.namespaced" (list $ "node-labels-self-signed") }}
spec: { selfSigned: {} }
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "node-labels.namespaced" (list $ "node-labels-ca") }}
spec:
  isCA: true
  commonName: node-labels-ca
  secretName: node-labels-ca
  duration: 87600h0m0s
  privateKey: { rotationPolicy: Never }
  issuerRef: { name: node-labels-self-signed }
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "node-labels.namespaced" (list $ "node-labels-ca") }}
spec: { ca: { secretName: node-labels-ca } }
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "node-labels.namespaced" (list $ "node-labels-tls") }}
spec:
  secretName: node-labels-tls
  dnsNames: [node-labels.node-labels.svc]
  issuerRef: { name: node-labels-ca }
---
{{- else }}
{{- include "node-labels.certificate" $ }}
{{- with .tls.data }}
apiVersion: v1
kind: Secret
{{ include "node-labels.namespaced" (list $ "node-labels-tls") }}
type: kubernetes.io/tls
data: {{ toJson . }}
---
{{- end }}
{{- end }}
{{ include "node-labels.quota" $ours }}
---
apiVersion: v1
kind: Service
{{ include "node-labels.namespaced" (list $ "node-labels") }}
spec:
  selector: { app.kubernetes.io/name: node-labels }
  ports:
    - { name: https, port: 443, targetPort: https }
---
apiVersion: apps/v1
kind: Deployment
{{ include "node-labels.namespaced" (list $ "node-labels") }}
spec:
  replicas: {{ int $settings.replicas }}
  selector:
    matchLabels: { app.kubernetes.io/name: node-labels }
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: {{ ternary 0 1 $settings.hostNetwork }}, maxUnavailable: {{ ternary 1 0 $settings.hostNetwork }} }
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" "node-labels") .Values.commonLabels | toJson }}
      annotations:
        node-labels/checksum: {{ print $script $registry | sha256sum | quote }}
        {{- if not $settings.certManager }}
        node-labels/ca-checksum: {{ sha256sum .tls.ca | quote }}
        {{- end }}
    spec:
      {{- include "node-labels.placement" $ours | nindent 6 }}
      {{- if $settings.hostNetwork }}
      hostNetwork: true
      {{- end }}
      serviceAccountName: node-labels-reader
      automountServiceAccountToken: true
      securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
      volumes:
        - { name: app, configMap: { name: node-labels } }
        - { name: tls, secret: { secretName: node-labels-tls } }
      containers:
        - name: handler
          image: {{ quote $settings.image }}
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
---
{{ include "node-labels.budget" $ours }}
{{- end }}
