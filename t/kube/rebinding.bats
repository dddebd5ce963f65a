#!/usr/bin/env bats
# Binding beside what the state already holds, and between snapshots.

load ../lib/binding

IN_GANG="$OURS"' | .metadata.labels += {"scheduling.x-k8s.io/pod-group": "g", "fluence.group-size": "2"}'

@test "a Job's pods are bound in its held room, whatever its group or their labels are called" {
    { node a 8 && node b 8; } | list | rm-load
    job train 2 4 | rm-match --group renamed --match-policy hinode
    hooked="$OURS"' | .metadata.labels["scheduling.x-k8s.io/pod-group"] = "hook"'
    same "$({ job_pod train t0 "" 4 "$hooked" && job_pod train t1 "" 4 "$hooked"; } | bind_pods)" "t0=b t1=b"
    same "$(rm-list | jq -r .group)" renamed
    same "$(free_cpu)" "a=8 b=0"
}

# web_pod NAME NODE: a pod of the Deployment `web`.
web_pod() {
    pod "$1" "$2" 4 "$OURS | .metadata.labels[\"pod-template-hash\"] = \"abc\" | $(owned_by apps/v1 ReplicaSet web-abc)"
}

@test "a Deployment's pods are bound in its held room, a few at a time" {
    { node a 8 && node b 4; } | list | rm-load
    deployment web 3 4 | rm-match
    same "$({ web_pod w0 "" && web_pod w1 ""; } | bind_pods)" "w0=a w1=a"
    same "$({ web_pod w0 a && web_pod w1 a && pod other "" 4 "$OURS"; } | bind_pods)" ""
    same "$({ web_pod w0 a && web_pod w1 a && web_pod w2 ""; } | bind_pods)" "w2=b"
    same "$(rm-list | jq -c '[.group, ([.placement[].count] | add)]')" '["default/web",3]'
    rm-state check
}

@test "a Deployment with no held room has its pods bound one by one" {
    node a 8 | rm-load
    same "$(web_pod w0 "" | bind_pods)" "w0=a"
    same "$({ web_pod w0 a && web_pod w1 "" && web_pod w2 ""; } | bind_pods)" "w1=a"
    same "$(rm-list | jq -r .group | paste -sd ' ')" "default/w0 default/w1"
}

@test "binding the first pod keeps the room of those that do not exist yet" {
    node a 8 | rm-load
    job train 3 2 | rm-match
    same "$(job_pod train t0 "" 2100m "$OURS" | bind_pods)" "t0=a"
    same "$(free_cpu)" "a=1.9"
    same "$({ job_pod train t0 a 2100m "$OURS" && job_pod train t1 "" 2100m "$OURS"; } | bind_pods)" "t1=a"
    same "$(free_cpu)" "a=1.8"
    rm-state check
}

@test "nothing is bound on top of a pod that was bound since the last snapshot" {
    { node a 8 && node b 8; } | list | rm-load
    same "$({ pod other a 8 && pod ours "" 8 "$OURS"; } | bind_pods)" "ours=b"
    rm-state check
}

@test "a pod that went where it was bound counts once" {
    node a 8 | rm-load
    same "$(pod first "" 4 "$OURS" | bind_pods)" "first=a"
    same "$({ pod first a 4 "$OURS" && pod second "" 4 "$OURS"; } | bind_pods)" "second=a"
    same "$(free_cpu)" "a=0"
}

@test "a replacement is not bound on top of the terminating pod that it replaces" {
    node a 8 | rm-load
    same "$(job_pod train t0 "" 8 "$OURS" | bind_pods)" "t0=a"
    leaving="$OURS"' | .metadata.deletionTimestamp = "2026-01-01T00:00:00Z"'
    same "$({ job_pod train t0 a 8 "$leaving" && job_pod train t1 "" 8 "$OURS"; } | bind_pods)" ""
}

