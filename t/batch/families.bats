#!/usr/bin/env bats
# Per-user limits, managers, deadlocks and dependencies.

load ../lib/common
load ../lib/queues

CHILD='{roles: [{resources: {cpu: 1}}]}'

# managers COUNT [JQ]: m0, m1 and so on, of user ana, each with one 1-core child.
managers() {
    request m 1 1 ".user = \"ana\" | .children = $CHILD | ${2:-.}" |
        jq -c --argjson count "$1" 'range($count) as $i | .group = "m\($i)"'
}

# child GROUP PARENT [CORES] [JQ]
child() {
    request "$1" 1 "${3:-1}" ".parent = \"$2\" | ${4:-.}"
}

# chain_behind_big POLICY: a fresh state in which p runs and big needs its room. Behind big, p's
# child c waits for setup, which waits for fetch.
chain_behind_big() {
    rm -f "$RM_STATE"
    cluster 1 4 "queue_policy: $1"
    {
        request p 1 2 && request big 1 4 && request fetch 1 1
        request setup 1 1 '.after = ["fetch"]' && child c p 1 '.after = ["setup"]'
    } | rm-match --enqueue
}

started() {
    rm-dispatch | jq -r 'select(.status == "allocated").group' | paste -sd ' '
}

tally() {
    jq -sc 'group_by(.status) | map({(.[0].status): length}) | add' <<<"$output"
}

@test "a user at their limit is told so, and blocks no one else" {
    cluster 1 8 'limits: {user_running: 2}'
    request a 1 1 '.user = "ana"' | jq -c 'range(3) as $i | .group = "a\($i)"' >ana.json
    run -1 rm-match ana.json
    same "$(field 'select(.reasons).reasons[0] | [.code, .key, .limit, .count]')" '["limit","user_running",2,2]'
    rm-match --enqueue ana.json
    run -0 rm-match --user bo <(request b 1 1)
    rm-cancel a0
    run -0 rm-dispatch
    same "$(field '[.group, .status]')" '["a2","allocated"]'
}

@test "--copies counts no more than the user's limits allow" {
    cluster 1 8 '{limits: {user_running: 5, user_managers: 2}, queues: {short: {limits: {user_running: 3}}, long: {}}, default_queue: long}'
    request a 1 1 '.user = "ana" | .queue = "short"' | rm-match
    run -0 rm-grpcheck --copies <(
        request b 1 1 '.user = "bo"'
        request b 1 1 '.user = "ana"'
        request b 1 1 '.user = "ana" | .queue = "short"'
        managers 1
        request b 1 4 '.user = "ana"'
    )
    same "$(field .copies)" "5 4 2 2 1"
}

@test "a user's backlog past the queue's depth hides no one else from a dispatch" {
    cluster 1 2 '{queue_policy: easy, queue_depth: 3, limits: {user_running: 1}}'
    request x 1 1 '.user = "cy"' | rm-match
    request a 1 1 '.user = "ana"' | jq -c 'range(10) as $i | .group = "a\($i)"' | rm-match --enqueue
    request b 1 1 '.user = "bo"' | rm-match --enqueue
    rm-cancel x
    run -0 rm-dispatch
    same "$(field '[.group, .status]')" '["b","allocated"]'
}

@test "of ten managers under a limit of ten, the tenth is a deadlock" {
    cluster 1 64 'limits: {user_running: 10}'
    run -1 rm-match <(managers 10)
    same "$(tally)" '{"allocated":9,"deadlock":1}'
    same "$(field 'select(.reasons).reasons[0] | [.code, .key, (.groups | length)]')" '["managers","user_running",9]'
    run -0 rm-grpcheck --eventually <(managers 1 | jq '.group = "late"')
}

@test "enqueued, all ten managers finish in the end" {
    cluster 1 64 'limits: {user_running: 10}'
    managers 10 | rm-match --enqueue
    for turn in 0 1 2 3 4 5 6 7 8 9; do
        run -0 rm-match --enqueue <(child "c$turn" "m$turn")
        same "$(field .status)" allocated
        rm-cancel --outcome completed "c$turn" "m$turn"
        rm-dispatch
    done
    same "$(rm-list)" ""
}

@test "with user_managers of five, their children use the other five slots" {
    cluster 1 64 'limits: {user_running: 10, user_managers: 5}'
    run -0 rm-match --enqueue <(managers 10)
    same "$(tally)" '{"allocated":5,"pending":5}'
    run -0 rm-match --enqueue <(for n in 0 1 2 3 4 5; do child "c$n" "m$((n % 5))"; done)
    same "$(tally)" '{"allocated":5,"pending":1}'
}

