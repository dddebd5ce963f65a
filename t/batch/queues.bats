#!/usr/bin/env bats
# Reservations, queues and backfill.

load ../lib/common
load ../lib/queues

hetchy() {
    cat >hetchy.json <<'JSON'
{"version": 1, "execution": {
  "R_lite": [{"rank": "0", "children": {"core": "0-63"}},
             {"rank": "1-16", "children": {"core": "0-127"}},
             {"rank": "17-18", "children": {"core": "0-63", "gpu": "0-7"}}],
  "nodelist": ["hetchy[7,12-29]"], "properties": {"windom": "2-16", "bardpeak": "17-18"}}}
JSON
    cat >config.yaml <<'YAML'
match_policy: lonodex
default_queue: windom
exclude: "hetchy[7,12]"
limits: {duration: 24h}
queues:
  windom: {requires: [windom]}
  bardpeak: {requires: [bardpeak]}
YAML
    rm-load --config config.yaml hetchy.json
    rm-drain 'hetchy[14-15]'
}

@test "100 one-core jobs under lonodex take 13 whole nodes, and all run in order" {
    hetchy
    run -0 at 0 rm-match --enqueue <(request j 1 1 | jq -c 'range(100) as $i | .group = "j\($i)"')
    same "$(jq -sc 'group_by(.status) | map([.[0].status, length])' <<<"$output")" \
        '[["allocated",13],["pending",87]]'
    same "$(field 'select(.R).R.execution.R_lite[0].rank')" "2 5 6 7 8 9 10 11 12 13 14 15 16"
    same "$(jq -sc 'map(select(.R).R.execution.R_lite[0].children.core) | unique' <<<"$output")" '["0-127"]'
    started=$(field 'select(.R).group')
    for round in 1 2 3 4 5 6 7; do
        rm-list | jq -c 'select(.status == "allocated")' | rm-cancel -
        run -0 at "$round" rm-dispatch
        started+=" $(field .group)"
    done
    same "$started" "$(seq -f 'j%g' 0 99 | paste -sd ' ')"
}

@test "too long is denied, too large is unsatisfiable, and needing drained nodes is busy" {
    hetchy
    run -1 rm-match <(timed long 1 1 '"25h"' && timed huge 16 128 60 && timed large 15 128 60)
    same "$(field .status)" "denied unsatisfiable busy"
    run -1 rm-match --enqueue <(timed huge 16 128 60)
    same "$(rm-list)" ""
}

@test "a request with no duration takes the limit, and an unknown queue is denied" {
    hetchy
    run -0 rm-match --queue bardpeak <(request x 1 1)
    same "$(field '[.end - .start, .duration_from, .placement[0].node]')" '[86400,"limits.duration","hetchy28"]'
    run -1 rm-match --queue nowhere <(request y 1 1)
    same "$(field '[.status, .reasons[0].code]')" '["denied","unknown-queue"]'
}

@test "a blocked queue holds back no other" {
    hetchy
    timed large 15 128 60 | rm-match --enqueue
    run -0 rm-match --enqueue <(timed w 1 1 60 && timed b 1 1 60 '.queue = "bardpeak"')
    same "$(field .status)" "pending allocated"
}

@test "--reserve books the earliest window, and others fit around it" {
    cluster 2 4
    timed first 1 4 100 | at 0 rm-match
    run -0 at 0 rm-match --reserve <(timed wide 2 4 50 && timed next 2 4 50)
    same "$(standing)" "first=allocated wide=reserved@100 next=reserved@150"
    run -1 at 0 rm-match <(timed long 1 4 101 && timed short 1 4 100)
    same "$(field .status)" "busy allocated"
}

@test "reservations of amounts on one node add up only where they overlap" {
    node a 8 | rm-load
    timed first 1 6 100 | at 0 rm-match
    { timed second 1 6 100 && timed third 1 6 100; } | at 0 rm-match --reserve
    run -1 at 0 rm-match <(request forever 1 2 && request more 1 1)
    same "$(field .status)" "allocated busy"
}

