#!/usr/bin/env bats
# Binding a gang of which some pods come later, or are done with.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common
load ../lib/kube

IN_GANG='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
JOBSET=jobset.x-k8s.io/v1alpha2

# member NAME NODE CORES LABELS [JQ]: a pod of this scheduler.
member() {
    pod "$1" "$2" "$3" ".spec.schedulerName = \"resmatch\" | .metadata.labels = $4 | ${5:-.}"
}

pod_group() {
    object scheduling.x-k8s.io/v1alpha1 PodGroup g "{minMember: $1}" "${2:-.}"
}

# bind_pods [FLAG...]: the names of the pods on stdin that get a Binding.
bind_pods() {
    list | rm-match -o bindings "$@" | jq -r .metadata.name | paste -sd ' '
}

mpi_job() {
    object kubeflow.org/v2beta1 MPIJob pi '{launcherCreationPolicy: "WaitForWorkersReady",
        mpiReplicaSpecs: {Launcher: {template: t(1)}, Worker: {replicas: 2, template: t(3)}}}' "${1:-.}"
}

# mpi_pod ROLE NAME NODE CORES [JQ]
mpi_pod() {
    member "$2" "$3" "$4" '{"training.kubeflow.org/job-name": "pi",
                            "training.kubeflow.org/job-role": "'"$1"'"}' "${5:-.}"
}

# workers NODE [JQ]
workers() {
    mpi_pod worker w0 "$1" 3 "${2:-.}" && mpi_pod worker w1 "$1" 3 "${2:-.}"
}

@test "an MPIJob's workers are bound before their launcher exists, and its room is held once" {
    load_nodes 8
    same "$({ mpi_job && workers ""; } | bind_pods) $(free_cpu)" "w0 w1 a=1"
    same "$({ mpi_job && workers ""; } | bind_pods) $(free_cpu)" "w0 w1 a=1"
    { node a 8 && mpi_job && workers a; } | list | rm-reconcile
    same "$({ workers a && member rival "" 2 {}; } | bind_pods)" ""
    same "$({ mpi_job && workers a && mpi_pod launcher l "" 1; } | bind_pods) $(free_cpu)" "l a=1"
    rm-state check
}

# adopt: a new state from a node of 8 cores and the objects of the file `objects`.
adopt() {
    rm -f "$RM_STATE"
    { node a 8 && cat objects; } | list | rm-reconcile >/dev/null
}

@test "a state that is built afresh holds the launcher's room again, once and before any rival" {
    { mpi_job && workers a && member rival "" 2 {} '.spec.priority = 9'; } >objects
    adopt
    same "$(bind_pods <objects) $(free_cpu)" " a=1"
    same "$(bind_pods <objects) $(free_cpu)" " a=1"
    same "$({ cat objects && mpi_pod launcher l "" 1; } | bind_pods) $(free_cpu)" "l a=1"
    rm-state check
}

@test "no room is held for the launcher of another scheduler or a suspended job, nor where none is left" {
    { mpi_job && workers a 'del(.spec.schedulerName)'; } >other
    { mpi_job '.spec.runPolicy.suspend = true' && workers a; } >suspended
    { mpi_job && workers a && pod filler a 1.5; } >full
    for case in other=2 suspended=2 full=0.5; do
        cp "${case%=*}" objects
        adopt
        run -0 rm-match -o bindings objects
        same "$output $(free_cpu)" " a=${case#*=}"
    done
}

@test "a state that is built afresh holds room for the rest of an ordered StatefulSet's minimum" {
    local own
    own="$IN_GANG | $(owned_by apps/v1 StatefulSet db)"
    {
        object apps/v1 StatefulSet db '{replicas: 5, template: t(2)}' && pod_group 3
        member db-0 a 2 {} "$own" && member rival "" 3 {} '.spec.priority = 9'
    } >objects
    adopt
    same "$(bind_pods <objects) $(free_cpu)" " a=2"
    member db-1 "" 2 {} "$own" >>objects
    adopt
    same "$(bind_pods <objects) $(free_cpu)" "db-1 a=2"
}

@test "workers are not bound without room for their launcher, or without each other" {
    load_nodes 6
    same "$({ mpi_job && workers ""; } | bind_pods)" ""
    load_nodes 8
    same "$({ mpi_job && mpi_pod worker w0 "" 3; } | bind_pods)" ""
    same "$({ mpi_job 'del(.spec.launcherCreationPolicy)' && workers ""; } | bind_pods)" ""
}

@test "the workers of an MPIJob that was placed ahead take no second room for the launcher" {
    load_nodes 7
    mpi_job | rm-match
    same "$({ mpi_job && workers ""; } | bind_pods) $(free_cpu)" "w0 w1 a=0"
}

@test "a PodGroup's minimum may count the launcher or not" {
    load_nodes 8
    for minimum in 2 3 '3, minTaskMember: {launcher: 1, worker: 2}'; do
        { mpi_job && pod_group "$minimum" && mpi_pod worker w0 "" 3 "$IN_GANG"; } >half.json
        same "$(bind_pods <half.json)" ""
        same "$({ cat half.json && mpi_pod worker w1 "" 3 "$IN_GANG"; } | bind_pods --dry-run)" "w0 w1"
    done
}

@test "a RayJob's gang is bound before its submitter exists" {
    load_nodes 4
    same "$({
        object ray.io/v1 RayJob tune "{rayClusterSpec: {headGroupSpec: {template: (t(2) | $IN_GANG)}}}"
        member head "" 2 '{"ray.io/cluster": "tune-x7k2p", "ray.io/node-type": "head"}' "$IN_GANG"
    } | bind_pods) $(free_cpu)" "head a=1.5"
}

