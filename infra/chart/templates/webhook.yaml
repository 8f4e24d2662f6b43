{{- if .Values.webhook }}
{{- $base := printf "%s/v1/clusters/%v" (regexReplaceAll "/+$" .Values.url "") (include "node-labels.id" $) }}
{{- $inCluster := .Values.inCluster.enabled }}
{{- $certManager := and $inCluster .Values.inCluster.certManager }}
{{- $ca := .Values.ca }}
{{- if and $inCluster (not $certManager) }}{{ include "node-labels.certificate" $ }}{{ $ca = .tls.ca }}{{ end }}
{{- $end := "/admit" }}
{{- with trim .Values.urlSecret }}{{ $end = printf "/admit/%s" (urlquery .) }}{{ end }}
{{- $generated := .Files.Get "entries.yaml" | fromYaml }}
{{- $modes := get $generated.modes (ternary "optIn" "optOut" .Values.optIn) }}
{{- $delivery := .Values.delivery }}

{{- $entries := list }}
{{- range $name, $rule := .Values.rules }}
  {{- $onOutage := $rule.onOutage | default (ternary "start" "wait" (eq $delivery "best-effort")) }}
  {{- $kind := ternary "require" $onOutage ($rule.requires | default false) }}
  {{- range $rule.values }}{{ if kindIs "map" . }}{{ if .required }}{{ $kind = "require" }}{{ end }}{{ end }}{{ end }}
  {{- $namespaces := $rule.namespaceSelector | default dict }}
  {{- if not (or $rule.onOutage (include "node-labels.picksByLabel" $namespaces) (include "node-labels.picksByLabel" ($rule.podSelector | default dict))) }}
    {{- fail (printf "rules.%s picks by exclusion alone, so it must say what its pods do in an outage: add onOutage: start or wait" $name) }}
  {{- end }}
  {{- if and (eq $delivery "kubelet") (eq $onOutage "start") }}
    {{- fail (printf "rules.%s cannot say onOutage: start under the delivery kubelet" $name) }}
  {{- end }}
  {{- range get (get $generated.ruleEntries $delivery) $kind }}
    {{- $entry := toJson . | replace "@RULE@" $name | fromJson }}
    {{- $_ := set $entry "selector" $namespaces }}
    {{- with $rule.podSelector }}{{ $_ := set $entry.fixed "objectSelector" . }}{{ end }}
    {{- $entries = append $entries $entry }}
  {{- end }}
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "node-labels.metadata" (list $ "node-labels-injector") }}
  {{- if or .Values.aks $certManager }}
  annotations:
    {{- if .Values.aks }}
    admissions.enforcer/disabled: "true"
    {{- end }}
    {{- if $certManager }}
    cert-manager.io/inject-ca-from: node-labels/node-labels-tls
    {{- end }}
  {{- end }}
webhooks:
  {{- range concat $entries (get $generated.entries $delivery) }}
  {{- $selector := .selector | default dict }}
  - {{ toYaml .fixed | indent 4 | trim }}
    clientConfig:
      {{- if $inCluster }}
      service: { namespace: node-labels, name: node-labels, path: {{ print $base .purposePath $end | quote }}, port: 443 }
      {{- else }}
      url: {{ print $base .purposePath $end | quote }}
      {{- end }}
      {{- with $ca }}
      caBundle: {{ b64enc . }}
      {{- end }}
    namespaceSelector:
      {{- with $selector.matchLabels }}
      matchLabels: {{ toJson . }}
      {{- end }}
      matchExpressions:
        {{- with include "node-labels.exclude" $ | fromJsonArray }}
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }} }
        {{- end }}
        - {{ get $modes .namespaces | toJson }}
        {{- range $selector.matchExpressions }}
        - {{ toJson . }}
        {{- end }}
    timeoutSeconds: {{ $.Values.timeoutSeconds }}
  {{- end }}
{{- end }}
