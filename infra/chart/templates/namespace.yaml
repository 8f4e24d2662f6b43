{{- /*
The namespace may hold the user's own Secrets, so nothing deletes it. Helm deletes an object that leaves the release before it has
the annotation "keep". So a namespace that this release owns stays in it, whatever the values say.
*/}}
{{- $found := dig "metadata" "annotations" (dict) (lookup "v1" "Namespace" "" "node-labels") }}
{{- $isOwned := and (eq (get $found "meta.helm.sh/release-name") .Release.Name) (eq (get $found "meta.helm.sh/release-namespace") .Release.Namespace) }}
{{- /* One that another release left behind is used as it is: Helm would refuse to adopt it. */}}
{{- $isLeftBehind := and (eq .Release.Service "Helm") (eq (get $found "helm.sh/resource-policy") "keep") }}
{{- $isNeeded := or .Values.inCluster.enabled .Values.tunnel.enabled (include "node-labels.requestsTokens" $) }}
{{- if or $isOwned (and .Values.createNamespace $isNeeded (not $isLeftBehind)) }}
apiVersion: v1
kind: Namespace
{{ include "node-labels.metadata" (list $ "node-labels") }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}
