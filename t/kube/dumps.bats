#!/usr/bin/env bats
# kubectl cluster-info dump, must-gather and troubleshoot.sh bundles.

load ../lib/common
load ../lib/kube

# typed KIND: the objects on stdin as the API server lists them, with no kind of their own.
typed() {
    jq -s --arg kind "$1" '{kind: "\($kind)List", apiVersion: "v1", metadata: {},
        items: (if length == 0 then null else map(del(.kind, .apiVersion)) end)}'
}

# The lists that a dump prints for a namespace before its pods.
section() {
    typed Event </dev/null
    object v1 Service api '{}' ".metadata.namespace = \"$1\"" | typed Service
}

system_pod() {
    pod dns a 1 '.metadata.namespace = "kube-system"'
}

stream_dump() {
    node a 8 | typed Node
    section kube-system
    system_pod | typed Pod
    echo '==== START logs for container main of pod kube-system/dns ===='
    pod ghost a 4
    printf 'no newline {"a": [==== END logs for container main of pod kube-system/dns ====\n'
    section default
    typed Pod </dev/null
}

# Two Jobs that have been seen running: one in default, and one in a namespace that no dump lists.
two_running() {
    {
        node a 8 && system_pod && job_pod here p a 1
        job_pod there q a 2 '.metadata.namespace = "ml"'
    } | list | rm-reconcile --now "$T0"
}

# The input shows that default has no pods, and says nothing of ml.
purges_only_default() {
    two_running
    run -0 --separate-stderr rm-reconcile --now $((T0 + 900)) "$@"
    same "$(field 'select(.event == "purged") | .group') $(free_cpu)" "default/here a=5"
}

@test "a dump's logs are passed over, whatever they hold" {
    stream_dump | rm-load
    same "$(free_cpu)" "a=7"
}

@test "a namespace that a dump lists twice counts once" {
    { stream_dump && section kube-system && system_pod | typed Pod; } | rm-load
    same "$(free_cpu)" "a=7"
}

@test "a dump speaks only for the namespaces that it lists" {
    stream_dump >dump.txt
    purges_only_default dump.txt
}

@test "a dump without -A does not show that the nodes are free" {
    job j 1 7 >job.json
    run -4 rm-grpcheck --cluster <(stream_dump) job.json
    has "$(field '.unchecked[]')" "snapshot: it is a dump of only some namespaces"
    run -0 rm-grpcheck --cluster <(stream_dump) --whole job.json
    run -0 rm-grpcheck --cluster <(stream_dump && section ml && typed Pod </dev/null) job.json
}

@test "a dump that ends before a namespace's pods is cut short" {
    two_running
    run -2 rm-reconcile --now $((T0 + 900)) < <(stream_dump && section ml)
    has "$output" "the dump ends before the pods"
}

@test "a dump in a directory, and in an archive" {
    mkdir -p dump/kube-system/dns dump/default
    node a 8 | typed Node >dump/nodes.json
    system_pod | typed Pod >dump/kube-system/pods.json
    typed Pod </dev/null >dump/default/pods.json
    pod ghost a 4 >dump/kube-system/dns/logs.txt
    purges_only_default dump
    tar czf dump.tgz dump
    rm "$RM_STATE"
    purges_only_default dump.tgz
}

@test "must-gather lists each pod twice, and it counts once" {
    local top=must-gather.local.1/quay-io-image
    mkdir -p $top/{cluster-scoped-resources/core/nodes,namespaces/default/core} \
        $top/namespaces/kube-system/{core,pods/dns/main/main/logs}
    node a 8 >$top/cluster-scoped-resources/core/nodes/a.yaml
    system_pod | typed Pod >$top/namespaces/kube-system/core/pods.yaml
    system_pod >$top/namespaces/kube-system/pods/dns/dns.yaml
    pod ghost a 4 >$top/namespaces/kube-system/pods/dns/main/main/logs/current.log
    printf '%s\n' 'apiVersion: v1' 'items: []' 'kind: PodList' >$top/namespaces/default/core/pods.yaml
    echo '2026-01-01 00:00:00 +0000 UTC' >$top/timestamp
    purges_only_default must-gather.local.1
    cp -r $top/namespaces/{default,openshift-dns}
    run -4 rm-grpcheck --cluster must-gather.local.1 <(job j 1 1)
    has "$(field '.unchecked[]')" "only some namespaces"
}

support_bundle() {
    local top=support-bundle-2026-01-01T00_00_00/cluster-resources
    mkdir -p $top/{pods/logs/kube-system/dns,auth-cani-list}
    node a 8 | list | jq '.kind = "NodeList"' >$top/nodes.json
    system_pod | list | jq '.kind = "PodList"' >$top/pods/kube-system.json
    typed Pod </dev/null >$top/pods/default.json
    pod ghost a 4 >$top/pods/logs/kube-system/dns/main.json
    echo '[{"verbs": ["get"]}]' >$top/auth-cani-list/default.json
    [ -z "${1:-}" ] || echo "$2" >"$top/$1"
    tar czf bundle.tar.gz "${top%/*}"
}

@test "a troubleshoot.sh bundle is read without its logs" {
    support_bundle
    purges_only_default bundle.tar.gz
}

@test "a bundle that records a failed listing purges nothing" {
    two_running
    support_bundle pods-errors.json '{"ml": "pods is forbidden"}'
    run -2 rm-reconcile --now $((T0 + 900)) bundle.tar.gz
    has "$output" "pods-errors.json"
    rm -r support-bundle-*
    support_bundle nodes-errors.json '["nodes is forbidden"]'
    run -2 rm-reconcile --now $((T0 + 900)) bundle.tar.gz
    has "$output" "nodes-errors.json"
}

@test "a Status is an error with its cause, as a snapshot and as a request" {
    load_nodes 8
    echo '{"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 403,
           "reason": "Forbidden", "message": "pods is forbidden"}' >status.json
    run -2 rm-load status.json
    has "$output" "403 Forbidden: pods is forbidden"
    run -2 rm-match status.json
    has "$output" "403 Forbidden: pods is forbidden"
}

@test "a folder with one list of all pods is no dump" {
    mkdir -p backup/today
    node a 8 | typed Node >backup/today/nodes.json
    { system_pod && job_pod here p a 1; } | typed Pod >backup/today/pods.json
    two_running
    run -0 rm-reconcile --now $((T0 + 900)) backup
    same "$(field 'select(.event == "purged") | .group')" ml/there
}

@test "a bundle's inner folder is still a bundle" {
    support_bundle
    purges_only_default support-bundle-*/cluster-resources
}

@test "a bundle is still one from inside its inner folder" {
    support_bundle
    cd support-bundle-*/cluster-resources
    rm -r auth-cani-list
    purges_only_default .
    echo '{"ml": "pods is forbidden"}' >pods-errors.json
    run -2 rm-reconcile --now $((T0 + 901)) .
    has "$output" "failed listing"
}

@test "a dump is still one when its files are named one by one" {
    mkdir -p dump/kube-system dump/default
    node a 8 | typed Node >dump/nodes.json
    system_pod | typed Pod >dump/kube-system/pods.json
    typed Pod </dev/null >dump/default/pods.json
    purges_only_default dump/nodes.json dump/*/pods.json
}
