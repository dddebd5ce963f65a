#!/usr/bin/env bats
# Each kind of workload: its pods, its minimum, its terms, and the way back from a live pod.

load ../lib/common
load ../lib/kube

JOBSET=jobset.x-k8s.io/v1alpha2
LWS=leaderworkerset.x-k8s.io/v1
VOLCANO=batch.volcano.sh/v1alpha1
MCAD=workload.codeflare.dev/v1beta1
FLUX=flux-framework.org/v1alpha2

# adopted OBJECT...: the groups that a snapshot of these objects adopts into an empty state.
adopted() {
    { node a 64 && printf '%s\n' "$@"; } | list | rm-reconcile --state "adopted.$RANDOM" |
        jq -r 'select(.event == "adopted") | .group' | sort | paste -sd ' '
}

# live NAME APIVERSION KIND OWNER LABELS: a running pod of that owner.
live() {
    pod "$1" a 1 "$(owned_by "$2" "$3" "$4") | .metadata.labels = $5"
}

@test "a Job runs the least of its parallelism and the completions that are left" {
    load_nodes 64
    run -0 place < <(
        job plain 4 1
        job few 4 1 '.spec.completions = 3'
        job serial 1 1 'del(.spec.parallelism) | .spec.completions = 9'
        job late 4 1 '.spec.completions = 6 | .status.succeeded = 4'
    )
    same "$(roles)" "main=4 main=3 main=1 main=2"
}

@test "a Job is whole unless it states a minimum" {
    load_nodes 3
    run -1 place < <(job j 4 1)
    run -0 place < <(job j 4 1 '.metadata.annotations["kueue.x-k8s.io/job-min-parallelism"] = "2"')
    same "$(roles)" "main=3"
    run -0 place < <(job j 4 1 '.spec.scheduling.schedulingPolicy.gang.minCount = 3')
    same "$(roles)" "main=3"
}

@test "a pod template's deadline bounds a Job only if no pod can follow" {
    load_nodes 8
    local own='.spec.template.spec.activeDeadlineSeconds = 60'
    run -0 place < <(
        job retried 1 1 "$own"
        job once 1 1 "$own | .spec.backoffLimit = 0"
        job both 1 1 "$own | .spec.activeDeadlineSeconds = 600"
        job kueue 1 1 '.metadata.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "90"'
    )
    same "$(field '.end')" "null $((T0 + 60)) $((T0 + 600)) $((T0 + 90))"
}

@test "a CronJob asks for one run, and its lateness is no duration" {
    load_nodes 8
    run -0 place < <(object batch/v1 CronJob nightly '{startingDeadlineSeconds: 5,
        jobTemplate: {spec: {parallelism: 3, activeDeadlineSeconds: 100, template: t(1)}}}')
    same "$(roles) $(field .end)" "main=3 $((T0 + 100))"
}

@test "replicas default to one, and none is a request that fits" {
    load_nodes 8
    run -0 place < <(
        object apps/v1 Deployment d '{template: t(1), progressDeadlineSeconds: 600}'
        object apps/v1 ReplicaSet r '{replicas: 2, template: t(1)}'
        object apps/v1 StatefulSet s '{replicas: 3, template: t(1)}'
    )
    same "$(roles) $(field .end)" "main=1 main=2 main=3 null null null"
    run -0 rm-grpcheck < <(deployment idle 0 100)
    same "$(field .status)" fits
}

@test "a DaemonSet takes each node that admits it, cordoned ones too" {
    {
        node a 4
        node b 4 '.spec.unschedulable = true'
        node c 4 '.spec.taints = [{key: "gpu", effect: "NoSchedule"}]'
    } | list | rm-load
    run -0 place < <(object apps/v1 DaemonSet agent '{template: t(1)}')
    same "$(field '.placement[].node')" "a b"
}