@test "the pods of a group that waits are refused with the cause, and bound once it can start" {
    node a 8 | rm-load
    request first 1 8 '.duration = 60' | rm-match
    job train 1 8 | rm-match --reserve
    run -1 rm-match -o bindings <(job_pod train t0 "" 8 "$OURS")
    has "$output" "default/train is waiting"
    rm-cancel first
    same "$(job_pod train t0 "" 8 "$OURS" | bind_pods)" "t0=a"
}

@test "pods beyond the minimum that find no room are named on stderr" {
    node a 8 | rm-load
    run -0 --separate-stderr rm-match -o bindings <(job_pod train t0 "" 8 "$OURS" && job_pod train t1 "" 8 "$OURS")
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" "no room for 1 of its pods"
}

@test "a Job gets no second allocation for a gang label that a webhook added or a manifest lacks" {
    node a 8 | rm-load
    hooked='.spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] = "hook"'
    job train 1 2 | rm-match
    run -1 rm-match <(job train 1 2 "$hooked")
    same "$(field '[.status, .reasons[0].key]')" '["conflict","default/train"]'
    job train 1 2 "$hooked" | rm-match --replace
    run -1 rm-match <(job train 1 2)
    same "$(field '[.status, .reasons[0].key]') $(free_cpu)" '["conflict","default/hook"] a=6'
}

@test "one manifest may be placed under several names of the operator's" {
    node a 8 | rm-load
    job train 1 2 | rm-match --group one
    job train 1 2 | rm-match
    job train 1 2 | rm-match --group two
    same "$(free_cpu)" a=2
}

# show SECONDS: reconciles the node a, a pod that takes nothing, and the objects on stdin.
show() {
    { node a 8 && pod dns a 0 && cat; } | list | at "$1" rm-reconcile
}

