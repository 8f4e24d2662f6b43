{{- if .Values.webhook }}
{{- /* Between "kubelet" and another delivery, every new pod waits and bindings are served too, so that no pod falls between. */}}
{{- $isChanging := .Values.transition.bothDeliveries | default false }}
{{- $delivery := ternary "kubelet" .Values.delivery $isChanging }}
{{- $route := print "/" $delivery }}
{{- $certManager := and .Values.inCluster.enabled .Values.inCluster.certManager }}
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
{{- /* The API server goes through the entries in order, and tests each on the pod as the earlier ones left it. */}}
webhooks:
{{- range $name, $rule := .Values.rules }}
  {{- include "node-labels.ruleEntries" (list $ $delivery $name $rule) }}
{{- end }}

{{- /* This comes before the next two, so that a copy goes on to the entry that it belongs to once its old values are gone. */}}
{{- include "node-labels.entry" (list $ (dict "name" (ternary "changing" "required" $isChanging) "modes" "all" "onFailure" "Fail"
  "route" $route "condition" (include "node-labels.needsHandler" $delivery))) }}

{{- $mayStart := include "node-labels.mayStart" $delivery }}
{{- $isBareCopy := include "node-labels.isBareCopy" $ }}
{{- if ne $delivery "kubelet" }}
  {{- /* The API server converts a pod anew for each entry with a condition, so this one does the work of "unwire" too. */}}
  {{- include "node-labels.entry" (list $ (dict "name" "pods" "modes" "open" "onFailure" "Ignore"
    "route" $route "condition" (print $mayStart " || " $isBareCopy))) }}
  {{- include "node-labels.entry" (list $ (dict "name" "strict-pods" "modes" "strict" "onFailure" "Fail"
    "route" (print $route "/strict") "condition" $mayStart)) }}
{{- end }}

{{- if or (ne $delivery "kubelet") $isChanging }}
  {{- include "node-labels.entry" (list $ (dict "name" "bindings" "modes" "open" "onFailure" "Ignore" "route" "")) }}
  {{- include "node-labels.entry" (list $ (dict "name" "strict-bindings" "modes" "strict" "onFailure" "Fail" "route" "")) }}
{{- end }}

{{- include "node-labels.entry" (list $ (dict "name" "unwire" "modes" (ternary "all" "strict" (eq $delivery "kubelet")) "onFailure" "Ignore"
  "route" $route "condition" $isBareCopy "once" true)) }}

{{- include "node-labels.entry" (list $ (dict "name" "restore" "modes" "all" "onFailure" "Ignore"
  "route" $route "updates" "pods" "condition" (include "node-labels.changesValues" $))) }}

{{- /* If this failed open, the kubelet would have nothing to report again after an outage. */}}
{{- include "node-labels.entry" (list $ (dict "name" "reports" "modes" "all" "onFailure" "Fail"
  "route" (print $route "/reports") "updates" "pods/status" "condition" (include "node-labels.awaitsValues" $) "once" true)) }}
{{- end }}
