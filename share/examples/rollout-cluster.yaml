# Three nodes, each with a replica of the Deployment web.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: n1, labels: {kubernetes.io/hostname: n1}}
  status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: n2, labels: {kubernetes.io/hostname: n2}}
  status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: n3, labels: {kubernetes.io/hostname: n3}}
  status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6d5f-1
    namespace: shop
    labels: {app: web, pod-template-hash: 6d5f}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d5f, controller: true}]
  spec: {nodeName: n1, containers: [{name: app, resources: {requests: {cpu: 1}}}]}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6d5f-2
    namespace: shop
    labels: {app: web, pod-template-hash: 6d5f}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d5f, controller: true}]
  spec: {nodeName: n2, containers: [{name: app, resources: {requests: {cpu: 1}}}]}
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6d5f-3
    namespace: shop
    labels: {app: web, pod-template-hash: 6d5f}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-6d5f, controller: true}]
  spec: {nodeName: n3, containers: [{name: app, resources: {requests: {cpu: 1}}}]}
