# CockroachDB takes its locality as one string. Kubernetes expands $(NAME) in env, command and args, with no shell.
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
        injector.node-labels-exporter.sinextra.dev/region: topology.kubernetes.io/region
        injector.node-labels-exporter.sinextra.dev/zone: topology.kubernetes.io/zone
        default.node-labels/region: unknown
        default.node-labels/zone: unknown
    spec:
      containers:
        - name: cockroachdb
          image: cockroachdb/cockroach:v25.2.0
          env:
            - { name: LOCALITY, value: "region=$(REGION),zone=$(ZONE)" }
          command: [/cockroach/cockroach, start-single-node, --insecure, --locality=$(LOCALITY)]