@test "a reservation starts only after the job that overruns on its node is gone" {
    cluster 1 4
    timed first 1 4 100 | at 0 rm-match
    timed second 1 4 100 >second.json
    at 0 rm-match --reserve second.json
    run -0 at 500 rm-dispatch
    same "$output" ""
    run -0 at 500 rm-match --reserve second.json
    same "$(field '[.status, .existing]')" '["reserved",true]'
    at 500 rm-cancel first
    run -1 at 500 rm-match <(timed thief 1 1 10)
    run -0 at 501 rm-dispatch
    same "$(field '[.group, .status, .start, .end]')" "[\"second\",\"allocated\",$((T0 + 501)),$((T0 + 601))]"
}

@test "a repeated rm-match starts a reservation whose resources are free" {
    cluster 1 4
    timed first 1 4 100 | at 0 rm-match
    timed second 1 4 100 | at 0 rm-match --reserve
    at 100 rm-cancel first
    run -0 at 100 rm-match <(timed second 1 4 100)
    same "$(field '[.status, .id]')" '["allocated",2]'
}

@test "a late dispatch keeps reservations in their order" {
    cluster 1 4
    timed first 1 4 100 | at 0 rm-match
    { timed b 1 4 100 && timed c 1 4 100 && timed d 1 4 100; } | at 0 rm-match --reserve
    at 105 rm-cancel first
    at 105 rm-dispatch
    same "$(standing)" "b=allocated c=reserved@205 d=reserved@305"
}

@test "under fcfs nothing passes the head but a higher priority" {
    cluster 2 4
    { timed first 1 4 100 && timed wide 2 4 100 && timed small 1 1 10; } | at 0 rm-match --enqueue
    run -1 at 0 rm-match <(timed plain 1 1 10)
    same "$(field '[.status, .reasons[0].code, .reasons[0].key]')" '["busy","queued","wide"]'
    at 0 rm-match --enqueue --priority 1 <(timed urgent 1 1 10)
    same "$(standing)" "first=allocated wide=pending small=pending urgent=allocated"
}

@test "under easy, short jobs backfill and the large one starts when first promised" {
    cluster 2 4 'queue_policy: easy'
    { timed first 1 4 100 && timed wide 2 4 100; } | at 0 rm-match --enqueue
    same "$(standing)" "first=allocated wide=reserved@100"
    for time in 0 30 60; do
        run -0 at "$time" rm-match --enqueue <(timed "s$time" 1 4 30)
        same "$(field .status)" allocated
        at $((time + 30)) rm-cancel "s$time"
        at $((time + 30)) rm-dispatch
    done
    run -0 at 90 rm-match --enqueue <(timed s90 1 4 30)
    same "$(field .status)" pending
    at 100 rm-cancel first
    at 100 rm-dispatch
    same "$(standing)" "wide=allocated s90=reserved@200"
}

@test "easy protects the head alone, and conservative every request" {
    { timed run 3 4 100 && timed head 2 4 100 && timed next 4 4 100 && timed long 1 4 300; } >jobs.json
    cluster 4 4 'queue_policy: easy'
    at 0 rm-match --enqueue jobs.json
    same "$(standing)" "run=allocated head=reserved@100 next=pending long=allocated"
    rm "$RM_STATE"
    cluster 4 4 'queue_policy: conservative'
    at 0 rm-match --enqueue jobs.json
    same "$(standing)" "run=allocated head=reserved@100 next=reserved@200 long=reserved@300"
    at 10 rm-cancel run
    run -0 at 10 rm-dispatch
    same "$(field .group)" "head next long"
    same "$(standing)" "head=allocated next=reserved@110 long=reserved@210"
}

@test "a head whose start is unknown reserves nodes, and nothing backfills on them" {
    cluster 3 4 'queue_policy: easy'
    { request endless 1 2 && timed wide 2 4 100 && timed x 1 4 1 && timed y 1 1 1; } | at 0 rm-match --enqueue
    same "$(standing)" "endless=allocated wide=allocated x=reserved@100 y=allocated"
    rm-cancel wide x y
    { timed all 3 4 100 && timed z 1 1 1; } | at 0 rm-match --enqueue
    same "$(standing)" "endless=allocated all=reserved@null z=pending"
    run -0 at 1 rm-dispatch
    same "$output" ""
    rm-cancel endless
    at 2 rm-dispatch
    same "$(standing)" "all=allocated z=reserved@102"
}

