apiVersion: batch/v1
kind: Job
metadata: {name: train, namespace: ml}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: worker, image: train, resources: {limits: {cpu: 16, nvidia.com/gpu: 8}}}]
