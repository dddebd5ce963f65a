#!/usr/bin/env bats
# The shipped rows of operators' kinds: the pods that each makes, and the way back from those pods.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

ARGO=argoproj.io/v1alpha1
CNPG=postgresql.cnpg.io/v1
KSERVE=serving.kserve.io/v1beta1
MONITORING=monitoring.coreos.com/v1
SPARK=sparkoperator.k8s.io/v1beta2
STRIMZI=kafka.strimzi.io/v1
TRAINER=trainer.kubeflow.org/v1alpha1

# cores N: `resources`, as jq.
cores() {
    echo "{requests: {cpu: \"$1\"}}"
}

# zones CORES: the nodes a, b and c, each in a zone of its name.
zones() {
    local name
    for name in a b c; do
        node $name "$1" ".metadata.labels[\"topology.kubernetes.io/zone\"] = \"$name\""
    done
}

# stays_one_group FILE CORES: holds the workload of FILE on a node of 64 cores, and then shows the
# state that file and the pods on stdin. They must take the place of the hold, and leave CORES free.
stays_one_group() {
    cat >pods.json
    rm -f "$RM_STATE"*
    load_nodes 64
    rm-match --assume all --now "$T0" "$1" >/dev/null
    local group
    group=$(rm-list | jq -r .group)
    { node a 64 && pod dns a 0 '.metadata.namespace = "kube-system"' && cat "$1" pods.json; } | list |
        rm-reconcile --whole --now $((T0 + 9000))
    same "$(rm-list | jq -r .group) $(free_cpu)" "$group a=$2"
    same "$(rm-grpcheck --assume all "$1" | jq -r .replaces)" "$group"
    rm-state check
}

@test "a Rollout has its own template, or that of its workloadRef" {
    load_nodes 8
    same "$(object $ARGO Rollout r '{replicas: 3, template: t(2)}' | asked)" "main=3x2"
    object $ARGO Rollout r '{replicas: 4, workloadRef: {apiVersion: "apps/v1", kind: "Deployment", name: "d"}}' >r.json
    same "$({ cat r.json && deployment d 0 2; } | asked)" "main=4x2"
    run -1 rm-grpcheck r.json <(deployment d 0 3)
    run -4 rm-grpcheck r.json
    has "$(field '.unchecked[]')" "workloadRef d"
    object v1 PodTemplate d '{}' '.template = t(1)' | list | rm-load
    same "$(jq '.spec.workloadRef += {apiVersion: "v1", kind: "PodTemplate"}' r.json | asked)" "main=4x1"
}

@test "a Prometheus has a reloader and a sidecar in each pod of each shard" {
    zones 8 | list | rm-load
    same "$(object $MONITORING Prometheus p "{replicas: 2, shards: 2, resources: $(cores 1), thanos: {resources: $(cores 500m)},
        containers: [{name: \"config-reloader\", resources: {requests: {cpu: \"250m\"}, limits: {cpu: 1}}},
                     {name: \"proxy\", resources: $(cores 1)}]}" | asked)" "prometheus=2x2.75 prometheus-2=2x2.75"
    run -0 rm-grpcheck < <(object $MONITORING Prometheus p '{shards: 2,
        shardingStrategy: {mode: "Topology", topology: {values: ["c", "b"]}}}')
    same "$(field '.placement | sort_by(.role)[].node')" "c b"
    run -0 rm-grpcheck < <(object $MONITORING Alertmanager m '{}' && object $MONITORING ThanosRuler t '{}')
    same "$(field '.roles[].resources.memory / 1048576')" "250 250"
    same "$(object monitoring.coreos.com/v1alpha1 PrometheusAgent p '{mode: "DaemonSet"}' | rm-grpcheck | jq '.placement | length')" 3
    same "$(object $MONITORING Prometheus p '{shards: 2, storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1}}}}}}' |
        unchecked_volumes)" "prometheus-p-db-prometheus-p-0 prometheus-p-db-prometheus-p-shard-1-0"
}

@test "the operator's labels count in affinity and in spreads" {
    zones 8 | list | rm-load
    local apart='.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution = [{
        topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {"app.kubernetes.io/name": "alertmanager", alertmanager: "m"}}}]'
    run -0 rm-grpcheck < <(object $MONITORING Alertmanager m '{replicas: 3}' "$apart")
    run -1 rm-grpcheck < <(object $MONITORING Alertmanager m '{replicas: 4}' "$apart")
    run -0 rm-grpcheck < <(object $MONITORING Prometheus p '{replicas: 3, topologySpreadConstraints: [{maxSkew: 1,
        topologyKey: "topology.kubernetes.io/zone", additionalLabelSelectors: "OnShard"}]}')
    same "$(field '.placement[].node')" "a b c"
}

