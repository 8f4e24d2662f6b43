# Strimzi copies spec.template.pod.metadata of a node pool onto its pods. The pool belongs to a Kafka named "events".
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: brokers
  labels:
    strimzi.io/cluster: events
spec:
  replicas: 3
  roles: [controller, broker]
  storage:
    type: ephemeral
  template:
    pod:
      metadata:
        annotations:
          env.node-labels/zone: topology.kubernetes.io/zone
