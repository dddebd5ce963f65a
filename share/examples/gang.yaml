# Two pods that wait for resmatch, and run together or not at all.
apiVersion: v1
kind: List
items:
- apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  metadata: {name: ring, namespace: ml}
  spec: {minMember: 2}
- apiVersion: v1
  kind: Pod
  metadata: {name: ring-0, namespace: ml, uid: uid-ring-0, labels: {scheduling.x-k8s.io/pod-group: ring}}
  spec:
    schedulerName: resmatch
    containers: [{name: rank, image: example.org/ring, resources: {requests: {cpu: 6}}}]
- apiVersion: v1
  kind: Pod
  metadata: {name: ring-1, namespace: ml, uid: uid-ring-1, labels: {scheduling.x-k8s.io/pod-group: ring}}
  spec:
    schedulerName: resmatch
    containers: [{name: rank, image: example.org/ring, resources: {requests: {cpu: 6}}}]