@test "a Postgres cluster's instances keep apart if it says so, and go where their claims are" {
    zones 8 | list | rm-load
    same "$({ object $CNPG Cluster db "{instances: 4, resources: $(cores 2)}" &&
        object $CNPG Pooler p '{instances: 2, cluster: {name: "db"}, template: (t(1) | .spec.containers[0].name = "pgbouncer")}'; } |
        asked)" "postgres=4x2 pgbouncer=2x1"
    run -1 rm-grpcheck < <(object $CNPG Cluster db '{instances: 4, affinity: {podAntiAffinityType: "required"}}')
    same "$(object $CNPG Cluster db '{storage: {size: "1Gi"}, walStorage: {size: "1Gi"},
        tablespaces: [{name: "Old_data", storage: {size: "1Gi"}}]}' | unchecked_volumes)" "db-1 db-1-wal db-1-tbs-old-data"
    {
        object v1 PersistentVolumeClaim db-7 '{volumeName: "pv"}'
        object v1 PersistentVolume pv '{nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [
            {key: "topology.kubernetes.io/zone", operator: "In", values: ["c"]}]}]}}}'
    } | list | rm-load
    run -0 rm-grpcheck < <(object $CNPG Cluster db '{storage: {size: "1Gi"}}')
    same "$(field '.placement[].node')" c
}

@test "a Kafka's pools inherit its rack and its template, from the input or the snapshot" {
    { zones 4 && node d 64; } | list | rm-load
    object $STRIMZI Kafka k "{kafka: {rack: {topologyKey: \"topology.kubernetes.io/zone\"}}, cruiseControl: {},
        entityOperator: {topicOperator: {resources: $(cores 1)}, userOperator: {resources: $(cores 2)}}}" >kafka.json
    object $STRIMZI KafkaNodePool brokers "{replicas: 3, roles: [\"broker\"], resources: $(cores 4)}" \
        "$(labelled strimzi.io/cluster=k)" >pool.json
    same "$(cat pool.json kafka.json | asked)" "kafka=3x4 entity-operator=1x3 cruise-control=1x0"
    run -4 rm-grpcheck pool.json
    list <kafka.json | rm-load
    run -0 rm-grpcheck pool.json
    run -1 rm-grpcheck < <(jq '.spec.replicas = 4' pool.json)
    same "$(jq '.spec.storage = {type: "jbod", volumes: [{id: 5, type: "persistent-claim", size: "1Gi"}]}' pool.json |
        unchecked_volumes)" data-5-k-brokers-0
    same "$({ object $STRIMZI KafkaConnect c "{resources: $(cores 1)}" && object $STRIMZI KafkaBridge b '{}' &&
        object kafka.strimzi.io/v1beta2 Kafka old '{kafka: {replicas: 5}, zookeeper: {replicas: 3}}'; } | asked)" \
        "kafka-connect=3x1 kafka-bridge=1x0 kafka=5x0 zookeeper=3x0"
}

