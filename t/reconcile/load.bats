#!/usr/bin/env bats
# rm-load: nodes, pods, records and the configuration.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/snapshots

@test "it adds and updates nodes, and removes none" {
    load_nodes
    run -0 rm-load <(node b 16; node c 2)
    same "$output" ""
    same "$(free_cpu)" "a=8 b=16 c=2"
}

@test "holds stay on their nodes when others arrive before them" {
    node m 8 | rm-load
    request one 1 3 | place
    node a 8 | rm-load
    same "$(free_cpu)" "a=8 m=5"
}

@test "it adopts and follows pods, and releases no group" {
    load_nodes
    { job moves 1 2; job never 1 1; job ends 1 1; } | place
    run -0 at 9000 rm-load <(job_pod moves m0 b 2; job_pod new n0 b 1
        live_job ends 1 1 "$(job_ended Complete 10)")
    same "$(events)" "moved:default/moves adopted:default/new"
    same "$(listed .group)" "default/moves default/never default/ends default/new"
    same "$(free_cpu)" "a=6 b=5"
}

@test "it replaces pods only in the namespaces where its input has some" {
    load_nodes
    rm-load <(pod old a 1; pod kept b 2 '.metadata.namespace = "shop"')
    rm-load <(pod new a 3 | list)
    same "$(free_cpu)" "a=5 b=6"
    two_nodes | rm-load
    same "$(free_cpu)" "a=5 b=6"
}

@test "a pod on an unknown node counts once the node arrives" {
    rm-load <(node a 8; pod early b 3)
    same "$(free_cpu)" "a=8"
    node b 8 | rm-load
    same "$(free_cpu)" "a=8 b=5"
}

@test "one page of a list adds its pods, removes only those that it shows finished, and warns" {
    rm-load <(two_nodes; pod old a 1; pod ends a 2)
    run -0 --separate-stderr rm-load <({ pod new b 1; pod ends a 2 "$(pod_ended Succeeded 1)"; } |
        list | jq '.metadata.continue = "abc"')
    has "$stderr" "none is removed"
    same "$(free_cpu)" "a=7 b=7"
}

@test "input that is empty, cut short or not a cluster is exit 2, and creates no state" {
    run -2 rm-load </dev/null
    has "$output" "stdin: empty input"
    run -2 rm-load <<<$'apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Node, metadata: {name: a}}'
    has "$output" "cut short"
    run -2 rm-load <<<'{"colour": "red"}'
    has "$output" "stdin:1: not a cluster"
    run -2 rm-load <(request one 1 1)
    has "$output" "give it to rm-match"
    same "$(ls)" ""
}

@test "an empty file beside the nodes is refused, since it may stand for their pods" {
    node a 8 >nodes.json
    : >pods.json
    run -2 rm-load nodes.json pods.json
    has "$output" "pods.json: empty"
    run -2 rm-grpcheck --cluster . <(request one 1 1)
    has "$output" "pods.json: empty"
}

@test "in a folder, documents that are no cluster are passed over" {
    mkdir folder
    echo '{"colour": "red"}' >folder/other.json
    run -2 rm-load folder
    has "$output" "folder: empty input"
    node a 8 >folder/a.json
    rm-load folder
    same "$(free_cpu)" a=8
}

@test "Kubernetes and Flux nodes do not mix" {
    run -2 rm-load <(two_nodes; flux_nodes n0 0)
    [ ! -e "$RM_STATE" ]
    load_nodes
    run -2 rm-load <(flux_nodes n0 0)
    has "$output" "do not mix"
    same "$(free_cpu)" "a=8 b=8"
}

@test "two Flux nodes cannot share a rank" {
    flux_nodes 'a[0-1]' 0-1 | rm-load
    run -2 rm-load <(flux_nodes 'b[0-1]' 1-2)
    has "$output" "nodes a1 and b0 both have rank 1"
    flux_nodes 'a0,b[0-1]' 0-2 | rm-reconcile --allow-empty
    same "$(free_cpu)" "a0=8 b0=8 b1=8"
}

@test "past a limit on names, it names the limit" {
    run -2 rm-load <(node "$(printf 'n%.0s' {1..401})" 1)
    has "$output" "limit of 400 bytes"
    run -2 rm-load <(pod "$(printf 'p%.0s' {1..401})" a 1)
    has "$output" "limit of 400 bytes"
}

@test "--config alone reads no stdin, stays through later loads, and replaces the one before" {
    load_nodes
    rm-load --config <(echo 'exclude: a') <<<'not { a cluster'
    two_nodes | rm-load
    run -0 rm-grpcheck <(request one 1 1)
    same "$(field .placement[].node)" b
    rm-load --config <(echo '# the defaults')
    run -0 rm-grpcheck <(request one 1 1)
    same "$(field .placement[].node)" a
}

@test "a faulty configuration loads nothing" {
    run -2 rm-load --config <(echo 'match_polcy: pack') <(two_nodes)
    has "$output" match_polcy
    run -2 rm-load --config <(printf 'exclude: a\n---\nexclude: b\n') <(two_nodes)
    has "$output" "a second document"
    [ ! -e "$RM_STATE" ]
}

@test "a load is a snapshot for --max-age, and a configuration is not" {
    load_nodes
    run -0 at 60 rm-match --max-age 2m <(request one 1 1)
    at 900 rm-load --config <(echo 'queue_depth: 5')
    run -3 at 900 rm-match --max-age 2m <(request two 1 1)
}

