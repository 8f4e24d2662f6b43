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
  enabled: true
  secret: cloudflared
rules:
  shop:
    podSelector:
      matchLabels:
        team: shop
    requires: false
