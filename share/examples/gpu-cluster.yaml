# Four nodes with 20 of their 32 GPUs free, and no node with all 8.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: g1, labels: {kubernetes.io/hostname: g1, zone: east}}
  status: {allocatable: {cpu: 32, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}
- apiVersion: v1
  kind: Node
  metadata: {name: g2, labels: {kubernetes.io/hostname: g2, zone: east}}
  status: {allocatable: {cpu: 32, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}
- apiVersion: v1
  kind: Node
  metadata: {name: g3, labels: {kubernetes.io/hostname: g3, zone: east}}
  status: {allocatable: {cpu: 32, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}
- apiVersion: v1
  kind: Node
  metadata: {name: g4, labels: {kubernetes.io/hostname: g4, zone: west}}
  status: {allocatable: {cpu: 32, memory: 256Gi, pods: 110, nvidia.com/gpu: 8}}
- apiVersion: v1
  kind: Pod
  metadata:
    {name: serve-0, namespace: ml, labels: {app: serve},
     ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: serve, controller: true}]}
  spec:
    nodeName: g1
    containers: [{name: main, resources: {limits: {cpu: 4, nvidia.com/gpu: 2}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    {name: serve-1, namespace: ml, labels: {app: serve},
     ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: serve, controller: true}]}
  spec:
    nodeName: g2
    containers: [{name: main, resources: {limits: {cpu: 4, nvidia.com/gpu: 2}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    {name: tune-0, namespace: ml, labels: {app: tune},
     ownerReferences: [{apiVersion: batch/v1, kind: Job, name: tune, controller: true}]}
  spec:
    nodeName: g3
    priority: -10
    containers: [{name: main, resources: {limits: {cpu: 4, nvidia.com/gpu: 4}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    {name: index-0, namespace: ml, labels: {app: index},
     ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: index, controller: true}]}
  spec:
    nodeName: g4
    containers: [{name: main, resources: {limits: {cpu: 4, nvidia.com/gpu: 4}}}]
- apiVersion: v1
  kind: Pod
  metadata:
    {name: eval-0, namespace: ml, labels: {app: eval}, creationTimestamp: "2026-01-01T00:00:00Z",
     ownerReferences: [{apiVersion: batch/v1, kind: Job, name: eval, controller: true}]}
  spec:
    containers: [{name: main, resources: {limits: {cpu: 48}}}]
- apiVersion: batch/v1
  kind: Job
  metadata: {name: eval, namespace: ml}
  spec: {activeDeadlineSeconds: 3600, template: {spec: {containers: [{name: main}]}}}
  status: {startTime: "2026-01-01T00:00:00Z"}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: index, namespace: ml}
  spec: {minAvailable: 1, selector: {matchLabels: {app: index}}}