@test "Spark's pods ask for the heap and its overhead" {
    load_nodes 64
    memory() { object $SPARK SparkApplication s "$1" | rm-grpcheck | jq -r '[.roles[].resources.memory / 1048576] | join(" ")'; }
    same "$(memory '{type: "Scala", driver: {memory: "512m"}, executor: {memory: "10g"}}')" "896 11264"
    same "$(memory '{type: "Python", driver: {memory: "1000", memoryOverhead: "1g"},
        sparkConf: {"spark.executor.memory": "10g", "spark.executor.pyspark.memory": "64"}}')" "2024 14400"
    same "$(object $SPARK SparkApplication s "{driver: {cores: 2, coreRequest: \"500m\"},
        executor: {instances: 3, cores: 4, sidecars: [{name: \"s\", resources: $(cores 1)}]}}" | asked)" "driver=1x0.5 executor=3x5"
    run -0 rm-grpcheck < <(object $SPARK SparkApplication s '{executor: {cores: 20},
        dynamicAllocation: {enabled: true, initialExecutors: 9, minExecutors: 2}}')
    same "$(roles)" "driver=1 executor=3"
    run -1 rm-grpcheck < <(object $SPARK ScheduledSparkApplication s '{template: {executor: {gpu: {name: "nvidia.com/gpu", quantity: 1}}}}')
    run -2 rm-grpcheck < <(object $SPARK SparkApplication s '{driver: {memory: "much"}}')
    has "$(field .error)" "spec.driver.memory"
}

@test "a RayService has its cluster, and a collector adds to every pod" {
    load_nodes 64
    local cluster='{headGroupSpec: {template: t(4)}, workerGroupSpecs: [{groupName: "w", replicas: 2, template: t(1)}]}'
    same "$(object ray.io/v1 RayService s "{rayClusterConfig: $cluster}" | asked)" "head=1x4 w=2x1"
    same "$(object ray.io/v1 RayCronJob s "{jobTemplate: {rayClusterSpec: $cluster}}" | asked)" "head=1x4 w=2x1 submitter=1x0.5"
    same "$(object ray.io/v1 RayCluster c "$cluster" ".spec.historyServerOptions.collectorOptions.resources = $(cores 2)" |
        asked)" "head=1x6 w=2x3"
}

# runtime NAME CORES [JQ]: a ClusterServingRuntime for sklearn.
runtime() {
    object serving.kserve.io/v1alpha1 ClusterServingRuntime "$1" "{supportedModelFormats: [{name: \"sklearn\", autoSelect: true, priority: 1}],
        containers: [{name: \"kserve-container\", resources: $(cores "$2")}]}" "${3:-.}"
}

@test "an InferenceService takes its pod from the runtime that KServe would choose" {
    load_nodes 64
    object $KSERVE InferenceService s '{predictor: {minReplicas: 2, sklearn: {}}}' \
        '.metadata.annotations["serving.kserve.io/deploymentMode"] = "Standard"' >s.json
    run -4 rm-grpcheck s.json
    same "$(field '.unchecked[]')" "runtime for sklearn: not in the snapshot"
    { runtime low 1 && runtime high 2 '.spec.supportedModelFormats[0].priority = 5' &&
        runtime off 3 '.spec.supportedModelFormats[0].priority = 9 | .spec.disabled = true'; } | list | rm-load
    run -0 rm-grpcheck s.json
    same "$(asked <s.json)" "predictor=2x2"
    same "$({ cat s.json && runtime own 4 '.kind = "ServingRuntime"'; } | asked)" "predictor=2x4"
    same "$(object $KSERVE InferenceService s "{predictor: {minReplicas: 0, model: {runtime: \"low\", resources: $(cores 3)}},
        transformer: {containers: [{image: \"x\"}]}}" | asked)" "predictor=1x3.025 transformer=1x1.025"
    same "$(jq '.spec.predictor.sklearn.storageUri = "pvc://models/iris"' s.json | unchecked_volumes)" models
}

@test "a model that spans nodes has its workers" {
    node a 64 '.status.allocatable["nvidia.com/gpu"] = 16' | list | rm-load
    run -0 rm-grpcheck < <(runtime r 1 '.spec.workerSpec.containers = [{name: "worker-container", resources: {limits: {"nvidia.com/gpu": 2}}}]'
        object $KSERVE InferenceService s '{predictor: {sklearn: {}, workerSpec: {pipelineParallelSize: 2, tensorParallelSize: 4}}}')
    same "$(field '.roles[] | "\(.name)=\(.count)x\(.resources["nvidia.com/gpu"])"')" "worker=3x2 predictor=1x2"
    same "$(object serving.kserve.io/v1alpha2 LLMInferenceService l '{replicas: 2, parallelism: {data: 8, dataLocal: 2},
        template: t(2).spec, worker: t(3).spec, router: {scheduler: {}}}' | asked)" "main=2x2 worker=6x3 scheduler=1x1"
}

# training [JQ]: a runtime that loads its data with 6 cores, and then trains with 1 a node.
training() {
    object $TRAINER ClusterTrainingRuntime torch '{mlPolicy: {numNodes: 2}, template: {spec: {replicatedJobs: [
        {name: "data", template: {spec: {template: t(6)}}},
        {name: "node", dependsOn: [{name: "data", status: "Complete"}],
         template: {metadata: {labels: {"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"}},
                    spec: {template: (t(1) | .spec.containers[0].name = "node")}}}]}}}' "${1:-.}"
}

# train NODES CORES [JQ]
train() {
    object $TRAINER TrainJob t "{runtimeRef: {name: \"torch\"}, trainer: {numNodes: $1, resourcesPerNode: $(cores "$2")}}" "${3:-.}"
}

@test "a TrainJob is its runtime's JobSet, and at least its nodes" {
    load_nodes 8
    run -1 rm-grpcheck < <(train 64 8)
    run -4 rm-grpcheck < <(train 2 4)
    same "$(field '.unchecked[]')" "runtimeRef torch: not in the snapshot"
    training | list | rm-load
    run -0 rm-grpcheck < <(train 2 4)
    same "$(roles)" "node=2"
    run -1 rm-grpcheck < <(train 2 4 '.spec.runtimePatches = [{trainingRuntimeSpec: {template: {spec: {replicatedJobs: [
        {name: "data", template: {spec: {template: {spec: {nodeSelector: {disk: "ssd"}}}}}}]}}}}]')
    same "$(field '.reasons[] | .role, .code')" "data selector"
    run -1 rm-grpcheck < <(train 2 4 '.spec.podTemplateOverrides = [{targetJobs: [{name: "node"}], spec: {nodeSelector: {a: "b"}}}]')
    same "$({ train 3 2 && training '.spec.mlPolicy = {mpi: {runLauncherAsNode: true}} | .spec.template.spec.replicatedJobs |=
        [(.[1] | del(.dependsOn)) | (.name = "launcher"), del(.template.metadata)]'; } | asked)" "launcher=1x2 node=2x2"
}

