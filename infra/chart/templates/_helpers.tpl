{{/* The metadata of a cluster-wide object, given a list of the root context and its name. */}}
{{- define "node-labels.metadata" -}}
metadata:
  name: {{ last . }}
  labels:
    {{- range $key, $value := (first .).Values.commonLabels }}
    {{ quote $key }}: {{ quote $value }}
    {{- end }}
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/version: {{ quote (first .).Chart.AppVersion }}
{{- end }}

{{/* The same in our namespace, whose name the handler counts on. */}}
{{- define "node-labels.namespaced" -}}
{{ include "node-labels.metadata" . }}
  namespace: node-labels
{{- end }}

{{/* Not empty if the given selector picks by a label, and not by exclusion alone. */}}
{{- define "node-labels.picksByLabel" -}}
{{- if .matchLabels }}yes{{ end }}
{{- range .matchExpressions }}
{{- if or (eq .operator "In") (and (eq .operator "Exists") (ne .key "kubernetes.io/metadata.name")) }}yes{{ end }}
{{- end }}
{{- end }}

{{- define "node-labels.id" -}}
{{ printf "%v" .Values.clusterId | default "local" }}
{{- end }}

{{/* As JSON. A handler in the cluster never serves its own namespace. */}}
{{- define "node-labels.exclude" -}}
{{ ternary (append .Values.exclude "node-labels" | uniq) .Values.exclude .Values.inCluster.enabled | toJson }}
{{- end }}

{{/* These three take a list of the root context, the Deployment's name and its settings. */}}
{{- define "node-labels.quota" -}}
apiVersion: v1
kind: ResourceQuota
{{ include "node-labels.namespaced" (initial .) }}
spec:
  hard: { pods: {{ max 10 (mul 2 (int (last .).replicas)) | quote }} }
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
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: { app.kubernetes.io/name: {{ $name }} }
  {{- end }}
{{- end }}

{{/* A container's limits, given its settings. */}}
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

{{/*
Sets .tls on the root context, once, so that every template has the same certificate: "ca" in PEM, and "data" if the Secret is
this release's to write. A Secret that is there already is kept.
*/}}
{{- define "node-labels.certificate" -}}
{{- if not (hasKey . "tls") }}
  {{- $found := lookup "v1" "Secret" "node-labels" "node-labels-tls" }}
  {{- if $found }}
    {{- $_ := set . "tls" (dict "ca" (get $found.data "ca.crt" | default (get $found.data "tls.crt") | b64dec)) }}
    {{- if eq (dig "metadata" "labels" "app.kubernetes.io/part-of" "" $found) "node-labels-injector" }}
      {{- $_ := set .tls "data" $found.data }}
    {{- end }}
  {{- else }}
    {{- $ca := genCA "node-labels-ca" 3650 }}
    {{- $own := genSignedCert "node-labels.node-labels.svc" nil (list "node-labels.node-labels.svc") 3650 $ca }}
    {{- $data := dict "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $own.Cert) "tls.key" (b64enc $own.Key) }}
    {{- $_ := set . "tls" (dict "ca" $ca.Cert "data" $data) }}
  {{- end }}
{{- end }}
{{- end }}

{{/* This cluster's part of the registry, byte for byte as "node-labels install" writes it. */}}
{{- define "node-labels.registry" -}}
{{- $defaults := (.Files.Get "entries.yaml" | fromYaml).defaults }}
{{- $install := dict "inCluster" dict }}
{{- range $key, $default := $defaults.install }}
  {{- if ne (toJson $default) (get $.Values $key | toJson) }}{{ $_ := set $install $key (get $.Values $key) }}{{ end }}
{{- end }}
{{- range $key, $default := $defaults.inCluster }}
  {{- $value := get $.Values.inCluster $key }}
  {{- if ne (toJson $default) (toJson $value) }}{{ $_ := set $install.inCluster $key $value }}{{ end }}
{{- end }}
{{- $entry := dict "install" $install "policy" (ternary (omit .Values.policy "deny") .Values.policy (empty .Values.policy.deny)) }}
{{- if .Values.aks }}{{ $_ := set $entry "kind" "aks" }}{{ end }}
{{- dict "version" 1 "clusters" (dict (include "node-labels.id" .) $entry) "rules" .Values.rules | toRawJson }}
{{- end }}