@test "a higher priority takes the head's place under easy" {
    cluster 1 4 'queue_policy: easy'
    { timed first 1 4 100 && timed low 1 4 100 && timed high 1 4 100 '.priority = 5'; } | at 0 rm-match --enqueue
    same "$(standing)" "first=allocated low=pending high=reserved@100"
}

@test "a plain request takes nothing from the next head once the head is cancelled" {
    cluster 2 4 'queue_policy: easy'
    { timed first 1 4 100 && timed head 2 4 100 && timed next 2 4 100; } | at 0 rm-match --enqueue
    rm-cancel head
    run -1 at 0 rm-match <(timed long 1 4 200 && timed short 1 4 50)
    same "$(field .status)" "busy allocated"
}

@test "queue_depth bounds how far a dispatch looks" {
    cluster 2 4 '{queue_policy: easy, queue_depth: 2}'
    { timed first 1 4 100 && timed w1 2 4 100 && timed w2 2 4 100 && timed small 1 1 1; } | at 0 rm-match --enqueue
    at 0 rm-dispatch
    same "$(standing)" "first=allocated w1=reserved@100 w2=pending small=pending"
    rm-cancel w2
    at 0 rm-dispatch
    same "$(standing)" "first=allocated w1=reserved@100 small=allocated"
}

@test "a reservation moves off a node that is drained" {
    cluster 2 4
    { timed a 1 4 100 && timed b 1 4 200; } | at 0 rm-match
    timed c 1 4 50 | at 0 rm-match --reserve
    rm-drain n0
    run -0 at 1 rm-dispatch
    same "$(field '[.group, .start, .placement[0].node]')" "[\"c\",$((T0 + 200)),\"n1\"]"
    rm-state check
}

@test "an idle dispatch prints nothing and is exit 0" {
    cluster 1 1
    run -0 rm-dispatch
    same "$output" ""
}

@test "neither a check of a waiting group nor a replacement that grows passes the head" {
    cluster 1 8
    { request run 1 4 && request head 1 8 && request small 1 1; } | rm-match --enqueue
    run -1 rm-grpcheck <(request small 1 1)
    run -1 rm-match --replace <(request run 1 7)
    same "$(field '.reasons[0].code')" queued
    run -0 rm-match --replace <(request run 1 2)
}

@test "a retry gives a new start to a reservation that a child has displaced" {
    cluster 1 8
    { timed parent 1 1 1000 && timed first 1 4 100; } | at 0 rm-match
    timed booked 1 7 50 | at 0 rm-match --reserve
    timed child 1 3 500 '.parent = "parent"' | at 0 rm-match
    run -0 at 1 rm-match --reserve <(timed booked 1 7 50)
    same "$(field .start)" $((T0 + 500))
}

@test "a head that needs a manager's node is not starved by further managers" {
    manager='.children = {roles: [{resources: {cpu: 1}}]}'
    cluster 2 4 'queue_policy: easy'
    request m0 1 1 "$manager" | at 0 rm-match
    { timed big 2 4 100 && request m1 1 1 "$manager" && request kid 1 1 '.parent = "m0"'; } | at 1 rm-match --enqueue
    same "$(standing)" "m0=allocated big=reserved@null m1=pending kid=allocated"
    at 2 rm-cancel m0
    run -0 at 2 rm-dispatch
    same "$(field 'select(.status == "allocated").group')" big
}

@test "a reservation with no start does not keep a timed one on its nodes from starting" {
    cluster 1 4 'queue_policy: conservative'
    { timed first 1 1 100 && request x 1 2 '.after = ["first"]' && request y 1 4; } | at 0 rm-match --enqueue
    same "$(standing)" "first=allocated x=pending y=reserved@100"
    at 50 rm-cancel --outcome completed first
    at 50 rm-dispatch
    same "$(standing)" "x=reserved@null y=allocated"
    rm-state check
}