@test "managers in a queue of their own share a node, and no user takes it all" {
    { node head 4 '.metadata.labels.managers = ""' && node work 8 '.metadata.labels.work = ""'; } | list >cluster.json
    cat >config.yaml <<'YAML'
default_queue: batch
queues:
  batch: {requires: [work]}
  managers: {requires: [managers], limits: {user_running: 3}}
YAML
    rm-load --config config.yaml cluster.json
    run -1 rm-match --queue managers <(managers 4 && managers 1 '.user = "bo"' | jq '.group = "other"')
    same "$(field '.placement[0].node // .reasons[0].queue')" "head head head managers head"
    run -0 rm-match <(child c m0)
    same "$(field '[.user, .placement[0].node]')" '["ana","work"]'
}

@test "on one 3-core node, a second 1-core manager of a 2-core child is a deadlock" {
    cluster 1 3
    run -1 rm-match <(managers 2 '.children.roles[0].resources.cpu = 2')
    same "$(field .status)" "allocated deadlock"
    same "$(field 'select(.reasons).reasons[0] | [.key, .groups]')" '["cpu",["m0"]]'
}

@test "a manager goes to the node that leaves room for its child" {
    { node a 3 && node b 1; } | list | rm-load
    run -0 rm-match <(managers 1 '.children.roles[0].resources.cpu = 3')
    same "$(field '.placement[0].node')" b
}

@test "a manager is admitted if another can finish first and make room" {
    cluster 1 4
    managers 1 | rm-match
    run -0 rm-match <(managers 1 '.children.roles[0].resources.cpu = 3' | jq '.group = "large"')
}

@test "under a limit of four, two nested managers run, and then one sub-manager" {
    cluster 1 64 'limits: {user_running: 4}'
    run -1 rm-match <(managers 3 ".children.children = $CHILD")
    same "$(field .status)" "allocated allocated deadlock"
    run -1 rm-match <(child s0 m0 1 ".children = $CHILD" && child s1 m1 1 ".children = $CHILD")
    same "$(field .status)" "allocated deadlock"
}

@test "a manager whose child could never run beside it is unsatisfiable" {
    cluster 1 3 'limits: {user_running: 2}'
    run -1 rm-match --enqueue <(managers 1 '.children.roles[0].resources.cpu = 3' && managers 1 ".children.children = $CHILD")
    same "$(field '[.status, .reasons[0].key]')" '["unsatisfiable","cpu"] ["unsatisfiable","user_running"]'
}

@test "a child larger than its parent declared is denied" {
    cluster 2 8
    managers 1 '.children.roles[0] = {count: 2, resources: {cpu: 2}}' | rm-match
    run -1 rm-match <(child fat m0 3 && child many m0 2 '.roles[0].count = 3' &&
        child boss m0 1 ".children = $CHILD" && child slim m0 1 '.roles[0].count = 4')
    same "$(field '.reasons[0].key // .status')" "cpu count children allocated"
}

@test "--deadlocks finds two parents that fill a limit and wait for children" {
    cluster 1 8 'limits: {user_running: 2}'
    { request p 1 1 && request q 1 1 && request bystander 1 1; } | rm-match --user ana --enqueue
    run -0 rm-grpcheck --deadlocks
    same "$output" ""
    child pc p | rm-match --enqueue
    run -0 rm-grpcheck --deadlocks
    child qc q | rm-match --enqueue
    run -1 rm-grpcheck --deadlocks
    has "$(field .message)" "pc can never start"
    same "$(field '[.groups, .cancel, .reasons[0].key]')" '[["p","q"],["q"],"user_running"]'
    rm-cancel q
    run -0 rm-grpcheck --deadlocks
}

@test "--deadlocks reports each user's set apart, and names a resource at fault" {
    cluster 1 4 'limits: {user_running: 1}'
    { request p 1 1 '.user = "ana"' && request q 1 1 '.user = "bo"' && request r 1 1 '.user = "cy"'; } | rm-match
    { child pc p && child qc q && child rc r 4 '.user = "di"'; } | rm-match --enqueue
    run -1 rm-grpcheck --deadlocks
    same "$(field '[.groups[], .reasons[0].key]')" '["p","user_running"] ["q","user_running"] ["r","cpu"]'
}

@test "children of running parents go first, and no reservation holds them back" {
    cluster 1 4 'queue_policy: easy'
    { timed p 1 1 100 && timed wide 1 4 100; } | at 0 rm-match --enqueue
    run -0 at 0 rm-match --enqueue <(child c p 3 '.duration = 500' && child d p 3 '.duration = 500')
    same "$(field .status)" "allocated pending"
    at 1 rm-cancel --outcome completed c
    run -0 at 1 rm-dispatch
    same "$(field 'select(.status == "allocated").group')" d
}

