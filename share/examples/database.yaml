apiVersion: example.com/v1
kind: Database
metadata: {name: orders, namespace: shop}
spec:
  instances: 3
  resources: {requests: {cpu: 1}}