@test "a JobSet multiplies each Job by its replicas, and ends only if all of them do" {
    load_nodes 64
    local jobs='{replicatedJobs: [
        {name: "driver", template: {spec: {activeDeadlineSeconds: 50, template: t(1)}}},
        {name: "workers", replicas: 3,
         template: {spec: {parallelism: 2, activeDeadlineSeconds: 80, template: t(1)}}}]}'
    run -0 place < <(object $JOBSET JobSet set "$jobs")
    same "$(roles) $(field .end)" "driver=1 workers=6 $((T0 + 80))"
    run -0 place < <(object $JOBSET JobSet set "$jobs" \
        'del(.spec.replicatedJobs[0].template.spec.activeDeadlineSeconds)')
    same "$(field .end)" null
}

@test "each group of a LeaderWorkerSet is a gang of its own" {
    load_nodes 8
    run -1 rm-match < <(object $LWS LeaderWorkerSet llm '{replicas: 3,
        leaderWorkerTemplate: {size: 3, leaderTemplate: t(2), workerTemplate: t(1)}}')
    same "$(field '"\(.group):\(.status)"')" \
        "default/llm-0:allocated default/llm-1:allocated default/llm-2:busy"
    same "$(free_cpu)" "a=0"
}

@test "Kubeflow's jobs have their own default replicas" {
    load_nodes 64
    run -0 place < <(
        object kubeflow.org/v2beta1 MPIJob mpi '{slotsPerWorker: 8,
            mpiReplicaSpecs: {Launcher: {template: t(1)}, Worker: {template: t(1)}}}'
        object kubeflow.org/v1 PyTorchJob torch '{
            pytorchReplicaSpecs: {Master: {template: t(1)}, Worker: {template: t(1)}}}'
        object kubeflow.org/v1 TFJob tf '{runPolicy: {activeDeadlineSeconds: 30},
            tfReplicaSpecs: {PS: {replicas: 2, template: t(1)}, Chief: {template: t(1)}}}'
    )
    same "$(roles)" "launcher=1 master=1 worker=1 chief=1 ps=2"
    same "$(field .end)" "null null $((T0 + 30))"
}

@test "an MPIJob's minimum counts its launcher" {
    load_nodes 4
    local job='{mpiReplicaSpecs: {Launcher: {template: t(1)}, Worker: {replicas: 8, template: t(1)}}}'
    run -0 place < <(object kubeflow.org/v1 MPIJob m "$job" \
        '.spec.runPolicy.schedulingPolicy.minAvailable = 4')
    same "$(roles)" "launcher=1 worker=3"
    run -1 place < <(object kubeflow.org/v1 MPIJob m "$job" \
        '.spec.runPolicy.schedulingPolicy.minAvailable = 5')
}

@test "an elastic PyTorchJob starts with its least workers" {
    load_nodes 3
    run -0 place < <(object kubeflow.org/v1 PyTorchJob t '{
        elasticPolicy: {minReplicas: 2, maxReplicas: 8},
        pytorchReplicaSpecs: {Worker: {replicas: 6, template: t(1)}}}')
    same "$(roles)" "worker=3"
}

@test "a RayCluster's groups are clamped, multiplied by their hosts, or suspended" {
    load_nodes 64
    run -0 place < <(object ray.io/v1 RayCluster ray '{headGroupSpec: {template: t(1)},
        workerGroupSpecs: [
            {groupName: "low", replicas: 1, minReplicas: 2, template: t(1)},
            {groupName: "high", replicas: 9, maxReplicas: 3, numOfHosts: 2, template: t(1)},
            {groupName: "none", template: t(1)},
            {groupName: "off", replicas: 4, suspend: true, template: t(1)}]}')
    same "$(roles)" "head=1 high=6 low=2"
}

