#!/usr/bin/env bats
# rm-match -o bindings.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/binding

IN_GANG='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'

pod_group() {
    object scheduling.x-k8s.io/v1alpha1 PodGroup g "{minMember: $1}"
}

bindings() {
    list | rm-match -o bindings "$@"
}

bound() {
    field '"\(.metadata.name)>\(.target.name)"'
}

@test "a Binding names the pod, its uid and its node" {
    load_nodes 8
    run -0 bindings < <(waiting p 1)
    same "$(jq -Sc . <<<"$output")" "$(jq -nSc '{apiVersion: "v1", kind: "Binding",
        metadata: {name: "p", namespace: "default", uid: "uid-p"},
        target: {apiVersion: "v1", kind: "Node", name: "a"}}')"
}

@test "only unbound, ungated, living pods of this scheduler are bound" {
    load_nodes 8
    {
        pod other "" 1
        waiting gated 1 '.spec.schedulingGates = [{name: "wait"}]'
        waiting dying 1 '.metadata.deletionTimestamp = "2026-01-01T00:00:00Z"'
        waiting placed 1 '.spec.nodeName = "a"'
        waiting ours 1
        job j 1 1
    } >pods.json
    run -0 bindings <pods.json
    same "$(bound)" "ours>a"
    run -0 bindings --scheduler-name default-scheduler <pods.json
    same "$(bound)" "other>a"
    run -0 bindings --scheduler-name nobody <pods.json
    same "$output" ""
}

@test "pods go by priority, age and name" {
    load_nodes 8
    run -0 bindings < <(
        waiting young-b 1 '.metadata.creationTimestamp = "2026-01-02T00:00:00Z"'
        waiting young-a 1 '.metadata.creationTimestamp = "2026-01-02T00:00:00Z"'
        waiting years 1 '.metadata.creationTimestamp = "2025-01-01T00:00:00Z"'
        waiting urgent 1 '.metadata.creationTimestamp = "2026-01-03T00:00:00Z" | .spec.priority = 9'
    )
    same "$(field .metadata.name)" "urgent years young-a young-b"
}

@test "a half-bound gang is finished, and its bound pods stay" {
    {
        waiting p1 4 "$IN_GANG"' | .spec.nodeName = "b"'
        waiting p2 4 "$IN_GANG"' | .spec.nodeName = "b"'
        waiting p3 4 "$IN_GANG"
        waiting p4 4 "$IN_GANG"
        pod_group 4
    } >pods.json
    { node a 8 && node b 8 && cat pods.json; } | list | rm-reconcile
    run -0 bindings <pods.json
    same "$(bound) $(free_cpu)" "p3>a p4>a a=0 b=0"
}

@test "a gang whose pods do not all exist yet gets nothing" {
    load_nodes 8 8
    run --separate-stderr bindings < <(
        waiting p1 1 "$IN_GANG"
        waiting p2 1 "$IN_GANG"
        pod foreign "" 1
        pod_group 4
    )
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" default/g
    same "[$output] $(free_cpu)" "[] a=8 b=8"
}

@test "a gang that does not fit whole gets nothing" {
    load_nodes 8
    run --separate-stderr bindings < <(waiting p1 5 "$IN_GANG" && waiting p2 5 "$IN_GANG")
    same "[$output] $(free_cpu)" "[] a=8"
}

@test "without a PodGroup, the Job in the input tells how many pods to wait for" {
    load_nodes 8
    local member="$IN_GANG"' | .spec.schedulerName = "resmatch"'
    run --separate-stderr bindings < <(job j 2 1 && job_pod j p1 "" 1 "$member")
    same "$output" ""
    run -0 bindings < <(job j 2 1 && job_pod j p1 "" 1 "$member" && job_pod j p2 "" 1 "$member")
    same "$(bound)" "p1>a p2>a"
}

@test "pods that have succeeded count toward the minimum of their own run only" {
    load_nodes 8
    local member="$IN_GANG"' | .spec.schedulerName = "resmatch"'
    local finished="$member"' | .status.phase = "Succeeded"'
    run --separate-stderr bindings < <(
        pod_group 2 && job_pod old p1 a 1 "$finished" && job_pod j p2 "" 1 "$member"
    )
    same "$output" ""
    run -0 bindings < <(pod_group 2 && job_pod j p1 a 1 "$finished" && job_pod j p2 "" 1 "$member")
    same "$(bound)" "p2>a"
}

@test "of a Job that is no gang, what fits is bound" {
    load_nodes 8
    run --separate-stderr bindings < <(
        for name in p1 p2 p3; do
            job_pod j $name "" 4 '.spec.schedulerName = "resmatch"'
        done
    )
    same "$(bound)" "p1>a p2>a"
    run -0 rm-list
    same "$(field .group)" default/j
}

@test "a live pod gets no defaults a second time" {
    {
        node a 2
        object v1 LimitRange newer '{limits: [{type: "Container", default: {memory: "1Ti"}}]}'
    } | list | rm-load
    run -0 bindings < <(waiting p 1 '.spec.runtimeClassName = "kata" | .spec.overhead.cpu = 1')
    same "$(bound) $(free_cpu)" "p>a a=0"
}

@test "nothing unchecked is bound" {
    load_nodes 8
    run --separate-stderr bindings < <(waiting p 1 '.spec.resourceClaims = [{name: "gpu"}]')
    has "$stderr" "resourceClaims: gpu"
    same "[$output] $(free_cpu)" "[] a=8"
}