@test "a dispatch warns of a request whose queue has left the configuration" {
    cluster 1 4 '{queues: {a: {}, b: {}}, default_queue: a}'
    { request first 1 4 && request left 1 4 '.queue = "b"'; } | rm-match --enqueue
    rm-load --config <(echo '{queues: {a: {}}, default_queue: a}')
    rm-cancel first
    run -0 rm-dispatch
    has "$output" "left cannot start: the configuration no longer has its queue b"
}

@test "a check without some nodes does not wait behind a group that needs them" {
    cluster 2 4
    at 0 rm-match <(timed small 1 1 100)
    at 0 rm-match --enqueue <(timed wide 2 4 100)
    timed probe 1 1 10 >probe.json
    run -1 at 0 rm-grpcheck probe.json
    same "$(field '.reasons[0] | .code, .key')" "queued wide"
    run -0 at 0 rm-grpcheck --without n1 probe.json
}

@test "a reserved group that is replaced late in a stream keeps the head's reservation" {
    cluster 1 4 'queue_policy: easy'
    at 0 rm-match --enqueue <(timed a 1 4 100 && timed b 1 4 100)
    { timed c 1 4 100 && timed b 1 4 50; } >stream.json
    at 0 rm-match --enqueue --replace stream.json
    same "$(standing)" "a=allocated c=pending b=reserved@100"
}

# nodes_of GROUP: "n0 n1"
nodes_of() {
    rm-list | jq -r --arg group "$1" 'select(.group == $group) | [.placement[].node] | join(" ")'
}

# behind_a_head OPTION: n0 is free, the rest are busy until 1000, and `head` has booked n0 to n2.
behind_a_head() {
    cluster 4 1 'queue_policy: easy'
    { timed short 1 1 100 && timed long 3 1 1000; } | at 0 rm-match
    timed head 3 1 500 | at 0 rm-match "$1"
    at 100 rm-cancel short
    same "$(nodes_of head)" 'n0 n1 n2'
}

@test "under easy the head moves to other nodes for a job that cannot delay it" {
    behind_a_head --enqueue
    run -0 at 100 rm-grpcheck < <(timed small 1 1 5000)
    same "$(nodes_of head)" 'n0 n1 n2'
    run -0 at 100 rm-match < <(timed small 1 1 5000)
    same "$(standing), $(nodes_of head)" 'long=allocated head=reserved@1000 small=allocated, n1 n2 n3'
    rm-state check
}

@test "a window booked with --reserve keeps its nodes" {
    behind_a_head --reserve
    run -1 at 100 rm-match < <(timed small 1 1 5000)
    same "$(nodes_of head)" 'n0 n1 n2'
}

@test "a dispatch that moves the head reports its new nodes" {
    cluster 4 1 'queue_policy: easy'
    { timed short 1 1 100 && timed long 3 1 1000 && timed head 3 1 500 && timed small 1 1 5000; } |
        at 0 rm-match --enqueue
    at 100 rm-cancel short
    run -0 at 100 rm-dispatch
    same "$(field "[.group, .start - $T0, .placement[].node]")" '["small",100,"n0"] ["head",1000,"n1","n2","n3"]'
    run -0 at 100 rm-dispatch
    same "$output" ''
}

@test "a job backfills on the nodes that the head can best do without" {
    { node a 1 && node b 1 && node c 1 && node d 1 && node e 1 '.metadata.labels.slow = "yes"'; } >cluster.json
    echo '{queue_policy: easy, default_queue: all, queues: {all: {}, fast: {requires: [^slow]}}}' >config.yaml
    rm-load --config config.yaml cluster.json
    { timed short 2 1 100 && timed long 2 1 1000 && timed head 3 1 500 '.queue = "fast"'; } |
        at 0 rm-match --enqueue
    at 100 rm-cancel short
    run -1 at 100 rm-match < <(timed three 3 1 5000)
    run -0 at 100 rm-match < <(timed two 2 1 5000)
    same "$(nodes_of two), $(nodes_of head)" 'a e, b c d'
    same "$(standing)" 'long=allocated head=reserved@1000 two=allocated'
}