@test "a RayJob adds a submitter, and borrows a cluster that it selects" {
    load_nodes 8
    local spec='{rayClusterSpec: {headGroupSpec: {template: t(1)}}}'
    run -0 place < <(
        object ray.io/v1 RayJob http "$spec" '.spec.submissionMode = "HTTPMode"'
        object ray.io/v1 RayJob guest '{clusterSelector: {"ray.io/cluster": "shared"}}'
    )
    same "$(roles)" "head=1 submitter=1"
    object ray.io/v1 RayJob own "$spec" | rm-match
    same "$(free_cpu)" "a=6.5"
}

@test "a Volcano Job keeps its tasks' minimums" {
    load_nodes 4
    local tasks='{tasks: [{name: "ps", replicas: 1, template: t(1)},
                          {name: "worker", replicas: 6, minAvailable: 2, template: t(1)}]}'
    run -0 place < <(object $VOLCANO Job v "$tasks")
    same "$(roles)" "ps=1 worker=3"
    run -1 place < <(object $VOLCANO Job v "$tasks" '.spec.minAvailable = 5')
    run -2 place < <(object $VOLCANO Job v "$tasks" '.spec.minAvailable = 8')
    has "$(field .error)" "spec.minAvailable"
}

@test "a kind's own default queue counts as none, and another name must be known" {
    load_nodes 8
    echo '{"queues": {"batch": {}}}' >config.json
    rm-load --config config.json
    local tasks='{tasks: [{name: "t", replicas: 1, template: t(1)}]}'
    run -0 place < <(object $VOLCANO Job v "$tasks" '.spec.queue = "default"')
    run -1 place < <(object $VOLCANO Job v "$tasks" '.spec.queue = "other"')
    same "$(field .status)" denied
}

@test "an AppWrapper is judged by what it wraps, with a warning where it declares less" {
    load_nodes 8
    job inner 2 1 '.spec.template.spec.containers[0].resources.limits["nvidia.com/gpu"] = 1' >job.json
    object $MCAD AppWrapper aw "{resources: {GenericItems: [{replicas: 5, generictemplate: $(<job.json),
        custompodresources: [{replicas: 2, requests: {cpu: 1}}]}]}}" >wrapper.json
    run -1 --separate-stderr rm-grpcheck wrapper.json
    same "$(field .status)" unsatisfiable
    has "$(field .message)" nvidia.com/gpu
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" "spec.resources.GenericItems[0].custompodresources: declares 0 of nvidia.com/gpu"
}

@test "an AppWrapper that declares the truth gets no warning, and keeps its dispatch limit" {
    load_nodes 8
    run -0 --separate-stderr place < <(object mcad.ibm.com/v1beta1 AppWrapper aw "{
        schedulingSpec: {dispatchDuration: {limit: 70, expected: 5}},
        resources: {GenericItems: [{generictemplate: $(job inner 3 1),
            custompodresources: [{replicas: 3, requests: {cpu: 0}, limits: {cpu: 1}}]}]}}")
    same "$(roles) $(field .end) [$stderr]" "main=3 $((T0 + 70)) []"
}

@test "an AppWrapper around a kind with no pod template is judged by what it declares" {
    load_nodes 8
    object mcad.ibm.com/v1beta1 AppWrapper aw '{resources: {GenericItems: [
        {generictemplate: {apiVersion: "sparkoperator.k8s.io/v1beta2", kind: "SparkApplication"},
         custompodresources: [{replicas: 3, requests: {cpu: 0}, limits: {cpu: 2}}, {replicas: 1}]},
        {generictemplate: {apiVersion: "v1", kind: "Service"},
         custompodresources: [{replicas: 1, requests: {cpu: 1}}]}]}}' >wrapper.json
    run -1 rm-grpcheck < <(sed 's/"replicas":3/"replicas":5/' wrapper.json)
    same "$(field .status)" unsatisfiable
    rm-match wrapper.json
    same "$(free_cpu)" "a=2"
}

