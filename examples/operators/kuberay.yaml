# The head and each group of workers have a pod template of their own, and each needs the annotations.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  rayVersion: 2.52.0
  headGroupSpec:
    rayStartParams: {}
    template:
      metadata:
        annotations:
          env.node-labels/zone: topology.kubernetes.io/zone
      spec:
        containers:
          - { name: head, image: "rayproject/ray:2.52.0" }
  workerGroupSpecs:
    - groupName: workers
      replicas: 2
      minReplicas: 2
      maxReplicas: 2
      rayStartParams: {}
      template:
        metadata:
          annotations:
            env.node-labels/zone: topology.kubernetes.io/zone
        spec:
          containers:
            - { name: worker, image: "rayproject/ray:2.52.0" }