@test "one parent's blocked child does not block another's under fcfs" {
    cluster 1 4
    { request p 1 1 && request q 1 1; } | rm-match
    run -0 rm-match --enqueue <(child big p 3 && child small q 1 && request plain 1 1)
    same "$(field .status)" "pending allocated pending"
}

@test "a gather job starts once all of 100 workers have completed" {
    cluster 1 128
    request w 1 1 | jq -c 'range(100) as $i | .group = "w\($i)"' | rm-match
    request gather 1 1 '.after = [range(100) | "w\(.)"]' >gather.json
    run -1 rm-match gather.json
    same "$(field '[.status, .reasons[0].code, .reasons[0].count]')" '["busy","after",100]'
    rm-match --enqueue gather.json
    seq -f 'w%g' 1 99 | xargs rm-cancel --outcome completed
    run -0 rm-dispatch
    same "$output" ""
    rm-cancel --outcome completed w0
    run -0 rm-dispatch
    same "$(field '[.group, .status]')" '["gather","allocated"]'
}

@test "a failed dependency ends its dependants, and theirs, with that reason" {
    cluster 1 8
    { request w 1 1 && request gather 1 1 '.after = ["w"]' && request mail 1 1 '.after = ["gather"]'; } | rm-match --enqueue
    run -0 rm-cancel --outcome failed w
    same "$(field '[.group, .reason, .cause]')" '["w",null,null] ["gather","dependency","w"] ["mail","dependency","gather"]'
    run -1 rm-match --enqueue <(request late 1 1 '.after = ["w"]')
    same "$(field .status)" denied
    rm-state check
}

@test "dependants of an unknown outcome wait until one is given" {
    cluster 1 8
    { request w 1 1 && request gather 1 1 '.after = ["w"]'; } | rm-match --enqueue
    rm-cancel w
    rm-dispatch
    same "$(standing)" gather=pending
    run -0 rm-cancel --outcome completed w
    same "$(field .event)" settled
    rm-dispatch
    same "$(standing)" gather=allocated
}

@test "unknown relatives and cycles are denied" {
    cluster 1 8
    { request a 1 1 && request b 1 1 '.after = ["a"]' && child kid a; } | rm-match --enqueue
    run -1 rm-match --enqueue --replace <(child x nobody && request x 1 1 '.after = ["nobody"]' &&
        request x 1 1 '.after = ["x"]' && request a 1 1 '.after = ["b"]' &&
        child x a 1 '.after = ["a"]' && child a kid)
    same "$(field '.reasons[0].code')" "unknown-parent unknown-dependency cycle cycle cycle cycle"
    same "$(standing)" "a=allocated b=pending kid=allocated"
}

@test "cancelling a parent cancels all its descendants" {
    cluster 1 2
    { request p 1 1 && child c p && child g c && child d p; } | rm-match --enqueue
    run -0 rm-cancel p
    same "$(field .group)" "p c d g"
    same "$(rm-list)" ""
}

@test "a cancel reaches the descendants whose own parents have ended" {
    cluster 1 8
    { request top 1 1 && child p top && child c p && child g c && child gg g && child h p; } | rm-match
    rm-cancel --outcome completed c
    rm-cancel --outcome failed g p
    request top 1 2 | rm-match --replace
    rm-state dump | rm-state restore --force
    run -0 rm-cancel top
    same "$(field '[.group, .cause]')" '["top",null] ["gg","top"] ["h","top"]'
    same "$(rm-list)" ""
    rm-state check
}

@test "a group that replaces its way below its own orphan is no ancestor of itself" {
    cluster 1 8
    { request top 1 1 && child p top && child c p; } | rm-match
    rm-cancel --outcome completed p
    child top c | rm-match --replace
    rm-cancel --outcome completed c
    same "$(standing)" top=allocated
    rm-state check
}

@test "a parent that just ends leaves running children, and no pending orphan" {
    cluster 1 2
    { request p 1 1 && child c p && child d p; } | at 0 rm-match --enqueue
    run -0 at 600 rm-reconcile --live <(echo c)
    same "$(field '[.event, .group]')" '["purged","p"] ["cancelled","d"]'
    same "$(standing)" c=allocated
    rm-state check
}

@test "a manifest names its user, parent and dependencies by annotations" {
    node a 8 | rm-load
    job boss 1 1 '.metadata.annotations = {"resmatch/user": "ana", "resmatch/children": ('"$CHILD"' | tojson)}' | rm-match
    job part 1 1 '.metadata.annotations = {"resmatch/parent": "boss"}' | rm-match
    run -0 rm-match --enqueue <(job sum 1 1 '.metadata.annotations = {"resmatch/parent": "boss", "resmatch/after": "part"}')
    same "$(field '[.status, .user, .parent]')" '["pending","ana","default/boss"]'
    run -1 rm-match <(job fat 1 2 '.metadata.annotations = {"resmatch/parent": "boss"}')
    same "$(field .status)" denied
}

