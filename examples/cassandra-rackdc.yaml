# Cassandra's own file, for an image that does not make it from variables. The zone eu-west-1a gives rack=1a.
# Requiring the file requires both values in it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cassandra
spec:
  serviceName: cassandra
  replicas: 1
  selector:
    matchLabels: { app: cassandra }
  template:
    metadata:
      labels: { app: cassandra }
      annotations:
        env.node-labels/dc: topology.kubernetes.io/region | upper
        env.node-labels/rack: topology.kubernetes.io/zone | split "-" -1
        node-labels/mount-path: /etc/node
        file.node-labels/cassandra-rackdc.properties: |
          dc=$(DC)
          rack=$(RACK)
        node-labels/required: cassandra-rackdc.properties
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: topology.kubernetes.io/region, operator: Exists }
                  - { key: topology.kubernetes.io/zone, operator: Exists }
      containers:
        - name: cassandra
          image: cassandra:5.0
          env:
            # The snitch that reads that file, and where it finds it.
            - { name: CASSANDRA_ENDPOINT_SNITCH, value: GossipingPropertyFileSnitch }
            - {
                name: JVM_EXTRA_OPTS,
                value: -Dcassandra-rackdc.properties=file:///etc/node/cassandra-rackdc.properties,
              }
