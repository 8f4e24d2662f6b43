# CloudNativePG has no pod template. It copies spec.inheritedMetadata onto all that it makes, its pods among them.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: orders
spec:
  instances: 3
  storage:
    size: 1Gi
  inheritedMetadata:
    annotations:
      env.node-labels/zone: topology.kubernetes.io/zone
