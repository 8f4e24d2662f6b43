apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
    node-labels/cluster: plain
rules:
  - apiGroups:
      - ""
    resources:
      - nodes
      - pods
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: node-labels-reader
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: node-labels:reader
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 30
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 1
        handSize: 1
        queueLengthLimit: 1000
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: node-labels-reader
  labels:
    app.kubernetes.io/part-of: node-labels-injector
spec:
  priorityLevelConfiguration:
    name: node-labels-reader
  matchingPrecedence: 600
  rules:
    - subjects:
        - kind: User
          user:
            name: node-labels:reader
      resourceRules:
        - verbs:
            - "*"
          apiGroups:
            - ""
          resources:
            - "*"
          clusterScope: true
          namespaces:
            - "*"
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: node-labels-injector
  labels:
    app.kubernetes.io/part-of: node-labels-injector
webhooks:
  - name: everywhere.rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/rules/everywhere/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - default
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: everywhere.strict-rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/strict/rules/everywhere/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - default
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: racks.rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/rules/racks/admit
    namespaceSelector:
      matchLabels:
        team: db
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: racks.strict-rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/strict/rules/racks/admit
    namespaceSelector:
      matchLabels:
        team: db
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: shop.rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/rules/shop/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: shop.strict-rule.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/strict/rules/shop/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    objectSelector:
      matchLabels:
        team: shop
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: required.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && !('node-labels/rules' in object.metadata.annotations && 'node-labels/injected' in object.metadata.annotations && !('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')) && !('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && has(v.downwardAPI))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) || (('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/'))))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: pods.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && !('node-labels/rules' in object.metadata.annotations && 'node-labels/injected' in object.metadata.annotations && !('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')) && !('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && has(v.downwardAPI))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))) && !(('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) || (('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/'))
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: strict-pods.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && !('node-labels/rules' in object.metadata.annotations && 'node-labels/injected' in object.metadata.annotations && !('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')) && !('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && has(v.downwardAPI))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))) && !(('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '' && !(has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName)) || (('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/'))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: bindings.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods/binding
          - bindings
        scope: Namespaced
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: strict-bindings.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: In
          values:
            - strict
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods/binding
          - bindings
        scope: Namespaced
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: IfNeeded
  - name: unwire.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
        resources:
          - pods
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && has(v.downwardAPI))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))"
    failurePolicy: Ignore
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
  - name: reports.injector.node-labels
    clientConfig:
      url: https://labels.example.com/v1/clusters/plain/best-effort/reports/admit
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - kube-system
            - kube-node-lease
            - node-labels
        - key: node-labels/mode
          operator: NotIn
          values:
            - "off"
    timeoutSeconds: 4
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - UPDATE
        resources:
          - pods/status
        scope: Namespaced
    matchConditions:
      - name: asks
        expression: has(object.spec.nodeName) && request.userInfo.username == 'system:node:' + object.spec.nodeName && has(object.status.phase) && object.status.phase == 'Pending' && !has(object.metadata.deletionTimestamp) && !(has(object.metadata.annotations) && (has(object.spec.nodeName) && 'node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] == object.spec.nodeName))
    failurePolicy: Fail
    admissionReviewVersions:
      - v1
    sideEffects: None
    reinvocationPolicy: Never
    objectSelector:
      matchLabels:
        node-labels/guarded: "true"
