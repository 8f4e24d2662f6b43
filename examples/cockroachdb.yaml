# CockroachDB takes its locality as one string. A template makes it, and Kubernetes puts it into the command with no shell.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cockroachdb
spec:
  serviceName: cockroachdb
  replicas: 1
  selector:
    matchLabels: { app: cockroachdb }
  template:
    metadata:
      labels: { app: cockroachdb }
      annotations:
        env.node-labels/region: topology.kubernetes.io/region
        env.node-labels/zone: topology.kubernetes.io/zone
        default.node-labels/region: unknown
        default.node-labels/zone: unknown
        template.node-labels/locality: region=$(REGION),zone=$(ZONE)
    spec:
      containers:
        - name: cockroachdb
          image: cockroachdb/cockroach:v25.2.0
          command: [/cockroach/cockroach, start-single-node, --insecure, --locality=$(LOCALITY)]
