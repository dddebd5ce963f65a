#!/usr/bin/env bats
# What a refusal says of the nodes, in its message and under --explain.

load ../lib/common
load ../lib/kube

gpus() {
    echo ".status.allocatable[\"nvidia.com/gpu\"] = \"$1\""
}

asks() {
    echo ".containers[0].resources[\"requests\", \"limits\"][\"nvidia.com/gpu\"] = \"$1\""
}

# Of 8 GPUs, g1 has 3 free and g2 has 6. cpu has none, and far is tainted.
load_site() {
    {
        node cpu 8 && node g1 8 "$(gpus 8)" && node g2 8 "$(gpus 8)"
        node far 8 "$(gpus 8) | .spec.taints = [{key: \"lab\", effect: \"NoSchedule\"}]"
        pod p1 g1 7500m ".spec |= ($(asks 5))" && pod p2 g2 1 ".spec |= ($(asks 2))"
    } | list | rm-load
}

# train PODS GPUS
train() {
    job train "$1" 1 ".spec.template.spec |= ($(asks "$2"))"
}

@test "nodes that never could take a member are counted apart, and the nearest miss is named" {
    load_site
    run -1 rm-grpcheck < <(train 1 8)
    same "$(field '.reasons[] | select(.key == "nvidia.com/gpu") | "\(.code)=\(.nodes)"')" "too-small=1 insufficient=2"
    has "$(field .message)" "; nearest is g2, with 6 of 8 nvidia.com/gpu"
    run -1 rm-grpcheck < <(train 2 4)
    has "$(field .message)" "; nearest is g1, with 0.5 of 1 cpu and 3 of 4 nvidia.com/gpu"
}

@test "the nearest miss may be a node that the gang has partly filled" {
    load_nodes 7 1
    run -1 rm-grpcheck < <(job j 2 4)
    has "$(field .message)" "1 of 2 fit; 2 nodes short of cpu; nearest is a, with 3 of 4 cpu"
}

@test "where no node is large enough, all are short" {
    load_site
    run -1 rm-grpcheck < <(train 1 9)
    same "$(field '.reasons[] | "\(.code)=\(.nodes)"')" "taint=1 insufficient=3"
    has "$(field .message)" "8 of 9"
}

@test "the nearest miss is found among many blocks of nodes" {
    gojq -nc 'range(300) | {apiVersion: "v1", kind: "Node", metadata: {name: "n\(.)"},
        status: {allocatable: {cpu: "64", memory: "\(. * 7 % 300 + 1)Gi"}}}' | list | rm-load
    run -1 rm-grpcheck < <(request big 1 1 '.roles[0].resources.memory = "400Gi"')
    has "$(field .message)" "nearest is n257, with 300Gi of 400Gi memory"
}

@test "--explain has every reason of every node, nearest first" {
    load_site
    run -1 rm-grpcheck --explain < <(train 1 8)
    same "$(field '.explain[].node')" "g2 g1 far cpu"
    same "$(field '.explain[1].reasons')" \
        '[{"code":"insufficient","key":"cpu","want":1,"free":0.5},{"code":"insufficient","key":"nvidia.com/gpu","want":8,"free":3}]'
    same "$(field '.explain[2]')" '{"node":"far","role":"main","reasons":[{"code":"taint","key":"lab"}]}'
    run -0 rm-grpcheck --explain --without far -o table < <(train 1 4)
    has "$output" "g2   main has room"
    has "$output" "cpu  main insufficient nvidia.com/gpu (0 of 4)"
    [[ $output != *far* ]]
}

@test "a jobspec's refusal names the property that rules nodes out" {
    gojq -nc '{version: 1, execution: {R_lite: [{rank: "0-2", children: {core: "0-3"}}], nodelist: ["n[0-2]"],
        properties: {badstore: "0-1", fast: "0-1"}}}' | rm-load
    run -1 rm-grpcheck --explain < <(gojq -nc '{version: 1, tasks: [],
        resources: [{type: "slot", count: 1, label: "task", with: [{type: "core", count: 1}]}],
        attributes: {system: {duration: 60, constraints: {properties: ["^badstore", "fast"]}}}}')
    same "$(field '.reasons[] | "\(.key)=\(.nodes)"')" "badstore=2 fast=1"
    same "$(field '.explain[] | "\(.node):\(.reasons[].key)"')" "n0:badstore n1:badstore n2:fast"
}
