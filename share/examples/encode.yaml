# Two pods that each claim a large FPGA of devices.yaml.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: large-fpga, namespace: ml}
spec:
  spec:
    devices:
      requests:
      - name: fpga
        exactly:
          deviceClassName: fpga
          selectors: [{cel: {expression: 'device.attributes["fpga.example.com"].size == "large"'}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: encode, namespace: ml}
spec:
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      resourceClaims: [{name: card, resourceClaimTemplateName: large-fpga}]
      containers: [{name: encode, image: example.org/encode, resources: {claims: [{name: card}]}}]