@test "a v1beta2 AppWrapper reads known kinds itself, and others by their pod sets" {
    load_nodes 64
    object workload.codeflare.dev/v1beta2 AppWrapper aw "{components: [
        {template: $(job inner 2 1)},
        {template: {apiVersion: \"v1\", kind: \"Service\", metadata: {name: \"s\"}}},
        {template: {apiVersion: \"example.com/v1\", kind: \"Farm\", spec: {rows: [{pod: t(4)}]}},
         podSets: [{replicas: 3, path: \"template.spec.rows[0].pod\"}]}]}" >wrapper.json
    rm-match wrapper.json
    same "$(free_cpu)" "a=50"
    run -4 rm-grpcheck < <(jq 'del(.spec.components[2].podSets)' wrapper.json)
    same "$(field '.unchecked[]')" "kind example.com/Farm"
}

@test "a MiniCluster's pod has its containers, its Flux view and its overhead" {
    load_nodes 64
    local spec='{size: 4, tasks: 99, deadlineSeconds: 31500000, pod: {resources: {cpu: "500m"}},
        flux: {container: {resources: {requests: {cpu: 3}}}},
        containers: [{resources: {limits: {cpu: 2}}}]}'
    run -0 rm-match < <(object $FLUX MiniCluster flux "$spec")
    same "$(field .end) $(free_cpu)" "null a=50"
    run -0 place < <(object $FLUX MiniCluster big "$spec" \
        '.spec += {size: 20, minSize: 2, deadlineSeconds: 40}')
    same "$(roles) $(field .end)" "main=14 $((T0 + 40))"
}

@test "a Kueue Workload's pod sets keep their counts and minimums" {
    load_nodes 4
    run -0 place < <(object kueue.x-k8s.io/v1beta2 Workload w '{maximumExecutionTimeSeconds: 20,
        podSets: [{template: t(1)}, {name: "pool", count: 9, minCount: 2, template: t(1)}]}')
    same "$(roles) $(field .end)" "main=1 pool=3 $((T0 + 20))"
}

@test "what asks for nothing is passed over, and an unknown kind with a template is undecided" {
    load_nodes 8
    run -4 --separate-stderr place < <(
        object v1 Service web '{ports: [{port: 80}]}'
        object example.com/v1 Canary canary '{template: t(1)}'
        job j 1 1
    )
    same "$(field .status)" "undecided allocated"
    run -2 place < <(object v1 Service web '{}')
}

@test "a fault names its file, line and field" {
    load_nodes 8
    printf '%s\n' 'apiVersion: batch/v1' 'kind: Job' 'metadata: {name: j}' 'spec:' \
        '  parallelism: many' >job.yaml
    run -2 --separate-stderr place job.yaml
    has "$(field .error)" "job.yaml:5: spec.parallelism: expected an integer"
    run -2 --separate-stderr place < <(job j 1 1 'del(.spec.template)')
    has "$(field .error)" "spec.template: expected a pod template"
    run -2 --separate-stderr place < <(job j 2000000 1)
    has "$(field .error)" "limit of 1048576 members"
}

@test "objects and pods count once beside their owner" {
    load_nodes 8
    run -0 rm-match < <({
        pod web-5d8f-x a 1 "$(owned_by apps/v1 ReplicaSet web-5d8f)"
        object apps/v1 ReplicaSet web-5d8f '{replicas: 2, template: t(1)}' \
            "$(owned_by apps/v1 Deployment web)"
        deployment web 2 1
        job j 1 1
        job_pod j j-x "" 1
        object kueue.x-k8s.io/v1beta1 Workload job-j '{podSets: [{template: t(1)}]}' \
            "$(owned_by batch/v1 Job j)"
    } | list)
    same "$(field .group) $(free_cpu)" "default/web default/j a=5"
}

@test "a Job read back from the server is the same request as its manifest" {
    load_nodes 8
    job j 2 1 | rm-match
    run -0 rm-match < <(job j 2 1000m '.metadata += {uid: "u", resourceVersion: "7"}
        | .spec += {backoffLimit: 6, suspend: false, manualSelector: false}
        | .spec.template.metadata.labels = {"job-name": "j", "batch.kubernetes.io/job-name": "j",
            "controller-uid": "u", "batch.kubernetes.io/controller-uid": "u"}')
    same "$(field .existing)" true
}

@test "priority comes from the object, its class, or the default class" {
    {
        node a 8
        object scheduling.k8s.io/v1 PriorityClass high null '.value = 900'
        object scheduling.k8s.io/v1 PriorityClass usual null '.value = 5 | .globalDefault = true'
    } | list | rm-load
    {
        job classed 1 1 '.spec.template.spec.priorityClassName = "high"'
        job plain 1 1
        pod own "" 1 '.spec.priority = 42'
    } | rm-match
    run -0 rm-list
    same "$(field .priority)" "900 5 42"
}

@test "annotations give the user, the queue and the family" {
    load_nodes 8
    job setup 1 1 | rm-match
    job boss 1 1 '.metadata.annotations = {"resmatch/user": "ana",
        "resmatch/children": ({roles: [{count: 1, resources: {cpu: 2}}]} | tojson)}' | rm-match
    run -1 --separate-stderr rm-match < <(job big 1 3 \
        '.spec.template.metadata.annotations["resmatch/parent"] = "boss"')
    same "$(field .status)" denied
    run -0 rm-match --enqueue < <(job last 1 1 '.metadata.annotations["resmatch/after"] = "setup, boss"')
    same "$(field .status)" pending
    run -0 rm-list
    same "$(field 'select(.user == "ana") | .group')" default/boss
    run -2 --separate-stderr place < <(job j 1 1 '.metadata.annotations["resmatch/children"] = "{"')
    has "$(field .error)" "resmatch/children: expected JSON"
}

@test "a live pod leads back to its outermost workload" {
    same "$(adopted \
        "$(live p1 batch/v1 Job set-w-0 '{"job-name": "set-w-0", "jobset.sigs.k8s.io/jobset-name": "set"}')" \
        "$(live p2 batch/v1 Job mpi-launcher '{"training.kubeflow.org/job-name": "mpi"}')" \
        "$(live p3 kubeflow.org/v2beta1 MPIJob mpi '{"training.kubeflow.org/job-name": "mpi"}')" \
        "$(live p4 batch/v1 Job inner '{"workload.codeflare.dev/appwrapper": "aw"}')" \
        "$(live p5 apps/v1 StatefulSet llm-1 '{"leaderworkerset.sigs.k8s.io/name": "llm",
            "leaderworkerset.sigs.k8s.io/group-index": "1"}')" \
        "$(live p6 $VOLCANO Job vc '{"volcano.sh/job-name": "vc"}
            | .metadata.annotations["scheduling.k8s.io/group-name"] = "vc-0a1b"')" \
        "$(live p7 apps/v1 ReplicaSet web-5d8f '{"pod-template-hash": "5d8f"}')")" \
        "default/aw default/llm-1 default/mpi default/set default/vc"
}

@test "a name leads back to a CronJob or a RayJob, unless the owner's object says otherwise" {
    same "$(adopted "$(job_pod nightly-29453760 p a 1)")" default/nightly
    same "$(adopted "$(job_pod nightly-29453760 p a 1)" "$(job nightly-29453760 1 1)")" \
        default/nightly-29453760
    same "$(adopted "$(job_pod train-20260101 p a 1)")" default/train-20260101
    same "$(adopted "$(live p ray.io/v1 RayCluster tune-x7k2p '{"ray.io/cluster": "tune-x7k2p"}')" \
        "$(live q ray.io/v1 RayCluster ray-small '{"ray.io/cluster": "ray-small"}')")" \
        "default/ray-small default/tune"
}

@test "the pods of an AppWrapper are recognised without its label" {
    load_nodes 8
    object $MCAD AppWrapper aw "{resources: {GenericItems: [{generictemplate: $(job inner 1 3)}]}}" |
        rm-match --now "$T0"
    run -0 rm-reconcile --now $((T0 + 900)) < <({ node a 8 && job_pod inner p a 3; } | list)
    run -0 rm-list
    same "$(field .group) $(free_cpu)" "default/aw a=5"
}

@test "one finished run of a CronJob does not release another that is starting" {
    load_nodes 8
    object batch/v1 CronJob cron '{jobTemplate: {spec: {template: t(1)}}}' | rm-match --now "$T0"
    local owner finished
    owner=$(owned_by batch/v1 CronJob cron)
    finished='.status = {conditions: [{type: "Complete", status: "True"}],
                         completionTime: "2026-01-01T00:01:00Z"}'
    { node a 8 && pod other a 1 && job cron-29453760 1 1 "$owner | $finished"; } >ended.json
    { cat ended.json && job cron-29453761 1 1 "$owner"; } | list | rm-reconcile --now $((T0 + 900))
    run -0 rm-list
    same "$(field .group)" default/cron
    run -0 rm-reconcile --now $((T0 + 901)) < <(list <ended.json)
    same "$(field 'select(.event == "purged") | .reason')" finished
}

@test "each kind's own word for its end purges its group" {
    load_nodes 8
    {
        object $VOLCANO Job vc '{tasks: [{name: "t", replicas: 1, template: t(1)}]}' \
            '.status.state.phase = "Completed"'
        object ray.io/v1 RayJob ray '{rayClusterSpec: {headGroupSpec: {template: t(1)}}}' \
            '.status = {jobDeploymentStatus: "Complete", jobStatus: "FAILED"}'
        object kubeflow.org/v1 TFJob tf '{tfReplicaSpecs: {Worker: {template: t(1)}}}' \
            '.status.conditions = [{type: "Succeeded", status: "True"}]'
    } >ended.json
    jq -c 'del(.status)' ended.json | rm-match --now "$T0"
    run -0 rm-reconcile --now $((T0 + 60)) < <({ node a 8 && pod p a 1 && cat ended.json; } | list)
    same "$(field 'select(.event == "purged") | "\(.group):\(.outcome)"' | tr ' ' '\n' | sort | xargs)" \
        "default/ray:failed default/tf:completed default/vc:completed"
}

@test "a deadline is the outer workload's, even if the snapshot lists only its Job" {
    load_nodes 8
    {
        object $FLUX MiniCluster flux '{containers: [{}]}'
        object $MCAD AppWrapper aw "{schedulingSpec: {dispatchDuration: {limit: 700}},
            resources: {GenericItems: [{generictemplate: $(job inner 1 1)}]}}"
    } | rm-match --now "$T0"
    {
        node a 8 && pod other a 1
        job flux 1 1 "$(owned_by $FLUX MiniCluster flux) | .spec.activeDeadlineSeconds = 31500000"
        job inner 1 1 "$(owned_by $MCAD AppWrapper aw)"
    } | list | rm-reconcile --now $((T0 + 600))
    run -0 rm-list
    same "$(field .end)" "null $((T0 + 700))"
}

@test "what the state knows of an owner overrules a guess from its name" {
    load_nodes 8
    job build-29453760 1 8 | rm-match
    run -0 rm-match -o bindings < <(job_pod build-29453760 p "" 8 '.spec.schedulerName = "resmatch"' | list)
    same "$(field .target.name) $(rm-list | jq -r .group)" "a default/build-29453760"

    { node a 16 && job_pod build-29453760 p a 8 && job build-29453761 1 8; } | list | rm-reconcile
    { node a 16 && job_pod build-29453760 p a 8 && job_pod build-29453761 q a 8; } | list | rm-reconcile
    same "$(rm-list | jq -r .group | paste -sd ' ')" "default/build-29453760 default/build-29453761"
    run -0 rm-grpcheck < <(job build-29453760 1 8)
}
