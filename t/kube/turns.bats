#!/usr/bin/env bats
# Binding: a gang that waits keeps its place, and the owner of a pod that waits is told why.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

HIGH='.spec.priority = 10'

two_nodes() {
    node a 8 '.metadata.labels.pool = "x"'
    node b 8
}

@test "small gangs do not starve a large one, on a lasting state or a new one each run" {
    for run in afresh lasting; do
        rm -f "$RM_STATE"
        lasting() {
            cat >objects.json
            list <objects.json | rm-reconcile "$@" >/dev/null
            bind_pods "$@" <objects.json
        }
        { two_nodes && pod dns a 0 && gang big 2 8 "$HIGH"; } >base
        same "$({ cat base && pod old a 2 && gang s 2 1; } | $run --now $((T0 + 60)))" ""
        same "$(told s0)" "default/s: busy: default/big is ahead, and waits for the same room"
        same "$({ cat base && pod old a 2 && gang s 2 1 && gang t 1 1; } | $run --now $((T0 + 120)))" ""
        same "$({ cat base && gang s 2 1 && gang t 1 1; } | $run --now $((T0 + 180)))" "big0=a big1=b"
        rm-state check
    done
}

@test "a younger pod waits behind an older one, and a more urgent one does not" {
    { two_nodes && pod old a 2 && gang big 2 8 "$(made 0)"; } >base
    same "$({ cat base && waiting young 1 "$(made 5)"; } | afresh)" ""
    same "$({ cat base && waiting urgent 1 "$(made 5) | $HIGH"; } | afresh)" urgent=a
}

@test "a gang that room alone would not start holds nobody up" {
    local apart='.metadata.labels.app = "db" | .spec.affinity.podAntiAffinity = {requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {app: "db"}}}]}'
    { two_nodes && pod old a 2 '.metadata.labels.app = "db"' && waiting small 1; } >base
    same "$({ cat base && gang vast 3 8 "$HIGH"; } | afresh)" small=a
    same "$({ cat base && gang part 2 8 "$HIGH | select(\$i == 0)"; } | afresh)" small=a
    same "$({ cat base && gang odd 2 8 "$HIGH"' | .spec.resourceClaims = [{name: "gpu"}]'; } | afresh)" small=a
    same "$({ cat base && gang apart 2 4 "$HIGH | $apart"; } | afresh)" small=a
    same "$({ cat base && node c 8 '.spec.unschedulable = true' && gang three 3 8 "$HIGH"; } | afresh)" small=a
}

@test "a gang keeps no node and no resource that it could not use" {
    { two_nodes && pod old a 2; } >base
    same "$({ cat base && gang big 1 8 "$HIGH"' | .spec.nodeSelector.pool = "x"' && waiting p 1; } | afresh)" p=b
    same "$({ cat base && node c 4 && gang big 2 8 "$HIGH" && waiting p 1; } | afresh)" p=c
    local gpus='.spec.containers[0].resources.requests["nvidia.com/gpu"]'
    same "$({
        node a 8 '.status.allocatable["nvidia.com/gpu"] = 4' && pod old a 1 "$gpus = 1"
        gang big 1 2 "$HIGH | $gpus = 4"
        waiting p 4 && waiting q 1 "$gpus = 1" && waiting r 2
    } | afresh)" p=a
}

@test "a gang that is held up keeps its own place in turn" {
    same "$({
        two_nodes && pod old a 2 && pod older b 4
        gang first 1 8 "$HIGH"' | .spec.nodeSelector.pool = "x"'
        gang second 1 6 '.spec.priority = 5'
        waiting third 1
    } | afresh)" ""
}

@test "a half-bound gang is finished, and held room is filled, whoever waits" {
    { two_nodes && gang big 2 8 "$HIGH"; } >base
    same "$({ cat base && gang half 2 1 'if $i == 0 then .spec.nodeName = "a" end'; } | afresh)" half1=a
    job j 1 1 | rm-match
    same "$({ cat base && job_pod j j0 "" 1 "$OURS"; } | bind_pods)" j0=a
}

@test "whole nodes are kept for a gang that takes whole nodes" {
    two_nodes | list | rm-load --config <(echo 'match_policy: lonodex') -
    same "$({ pod old a 1 && gang big 2 5 "$HIGH" && waiting p 1; } | bind_pods)" ""
}

@test "each pod that waits has one Event, of the same name in every run" {
    load_nodes 8
    { gang big 2 8 && waiting fits 1 && waiting gated 1 '.spec.schedulingGates = [{name: "x"}]' && pod other "" 9; } >pods
    same "$(bind_pods --now "$T0" <pods)" fits=a
    same "$(jq -c '[.kind, .metadata.namespace, .type, .reason, .source.component, .lastTimestamp]' events.json | uniq)" \
        '["Event","default","Warning","FailedScheduling","resmatch","2026-01-01T00:00:00Z"]'
    same "$(jq -c '.involvedObject | [.kind, .namespace, .name, .uid]' events.json | paste -sd ' ')" \
        '["Pod","default","big0","uid-big0"] ["Pod","default","big1","uid-big1"]'
    has "$(told big0)" "default/big: unsatisfiable: main: 1 of 2 fit"
    first=$(jq .metadata.name events.json)
    bind_pods <pods
    same "$(jq .metadata.name events.json)" "$first"
    waiting fits 1 | bind_pods
    same "$(cat events.json)" ""
}

@test "a pod that is left over, or is at fault, is told too, under a name that the server takes" {
    load_nodes 8
    long=$(printf 'x%.0s' {1..229}).$(printf 'y%.0s' {1..23})
    same "$({
        job_pod j j0 "" 8 "$OURS" && job_pod j "j1" "" 8 "$OURS"
        waiting "$long" 1 '.metadata.annotations["resmatch/children"] = "{"'
    } | bind_pods)" j0=a
    has "$(told j1)" "no room"
    has "$(told "$long")" "resmatch/children"
    same "$(jq '.metadata.name | length <= 253 and test("^[a-z0-9]+\\.[0-9a-f]+$")' events.json | uniq)" true
}

@test "a file that cannot be written stops the run before it holds anything" {
    load_nodes 8
    run -3 rm-match -o bindings --events no/such/folder <(waiting p 1)
    run -2 rm-match -o bindings --events - <(waiting p 1)
    run -2 rm-match -o bindings --events x --claims x <(waiting p 1)
    same "$(free_cpu)" a=8
}
