# Devices for cluster.yaml: two FPGAs on cpu2, of which one is large.
apiVersion: v1
kind: List
items:
- apiVersion: resource.k8s.io/v1
  kind: DeviceClass
  metadata: {name: fpga}
  spec:
    selectors: [{cel: {expression: device.driver == "fpga.example.com"}}]
- apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: cpu2-fpga}
  spec:
    driver: fpga.example.com
    nodeName: cpu2
    pool: {name: cpu2, generation: 1, resourceSliceCount: 1}
    devices:
    - {name: fpga-0, attributes: {size: {string: large}}}
    - {name: fpga-1, attributes: {size: {string: small}}}