# job_set FIELDS [JQ]: `first` has one pod of 4 cores, and `second`, with those fields, two of 2.
job_set() {
    object $JOBSET JobSet set '{replicatedJobs: [{name: "first", template: {spec: {template: t(4)}}},
        {name: "second", template: {spec: {parallelism: 2, template: t(2)}}} + '"$1"']}' "${2:-.}"
}

# set_pod ENTRY NAME CORES
set_pod() {
    member "$2" "" "$3" '{"jobset.sigs.k8s.io/jobset-name": "set",
                          "jobset.sigs.k8s.io/replicatedjob-name": "'"$1"'"}' "$IN_GANG"
}

@test "a JobSet's first Job is bound, with room for those that start beside it" {
    job_set '{dependsOn: [{name: "first", status: "Ready"}]}' >depends.json
    job_set {} '.spec.startupPolicy.startupPolicyOrder = "InOrder"' >ordered.json
    for owner in depends.json ordered.json; do
        load_nodes 7
        same "$({ cat $owner && set_pod first f 4; } | bind_pods --dry-run)" ""
        load_nodes 8
        same "$({ cat $owner && set_pod first f 4; } | bind_pods --dry-run)" f
    done
}

@test "a JobSet's Jobs that follow each other share their room, and each is bound whole" {
    load_nodes 4
    local after='{dependsOn: [{name: "first", status: "Complete"}]}'
    same "$({ job_set "$after" && pod_group 3 && set_pod first f 4; } | bind_pods --dry-run)" f
    {
        job_set "$after" '.status.replicatedJobsStatus = [{name: "first", succeeded: 1}]'
        pod_group 3 && set_pod second s0 2
    } >half.json
    same "$(bind_pods <half.json)" ""
    same "$({ cat half.json && set_pod second s1 2; } | bind_pods)" "s0 s1"
}

@test "a Volcano task is bound before the one that depends on it exists" {
    load_nodes 8
    same "$({
        object batch.volcano.sh/v1alpha1 Job vc '{minAvailable: 2, tasks: [
            {name: "work", replicas: 1, template: t(2)},
            {name: "lead", replicas: 1, template: t(1), dependsOn: {name: ["work"]}}]}'
        member w "" 2 '{"volcano.sh/job-name": "vc", "volcano.sh/task-spec": "work"}'
    } | bind_pods) $(free_cpu)" "w a=5"
}

@test "a leader is bound alone only if its workers wait for it" {
    load_nodes 8
    member llm-1 "" 2 '{"leaderworkerset.sigs.k8s.io/name": "llm",
        "leaderworkerset.sigs.k8s.io/group-index": "1", "leaderworkerset.sigs.k8s.io/worker-index": "0"}' \
        '.metadata.annotations["leaderworkerset.sigs.k8s.io/size"] = "3"' >leader.json
    object leaderworkerset.x-k8s.io/v1 LeaderWorkerSet llm \
        '{replicas: 2, leaderWorkerTemplate: {size: 3, workerTemplate: t(2)}}' >set.json
    same "$(cat set.json leader.json | bind_pods)" ""
    same "$({ gojq '.spec.startupPolicy = "LeaderReady"' set.json && cat leader.json; } | bind_pods)" llm-1
    same "$(free_cpu)" a=2
}

@test "an ordered StatefulSet's gang is bound a pod at a time, in room for its minimum" {
    load_nodes 8
    local own
    own="$IN_GANG | $(owned_by apps/v1 StatefulSet db)"
    { object apps/v1 StatefulSet db '{replicas: 5, template: t(2)}' && pod_group 3; } >set.json
    same "$({ gojq '.spec.podManagementPolicy = "Parallel"' set.json && member db-0 "" 2 {} "$own"; } | bind_pods)" ""
    same "$({ cat set.json && member db-0 "" 2 {} "$own"; } | bind_pods) $(free_cpu)" "db-0 a=2"
    same "$({ cat set.json && member db-0 a 2 {} "$own" && member db-1 "" 2 {} "$own"; } | bind_pods)" db-1
    same "$(free_cpu)" a=2
    rm-state check
}

@test "a Spark driver is bound in room for its executors" {
    load_nodes 8
    member driver "" 1 '{"spark-app-selector": "app", "spark-role": "driver"}' '.metadata.annotations = {
        "yunikorn.apache.org/task-group-name": "driver",
        "yunikorn.apache.org/task-groups": ([{name: "driver", minMember: 1, minResource: {cpu: 1}},
            {name: "executor", minMember: 2, minResource: {cpu: 3}}] | tojson)}' >driver.json
    same "$(bind_pods <driver.json) $(free_cpu)" "driver a=1"
    same "$(bind_pods <driver.json) $(free_cpu)" "driver a=1"
}

@test "a Job's last pod waits for no index that has failed for good" {
    load_nodes 8
    member last "" 1 {} "$IN_GANG | $(owned_by batch/v1 Job j)" >last.json
    job j 4 1 '.spec.completions = 6 | .status = {succeeded: 1, failedIndexes: "0,2-4"}' >job.json
    same "$({ gojq 'del(.status.failedIndexes)' job.json && cat last.json; } | bind_pods)" ""
    same "$(cat job.json last.json | bind_pods --dry-run)" last
    same "$({ cat job.json last.json && pod_group 4; } | bind_pods)" last
}
