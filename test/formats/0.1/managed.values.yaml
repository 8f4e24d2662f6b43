url: https://labels.example.com
clusterId: managed
urlSecret: ${NODE_LABELS_URL_SECRET}
credential: tokenRequest
webhook: true
delivery: guaranteed
optIn: false
exclude:
  - kube-system
  - kube-node-lease
  - node-labels
timeoutSeconds: 4
paceBindings: false
tunnel:
  enabled: false
rules:
  everywhere:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - default
    onOutage: start
    requires: false
  racks:
    namespaceSelector:
      matchLabels:
        team: db
    onOutage: wait
    requires: true
  shop:
    podSelector:
      matchLabels:
        team: shop
    onOutage: start
    requires: false