@test "the remaining Kubeflow jobs have their replica types" {
    load_nodes 64
    local master='Master: {template: t(1)}' worker='Worker: {replicas: 3, template: t(2)}'
    same "$(object kubeflow.org/v1 XGBoostJob x "{xgbReplicaSpecs: {$master, $worker}}" | asked)" "master=1x1 worker=3x2"
    same "$(object kubeflow.org/v1 PaddleJob p "{paddleReplicaSpecs: {$master, $worker}}" | asked)" "master=1x1 worker=3x2"
    same "$(object kubeflow.org/v1 JAXJob j "{jaxReplicaSpecs: {$worker}}" | asked)" "worker=3x2"
    same "$(object kubeflow.org/v1 MXJob m "{mxReplicaSpecs: {Server: {template: t(1)}, $worker}}" | asked)" "server=1x1 worker=3x2"
}

@test "a service's pods are its own by their labels alone, and are counted once" {
    object $ARGO Rollout r '{template: t(2)}' >w.json
    pod p a 2 "$(owned_by apps/v1 ReplicaSet r-5d4f) | $(labelled rollouts-pod-template-hash=5d4f)" | stays_one_group w.json 62
    object $MONITORING Prometheus m "{resources: $(cores 1990m)}" >w.json
    pod p a 2 "$(owned_by apps/v1 StatefulSet prometheus-m) | $(labelled operator.prometheus.io/name=m \
        app.kubernetes.io/name=prometheus app.kubernetes.io/managed-by=prometheus-operator)" | stays_one_group w.json 62
    object $STRIMZI KafkaNodePool b "{replicas: 1, resources: $(cores 2)}" >w.json
    pod p a 2 "$(owned_by core.strimzi.io/v1 StrimziPodSet k-b) | $(labelled strimzi.io/{kind=Kafka,cluster=k,pool-name=b})" |
        stays_one_group w.json 62
    object $KSERVE InferenceService s "{predictor: {sklearn: {resources: $(cores 1975m)}}}" >w.json
    pod p a 2 "$(owned_by apps/v1 ReplicaSet s-1) | $(labelled serving.kserve.io/inferenceservice=s component=predictor)" |
        stays_one_group w.json 62
    object ray.io/v1 RayService s '{rayClusterConfig: {headGroupSpec: {template: t(2)}}}' >w.json
    pod p a 2 "$(owned_by ray.io/v1 RayCluster s-b2c4d) | $(labelled ray.io/{cluster=s-b2c4d,serve=true,node-type=head})" |
        stays_one_group w.json 62
}

