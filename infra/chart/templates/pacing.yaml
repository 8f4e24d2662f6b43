{{- if .Values.paceBindings }}
{{- with include "node-labels.exclude" $ | fromJsonArray }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
{{ include "node-labels.metadata" (list $ "node-labels-bindings-excluded") }}
spec:
  priorityLevelConfiguration: { name: workload-high }
  matchingPrecedence: 699
  distinguisherMethod: { type: ByNamespace }
  rules:
    - subjects:
        - { kind: Group, group: { name: "system:authenticated" } }
      resourceRules:
        - { verbs: [create], apiGroups: [""], resources: [pods/binding, bindings], namespaces: {{ toJson . }} }
---
{{- end }}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
{{ include "node-labels.metadata" (list $ "node-labels-bindings") }}
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 0
    borrowingLimitPercent: 0
    limitResponse:
      type: Queue
      queuing: { queues: 32, handSize: 4, queueLengthLimit: 1000 }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
{{ include "node-labels.metadata" (list $ "node-labels-bindings") }}
spec:
  priorityLevelConfiguration: { name: node-labels-bindings }
  matchingPrecedence: 700
  distinguisherMethod: { type: ByNamespace }
  rules:
    - subjects:
        - { kind: Group, group: { name: "system:authenticated" } }
      resourceRules:
        - { verbs: [create], apiGroups: [""], resources: [pods/binding, bindings], namespaces: ["*"] }
{{- end }}
