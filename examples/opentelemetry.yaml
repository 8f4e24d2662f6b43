# Every OpenTelemetry SDK reads OTEL_RESOURCE_ATTRIBUTES, so each span says where it was made.
apiVersion: batch/v1
kind: Job
metadata:
  name: traces
spec:
  template:
    metadata:
      annotations:
        env.node-labels/node-name: node:name
        env.node-labels/node-ip: node:internal-ip | host
        env.node-labels/zone: topology.kubernetes.io/zone
        env.node-labels/host-type: node.kubernetes.io/instance-type
        default.node-labels/zone: unknown
        default.node-labels/host-type: unknown
        template.node-labels/otel-resource-attributes: k8s.node.name=$(NODE_NAME),cloud.availability_zone=$(ZONE),host.type=$(HOST_TYPE)
        # The container's own attributes follow ours, and so do those that an operator adds.
        merge.node-labels/otel-resource-attributes: ","
    spec:
      restartPolicy: Never
      containers:
        - name: app
          # Your application goes here.
          image: busybox:1.37
          command: [env]
          env:
            - name: OTEL_RESOURCE_ATTRIBUTES
              value: service.name=traces
            # A collector on each node. The filter "host" puts an IPv6 address in brackets.
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: http://$(NODE_IP):4318
