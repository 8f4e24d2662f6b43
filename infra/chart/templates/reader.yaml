{{- $isUser := and (eq .Values.credential "oidc") (not .Values.inCluster.enabled) -}}

apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "node-labels.metadata" (list $ "node-labels-reader") }}
    node-labels/cluster: {{ include "node-labels.id" $ | quote }}
rules:
  - { apiGroups: [""], resources: {{ if and (eq .Values.delivery "kubelet") (not .Values.urlSecret) (not .Values.inCluster.enabled) }}[nodes]{{ else }}[nodes, pods]{{ end }}, verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "node-labels.metadata" (list $ "node-labels-reader") }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-labels-reader }
subjects:
  {{- if $isUser }}
  - { apiGroup: rbac.authorization.k8s.io, kind: User, name: "node-labels:reader" }
  {{- else }}
  - { kind: ServiceAccount, name: node-labels-reader, namespace: node-labels }
  {{- end }}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
{{ include "node-labels.metadata" (list $ "node-labels-reader") }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: { queues: 1, handSize: 1, queueLengthLimit: 1000 }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
{{ include "node-labels.metadata" (list $ "node-labels-reader") }}
spec:
  priorityLevelConfiguration: { name: node-labels-reader }
  matchingPrecedence: 600
  rules:
    - subjects:
        {{- if $isUser }}
        - { kind: User, user: { name: "node-labels:reader" } }
        {{- else }}
        - { kind: ServiceAccount, serviceAccount: { name: node-labels-reader, namespace: node-labels } }
        - { kind: ServiceAccount, serviceAccount: { name: node-labels-requester, namespace: node-labels } }
        {{- end }}
      resourceRules:
        - { verbs: ["*"], apiGroups: [""], resources: ["*"], clusterScope: true, namespaces: ["*"] }