@test "a finished Job of a service neither ends it nor shrinks it" {
    object $CNPG Cluster db "{instances: 2, resources: $(cores 2)}" >w.json
    {
        pod db-1 a 2 "$(owned_by $CNPG Cluster db)"
        job db-1-initdb 1 2 "$(owned_by $CNPG Cluster db) | .status = {succeeded: 1, conditions: [{type: \"Complete\", status: \"True\"}]}"
    } | stays_one_group w.json 60
    { node a 64 && pod dns a 0 '.metadata.namespace = "kube-system"' && cat pods.json; } | list | rm-reconcile --now $((T0 + 9100))
    same "$(rm-list | jq -r .group)" default/db
}

@test "a batch workload's pods are its own, and it ends with its status" {
    train 2 4 >w.json
    pod p a 4 "$(owned_by batch/v1 Job t-node-0) | $(labelled jobset.sigs.k8s.io/{jobset-name=t,replicatedjob-name=node})" |
        stays_one_group w.json 56
    object $SPARK SparkApplication s '{executor: {instances: 2, cores: 4}}' >w.json
    pod s-driver a 1 "$(labelled sparkoperator.k8s.io/app-name=s spark-role=driver spark-app-selector=spark-1f)" |
        stays_one_group w.json 55
    { node a 64 && pod dns a 0 '.metadata.namespace = "kube-system"' &&
        jq '.status.applicationState.state = "COMPLETED"' w.json; } | list | rm-reconcile --now $((T0 + 9100))
    same "$(rm-list history | jq -r .outcome) $(free_cpu)" "completed a=64"
}

@test "binding a Spark driver holds room for its executors" {
    load_nodes 10
    object $SPARK SparkApplication s '{executor: {instances: 2, cores: 4}}' >w.json
    same "$({ cat w.json && waiting s-driver 1 "$(owned_by $SPARK SparkApplication s) |
        $(labelled sparkoperator.k8s.io/app-name=s spark-role=driver spark-app-selector=spark-1f)"; } | bind_pods)" s-driver=a
    same "$(free_cpu)" a=1
}
