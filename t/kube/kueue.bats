#!/usr/bin/env bats
# The ways from a live pod back to a Kueue Workload that rm-match has allocated.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common

NAMED='.metadata.annotations["kueue.x-k8s.io/workload"] = "w"'

# owner API KIND NAME: a jq filter.
owner() {
    gojq -nr --arg api "$1" --arg kind "$2" --arg name "$3" '".metadata.ownerReferences = " +
        ([{apiVersion: $api, kind: $kind, name: $name, uid: "uid-\($name)", controller: true}] | tojson)'
}

# workload [JQ]: the Workload w, of two 2-core pods.
workload() {
    job w 2 2 '.apiVersion = "kueue.x-k8s.io/v1beta1" | .kind = "Workload"
        | .spec = {podSets: [{count: 2, template: .spec.template}]} | '"${1:-.}"
}

# pods JQ
pods() {
    pod p0 a 2 "$1" && pod p1 a 2 "$1"
}

# counted_once GROUP WORKLOAD_JQ: allocates the Workload, then applies the objects on stdin.
counted_once() {
    { node a 16 && cat; } | list >snapshot
    rm -f "$RM_STATE"
    node a 16 | list | rm-load --now "$T0"
    workload "$2" | rm-match --now "$T0"
    for later in 10 3600; do
        run -0 rm-reconcile --now $((T0 + later)) snapshot
        same "$output" ""
        same "$(rm-list | jq -r .group) $(free_cpu)" "default/$1 a=12"
    done
    rm-state check
}

@test "pods that name their Workload count once, whatever owns them" {
    pods "$NAMED" | counted_once w .
    { pods "$NAMED" && workload; } | counted_once w .
    pods "$NAMED | $(owner batch/v1 Job j)" | counted_once w .
    pods "$NAMED | $(owner example.com/v1 Sweep s)" | counted_once w .
    pods "$NAMED | $(owner batch/v1 Job s-0) | .metadata.labels[\"jobset.sigs.k8s.io/jobset-name\"] = \"s\"" |
        counted_once w .
    pods "$NAMED" | counted_once j "$(owner batch/v1 Job j)"
}

@test "pods of the Workload's own owner count once, of a known kind or not" {
    pods "$(owner batch/v1 Job j)" | counted_once j "$(owner batch/v1 Job j)"
    sweep=$(owner example.com/v1 Sweep s)
    pods "$sweep" | counted_once w "$sweep"
    { pods "$sweep" && workload "$sweep"; } | counted_once w "$sweep"
}

@test "a Workload that gains its owner later is found through the snapshot" {
    { pods "$(owner batch/v1 Job j)" && workload "$(owner batch/v1 Job j)"; } | counted_once w .
}

@test "the Workload of a pod group has all its pods" {
    pods '.metadata.labels["kueue.x-k8s.io/pod-group-name"] = "w"' |
        counted_once p0 '.metadata.ownerReferences = [{apiVersion: "v1", kind: "Pod", name: ("p0", "p1")}]'
}

@test "pods of another Workload take none of this one's holds" {
    node a 16 | list | rm-load
    workload | rm-match
    pods '.metadata.annotations["kueue.x-k8s.io/workload"] = "other"' | list | rm-load
    same "$(free_cpu)" a=8
}

@test "a listed Workload is adopted with its pods, and judged as their replacement" {
    { node a 4 && pods "$NAMED" && workload; } | list | rm-load
    same "$(rm-list | jq -r .group) $(free_cpu)" "default/w a=0"
    run -0 rm-grpcheck <(workload)
    same "$(field .replaces)" default/w
}