@test "a member is not held again in room that has gone to another group" {
    for policy in lonode:8 lonodex:2; do
        cores=${policy#*:}
        rm -f "$RM_STATE"
        node a 8 | at 0 rm-load
        job j 1 "$cores" | at 0 rm-match --match-policy "${policy%:*}"
        { job j 1 "$cores" && job_pod j j0 a "$cores"; } | show 10
        job j 1 "$cores" | show 20
        job j 1 "$cores" | show 400
        job k 1 "$cores" | at 401 rm-match
        { job_pod j j1 "" "$cores" "$OURS" && job_pod k k0 "" "$cores" "$OURS"; } >pods
        same "$(show 410 <pods)" ""
        same "$(rm-list | jq -c '[.group, (.placement | length)]' | paste -sd ' ')" '["default/j",0] ["default/k",1]'
        same "$(bind_pods <pods)" "k0=a"
        rm-state check
    done
}

@test "of two groups whose room has shrunk to one's, one is bound" {
    node a 8 | at 0 rm-load
    { job j 1 4 && job k 1 4; } | at 0 rm-match
    same "$({ pod other a 4 && job_pod j j0 "" 4 "$OURS" && job_pod k k0 "" 4 "$OURS"; } | bind_pods)" "k0=a"
    same "$(free_cpu)" "a=0"
    rm-state check
}

@test "a gang that has lost a pod before it was bound holds nothing" {
    node a 8 | at 0 rm-load
    { pod g0 "" 4 "$IN_GANG" && pod g1 "" 4 "$IN_GANG"; } | bind_pods --now "$T0"
    pod g0 "" 4 "$IN_GANG" >left
    same "$(bind_pods --now $((T0 + 1)) <left) $(free_cpu)" " a=4"
    show 2 <left
    same "$(bind_pods --now $((T0 + 3)) <left) $(free_cpu)" " a=8"
    same "$({ cat left && pod g2 "" 4 "$IN_GANG"; } | bind_pods)" "g0=a g2=a"
    rm-state check
}

@test "a gang that was placed ahead keeps its room while its pods appear" {
    node a 8 | at 0 rm-load
    job j 2 4 ".spec.template |= ($IN_GANG)" | at 0 rm-match
    job_pod j j0 "" 4 "$IN_GANG" >first
    show 2 <first
    same "$(bind_pods --now $((T0 + 3)) <first) $(free_cpu)" " a=0"
}

@test "under lonodex a gang is finished on its own node, which stays its own" {
    node a 8 | rm-load --config <(echo 'match_policy: lonodex') -
    job j 3 2 | rm-match
    same "$(job_pod j j0 "" 2 "$OURS" | bind_pods)" "j0=a"
    same "$({ job_pod j j0 a 2 && job_pod j j1 "" 2 "$OURS" && job_pod j j2 "" 2 "$OURS"; } | bind_pods)" "j1=a j2=a"
    run -1 rm-grpcheck --match-policy lonode <(request other 1 1)
    rm-state check
}

@test "under lonodex a node with another's pod is not a gang's own" {
    node a 8 | rm-load --config <(echo 'match_policy: lonodex') -
    same "$({ pod other a 1 && pod g0 a 2 "$IN_GANG" && pod g1 "" 2 "$IN_GANG"; } | bind_pods)" ""
}

@test "a pod that the input lacks keeps the place that it was sent to" {
    { node a 4 && node b 4; } | list | at 0 rm-load
    same "$(job_pod j j1 "" 4 "$OURS" | bind_pods --now $((T0 + 1)))" j1=a
    same "$(job_pod j j2 "" 4 "$OURS" | bind_pods --now $((T0 + 2)))" j2=b
    same "$(job_pod j j3 "" 4 "$OURS" | bind_pods --now $((T0 + 3)))" ""
    same "$(free_cpu)" "a=0 b=0"
    rm-state check
}

@test "a Binding that was lost is printed again, and a newcomer does not get its place" {
    node a 8 | at 0 rm-load
    same "$(job_pod j j1 "" 8 "$OURS" | bind_pods --now $((T0 + 1)))" j1=a
    same "$({ job_pod j j0 "" 8 "$OURS" && job_pod j j1 "" 8 "$OURS"; } | bind_pods --now $((T0 + 2)))" j1=a
    job_pod j j1 "" 8 "$OURS" | show 3
    same "$(job_pod j j0 "" 8 "$OURS" | bind_pods --now $((T0 + 4)))" ""
    same "$(job_pod j j1 "" 8 "$OURS" | bind_pods --now $((T0 + 5)))" j1=a
}

@test "a replacement gets the place once the input or a later snapshot shows that it is free" {
    for proof in '.status.phase = "Failed"' '.metadata.deletionTimestamp = "2026-01-01T00:00:00Z"' snapshot; do
        rm -f "$RM_STATE"
        node a 8 | at 0 rm-load
        job_pod j j1 "" 8 "$OURS" | bind_pods --now $((T0 + 5))
        job_pod j j2 "" 8 "$OURS" >pods
        show 5 <pods
        same "$(bind_pods --now $((T0 + 6)) <pods)" ""
        if [ "$proof" = snapshot ]; then show 7 <pods; else job_pod j j1 "" 8 "$OURS | $proof" >>pods; fi
        same "$(bind_pods --now $((T0 + 8)) <pods) $(free_cpu)" "j2=a a=0"
    done
    same "$(job_pod j j2 "" 8 "$OURS"' | .metadata.uid = "again"' | bind_pods --now $((T0 + 9)))" j2=a
}

@test "pods that take the names of a dead gang's are bound apart from it, and a gang apart from a dead pod's group" {
    local member='.metadata.uid = "new-\(.metadata.name)" | .metadata.ownerReferences =
        [{apiVersion: "apps/v1", kind: "StatefulSet", name: "s", uid: "s", controller: true}]'
    load_nodes 8 8 8
    same "$(gang g 2 4 | bind_pods)" "g0=a g1=a"
    same "$({ waiting g0 8 "$member" && waiting g1 8 "$member"; } | bind_pods)" "g0=b g1=c"
    rm-cancel default/g
    same "$(gang g 2 4 | bind_pods) $(rm-list | jq -r .group | sort | xargs)" \
        "g0=a g1=a default/g default/g0 default/g1"
}

@test "the place that a Binding was printed for is not given up for another pod of its Job" {
    load_nodes 8 8
    same "$(job_pod j new "" 8 "$OURS" | bind_pods --now "$T0")" new=a
    { job_pod j old b 8 "$OURS" && job_pod j new "" 8 "$OURS"; } | list | rm-load --now $((T0 + 1))
    same "$(free_cpu)" "a=0 b=0"
}

@test "nodes alone do not show that a gang's missing pod has gone" {
    show 0 </dev/null
    { pod g0 "" 4 "$IN_GANG" && pod g1 "" 4 "$IN_GANG"; } | bind_pods --now $((T0 + 1))
    node a 8 | list | at 2 rm-load
    same "$(pod g0 "" 4 "$IN_GANG" | bind_pods --now $((T0 + 3))) $(free_cpu)" " a=4"
}

@test "a pod that binding has shown outlasts an older snapshot, and not a later one" {
    for stored in no yes; do
        rm -f "$RM_STATE"
        if [ $stored = yes ]; then pod p a 3; fi | show 0
        pod p a 3 | bind_pods --now $((T0 + 20))
        show 10 </dev/null
        { node a 8 && pod dns a 0; } | list | at 15 rm-load --whole
        same "$(free_cpu)" a=5
        show 30 </dev/null
        same "$(free_cpu)" a=8
    done
}

@test "older input does not put a pod in the place of its later namesake" {
    local again='.metadata.uid = "again"'
    for teacher in rm-reconcile "rm-match -o bindings"; do
        rm -f "$RM_STATE"
        { node a 4 && node b 4; } | show 0
        # shellcheck disable=SC2086 # a command and its flags
        { node a 4 && node b 4 && pod p b 4 "$again"; } | list | $teacher --now $((T0 + 20))
        same "$({ pod p a 4 && waiting w 4; } | bind_pods --now $((T0 + 10))) $(free_cpu)" "w=a a=0 b=0"
        pod p a 4 | list >old.json
        touch -d "@$((T0 + 10))" old.json
        rm-match -o bindings old.json
        same "$(free_cpu)" "a=0 b=0"
        pod p a 4 | bind_pods --now $((T0 + 30))
        same "$(free_cpu)" "a=0 b=4"
        rm-state check
    done
}

@test "the dates of two namesakes count for more than those of the inputs" {
    { node a 4 && node b 4 && pod p b 4 "$(made 5)"; } | show 20
    pod p a 4 "$(made 0)"' | .metadata.uid = "earlier"' | bind_pods --now $((T0 + 30))
    same "$(free_cpu)" "a=4 b=0"
    pod p a 4 "$(made 9)"' | .metadata.uid = "later"' | bind_pods --now $((T0 + 10))
    same "$(free_cpu)" "a=0 b=4"
}

@test "older input does not free the node of a gang's member that was made again" {
    { node a 4 && node b 4 && pod g0 b 4 "$IN_GANG"' | .metadata.uid = "again"'; } | show 20
    same "$({ pod g0 a 4 "$IN_GANG" && pod g1 "" 4 "$IN_GANG"; } | bind_pods --now $((T0 + 10)))" g1=a
    rm-state check
}

@test "older input ends neither a nomination nor the Binding of a namesake" {
    { node a 4 && pod vip "" 4 '.status.nominatedNodeName = "a"'; } | show 20
    same "$({ pod vip "" 4 && waiting w 4; } | bind_pods --now $((T0 + 10)))" ""
    same "$({ pod vip "" 4 && waiting w 4; } | bind_pods --now $((T0 + 30)))" w=a

    rm "$RM_STATE"
    { node a 4 && node b 4; } | show 0
    same "$(job_pod j j0 "" 4 "$OURS"' | .metadata.uid = "again"' | bind_pods --now $((T0 + 20)))" j0=a
    job_pod j j0 b 4 "$OURS" | bind_pods --now $((T0 + 10))
    same "$(job_pod j j1 "" 4 "$OURS" | bind_pods --now $((T0 + 21)))" ""
}