@test "a child that cannot fit beside its parent blocks no one" {
    for policy in fcfs easy; do
        rm -f "$RM_STATE"
        cluster 2 8 "queue_policy: $policy"
        { request p 1 1 && child k p 8 '.roles[0].count = 2'; } | rm-match --enqueue
        rm-dispatch
        run -0 rm-match <(request plain 1 1)
    done
}

@test "what a running parent's child waits for is not stuck behind a job that needs the parent's room" {
    for policy in fcfs easy conservative; do
        chain_behind_big "$policy"
        for group in fetch setup c; do
            same "$(started)" $group
            rm-cancel --outcome completed $group
        done
        rm-state check
    done
}

@test "what a child waits for still goes first when it is submitted again" {
    for policy in fcfs easy conservative; do
        for setup in waiting lost; do
            rm -f "$RM_STATE"
            cluster 1 4 "queue_policy: $policy"
            { request p 1 2 && request big 1 4 && request setup 1 1; } | rm-match --enqueue
            child c p 1 '.after = ["setup"]' | rm-match --enqueue
            if [ "$setup" = lost ]; then
                same "$(started)" setup
                rm-cancel setup
            fi
            run -0 rm-match --enqueue --replace <(request setup 1 2)
            same "$(field .status)" allocated
            rm-state check
        done
    done
}

@test "what a child waits for still goes first when its own waiting parent is replaced" {
    cluster 1 4 "queue_policy: fcfs"
    {
        request p 1 2 && request big 1 4 && request q 1 1
        child setup q && child c p 1 '.after = ["setup"]'
    } | rm-match --enqueue
    request q 1 2 | rm-match --enqueue --replace
    same "$(started)" setup
}

@test "what a child waited for goes back in line once the child is gone" {
    for policy in fcfs easy conservative; do
        chain_behind_big "$policy"
        rm-cancel c
        same "$(started)" ""
        rm-state check
        child d p 1 '.after = ["setup"]' | rm-match --enqueue
        same "$(started)" fetch
    done
}

@test "the children of a parent that a snapshot shows running go first" {
    for policy in fcfs easy conservative; do
        rm -f "$RM_STATE"
        node a 4 | rm-load
        rm-load --config <(echo "queue_policy: $policy")
        { request first 1 4 && request big 1 4 && job p 1 2 && child c default/p; } | rm-match --enqueue
        rm-cancel first
        { node a 4 && job p 1 2 && job_pod p p0 a 2; } | rm-load
        same "$(started)" c
        rm-state check
    done
}

@test "the children of a parent that a record shows running go first" {
    cluster 1 4 "queue_policy: fcfs"
    request p 1 2 | rm-match >record
    rm-cancel p
    { request first 1 4 && request big 1 4 && request p 1 2 && child c p; } | rm-match --enqueue
    rm-cancel first
    rm-load record
    same "$(started)" c
    rm-state check
}

@test "no copy fits of a request that must wait its turn" {
    cluster 1 4 "queue_policy: fcfs"
    request p 1 2 | rm-match
    run -1 rm-grpcheck --copies <(request late 1 1 '.after = ["p"]')
    same "$(field '[.status, .copies]')" '["busy",0]'
    request big 1 4 | rm-match --enqueue
    run -1 rm-grpcheck --copies <(request late 1 1)
    same "$(field '[.status, .copies]')" '["busy",0]'
}

@test "--copies counts only the managers that would be admitted" {
    cluster 4 4 'limits: {user_running: 10}'
    run -0 rm-grpcheck --copies <(managers 1)
    same "$(field .copies)" 9
    cluster 1 3
    run -0 rm-grpcheck --copies --cluster cluster.json <(managers 1 '.children.roles[0].resources.cpu = 2')
    same "$(field .copies)" 1
}

@test "a jobspec manager with a count range leaves room for its child" {
    cluster 1 4
    run -0 rm-match <<<'{"version": 1, "tasks": [],
        "resources": [{"type": "slot", "label": "t", "count": {"min": 1, "max": 4}, "with": [{"type": "core", "count": 1}]}],
        "attributes": {"user": {"group": "p", "children": {"roles": [{"resources": {"cpu": 2}}]}}}}'
    run -0 rm-match <(child c p 2)
}

@test "a manager whose declared child is too long is denied" {
    cluster 1 4 'limits: {duration: 100}'
    run -1 rm-match <(managers 1 '.children.duration = 1000')
    same "$(field '[.status, .reasons[0].code, .reasons[0].count]')" '["denied","duration",1000]'
}
