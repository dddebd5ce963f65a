# Binds the gangs whose pods say `schedulerName: resmatch`, once a minute.
# Each run builds its state afresh from a snapshot, so nothing needs to be kept between runs.
apiVersion: v1
kind: Namespace
metadata:
  name: resmatch
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: resmatch
  namespace: resmatch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: resmatch
rules:
  # All that `rm-list kinds` names. A rule for what the cluster does not serve does nothing.
  - apiGroups: [""]
    resources: [nodes, pods, replicationcontrollers, namespaces, limitranges, resourcequotas, persistentvolumes,
      persistentvolumeclaims, podtemplates]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets, deployments, statefulsets, daemonsets]
    verbs: [list]
  - apiGroups: [argoproj.io]
    resources: [workflows, cronworkflows, rollouts, experiments, workflowtemplates, clusterworkflowtemplates]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs, cronjobs]
    verbs: [list]
  - apiGroups: [core.strimzi.io]
    resources: [strimzipodsets]
    verbs: [list]
  - apiGroups: [flux-framework.org]
    resources: [miniclusters]
    verbs: [list]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [list]
  - apiGroups: [kafka.strimzi.io]
    resources: [kafkanodepools, kafkas, kafkaconnects, kafkamirrormaker2s, kafkamirrormakers, kafkabridges]
    verbs: [list]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [list]
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mxjobs, mpijobs]
    verbs: [list]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads, workloadpriorityclasses, localqueues, clusterqueues, cohorts, resourceflavors]
    verbs: [list]
  - apiGroups: [leaderworkerset.x-k8s.io]
    resources: [leaderworkersets]
    verbs: [list]
  - apiGroups: [mcad.ibm.com]
    resources: [appwrappers]
    verbs: [list]
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheuses, prometheusagents, alertmanagers, thanosrulers]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list]
  - apiGroups: [postgresql.cnpg.io]
    resources: [poolers, clusters]
    verbs: [list]
  - apiGroups: [ray.io]
    resources: [raycronjobs, rayservices, rayjobs, rayclusters]
    verbs: [list]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, devicetaintrules, resourceclaims, resourceclaimtemplates, resourceslices]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses, podgroups, workloads]
    verbs: [list]
  - apiGroups: [scheduling.sigs.k8s.io]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups, queues]
    verbs: [list]
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [serving.kserve.io]
    resources: [inferenceservices, inferencegraphs, llminferenceservices, servingruntimes, clusterservingruntimes, llminferenceserviceconfigs]
    verbs: [list]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [scheduledsparkapplications, sparkapplications, sparkconnects]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csidrivers, csinodes, csistoragecapacities, volumeattachments]
    verbs: [list]
  - apiGroups: [topology.volcano.sh]
    resources: [hypernodes]
    verbs: [list]
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs, trainingruntimes, clustertrainingruntimes]
    verbs: [list]
  - apiGroups: [workload.codeflare.dev]
    resources: [appwrappers]
    verbs: [list]
  - apiGroups: [""]
    resources: [bindings]
    verbs: [create]
  # To choose the node, or the volume, of a claim that waits for its first consumer.
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
  # To allocate a claim's devices, and reserve it for its pod. The last is new in Kubernetes 1.36.
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaims/status, resourceclaims/binding]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: resmatch
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: resmatch
subjects:
  - kind: ServiceAccount
    name: resmatch
    namespace: resmatch
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: resmatch
  namespace: resmatch
spec:
  schedule: "* * * * *"
  # Two runs would each place gangs in the same free room.
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      activeDeadlineSeconds: 600
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: resmatch
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: resmatch
              # Build it from the Containerfile, and put its name in your registry here.
              image: localhost/resmatch:latest
              workingDir: /scratch
              env:
                - {name: HOME, value: /scratch}
                - {name: RM_STATE, value: /scratch/state}
              command:
                - bash
                - -c
                - |
                  set -eu
                  # In a pipe, nothing would tell a listing that failed halfway from a whole one.
                  kubectl get "$(kubectl api-resources -o name | rm-list kinds -)" -A -o json >cluster.json
                  rm-reconcile --whole --allow-empty cluster.json >/dev/null
                  status=0
                  rm-match --max-age 2m -o bindings --claims claims.json --allocations allocations.json \
                      --events events.json cluster.json >bindings.json || status=$?
                  # A gang that is refused, undecided or invalid does not keep the others from being bound.
                  case $status in 0 | 1 | 4) status=0 ;; 2) ;; *) exit "$status" ;; esac
                  # To validate, kubectl would also have to list CRDs.
                  [ ! -s bindings.json ] || kubectl create --validate=false -f bindings.json || status=1
                  [ ! -s allocations.json ] || kubectl apply --validate=false --server-side --force-conflicts \
                      --field-manager=resmatch --subresource=status -f allocations.json || status=1
                  for file in claims.json events.json; do
                      [ ! -s $file ] || kubectl apply --validate=false --server-side --force-conflicts \
                          --field-manager=resmatch -f $file || status=1
                  done
                  exit "$status"
              resources:
                requests: {cpu: 100m, memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: work, mountPath: /scratch}
          volumes:
            - {name: work, emptyDir: {}}
