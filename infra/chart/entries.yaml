# Made from infra/manifests/ by "npm run generate". Edits here are lost.
defaults:
  install:
    delivery: guaranteed
    optIn: false
    timeoutSeconds: 3
    exclude:
      - kube-system
      - kube-node-lease
      - node-labels
    paceBindings: false
    commonLabels: {}
  inCluster:
    image: gcr.io/distroless/nodejs24-debian13:nonroot
    replicas: 2
    port: 0
    hostNetwork: false
    certManager: false
    tolerations: []
    nodeSelector: {}
    resources: {}
    imagePullSecrets: []
modes:
  optOut:
    open:
      key: node-labels/mode
      operator: NotIn
      values:
        - "off"
        - strict
    strict:
      key: node-labels/mode
      operator: In
      values:
        - strict
    called:
      key: node-labels/mode
      operator: NotIn
      values:
        - "off"
  optIn:
    open:
      key: node-labels/mode
      operator: In
      values:
        - "on"
    strict:
      key: node-labels/mode
      operator: In
      values:
        - strict
    called:
      key: node-labels/mode
      operator: In
      values:
        - "on"
        - strict
entries:
  best-effort:
    - namespaces: called
      purposePath: /best-effort
      fixed:
        name: required.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: &a1
              - pods
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '') || (('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/'))))
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: open
      purposePath: /best-effort
      fixed:
        name: pods.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: (has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) || (!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/')))))))
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: strict
      purposePath: ""
      fixed:
        name: strict-pods.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - &a3
      namespaces: open
      purposePath: ""
      fixed:
        name: bindings.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: &a2
              - pods/binding
              - bindings
            scope: Namespaced
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - &a4
      namespaces: strict
      purposePath: ""
      fixed:
        name: strict-bindings.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a2
            scope: Namespaced
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: strict
      purposePath: /best-effort
      fixed:
        name: unwire.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: Never
    - namespaces: called
      purposePath: /best-effort
      fixed:
        name: restore.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - UPDATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!has(object.metadata.deletionTimestamp) && has(oldObject.metadata.labels) && 'node-labels/guarded' in oldObject.metadata.labels && !(has(object.metadata.annotations) && 'node-labels/repair' in object.metadata.annotations && object.metadata.annotations['node-labels/repair'] == oldObject.metadata.uid + ' ' + oldObject.metadata.resourceVersion) && (!has(object.metadata.labels) || !('node-labels/guarded' in object.metadata.labels) || object.metadata.labels['node-labels/guarded'] != 'true' || (has(oldObject.metadata.annotations) && oldObject.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(object.metadata.annotations) && k in object.metadata.annotations && object.metadata.annotations[k] == oldObject.metadata.annotations[k]))) || (has(object.metadata.annotations) && object.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(oldObject.metadata.annotations) && k in oldObject.metadata.annotations && oldObject.metadata.annotations[k] == object.metadata.annotations[k]))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
        objectSelector:
          matchLabels:
            node-labels/guarded: "true"
    - namespaces: called
      purposePath: /best-effort/reports
      fixed:
        name: reports.injector.node-labels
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
  guaranteed:
    - namespaces: called
      purposePath: /guaranteed
      fixed:
        name: required.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '') || (object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$')))))
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: open
      purposePath: /guaranteed
      fixed:
        name: pods.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: (has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/')))))))
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: strict
      purposePath: /guaranteed/strict
      fixed:
        name: strict-pods.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) && !(object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')) && !('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && (!((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || ((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false))) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - *a3
    - *a4
    - namespaces: strict
      purposePath: /guaranteed
      fixed:
        name: unwire.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: Never
    - namespaces: called
      purposePath: /guaranteed
      fixed:
        name: restore.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - UPDATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!has(object.metadata.deletionTimestamp) && has(oldObject.metadata.labels) && 'node-labels/guarded' in oldObject.metadata.labels && !(has(object.metadata.annotations) && 'node-labels/repair' in object.metadata.annotations && object.metadata.annotations['node-labels/repair'] == oldObject.metadata.uid + ' ' + oldObject.metadata.resourceVersion) && (!has(object.metadata.labels) || !('node-labels/guarded' in object.metadata.labels) || object.metadata.labels['node-labels/guarded'] != 'true' || (has(oldObject.metadata.annotations) && oldObject.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(object.metadata.annotations) && k in object.metadata.annotations && object.metadata.annotations[k] == oldObject.metadata.annotations[k]))) || (has(object.metadata.annotations) && object.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(oldObject.metadata.annotations) && k in oldObject.metadata.annotations && oldObject.metadata.annotations[k] == object.metadata.annotations[k]))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
        objectSelector:
          matchLabels:
            node-labels/guarded: "true"
    - namespaces: called
      purposePath: /guaranteed/reports
      fixed:
        name: reports.injector.node-labels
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
  kubelet:
    - namespaces: called
      purposePath: /kubelet
      fixed:
        name: required.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: has(object.metadata.annotations) && !('kubernetes.io/config.mirror' in object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/node' in object.metadata.annotations && object.metadata.annotations['node-labels/node'] != '') || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))
        failurePolicy: Fail
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
    - namespaces: called
      purposePath: /kubelet
      fixed:
        name: unwire.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || object.metadata.annotations.exists(k, k.startsWith('env.node-labels/') || k.startsWith('injector.node-labels-exporter.sinextra.dev/') || k.startsWith('template.node-labels/') || k.startsWith('file.node-labels/')))) && ((has(object.spec.volumes) && object.spec.volumes.exists(v, v.name.startsWith('node-labels') && (has(v.projected) || has(v.downwardAPI)))) || (has(object.spec.containers) && object.spec.containers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))) || (has(object.spec.initContainers) && object.spec.initContainers.exists(c, (has(c.env) && c.env.exists(e, has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('value.node-labels/'))))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: Never
    - namespaces: called
      purposePath: /kubelet
      fixed:
        name: restore.injector.node-labels
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - UPDATE
            resources: *a1
            scope: Namespaced
        matchConditions:
          - name: asks
            expression: "!has(object.metadata.deletionTimestamp) && has(oldObject.metadata.labels) && 'node-labels/guarded' in oldObject.metadata.labels && !(has(object.metadata.annotations) && 'node-labels/repair' in object.metadata.annotations && object.metadata.annotations['node-labels/repair'] == oldObject.metadata.uid + ' ' + oldObject.metadata.resourceVersion) && (!has(object.metadata.labels) || !('node-labels/guarded' in object.metadata.labels) || object.metadata.labels['node-labels/guarded'] != 'true' || (has(oldObject.metadata.annotations) && oldObject.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(object.metadata.annotations) && k in object.metadata.annotations && object.metadata.annotations[k] == oldObject.metadata.annotations[k]))) || (has(object.metadata.annotations) && object.metadata.annotations.exists(k, (k in ['node-labels/injected', 'node-labels/node', 'node-labels/missing', 'node-labels/stored', 'node-labels/rules', 'node-labels/from-rules'] || k.startsWith('value.node-labels/') || k.startsWith('separator.node-labels/')) && !(has(oldObject.metadata.annotations) && k in oldObject.metadata.annotations && oldObject.metadata.annotations[k] == object.metadata.annotations[k]))))"
        failurePolicy: Ignore
        admissionReviewVersions:
          - v1
        sideEffects: None
        reinvocationPolicy: IfNeeded
        objectSelector:
          matchLabels:
            node-labels/guarded: "true"
    - namespaces: called
      purposePath: /kubelet/reports
      fixed:
        name: reports.injector.node-labels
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
ruleEntries:
  best-effort:
    start:
      - namespaces: open
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    wait:
      - namespaces: open
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: open
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.start-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && ((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    require:
      - namespaces: open
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))))"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: open
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.start-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && ((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /best-effort/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
  guaranteed:
    start:
      - namespaces: open
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$'))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    wait:
      - namespaces: open
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: open
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.start-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && ((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))) || (has(object.metadata.annotations) && ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*start[[:space:]]*$')) && !('node-labels/from-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/from-rules'].contains('set:on-outage'))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    require:
      - namespaces: open
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))))"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: open
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.start-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && ((has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical']) || (((has(object.spec.os) && object.spec.os.name == 'windows') || (has(object.spec.nodeSelector) && object.spec.nodeSelector.exists(k, k in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && object.spec.nodeSelector[k] == 'windows')) || object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.optMap(terms, size(terms) > 0 && terms.all(t, (has(t.matchExpressions) && t.matchExpressions.exists(e, e.key in ['kubernetes.io/os', 'beta.kubernetes.io/os'] && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']])))).orValue(false)) && !(has(object.metadata.annotations) && (('node-labels/required' in object.metadata.annotations && object.metadata.annotations['node-labels/required'].matches('[^,[:space:]]')) || ('node-labels/on-outage' in object.metadata.annotations && object.metadata.annotations['node-labels/on-outage'].matches('(?i)^[[:space:]]*wait[[:space:]]*$'))))))"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /guaranteed/rules/@RULE@
        fixed:
          name: "@RULE@.critical-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && (has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Ignore
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
  kubelet:
    start:
      - namespaces: open
        purposePath: /kubelet/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /kubelet/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    wait:
      - namespaces: open
        purposePath: /kubelet/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /kubelet/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
    require:
      - namespaces: open
        purposePath: /kubelet/rules/@RULE@
        fixed:
          name: "@RULE@.rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
      - namespaces: strict
        purposePath: /kubelet/strict/rules/@RULE@
        fixed:
          name: "@RULE@.strict-rule.injector.node-labels"
          rules:
            - apiGroups:
                - ""
              apiVersions:
                - v1
              operations:
                - CREATE
              resources: *a1
              scope: Namespaced
          matchConditions:
            - name: asks
              expression: "!(has(object.metadata.annotations) && ('kubernetes.io/config.mirror' in object.metadata.annotations || ('node-labels/skip-rules' in object.metadata.annotations && object.metadata.annotations['node-labels/skip-rules'].matches('(?i)^[[:space:]]*true[[:space:]]*$')))) && !(has(object.spec.priorityClassName) && object.spec.priorityClassName in ['system-node-critical', 'system-cluster-critical'])"
          failurePolicy: Fail
          admissionReviewVersions:
            - v1
          sideEffects: None
          reinvocationPolicy: Never
