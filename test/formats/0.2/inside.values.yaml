clusterId: inside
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
inCluster:
  enabled: true
  certManager: true
policy:
  deny:
    - example.com/secret
    - example.com/cost
rules:
  shop:
    files:
      zone.properties: |
        zone=$(ZONE)
    mountPath: /etc/node
    podSelector:
      matchLabels:
        team: shop
    values:
      otel:
        template: zone=$(ZONE)
      zone: topology.kubernetes.io/zone | upper
