# Kafka spreads each partition's replicas over racks. The rack is the node's own, or else its zone.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kafka
spec:
  serviceName: kafka
  replicas: 1
  selector:
    matchLabels: { app: kafka }
  template:
    metadata:
      labels: { app: kafka }
      annotations:
        env.node-labels/kafka-broker-rack: example.com/rack, topology.kubernetes.io/zone
        default.node-labels/kafka-broker-rack: unknown
    spec:
      # A Service named kafka would add KAFKA_PORT and the like, which the image would take for settings.
      enableServiceLinks: false
      containers:
        - name: kafka
          image: apache/kafka:4.1.0
          # The image turns each KAFKA_* variable into a setting, and so KAFKA_BROKER_RACK into broker.rack.
          env:
            - { name: KAFKA_NODE_ID, value: "1" }
            - { name: KAFKA_PROCESS_ROLES, value: "broker,controller" }
            - { name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://:9093" }
            - { name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER }
            - { name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@localhost:9093" }
