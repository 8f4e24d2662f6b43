# Every OpenTelemetry SDK reads OTEL_RESOURCE_ATTRIBUTES, so each span says where it was made.
apiVersion: batch/v1
kind: Job
metadata:
  name: traces
spec:
  template:
    metadata:
      annotations:
        injector.node-labels-exporter.sinextra.dev/node-name: node:name
        injector.node-labels-exporter.sinextra.dev/node-ip: node:internal-ip
        injector.node-labels-exporter.sinextra.dev/zone: topology.kubernetes.io/zone
        injector.node-labels-exporter.sinextra.dev/host-type: node.kubernetes.io/instance-type
        default.node-labels/zone: unknown
        default.node-labels/host-type: unknown
    spec:
      restartPolicy: Never
      containers:
        - name: app
          # Your application goes here.
          image: busybox:1.37
          command: [env]
          env:
            - name: OTEL_RESOURCE_ATTRIBUTES
              value: k8s.node.name=$(NODE_NAME),cloud.availability_zone=$(ZONE),host.type=$(HOST_TYPE)
            # A collector on each node.
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: http://$(NODE_IP):4318
