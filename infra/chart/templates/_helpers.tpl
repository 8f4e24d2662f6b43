{{/* The metadata of a cluster-wide object. It takes a list of the root context and the object's name. */}}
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

{{/* The same for an object in the namespace node-labels. */}}
{{- define "node-labels.namespaced" -}}
{{ include "node-labels.metadata" . }}
  namespace: node-labels
{{- end }}

{{/* The cluster's ID. YAML reads an ID of digits as a number. */}}
{{- define "node-labels.id" -}}
{{ print (.Values.clusterId | default "local") }}
{{- end }}

{{/* The namespaces that are never served, as JSON. A handler in the cluster never serves its own: its pods would wait for themselves. */}}
{{- define "node-labels.excluded" -}}
{{ ternary (append .Values.exclude "node-labels" | uniq) .Values.exclude .Values.inCluster.enabled | toJson }}
{{- end }}

{{/* Not empty if the handler reads the cluster as a user, whose tokens the Worker signs. Otherwise it is a service account. */}}
{{- define "node-labels.readsAsUser" -}}
{{ if and (eq .Values.credential "oidc") (not .Values.inCluster.enabled) }}true{{ end }}
{{- end }}

{{/* Not empty if the Worker requests its tokens from the cluster, or is about to. */}}
{{- define "node-labels.requestsTokens" -}}
{{ if has "tokenRequest" (list .Values.credential .Values.transition.nextCredential) }}true{{ end }}
{{- end }}

{{/*
Sets .tls on the root context, once, so that every template has the same certificate. It has "ca" in PEM, and "data" if the
Secret is ours to write. A Secret that is there already is kept. The CA's key is thrown away, so it can sign nothing else.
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

{{/* What a handler in the cluster needs to know, in the format of clusters.json. */}}
{{- define "node-labels.settings" -}}
{{- $entry := dict "policy" .Values.policy "install" (dict "inCluster" dict) }}
{{- $rules := dict }}
{{- range $name, $rule := .Values.transition.olderRules }}{{ $_ := set $rules $name $rule }}{{ end }}
{{- range $name, $rule := .Values.rules }}{{ $_ := set $rules $name $rule }}{{ end }}
{{- dict "version" 1 "clusters" (dict (include "node-labels.id" .) $entry) "rules" $rules | toRawJson }}
{{- end }}
