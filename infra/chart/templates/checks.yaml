{{- /* A value that the chosen host would pass over must not seem to be in force. */}}
{{- if .Values.inCluster.enabled }}
  {{- if or .Values.url .Values.urlSecret .Values.ca (ne .Values.credential "oidc") }}
    {{- fail "url, urlSecret, ca and credential are for a Worker: remove them, or set inCluster.enabled=false" }}
  {{- end }}
  {{- if eq (int .Values.inCluster.port) 9444 }}{{ fail "inCluster.port is the port of the metrics: choose another" }}{{ end }}
  {{- if and (eq .Values.delivery "kubelet") .Values.policy.podLabels }}
    {{- fail "policy.podLabels cannot work under the delivery kubelet, where no label can be written" }}
  {{- end }}
  {{- range $name, $rule := .Values.rules }}
    {{- if or (hasKey $rule "requires") (not (or $rule.values $rule.files)) }}
      {{- fail (printf "with inCluster, rules.%s must be the whole rule, with its values or files and without requires" $name) }}
    {{- end }}
  {{- end }}
{{- else }}
  {{- if .Values.policy }}{{ fail "policy needs inCluster.enabled=true: a Worker takes it from clusters.json" }}{{ end }}
  {{- range $name, $rule := .Values.rules }}
    {{- if or $rule.values $rule.files $rule.mountPath }}
      {{- fail (printf "what rules.%s asks for needs inCluster.enabled=true: a Worker takes it from clusters.json" $name) }}
    {{- end }}
  {{- end }}
{{- end }}
