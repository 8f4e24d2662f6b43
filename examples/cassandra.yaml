# Cassandra records its datacentre and rack at its first start, and they cannot be changed afterwards.
# So both are required, and an affinity keeps the scheduler to the nodes that have them.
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
        env.node-labels/cassandra-dc: topology.kubernetes.io/region
        env.node-labels/cassandra-rack: topology.kubernetes.io/zone
        node-labels/required: cassandra-dc, cassandra-rack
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
            # The snitch that reads CASSANDRA_DC and CASSANDRA_RACK.
            - { name: CASSANDRA_ENDPOINT_SNITCH, value: GossipingPropertyFileSnitch }
