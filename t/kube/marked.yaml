# A cluster in which every string that resmatch does not read is a marker.
parts:
  metadata: &metadata {generateName: MARK, finalizers: [MARK], managedFields: [{manager: MARK, fieldsV1: {MARK: {}}}],
    annotations: {kubectl.kubernetes.io/last-applied-configuration: MARK, MARK: MARK}}
  container: &container {name: main, image: MARK, command: [MARK], args: [MARK], workingDir: MARK, envFrom: [{secretRef: {name: MARK}}],
    env: [{name: MARK, value: MARK}, {name: STORAGE_URI, value: MARK}], ports: [{name: MARK, containerPort: 80}],
    livenessProbe: {exec: {command: [MARK]}}, volumeMounts: [{name: v, mountPath: MARK}], resources: {requests: {cpu: 1}}}
  volumes: &volumes [{name: v, secret: {secretName: MARK}}, {name: w, hostPath: {path: MARK}},
    {name: x, csi: {driver: MARK, volumeAttributes: {a: MARK}}}]
  pod: &pod {serviceAccountName: MARK, imagePullSecrets: [{name: MARK}], volumes: *volumes, containers: [*container]}
  template: &template {metadata: *metadata, spec: *pod}
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata: {<<: *metadata, name: a}
  spec: {providerID: MARK, podCIDR: MARK}
  status: {allocatable: {cpu: 16, pods: 110}, addresses: [{address: MARK}], images: [{names: [MARK]}],
    nodeInfo: {machineID: MARK}, conditions: [{type: Ready, status: "True", reason: MARK, message: MARK}]}
- apiVersion: v1
  kind: Namespace
  metadata: {<<: *metadata, name: ml}
  spec: {finalizers: [MARK]}
- apiVersion: v1
  kind: Secret
  metadata: {<<: *metadata, name: key, namespace: ml, uid: MARK, labels: {a: MARK}}
  type: MARK
  data: {MARK: MARK}
- apiVersion: v1
  kind: ConfigMap
  metadata: {<<: *metadata, name: settings, namespace: ml, uid: MARK}
  data: {containers: MARK}
- apiVersion: v1
  kind: Event
  metadata: {<<: *metadata, name: MARK, namespace: ml}
  message: MARK
- apiVersion: v1
  kind: PersistentVolume
  metadata: {<<: *metadata, name: pv}
  spec: {capacity: {storage: 1Gi}, csi: {driver: d, volumeHandle: MARK, volumeAttributes: {a: MARK}}}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {<<: *metadata, name: fast}
  provisioner: d
  parameters: {key: MARK}
- apiVersion: v1
  kind: Pod
  metadata: {<<: *metadata, name: web-1, namespace: ml, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]}
  spec: {<<: *pod, nodeName: a, volumes: [{name: MARK, rbd: {image: disk, monitors: [MARK], keyring: MARK}}]}
  status: &running {phase: Running, podIP: MARK, message: MARK, conditions: [{type: MARK, status: MARK, message: MARK}],
    containerStatuses: [{name: main, image: MARK, containerID: MARK, lastState: {terminated: {message: MARK}}}]}
- apiVersion: v1
  kind: Pod
  metadata: {<<: *metadata, name: train-1, namespace: ml, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: train, controller: true}]}
  spec: {<<: *pod, nodeName: a}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {<<: *metadata, name: spark-driver, namespace: ml, ownerReferences: [{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, name: spark, controller: true}]}
  spec: {<<: *pod, nodeName: a}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {<<: *metadata, name: waits, namespace: ml}
  spec: {<<: *pod, schedulerName: resmatch}
  status: {phase: Pending, message: MARK}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {<<: *metadata, name: web, namespace: ml}
  spec: {replicas: 1, template: *template}
  status: {conditions: [{type: Available, message: MARK}]}
- apiVersion: batch/v1
  kind: Job
  metadata: {<<: *metadata, name: train, namespace: ml}
  spec: {parallelism: 2, activeDeadlineSeconds: 600, template: *template}
- apiVersion: batch/v1
  kind: CronJob
  metadata: {<<: *metadata, name: nightly, namespace: ml}
  spec: {schedule: MARK, jobTemplate: {spec: {template: *template}}}
- apiVersion: ray.io/v1
  kind: RayJob
  metadata: {<<: *metadata, name: ray, namespace: ml}
  spec: {entrypoint: MARK, runtimeEnvYAML: MARK,
    rayClusterSpec: {headGroupSpec: {rayStartParams: {redis-password: MARK}, template: *template}}}
- apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  metadata: {<<: *metadata, name: spark, namespace: ml}
  spec: {image: MARK, arguments: [MARK], mainApplicationFile: MARK, driver: {cores: 1, envVars: {A: MARK}},
    sparkConf: {spark.executor.instances: "2", spark.hadoop.fs.s3a.secret.key: MARK, spark.kubernetes.driver.annotation.a: MARK}}
- apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  metadata: {<<: *metadata, name: tune, namespace: ml}
  spec: {runtimeRef: {name: torch}, trainer: {numNodes: 2, image: MARK, args: [MARK]},
    podTemplateOverrides: [{targetJobs: [{name: node}], spec: {containers: [{name: node, args: [MARK], image: MARK}]}}]}
- apiVersion: serving.kserve.io/v1beta1
  kind: InferenceService
  metadata: {<<: *metadata, name: model, namespace: ml}
  spec: {predictor: {containers: [*container]}}
- apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata: {<<: *metadata, name: flow, namespace: ml}
  spec:
    volumes: *volumes
    templates:
      - {name: run, script: {image: MARK, source: MARK}}
      - name: make
        resource: {action: create, manifest: "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: MARK, env: [{value: MARK}], resources: {limits: {cpu: 3}}}]}}"}
- apiVersion: example.com/v1
  kind: Widget
  metadata: {<<: *metadata, name: widget, namespace: ml}
  spec: {token: MARK, pod: *template}
- apiVersion: workload.codeflare.dev/v1beta2
  kind: AppWrapper
  metadata: {<<: *metadata, name: wrapper, namespace: ml}
  spec:
    components:
      - template: {apiVersion: v1, kind: Secret, metadata: {name: inner}, stringData: {a: MARK}}
      - template: {apiVersion: batch/v1, kind: Job, metadata: {name: inner}, spec: {template: *template}}
kind: List
