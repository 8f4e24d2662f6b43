# The same manifest for every cluster that has the aliases of defaults.jsonc.
apiVersion: v1
kind: Pod
metadata:
  name: placed
  annotations:
    env.node-labels/zone: alias:zone
    env.node-labels/rack: alias:rack
    env.node-labels/capacity-type: alias:capacity-type
    default.node-labels/capacity-type: on-demand
spec:
  restartPolicy: Never
  containers:
    - name: app
      image: busybox:1.37
      command: [env]
