#!/usr/bin/env bats
# The manager rule on a live cluster: services do not end, and a snapshot shows who manages.

load ../lib/snapshots

CHILD='{roles: [{resources: {cpu: 4}}]}'

# pod_of KIND NAME NODE CORES [JQ]
pod_of() {
    pod "$2-0" "$3" "$4" '.metadata.ownerReferences = [{apiVersion: "apps/v1", kind: "'"$1"'",
        name: "'"$2"'", uid: "uid-'"$2"'", controller: true}] | '"${5:-.}"
}

# managers COUNT: the status of each of that many, of 2 cores, whose children take 4.
managers() {
    for name in $(seq "$1"); do
        request "m$name" 1 2 ".children = $CHILD"
    done | { at 0 rm-match --enqueue || true; } | jq -r '.reasons[0].code // .status' | paste -sd ' '
}

declares() {
    echo ".metadata.annotations[\"resmatch/children\"] = ($1 | tojson)"
}

@test "a manager's child cannot count on the room of a service" {
    for kind in ReplicaSet StatefulSet; do
        rm -f "$RM_STATE"*
        pod_of "$kind" web b 8 | show 0
        same "$(managers 3)" "allocated allocated managers"
        request child 1 4 '.parent = "m1"' | at 0 rm-match
        rm-state check
    done
    show 60 </dev/null
    run -0 at 60 rm-dispatch
    same "$(field '[.group, .status]')" '["m3","allocated"]'
    rm-state check
}

@test "it can count on that of a job, a bare pod, or a service's pod that is going" {
    { job_pod batch batch-0 b 3; pod bare b 3
      pod_of ReplicaSet web b 2 ".metadata.deletionTimestamp = $(stamp 0)"; } | show 0
    same "$(managers 4)" "allocated allocated allocated allocated"
}

@test "a manager that is a service itself counts once, and can finish" {
    load_nodes
    gojq -nc '{apiVersion: "apps/v1", kind: "StatefulSet", metadata: {name: "boss"},
        spec: {template: {spec: {containers: [{name: "main", resources: {requests: {cpu: 4}}}]}}}}
        | '"$(declares "$CHILD")" | place
    { pod_of StatefulSet boss a 4; pod_of ReplicaSet web b 8; } | show 0
    rm-state check
    request small 1 0 ".children = $CHILD" | at 0 rm-grpcheck
    request large 1 0 '.children = {roles: [{resources: {cpu: 8}}]}' | at 0 rm-grpcheck
    same "$(managers 1)" managers
    rm-cancel default/boss
    rm-state check
}

@test "--deadlocks finds parents whose children lack the room that services keep" {
    pod_of ReplicaSet web b 8 | show 0
    { request p 1 4; request q 1 4; } | place
    { request p1 1 4 '.parent = "p"'; request q1 1 4 '.parent = "q"'; } | place --enqueue
    run -1 rm-grpcheck --deadlocks
    same "$(field '[.groups, .cancel]')" '[["p","q"],["q"]]'
    job_pod batch batch-0 b 8 | show 60
    run -0 rm-grpcheck --deadlocks
}

@test "a manager that is adopted from a snapshot keeps what it declared" {
    big='{roles: [{resources: {cpu: 8}}]}'
    { live_job boss 1 8 "$(declares "$big")"; job_pod boss boss-0 a 8; } | show 0
    same "$(listed '[.adopted, .manager, .children.roles[0].resources.cpu]')" '[true,true,8]'
    run -1 at 0 rm-grpcheck <(request other 1 1 ".children = $big")
    same "$(field '[.status, .reasons[0].groups]')" '["deadlock",["default/boss"]]'
    run -1 at 0 rm-grpcheck <(request child 2 8 '.parent = "default/boss"')
    same "$(field '.reasons[0].code')" child-too-large
    rm-state check
}

@test "a declaration that cannot be read stops no snapshot" {
    run -0 --separate-stderr show 0 < <(
        live_job boss 1 8 "$(declares '{roles: [{count: -1}]}')"
        job_pod boss boss-0 a 8)
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" resmatch/children
    same "$(listed '[.group, .manager]')" '["default/boss",null]'
}
