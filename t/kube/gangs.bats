#!/usr/bin/env bats
# Gangs of plain pods, under each convention.

load ../lib/common
load ../lib/kube

GROUP='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'

# pods COUNT JQ: one-core manifests named p1, p2...
pods() {
    pod p "" 1 "del(.metadata.uid, .status) | $2" |
        jq -c --argjson count "$1" '.metadata.name = "p\(range($count) + 1)"'
}

# Four pods whose gang needs three start as three on three cores, and not at all on two.
needs_three() {
    pods 4 "$1" >gang.json
    echo "${2:-}" >>gang.json
    node a 3 >three.json
    node a 2 >two.json
    run -0 rm-grpcheck --cluster three.json gang.json
    same "$(field .group) $(roles)" "default/${3:-g} main=3"
    run -1 rm-grpcheck --cluster two.json gang.json
}

@test "scheduler-plugins, old and new" {
    needs_three "$GROUP" "$(object scheduling.x-k8s.io/v1alpha1 PodGroup g '{minMember: 3}')"
    needs_three '.metadata.labels["pod-group.scheduling.sigs.k8s.io"] = "g"' \
        "$(object scheduling.sigs.k8s.io/v1alpha1 PodGroup g '{minMember: 3}')"
}

@test "lightweight coscheduling" {
    needs_three '.metadata.labels = {"pod-group.scheduling.sigs.k8s.io/name": "g",
        "pod-group.scheduling.sigs.k8s.io/min-available": "3"}'
}

@test "Fluence" {
    needs_three "$GROUP"' | .metadata.labels["fluence.group-size"] = "3"'
}

@test "Volcano, by its PodGroup or its annotation" {
    needs_three '.metadata.annotations["scheduling.k8s.io/group-name"] = "g"' \
        "$(object scheduling.volcano.sh/v1beta1 PodGroup g '{minMember: 3, queue: "default"}')"
    needs_three '.metadata.annotations = {"scheduling.volcano.sh/group-name": "g",
        "scheduling.volcano.sh/group-min-member": "3"}'
}

@test "Kueue" {
    needs_three '.metadata.labels["kueue.x-k8s.io/pod-group-name"] = "g"
        | .metadata.annotations["kueue.x-k8s.io/pod-group-total-count"] = "3"'
}

@test "Koordinator" {
    needs_three '.metadata.annotations = {"gang.scheduling.koordinator.sh/name": "g",
        "gang.scheduling.koordinator.sh/min-available": "3",
        "gang.scheduling.koordinator.sh/total-number": "4"}'
}

@test "Kubernetes 1.35 and 1.36" {
    needs_three '.spec.workloadRef = {name: "w", podGroup: "g", podGroupReplicaKey: "0"}' \
        "$(object scheduling.k8s.io/v1alpha1 Workload w \
            '{podGroups: [{name: "g", policy: {gang: {minCount: 3}}}]}')" w.g.0
    needs_three '.spec.schedulingGroup.podGroupName = "g"' \
        "$(object scheduling.k8s.io/v1alpha2 PodGroup g '{schedulingPolicy: {gang: {minCount: 3}}}')"
}

@test "a basic PodGroup makes no gang, and a missing one is unchecked" {
    load_nodes 8
    pods 2 '.spec.schedulingGroup.podGroupName = "g"' >pods.json
    object scheduling.k8s.io/v1beta1 PodGroup g '{schedulingPolicy: {basic: {}}}' >group.json
    run -0 place pods.json group.json
    same "$(field .group)" "default/p1 default/p2"
    run -4 place pods.json
    same "$(field '.unchecked[]')" "podGroup default/g: not in the input"
}

@test "a PodGroup's topology keeps its gang in one domain" {
    {
        node a 1 '.metadata.labels.rack = "1"'
        node b 1 '.metadata.labels.rack = "2"'
        node c 1 '.metadata.labels.rack = "2"'
    } | list | rm-load
    run -0 place < <(
        pods 2 '.spec.schedulingGroup.podGroupName = "g"'
        object scheduling.k8s.io/v1alpha2 PodGroup g '{schedulingPolicy: {gang: {minCount: 2}},
            schedulingConstraints: {topology: [{key: "rack"}]}}'
    )
    same "$(field '.placement[].node')" "b c"
}

