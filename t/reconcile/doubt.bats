#!/usr/bin/env bats
# Absence needs proof: what a snapshot lacks stays, unless the snapshot shows that it looked.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/snapshots

# copies COUNT PREFIX: the object on stdin that many times, named PREFIX1001 and up.
copies() {
    gojq -c --argjson count "$1" --arg prefix "$2" \
        'range($count) as $i | .metadata.name = "\($prefix)\(1001 + $i)"'
}

in_namespace() {
    echo ".metadata.namespace = \"$1\""
}

# A page of pods that take nothing: kube-system/dns, and then logs/p1001 to logs/p1499.
page_of_pods() {
    pod x elsewhere 0 "$(in_namespace logs)" | copies 499 p
}

# doubts: "Pod:pages:2 ml/train:pages" of the last `run`.
doubts() {
    field 'select(.event == "doubted") | [.group // .kind, .reason, .count // empty] | join(":")'
}

versioned() {
    echo ".metadata.resourceVersion = \"$1\""
}

beat() {
    echo ".status.conditions = [{type: \"Ready\", status: \"True\", lastHeartbeatTime: $(stamp "$1")}]"
}

@test "what sorts after a whole page of pods is kept, however often, and what sorts before it goes" {
    page_of_pods >page
    job_pod train train-x a 4 "$(in_namespace ml)" >after
    { job_pod early early-x b 2 "$(in_namespace kube-system)" && cat page after; } | show 0
    for time in 60 9000; do
        run -0 show "$time" <page
        same "$(doubts)" "ml/train:pages Pod:pages:1"
        same "$(listed .group)" ml/train
        same "$(free_cpu)" "a=4 b=8"
    done
    rm-state check
    for flag in --whole --force; do
        run -0 show 9060 --dry-run "$flag" <page
        same "$(events)" "purged:ml/train:gone"
    done
    run -0 show 9060 < <(head -n 498 page)
    same "$(events)" "purged:ml/train:gone"
}

@test "the order of a page is that of namespace/name as bytes, in the namespace of the cut too" {
    page_of_pods >page
    { cat page; job_pod a a-0 a 1 "$(in_namespace logs-old)"; job_pod a a-0 a 1 "$(in_namespace logs2)"
        job_pod o o-0 a 1 "$(in_namespace logs)"; job_pod q q-0 a 1 "$(in_namespace logs)"; } | show 0
    show 60 <page
    same "$(listed .group)" "logs2/a logs/q"
}

@test "a gang that a page cuts in two keeps all its members, and is not purged for those that finished" {
    page_of_pods | head -n 498 >page
    pod z0 a 4 "$(in_namespace ml) | $(in_gang ring)" >first
    { cat page first; pod z1 b 4 "$(in_namespace ml) | $(in_gang ring)"; } | show 0
    cat page first | show 900
    same "$(listed '[.placement[].node]') $(free_cpu)" '["a","b"] a=4 b=4'
    run -0 show 960 < <(cat page; jq -c "$(pod_ended Succeeded 950)" first)
    same "$(doubts)" "ml/ring:pages Pod:pages:1"
    same "$(free_cpu)" "a=8 b=4"
    rm-state check
}

@test "a group whose pods may be past the cut has not failed to start" {
    load_nodes
    { job train 1 4 "$(in_namespace ml)"; request native 1 4; } | place
    run -0 show 9000 < <(page_of_pods)
    same "$(doubts)" "ml/train:pages native:pages"
}

@test "a page of nodes, of workloads or of facts removes nothing that sorts after it" {
    node x 1 | copies 498 c >nodes
    live_job x 1 1 "$(job_ended Complete 0)" | copies 500 j >j.json
    gojq -nc '{apiVersion: "v1", kind: "Namespace", metadata: {}}' | copies 500 n >spaces
    { cat nodes j.json spaces; node z 1; live_job zeta 1 1; job_pod zeta zeta-0 a 1
        head -n 1 spaces | jq -c '.metadata.name = "zoo"'; } | show 0
    run -0 show 9000 < <(cat nodes j.json spaces)
    same "$(doubts | tr ' ' '\n' | LC_ALL=C sort | xargs)" "Job:pages:1 Namespace:pages:1 Node:pages:1 default/zeta:pages"
    same "$(field '.nodes // empty')" '["z"]'
    run -0 show 9060 --whole < <(cat nodes j.json spaces)
    same "$(events)" "purged:default/zeta:gone"
    same "$(rm-list nodes | wc -l) $(rm-state dump | grep -c 'zoo\|"workload:Job","namespace":"default","name":"zeta"')" "500 0"
}

@test "rm-load of a page replaces pods only up to its last" {
    page_of_pods >page
    { cat page; pod gone a 1 "$(in_namespace logs)"; pod stays b 2 "$(in_namespace logs)"; } | show 0
    run -0 at 60 rm-load <(snapshot <page)
    same "$(doubts) $(free_cpu)" "Pod:pages:1 a=8 b=6"
    at 120 rm-load --whole <(snapshot <page)
    same "$(free_cpu)" "a=8 b=8"
}

@test "a waiting group outlives a snapshot with no object of its kind" {
    { job_pod runs runs-0 a 8; job_pod runs runs-1 b 8; } >running
    show 0 <running
    live_job waits 1 8 '.spec.suspend = true' >w.json
    at 0 rm-match --enqueue w.json
    cat running w.json | show 60
    run -0 show 9000 <running
    same "$(doubts)" "default/waits:kind"
    run -0 show 9000 --dry-run --whole <running
    same "$(events)" "purged:default/waits:gone"
    run -0 show 9060 < <(cat running; live_job runs 2 8)
    same "$(events)" "purged:default/waits:gone"
}