@test "a pod, a Job and a pod group of one name each hold their own room" {
    load_nodes 12
    run -1 --separate-stderr bindings < <(
        waiting g 4 && waiting g1 4 "$IN_GANG" && pod_group 1
        job_pod g g-0 "" 4 '.spec.schedulerName = "resmatch"'
        waiting z 4
    )
    same "$(bound | tr ' ' '\n' | sort | paste -sd ' ')" "g-0>a g1>a g>a"
    same "$(rm-list | wc -l) $(free_cpu)" "3 a=0"
}

@test "pods whose every name is taken by other workloads are refused" {
    load_nodes 16
    run -1 --separate-stderr bindings < <(
        job_pod g g-0 "" 4 '.spec.schedulerName = "resmatch" | .spec.priority = 2'
        waiting g 4 '.spec.priority = 1'
        waiting g1 4 "$IN_GANG" && pod_group 1
    )
    same "$(bound) $(free_cpu)" "g-0>a g>a a=8"
    has "$stderr" "default/g:pod is the name of another workload's group"
}

@test "a workload that is a gang by its own fields is bound whole or not at all" {
    load_nodes 8 8
    job m 3 8 '.spec.scheduling.schedulingPolicy.gang.minCount = 3' >job.json
    object kubeflow.org/v1 PyTorchJob m '{pytorchReplicaSpecs: {Worker: {replicas: 3, template: t(8)}}}' >torch.json
    for owner in job.json torch.json; do
        owned=$(owned_by "$(jq -r .apiVersion $owner)" "$(jq -r .kind $owner)" m)
        run -1 --separate-stderr bindings < <(cat $owner && for i in 0 1 2; do waiting "m$i" 8 "$owned"; done)
        same "$(bound) $(free_cpu)" " a=8 b=8"
        run -1 --separate-stderr bindings < <(cat $owner && for i in 0 1; do waiting "m$i" 1 "$owned"; done)
        has "$stderr" incomplete
        run -0 bindings --dry-run < <(cat $owner && for i in 0 1 2; do waiting "m$i" 4 "$owned"; done)
        same "$(bound)" "m0>a m1>a m2>b"
    done
}

@test "a Job's last wave is bound though its succeeded pods have been deleted" {
    load_nodes 8
    run -0 bindings < <(
        pod_group 2
        job j 2 1 '.spec.completions = 3 | .status.succeeded = 2'
        waiting j2 1 "$IN_GANG | $(owned_by batch/v1 Job j)"
    )
    same "$(bound)" "j2>a"
}

@test "a gang with no stated minimum waits for its gated pods, and for each workload that names it" {
    load_nodes 8
    same "$({ waiting p1 1 "$IN_GANG" && waiting p2 1 "$IN_GANG"' | .spec.schedulingGates = [{name: "x"}]'; } | bind_pods)" ""
    has "$(told p1)" "1 more of its pods"
    for name in j k; do job $name 1 1 ".spec.template |= ($IN_GANG)"; done >jobs.json
    job later 1 1 ".spec.suspend = true | .spec.template |= ($IN_GANG)" >>jobs.json
    job_pod j j0 "" 1 "$OURS | $IN_GANG" >>jobs.json
    same "$(bind_pods <jobs.json)" ""
    same "$({ cat jobs.json && job_pod k k0 "" 1 "$OURS | $IN_GANG | $(made 0)"; } | bind_pods --now "$T0")" "j0=a k0=a"
}

@test "a gang whose size nothing tells is bound once its pods have stopped coming" {
    for mark in "$IN_GANG" "$(owned_by kubeflow.org/v1 PyTorchJob m)"; do
        rm -f "$RM_STATE"
        load_nodes 8
        waiting p1 4 "$mark | $(made 0)" >pods.json
        same "$(bind_pods --now $((T0 + 1)) <pods.json) $(free_cpu)" " a=8"
        waiting p2 4 "$mark | $(made 2)" >>pods.json
        same "$(bind_pods --now $((T0 + 11)) <pods.json)" ""
        same "$({ cat pods.json && waiting p3 4 "$mark"; } | bind_pods --now $((T0 + 12)))" ""
        same "$(bind_pods --now $((T0 + 12)) <pods.json)" "p1=a p2=a"
    done
}

@test "pods are bound in the room of the Kueue Workload that they name, or whose owner they share" {
    local owned named='.metadata.annotations["kueue.x-k8s.io/workload"] = "w"'
    owned=$(owned_by example.com/v1 Sweep s)
    object kueue.x-k8s.io/v1beta1 Workload w '{podSets: [{name: "main", count: 2, template: t(4)}]}' "$owned" >w.json
    for mark in "$named" "$named | $(owned_by batch/v1 Job j)" "$owned" '.metadata.labels["kueue.x-k8s.io/pod-group-name"] = "w"'; do
        rm -f "$RM_STATE"
        load_nodes 8 8
        rm-match --match-policy hinode w.json
        same "$({ cat w.json && waiting p1 4 "$mark" && waiting p2 4 "$mark"; } | bind_pods) $(free_cpu)" "p1=b p2=b a=8 b=0"
        same "$({ cat w.json && waiting p1 4 "$mark"' | .spec.nodeName = "b"' && waiting p2 4 "$mark"; } | bind_pods) $(free_cpu)" \
            "p2=b a=8 b=0"
        same "$(rm-list | jq -r .group)" default/w
        rm-state check
    done
}

@test "the shipped roles may list the kinds that a snapshot should have, and no other" {
    for file in "$ROOT"/share/deploy/{cronjob,reader-role}.yaml; do
        same "$(gojq -r --yaml-input '.rules[]? | select(.verbs == ["list"])
            | "\(.resources[]).\(.apiGroups[])" | rtrimstr(".")' "$file" | sort)" \
            "$(rm-list kinds | tr , '\n' | sort)"
    done
    same "$(gojq -c --yaml-input '[.rules[].verbs[]] | unique' "$file")" '["list"]'
}
