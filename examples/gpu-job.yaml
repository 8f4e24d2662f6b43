# A job learns its GPU from the labels of NVIDIA's feature discovery: the model as a variable,
# and the whole family of labels as JSON, in a variable and in the file /etc/node/gpu.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
spec:
  template:
    metadata:
      annotations:
        env.node-labels/gpu-model: nvidia.com/gpu.product
        env.node-labels/gpu: nvidia.com/gpu.*
        node-labels/required: gpu-model
        node-labels/mount-path: /etc/node
    spec:
      restartPolicy: Never
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: nvidia.com/gpu.product, operator: Exists }
      containers:
        - name: train
          image: nvidia/cuda:12.8.0-base-ubuntu24.04
          command: [cat, /etc/node/gpu]
          resources:
            limits: { nvidia.com/gpu: 1 }
