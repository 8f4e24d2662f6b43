{{- if .Values.webhook }}
{{- $url := printf "%s/v1/clusters/%v/admit" (regexReplaceAll "/+$" .Values.url "") .Values.clusterId }}
{{- with trim .Values.urlSecret }}{{ $url = printf "%s/%s" $url (urlquery .) }}{{ end }}

{{- $open := ternary (list "In" "on") (list "NotIn" "off" "strict") .Values.optIn }}
{{- $called := ternary (list "In" "on" "strict") (list "NotIn" "off") .Values.optIn }}
{{- $strict := list "In" "strict" }}

{{- $ordinary := "has(@) && !('kubernetes.io/config.mirror' in @)" }}
{{- $hasRequired := "'node-labels/required' in @ && @['node-labels/required'].matches('[^,[:space:]]')" }}
{{- $requires := printf "%s && %s" $ordinary $hasRequired }}
{{- $asks := printf "%s && !(%s) && @.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/'))" $ordinary $hasRequired }}
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "node-labels.metadata" "node-labels-injector" }}
webhooks:
  {{- range list
    (dict "name" "pods" "mode" $open "onFailure" "Ignore" "when" $asks)
    (dict "name" "strict-pods" "mode" $strict "onFailure" "Fail" "when" $asks)
    (dict "name" "required" "mode" $called "onFailure" "Fail" "when" $requires)
    (dict "name" "bindings" "mode" $open "onFailure" "Ignore")
    (dict "name" "strict-bindings" "mode" $strict "onFailure" "Fail") }}
  - name: {{ .name }}.injector.node-labels
    clientConfig:
      url: {{ quote $url }}
      {{- with $.Values.ca }}
      caBundle: {{ b64enc . }}
      {{- end }}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: {{ if .when }}[pods]{{ else }}[pods/binding, bindings]{{ end }}
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        {{- with $.Values.exclude }}
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }} }
        {{- end }}
        - { key: node-labels/mode, operator: {{ first .mode }}, values: {{ toJson (rest .mode) }} }
    {{- with .when }}
    matchConditions:
      - name: asks
        expression: {{ replace "@" "object.metadata.annotations" . | quote }}
    {{- end }}
    failurePolicy: {{ .onFailure }}
    timeoutSeconds: {{ $.Values.timeoutSeconds }}
    admissionReviewVersions: [v1]
    sideEffects: None
    reinvocationPolicy: IfNeeded
  {{- end }}
{{- end }}
