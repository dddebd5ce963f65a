#!/usr/bin/env bats
# How many pods a live workload still wants, how it ends, and whether its deadline bounds it.

load ../lib/common
load ../lib/kube

JOBSET=jobset.x-k8s.io/v1alpha2

# held POD_JQ OBJECT...: the cores that stay held when three of a workload's four pods have gone.
held() {
    local own=$1
    shift
    rm -f "$RM_STATE"
    { node a 8 && for i in 0 1 2 3; do pod "p$i" a 1 "$own"; done; } | list | at 0 rm-load >/dev/null
    { node a 8 && pod p0 a 1 "$own" && printf '%s\n' "$@"; } | list | at 10 rm-reconcile >/dev/null
    rm-list nodes | jq '8 - .free.cpu'
}

@test "a Job wants no pod after a success with no completions, a failed index or its verdict" {
    local own
    own=$(owned_by batch/v1 Job j)
    same "$(held "$own" "$(job j 4 1)")" 4
    same "$(held "$own" "$(job j 4 1 '.status = {succeeded: 1, active: 1}')")" 1
    same "$(held "$own" "$(job j 4 1 '.spec.completions = 5 | .status.failedIndexes = "0-1,3"')")" 2
    same "$(held "$own" "$(job j 4 1 '.status.conditions = [{type: "FailureTarget", status: "True"}]')")" 1
    same "$(held "$own" "$(job j 4 1 '.metadata.deletionTimestamp = "2026-01-01T00:00:05Z"')")" 1
}

@test "a CronJob wants the pods of its active runs" {
    local own cron
    own=$(owned_by batch/v1 Job c-29453760)
    cron=$(object batch/v1 CronJob c '{jobTemplate: {spec: {parallelism: 2, template: t(1)}}}' \
        '.status.active = [{name: "c-29453760"}, {name: "c-29453761"}]')
    same "$(held "$own" "$cron")" 4
    same "$(held "$own" "$cron" "$(job c-29453760 2 1 "$(owned_by batch/v1 CronJob c)
        | .spec.completions = 2 | .status.succeeded = 1")")" 3
}

@test "a JobSet wants what its Jobs have left, and may want more than the listed Jobs tell" {
    local own='.metadata.labels["jobset.sigs.k8s.io/jobset-name"] = "s"' set part
    set=$(object $JOBSET JobSet s '{replicatedJobs: [{name: "w", replicas: 2,
        template: {spec: {parallelism: 2, completions: 2, template: t(1)}}}]}')
    part=$(job s-w-0 2 1 "$(owned_by $JOBSET JobSet s) | .spec.completions = 2 | .status.succeeded = 1")
    same "$(held "$own" "$(gojq -c '.status.replicatedJobsStatus = [{name: "w", succeeded: 1}]' <<<"$set")")" 2
    same "$(held "$own" "$set" "$part")" 3
    same "$(held "$own" "$part")" 4
}

@test "an operator's job wants no pod in the place of one that has succeeded" {
    same "$(held '.metadata.labels["volcano.sh/job-name"] = "v"' \
        "$(object batch.volcano.sh/v1alpha1 Job v '{tasks: [{name: "t", replicas: 4, template: t(1)}]}' \
            '.status.taskStatusCount.t.phase.Succeeded = 2')")" 2
    same "$(held '.metadata.labels["training.kubeflow.org/job-name"] = "m"' \
        "$(object kubeflow.org/v2beta1 MPIJob m '{mpiReplicaSpecs: {Worker: {replicas: 4, template: t(1)}}}' \
            '.status.replicaStatuses.Worker.succeeded = 1')")" 3
}

@test "a RayJob wants the pods of its cluster as that has been scaled" {
    local spec='{headGroupSpec: {template: t(1)}, workerGroupSpecs: [{replicas: 3, template: t(1)}]}'
    same "$(held '.metadata.labels["ray.io/cluster"] = "r-x7k2p"' \
        "$(object ray.io/v1 RayJob r "{submissionMode: \"HTTPMode\", rayClusterSpec: $spec}")" \
        "$(object ray.io/v1 RayCluster r-x7k2p "$spec" \
            "$(owned_by ray.io/v1 RayJob r) | .spec.workerGroupSpecs[0].replicas = 1")")" 2
}

@test "a workload that cannot be read may want all of its pods" {
    same "$(held "$(owned_by batch/v1 Job j)" "$(job j 4 1 '.spec.parallelism = "many"')")" 4
}

@test "a Kueue Workload has completed only with the reason Succeeded" {
    load_nodes 8
    for ending in Succeeded=completed Failed=failed OutOfSync=failed AdmissionChecksRejected=failed; do
        object kueue.x-k8s.io/v1beta2 Workload "w${ending%=*}" '{podSets: [{template: t(1)}]}' >workload.json
        at 0 rm-match workload.json
        run -0 at 60 rm-reconcile < <({
            node a 8 && pod other a 1
            gojq -c '.status.conditions = [{type: "Finished", status: "True", reason: "'"${ending%=*}"'"}]' workload.json
        } | list)
        same "$(field 'select(.event == "purged") | .outcome')" "${ending#*=}"
    done
}

@test "a deadline bounds no workload that can start again" {
    load_nodes 8
    local once='.spec.backoffLimit = 0 | .spec.template.spec.activeDeadlineSeconds = 60'
    local jobs='replicatedJobs: [{name: "w", template: {spec: {activeDeadlineSeconds: 60, template: t(1)}}}]'
    local ray='activeDeadlineSeconds: 60, rayClusterSpec: {headGroupSpec: {template: t(1)}}'
    run -0 place < <(
        job a 1 1 "$once"' | .spec.podFailurePolicy.rules = [{action: "FailJob"}]'
        job b 1 1 "$once"' | .spec.podFailurePolicy.rules = [{action: "FailJob"}, {action: "Ignore"}]'
        object $JOBSET JobSet c "{$jobs, failurePolicy: {rules: [{action: \"RestartJobSet\"}]}}"
        object $JOBSET JobSet d "{$jobs, failurePolicy: {rules: [{action: \"RestartJobAndIgnoreMaxRestarts\"}]}}"
        object ray.io/v1 RayJob e "{$ray}"
        object ray.io/v1 RayJob f "{$ray, backoffLimit: 1}"
    )
    same "$(field .duration)" "60 null 60 null 60 null"
}
