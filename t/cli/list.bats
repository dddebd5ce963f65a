#!/usr/bin/env bats
# rm-list.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/common

load_hetchy() {
    cat >R <<'EOF'
{"version": 1, "execution": {
  "R_lite": [{"rank": "0", "children": {"core": "0-63"}},
             {"rank": "1-16", "children": {"core": "0-127"}},
             {"rank": "17-18", "children": {"core": "0-63", "gpu": "0-7"}}],
  "nodelist": ["hetchy[7,12-29]"],
  "properties": {"windom": "2-16", "bardpeak": "17-18"}}}
EOF
    cat >config <<'EOF'
exclude: "hetchy[7,12]"
default_queue: windom
limits: {duration: 24h}
queues:
  windom: {requires: [windom]}
  bardpeak: {requires: [bardpeak], queue_policy: easy, limits: {duration: 4h, user_running: 2}}
EOF
    rm-load --config config R
    rm-drain --reason fan 'hetchy[14-15]'
}

summary() {
    rm-list summary | jq -r '"\(.state) \(.queue) \(.nodes) \(.cores) \(.gpus) \(.hostlist)"'
}

# starting SECONDS DEADLINE: a snapshot of a Job whose pod came up SECONDS after its start.
starting() {
    local up
    up=$(jq -n "$T0 + $1 | todate")
    {
        node a 8
        job slow 1 1 ".metadata.uid = \"uid-slow\" | .spec.activeDeadlineSeconds = $2
            | .status.startTime = ($T0 | todate)"
        job_pod slow slow-0 a 1 ".status.startTime = ($T0 | todate)
            | .status.conditions = [{type: \"Ready\", status: \"True\", lastTransitionTime: $up}]
            | .status.containerStatuses = [{name: \"main\", state: {running: {startedAt: $up}}}]"
    } | list
}

@test "with no state it is exit 3, and makes none" {
    run -3 rm-list
    has "$output" "$RM_STATE"
    [ ! -e "$RM_STATE" ]
}

@test "groups come by id, with their user and queue, and an overrun is marked" {
    node a 8 | list | rm-load
    request z 1 4 | rm-match --user ana --queue batch --duration 1h --now "$T0"
    request y 1 4 | rm-match --now "$T0"
    request x 1 4 | rm-match --enqueue --now "$T0"
    run -0 rm-list --now $((T0 + 3601))
    same "$(field '[.group, .status, .user, .queue, .overrun]')" \
        '["z","allocated","ana","batch",true] ["y","allocated",null,null,null] ["x","pending",null,null,null]'
    same "$(field '[has("end"), .end]')" "[true,$((T0 + 3600))] [true,null] [true,null]"
}

@test "nodes show capacity and free amounts, cpu in cores and memory in bytes" {
    { node a 8 '.status.allocatable["nvidia.com/gpu"] = "2"' && pod p a 1500m; } | list | rm-load
    run -0 rm-list nodes
    same "$(field .capacity)" '{"cpu":8,"memory":68719476736,"nvidia.com/gpu":2,"pods":110}'
    same "$(field .free)" '{"cpu":6.5,"memory":68719476736,"nvidia.com/gpu":2,"pods":109}'
    run -0 rm-list nodes -o table
    same "$(tr -s ' ' <<<"${lines[1]}")" "a ready 6.5/8 64Gi/64Gi 109/110 nvidia.com/gpu 2/2"
}

@test "free is zero on an overcommitted node and on one that is held exclusively" {
    { node a 8 && node b 8 && pod p a 9; } | list | rm-load
    request whole 1 1 '.roles[0].exclusive = true' | rm-match
    run -0 rm-list nodes
    same "$(field '[.free.cpu, .free.memory > 0, .overcommitted, .exclusive]')" \
        '[0,true,true,null] [0,false,null,true]'
}

@test "a reservation takes nothing from what is free now" {
    node a 8 | list | rm-load
    request first 1 6 | rm-match --duration 1h
    request second 1 8 | rm-match --reserve
    same "$(free_cpu)" a=2
}

@test "a node's state is ready, cordoned, unready, drained or excluded" {
    echo 'exclude: e' >config
    {
        node a 8
        node b 8 '.spec.unschedulable = true'
        node c 8 '.status.conditions = [{type: "Ready", status: "False"}]'
        node d 8
        node e 8
    } | list | rm-load --config config -
    rm-drain --reason fan d
    run -0 rm-list nodes
    same "$(field .state)" "ready cordoned unready drained excluded"
    same "$(field '.reason // empty')" fan
    same "$(summary)" $'free null 1 8 0 a\ndown null 3 24 0 b,c,d'
}

@test "a Flux node has a rank, and no pod slots" {
    load_hetchy
    same "$(rm-list nodes | tail -n 1)" \
        '{"node":"hetchy29","state":"ready","capacity":{"cpu":64,"gpu":8},"free":{"cpu":64,"gpu":8},"rank":18,"labels":{"bardpeak":""}}'
}

@test "the summary is by state and queue, and leaves excluded nodes out" {
    load_hetchy
    same "$(summary)" "free windom 13 1664 0 hetchy[13,16-27]
free bardpeak 2 128 16 hetchy[28-29]
down windom 2 256 0 hetchy[14-15]"
}

@test "in the summary, a node that is partly in use is both free and allocated" {
    load_hetchy
    request part 1 4 '.roles[0].resources.gpu = 1' | rm-match --queue bardpeak
    request whole 1 1 '.roles[0].exclusive = true' | rm-match
    same "$(summary)" "free windom 12 1536 0 hetchy[16-27]
free bardpeak 2 124 15 hetchy[28-29]
allocated windom 1 128 0 hetchy13
allocated bardpeak 1 4 1 hetchy28
down windom 2 256 0 hetchy[14-15]"
}

@test "queues show their policy, limits, nodes and counts" {
    load_hetchy
    for name in a b c; do
        request "$name" 1 1 | rm-match --enqueue --queue bardpeak --user ana
    done
    run -0 rm-list queues
    same "$(field '[.queue, .default, .policy, .running, .pending, .nodes, .hostlist]')" \
        '["windom",true,"fcfs",0,0,15,"hetchy[13-27]"] ["bardpeak",false,"easy",2,1,2,"hetchy[28-29]"]'
    same "$(field .limits)" '{"duration":86400} {"duration":14400,"user_running":2}'
}

@test "with no queues configured, the names that groups use are listed" {
    node a 8 | list | rm-load
    request x 1 1 | rm-match --queue batch
    run -0 rm-list queues
    same "$(field '[.queue, .configured, .running]')" '[null,false,0] ["batch",false,1]'
}

@test "history tells how and when each group ended" {
    { node a 8 && pod p a 1; } | list >snapshot
    rm-load --now "$T0" snapshot
    { request good 1 1 && request lost 1 1; } | rm-match --user ana --now "$T0"
    rm-cancel --outcome completed --now $((T0 + 60)) good
    rm-reconcile --now $((T0 + 600)) snapshot
    run -0 rm-list history
    same "$(field "[.event, .group, .user, .outcome, .reason, .ended - $T0]")" \
        '["cancelled","good","ana","completed",null,60] ["purged","lost","ana","unknown","never-started",600]'
}

@test "--tree shows each family, with counts of its children" {
    node a 8 | list | rm-load
    { request root 1 1 && request alone 1 1; } | rm-match
    for name in good bad runs; do
        request "$name" 1 1 | rm-match --parent root
    done
    request waits 1 6 | rm-match --parent root --enqueue
    request grandchild 1 1 | rm-match --parent runs
    rm-cancel --outcome completed good
    rm-cancel --outcome failed bad
    run -0 rm-list --tree
    same "$(field '"\(.group):\(.depth)"')" "root:0 runs:1 grandchild:2 waits:1 alone:0"
    same "$(field '.children | [.pending, .running, .completed, .failed] | select(.[0])')" \
        '[1,1,1,1] [0,1,0,0]'
    run -0 env LC_ALL=C rm-list --tree -o table
    # shellcheck disable=SC2016 # the tree's own marks
    same "$(cut -c 1-14 <<<"$output" | sed 's/ *$//')" 'GROUP
root
|-runs
| `-grandchild
`-waits
alone'
}

@test "--tree lists a very deep family on a small stack" {
    node a 8 'del(.status.allocatable.pods)' | list | rm-load
    jq -nc 'range(3000) | {group: "g\(.)", roles: [{resources: {cpu: "1m"}}]}
        + if . > 0 then {parent: "g\(. - 1)"} else {} end' | rm-match >/dev/null
    ulimit -s 256
    same "$(rm-list --tree | tail -n 1 | jq .depth)" 2999
    same "$(rm-list --tree -o table | wc -l)" 3001
}

@test "a warning tells when start-up has used more than half of a deadline" {
    starting 300 600 | rm-reconcile -s prompt --now $((T0 + 450))
    run -0 --separate-stderr rm-list -s prompt --now $((T0 + 450))
    same "$(field .waited) $stderr" "300 "

    starting 400 600 | rm-reconcile --now $((T0 + 450))
    run -0 --separate-stderr rm-list --now $((T0 + 450))
    same "$(field '[.ready - .start, .waited, .suggested_deadline]')" '[400,400,1000]'
    has "$stderr" "rm-list: warning: default/slow: start-up has used more than half"
}

@test "the example script patches a Job's deadline, and only once" {
    starting 400 600 | rm-reconcile --now $((T0 + 450))
    mkdir bin
    printf '#!/bin/sh\necho "$@"\n' >bin/kubectl
    chmod +x bin/kubectl
    PATH=$PWD/bin:$PATH
    run -0 --separate-stderr "$ROOT/share/examples/extend-deadlines"
    same "$output" 'patch job slow -n default --type merge -p {"spec":{"activeDeadlineSeconds":1000}}'
    starting 400 1000 | rm-reconcile --now $((T0 + 500))
    run -0 "$ROOT/share/examples/extend-deadlines"
    same "$output" ""
}

@test "a listing whose reader stalls holds no writer up, and shows one instant" {
    node a 8 'del(.status.allocatable.pods)' | list | rm-load
    jq -nc 'range(2000) | {user: "ana", roles: [{resources: {cpu: "1m"}}]}' | rm-match >/dev/null
    rm-list | {
        read -r _
        timeout 60 rm-cancel --user ana >/dev/null
        same "$(wc -l)" 1999
    }
    same "$(rm-list)" ""
}

@test "kinds names each resource with its API group, and needs no state" {
    run -0 rm-list kinds
    for name in nodes pods jobs.batch jobs.batch.volcano.sh priorityclasses.scheduling.k8s.io \
        podgroups.scheduling.x-k8s.io podgroups.scheduling.volcano.sh; do
        has ",$output," ",$name,"
    done
    same "$(tr , '\n' <<<"$output" | sort | uniq -d)" ""
}

@test "kinds leaves out what the cluster does not serve, and refuses a list that is not whole" {
    { rm-list kinds | tr , '\n' | grep -v 'ray.io'; echo secrets; } | sed 's/$/\r/' >served
    run -0 rm-list kinds - <served
    same "$output" "$(rm-list kinds | sed 's/,ray[a-z]*\.ray\.io//g')"
    run -2 rm-list kinds <(grep -v '^jobs.batch.$' served)
    has "$output" "lacks jobs.batch,"
    run -2 rm-list kinds - </dev/null
}