@test "what rm-list prints rebuilds the running groups, and the rest is passed over" {
    load_nodes
    request one 3 3 '.user = "ana" | .duration = 600' | place --startup 60
    job two 1 1 | place
    request waits 2 8 | place --enqueue
    { rm-list; echo '{"event": "purged", "group": "old"}'; rm-match <(request big 1 9) || true; } >records
    local fields='select(.status == "allocated") | [.group, .user, .start, .end, .placement]' before
    before="$(listed "$fields") $(free_cpu)"
    rm "$RM_STATE"*
    run -0 at 50 rm-load <(two_nodes) records
    same "$(events)" "adopted:one adopted:default/two"
    same "$(listed "$fields") $(free_cpu)" "$before"
    run -0 at 60 rm-load records
    same "$output" ""
}

@test "a record and the pods of its group count once" {
    load_nodes
    job one 1 4 | place --group mine
    rm-list >records
    rm "$RM_STATE"*
    run -0 at 10 rm-load <(two_nodes; job_pod one one-0 a 4) records
    same "$(events)" adopted:mine
    same "$(free_cpu)" "a=4 b=8"
}

@test "a placement that gives no resources takes its nodes whole, with a warning" {
    local cluster
    for cluster in "$(two_nodes)" "$(flux_nodes a,b 0-1)"; do
        rm -f "$RM_STATE"*
        run -0 --separate-stderr rm-load <(echo "$cluster") - \
            <<<'{"group": "old", "placement": [{"role": "w", "node": "a", "count": 2}]}'
        has "$stderr" "takes its nodes whole"
        run -0 rm-grpcheck --candidates <(request next 1 1)
        same "$(field .candidates.worker)" '["b"]'
    done
}

@test "an R record holds the very cores that it names" {
    flux_nodes 'n[0-1]' 0-1 | rm-load
    run -0 rm-load <(flux_record old n0 0 0-2,4)
    same "$(events)" adopted:old
    run -0 rm-match <(request new 1 2)
    same "$(field .R.execution.R_lite)" '[{"rank":"0","children":{"core":"3,5"}}]'
    run -0 rm-load <(rm-list)
    same "$output" ""
    run -0 rm-load <(flux_record old n1 1 0)
    same "$(events)" moved:old
    same "$(free_cpu)" "n0=6 n1=7"
    rm-state check
}

@test "a record with an R keeps its roles and counts" {
    flux_nodes 'n[0-1]' 0-1 >R.json
    rm-load R.json
    echo '{"group": "mix", "roles": [{"name": "leader", "count": 1, "resources": {"cpu": 2}},
           {"name": "worker", "count": 3, "resources": {"cpu": 3}}]}' | place
    rm-list >records
    rm "$RM_STATE"*
    rm-load R.json records
    same "$(listed '[(.placement | sort), .R]')" "$(jq -c '[(.placement | sort), .R]' records)"
    rm-state check
}

@test "a record is refused for cores that are held, or that the cluster lacks" {
    rm-load <(flux_nodes n0 0; flux_record old n0 0 0-3)
    run -2 rm-load <(flux_record fine n0 0 7; flux_record clash n0 0 3-4)
    has "$output" ":2: group clash: node n0: another group holds what the record names"
    run -2 rm-load <(flux_record wide n0 0 7-8)
    has "$output" "a core that it lacks"
    run -2 rm-load <(flux_record far n5 5 0)
    has "$output" "node n5: not in the cluster"
    same "$(listed .group)" old
}

@test "a record of either kind is adopted on either kind of cluster" {
    rm-load <(two_nodes; flux_record old b 1 0-2)
    same "$(free_cpu)" "a=8 b=5"
    request small 2 1.5 | place
    rm-list >records
    rm "$RM_STATE"*
    rm-load <(flux_nodes a,b 0-1) records
    same "$(free_cpu)" "a=4 b=5"
    run -0 rm-load records
    same "$output" ""
}

@test "holds keep their cores when a node's layout changes" {
    rm-load <(flux_nodes n0 0 4-7; flux_record old n0 0 4-5)
    flux_nodes n0 0 0-7 | rm-load
    same "$(listed '.R.execution.R_lite[0].children.core')" 4-5
    same "$(free_cpu)" n0=6
    flux_nodes n0 0 5-7 | rm-load
    same "$(free_cpu)" n0=2
    rm-state check
}

@test "the same snapshot again leaves the state's contents as they were" {
    { job_pod one one-0 a 1; job_pod one one-1 b 1; pod bare a 1; } | snapshot >first.json
    at 0 rm-load first.json
    rm-state dump >before
    jq '.items |= reverse' first.json | at 0 rm-load
    rm-state dump | cmp - before
}

@test "an empty or a mixed configuration is refused, and the old one stands" {
    node a 8 | rm-load --config <(echo 'queue_policy: easy') -
    run -2 rm-load --config - </dev/null
    has "$output" "stdin: empty"
    run -2 rm-load --config <(echo '{match_policy: pack, resource: {exclude: a}}')
    has "$output" "resource"
    same "$(rm-list queues | jq -r .policy)" easy
    rm-load --config <(echo '{}')
    same "$(rm-list queues | jq -r .policy)" fcfs
}

@test "a fault in a running Job's pod template costs it no deadline, in YAML as in JSON" {
    local fault
    for fault in '.metadata.annotations["scheduling.volcano.sh/group-min-member"] = "x"' \
        '.metadata.annotations["kueue.x-k8s.io/podset-slice-required-topology"] = "rack"' \
        '.spec.containers[0].resources.requests.cpu = "lots"'; do
        { live_job train 1 1 ".spec.activeDeadlineSeconds = 100 | .spec.template |= ($fault)" &&
            job_pod train p a 1; } | snapshot >cluster.json
        gojq --yaml-output . cluster.json >cluster.yaml
        for file in cluster.json cluster.yaml; do
            rm -f state
            at 0 rm-load "$file"
            same "$file $(listed .end)" "$file $((T0 + 100))"
        done
    done
}
