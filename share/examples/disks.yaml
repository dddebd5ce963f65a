# Storage for cluster.yaml: a class that makes no volumes, and one spare disk on cpu1.
apiVersion: v1
kind: List
items:
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: local}
  provisioner: kubernetes.io/no-provisioner
  volumeBindingMode: WaitForFirstConsumer
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk-1}
  spec:
    storageClassName: local
    accessModes: [ReadWriteOnce]
    capacity: {storage: 100Gi}
    local: {path: /mnt/disk-1}
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [cpu1]}]
  status: {phase: Available}