@test "a waiting group that only its pods have shown goes with them" {
    { pod fills a 8; pod fills-too b 8; } >running
    show 0 <running
    job waits 1 8 | at 0 rm-match --enqueue
    show 60 < <(cat running; job_pod waits waits-0 "" 8)
    run -0 show 120 <running
    same "$(events)" "purged:default/waits:gone"
}

@test "objects of one namespace speak for no other" {
    job_pod j j-0 a 4 "$(in_namespace shop)" >s.json
    { two_nodes; cat s.json; job_pod k k-0 b 4 "$(in_namespace ml)"; } | list | at 0 rm-reconcile
    request native 1 1 | place
    { two_nodes; pod other a 1 "$(in_namespace shop)"; } | list >one
    run -0 at 9000 rm-reconcile one
    same "$(doubts)" "ml/k:namespace native:namespace Pod:namespace:1"
    same "$(listed .group)" "ml/k native"
    live_job far 1 1 "$(in_namespace far)" | list >j.json
    run -0 at 9000 rm-reconcile one j.json
    same "$(listed .group)" "ml/k native"
    run -0 at 9060 rm-reconcile --whole one
    same "$(events)" "purged:ml/k:gone purged:native:never-started"
}

@test "one object says nothing of any other" {
    { job_pod j j-0 a 3; job_pod j j-1 b 5; } | show 0
    run -0 at 9000 rm-load <(job_pod j j-0 a 3)
    same "$(doubts) $(free_cpu)" "Pod:partial:1 a=5 b=3"
    at 9000 rm-load --whole <(job_pod j j-0 a 3)
    run -0 at 9060 rm-reconcile --allow-empty --whole <(node a 8)
    same "$(listed '[.placement[].node]') $(free_cpu)" '["a","b"] a=5 b=3'
    at 9120 rm-load <(job_pod j j-0 a 3 "$(pod_ended Succeeded 9100)")
    same "$(free_cpu)" "a=8 b=3"
}

@test "--whole removes the last object of a kind" {
    gojq -nc '{apiVersion: "v1", kind: "LimitRange", metadata: {name: "cap", namespace: "default"},
        spec: {limits: [{type: "Container", max: {cpu: "1"}}]}}' | show 0
    show 60 </dev/null
    run -1 rm-grpcheck <(job big 1 2)
    show 120 --whole </dev/null
    run -0 rm-grpcheck <(job big 1 2)
}

@test "a snapshot whose nodes are behind the state's is older, whatever its date" {
    for mark in versioned beat; do
        rm -f "$RM_STATE"*
        { node a 8 "$($mark 900)"; system_pod; job_pod j j-0 a 8; } | list | at 0 rm-reconcile
        { node a 16 "$($mark 100)"; system_pod; pod old a 0; } | list >old.json
        run -0 at 60 rm-reconcile --whole old.json
        same "$(events)" "skipped:older"
        run -0 at 120 rm-load old.json
        same "$(doubts) $(free_cpu)" "Node:older:1 Pod:older:1 a=0"
        run -3 at 121 rm-match --max-age 1m <(request r 1 0)
    done
}

@test "a cluster whose versions began again is followed, by its heartbeats" {
    { node a 8 "$(versioned 900) | $(beat 0)"; system_pod; job_pod j j-0 a 8; } | list | at 0 rm-reconcile
    run -0 at 60 rm-reconcile <({ node a 8 "$(versioned 5) | $(beat 50)"; system_pod; } | list)
    same "$(events)" "purged:default/j:gone"
}

@test "rm-load of an older file adds what is unknown, and undoes nothing" {
    { node a 8; node c 8; system_pod; pod small a 1 "$(pod_ended Succeeded 0)"; pod far c 2 "$(in_namespace far)"
        job_pod ended ended-0 a 1; } | list >old
    touch -d '-10 min' old
    { node a 8; system_pod; job_pod ended ended-0 a 1; } | list | rm-reconcile
    { node a 9; system_pod; pod small a 1; pod big a 7; } | list | rm-reconcile
    run -0 rm-load old
    same "$(doubts)" "Node:older:1 Pod:older:1"
    same "$(listed .group)$(free_cpu)" "a=1 c=6"
    rm-state check
}

@test "an older list of one namespace erases no pod that was loaded alone since" {
    pod first a 1 | show 0
    at 100 rm-load <(pod second a 2)
    at 50 rm-load <(pod third b 4 | list)
    same "$(free_cpu)" "a=6 b=4"
}

@test "--max-age is the age of the pods' usage" {
    fresh() { request r 1 0 | at "$1" rm-match --dry-run --max-age 2m; }
    pod p a 1 | show 0
    two_nodes | list | at 9000 rm-load
    run -3 fresh 9001
    pod p a 1 | list | at 9010 rm-load
    run -3 fresh 9011
    system_pod | list | at 9100 rm-reconcile --namespace kube-system
    run -0 fresh 9101
    run -3 fresh 9140
    page_of_pods | show 9200
    run -3 fresh 9201
    pod p a 1 | snapshot | at 9300 rm-load
    run -0 fresh 9301
}

@test "loading an old snapshot under its own --now does not let the next old one through" {
    load_nodes
    job_pod j j-0 a 8 | show 600
    snapshot </dev/null | at 60 rm-load
    run -0 show 660 --as-of $((T0 + 60)) </dev/null
    same "$(events) $(free_cpu)" "skipped:older a=0 b=8"
}
