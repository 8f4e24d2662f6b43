{{/* What the handler's and the tunnel's pods share. Each helper takes a list of the root context, the name and the settings. */}}

{{/* GKE admits a pod of critical priority only where a quota names that class. The number leaves room for a rollout. */}}
{{- define "node-labels.quota" -}}
apiVersion: v1
kind: ResourceQuota
{{ include "node-labels.namespaced" (initial .) }}
spec:
  hard: { pods: {{ max 10 (mul 2 (last .).replicas) | quote }} }
  scopeSelector:
    matchExpressions:
      - { scopeName: PriorityClass, operator: In, values: [system-cluster-critical] }
{{- end }}

{{- define "node-labels.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "node-labels.namespaced" (initial .) }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: {{ index . 1 }} }
{{- end }}

{{- define "node-labels.placement" -}}
{{- $name := index . 1 -}}
priorityClassName: system-cluster-critical
nodeSelector: {{ merge (dict) (last .).nodeSelector (dict "kubernetes.io/os" "linux") | toJson }}
{{- with (last .).tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- with (last .).imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- /* Never a hard rule: two replicas on one node are better than one that waits. */}}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: { app.kubernetes.io/name: {{ $name }} }
  {{- end }}
{{- /* The user is the image's, since OpenShift refuses a fixed ID. */}}
securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
{{- end }}

{{/* A container's resources and rights. It takes only the settings. */}}
{{- define "node-labels.confinement" -}}
{{- with .resources -}}
resources: {{ toJson . }}
{{- else -}}
resources:
  requests: { cpu: 50m, memory: 64Mi }
  limits: { memory: 256Mi }
{{- end }}
securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
{{- end }}
