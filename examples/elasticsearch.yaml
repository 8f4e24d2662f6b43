# Elasticsearch keeps a shard's copies in different zones, by an awareness attribute on each of its nodes.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: elasticsearch
spec:
  serviceName: elasticsearch
  replicas: 1
  selector:
    matchLabels: { app: elasticsearch }
  template:
    metadata:
      labels: { app: elasticsearch }
      annotations:
        env.node-labels/zone: topology.kubernetes.io/zone
        default.node-labels/zone: unknown
        node-labels/containers: elasticsearch
    spec:
      containers:
        - name: elasticsearch
          image: docker.elastic.co/elasticsearch/elasticsearch:9.1.0
          env:
            - { name: node.attr.zone, value: $(ZONE) }
            - { name: cluster.routing.allocation.awareness.attributes, value: zone }
            - { name: discovery.type, value: single-node }
        - name: metrics
          image: quay.io/prometheuscommunity/elasticsearch-exporter:v1.9.0