@test "one YuniKorn pod declares the members that do not exist yet" {
    load_nodes 16
    run -0 rm-match < <(pods 1 '.metadata.labels.applicationId = "spark" | .metadata.annotations = {
        "yunikorn.apache.org/task-group-name": "driver",
        "yunikorn.apache.org/task-groups": ([{name: "driver", minMember: 1, minResource: {cpu: 1}},
            {name: "executor", minMember: 3, minResource: {cpu: "2"}}] | tojson)}')
    same "$(field .group) $(roles) $(free_cpu)" "default/spark driver=1 executor=3 a=9"
    run -2 --separate-stderr place < <(pods 1 '.metadata.labels.applicationId = "x"
        | .metadata.annotations["yunikorn.apache.org/task-groups"] = "[oops"')
    has "$(field .error)" task-groups
}

@test "a Volcano PodGroup may need some of each task" {
    load_nodes 3
    run -0 place < <(
        pods 5 '.metadata.annotations["scheduling.k8s.io/group-name"] = "g"' |
            jq -c '.metadata.annotations["volcano.sh/task-spec"] =
                if .metadata.name > "p3" then "ps" else "worker" end'
        object scheduling.volcano.sh/v1beta1 PodGroup g '{minMember: 3, minTaskMember: {ps: 2}}'
    )
    same "$(roles)" "ps=2 worker=1"
}

@test "without a stated minimum a gang is all of its pods" {
    load_nodes 3
    run -1 place < <(pods 4 "$GROUP")
    same "$(field '"\(.group) \(.status)"')" "default/g unsatisfiable"
}

@test "a gang short of its minimum holds nothing" {
    load_nodes 8
    run -1 rm-match < <(pods 2 "$GROUP"' | .metadata.labels["fluence.group-size"] = "4"')
    same "$(field '"\(.status) \(.reasons[0].code)"') $(free_cpu)" "busy incomplete a=8"
}

@test "the parts of a gang come in any order, and give the same request" {
    load_nodes 8
    {
        pods 3 "$GROUP"
        pod leader "" 2 "$GROUP"
        object scheduling.x-k8s.io/v1alpha1 PodGroup g '{minMember: 4}'
    } >gang.json
    run -0 rm-match gang.json
    same "$(roles)" "leader=1 p1=3"
    run -0 rm-match < <(tac gang.json gang.json)
    same "$(field .existing)" true
}

@test "a PodGroup that the cluster has serves too" {
    { node a 3 && object scheduling.x-k8s.io/v1alpha1 PodGroup g '{minMember: 2}'; } | list | rm-load
    run -0 place < <(pods 4 "$GROUP")
    same "$(roles)" "main=3"
}

@test "one name in two namespaces is two gangs" {
    load_nodes 8
    run -0 place < <(pods 2 "$GROUP" && pods 1 "$GROUP"' | .metadata.namespace = "other"')
    same "$(field .group) $(roles)" "default/g other/g main=2 main=1"
}

@test "workloads under one label are one gang" {
    load_nodes 5
    local label='.spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
    run -0 place < <(job server 1 1 "$label" && job clients 4 1 "$label")
    same "$(field .group) $(roles)" "default/g clients=4 server=1"
    run -1 place < <(job server 2 1 "$label" && job clients 4 1 "$label")
}

@test "a fault in one part makes the gang invalid, and leaves the others answered" {
    load_nodes 8
    run -2 --separate-stderr place < <(
        pods 2 "$GROUP"
        object scheduling.x-k8s.io/v1alpha1 PodGroup g '{minMember: "most"}'
        job j 1 1
    )
    same "$(field '"\(.group):\(.status)"')" "default/g:invalid default/j:allocated"
}

@test "pods that Fluence's webhook has labelled are still their Job's" {
    load_nodes 8
    job train 1 4 | rm-match --now "$T0"
    {
        node a 8
        job_pod train p a 4 \
            '.metadata.labels["scheduling.x-k8s.io/pod-group"] = "fluence-group-default-train"'
    } | list | rm-reconcile --now $((T0 + 900))
    run -0 rm-list
    same "$(field .group) $(free_cpu)" "default/train a=4"
}

@test "a gang of too many different pods is refused by the limit's name" {
    load_nodes 8
    run -2 --separate-stderr place < <(pods 1025 "$GROUP" | jq -c '.metadata.labels.n = .metadata.name')
    has "$(field .error)" "limit of 1024 roles"
}
