# A JobSet has two templates, one inside the other. The outer is the Job's, and the annotations belong on the inner, the pod's.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: training
spec:
  replicatedJobs:
    - name: workers
      template:
        spec:
          parallelism: 2
          completions: 2
          template:
            metadata:
              annotations:
                env.node-labels/zone: topology.kubernetes.io/zone
            spec:
              restartPolicy: Never
              containers:
                - { name: worker, image: "busybox:1.37", command: [env] }
