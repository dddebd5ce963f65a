#!/usr/bin/env bats
# A start that was promised is kept against more than room.

load ../lib/common
load ../lib/kube
load ../lib/queues

HOST=kubernetes.io/hostname
MANAGER='.children = {roles: [{resources: {cpu: 2}}]}'

# app NAME LABEL REPLICAS CORES [JQ]: a Deployment whose pod spec the filter changes.
app() {
    deployment "$1" "$3" "$4" ".spec.template.metadata.labels.app = \"$2\"
        | .spec.template.spec |= (${5:-.})"
}

# term KIND LABEL TOPOLOGY: a filter that requires podAffinity or podAntiAffinity.
term() {
    echo ".affinity.$1.requiredDuringSchedulingIgnoredDuringExecution =
        [{topologyKey: \"$3\", labelSelector: {matchLabels: {app: \"$2\"}}}]"
}

SPREAD='.topologySpreadConstraints = [{maxSkew: 1, topologyKey: "zone",
    whenUnsatisfiable: "DoNotSchedule", labelSelector: {matchLabels: {app: "web"}}}]'

# zones ZONE:CORES...: nodes a, b, c, of which a has 6 cores taken until 100.
zones() {
    local names=(a b c) index=0 each
    for each; do
        node "${names[index++]}" "${each#*:}" ".metadata.labels.zone = \"${each%:*}\""
    done | list | at 0 rm-load >/dev/null
    timed first 1 6 100 | at 0 rm-match
}

# rivals RESERVED_JQ BACKFILL_JQ: the backfill is let in only if it ends in time.
rivals() {
    app quiet quiet 1 4 "$1" | at 0 rm-match --reserve --duration 100
    app noisy noisy 1 1 "$2" >noisy.json
    run -1 at 0 rm-match --duration 101 noisy.json
    at 0 rm-match --duration 100 noisy.json
    run -0 at 50 rm-dispatch
    same "$output" ""
    rm-state check
    at 100 rm-cancel first default/noisy
    at 100 rm-dispatch
    same "$(standing)" "default/quiet=allocated"
}

@test "a reserved group repels a backfill that would overlap it" {
    zones x:8
    rivals "$(term podAntiAffinity noisy $HOST)" .
}

@test "a backfill keeps out of the zone of a reserved group that it repels" {
    zones x:8 x:2
    rivals . "$(term podAntiAffinity quiet zone)"
}

@test "a reserved group keeps its host port" {
    zones x:8
    port='.containers[0].ports = [{containerPort: 80, hostPort: 80}]'
    rivals "$port" "$port"
}

@test "a reserved group keeps a claim that only one pod may use" {
    zones x:8 y:2
    object v1 PersistentVolumeClaim data '{accessModes: ["ReadWriteOncePod"], volumeName: "pv"}' \
        '.status.phase = "Bound"' >claim.json
    object v1 PersistentVolume pv '{}' 'del(.metadata.namespace)' | cat - claim.json | list | at 0 rm-load
    claim='.volumes = [{name: "data", persistentVolumeClaim: {claimName: "data"}}]'
    rivals "$claim" "$claim"
}

@test "two reservations that repel each other follow one another" {
    zones x:8
    { app one red 1 3 "$(term podAntiAffinity blue $HOST)" && app two blue 1 3; } |
        at 0 rm-match --reserve --duration 50
    same "$(standing)" "first=allocated default/one=reserved@100 default/two=reserved@150"
}

@test "a plan takes the bound pods of a group to leave at its end" {
    job noisy 1 1 '.spec.activeDeadlineSeconds = 100' >job.json
    { node a 8 && cat job.json && job_pod noisy noisy-0 a 1 '.metadata.labels.app = "noisy"'; } |
        list | at 0 rm-load
    at 0 rm-match job.json
    run -0 at 0 rm-match --reserve <(app quiet quiet 1 1 "$(term podAntiAffinity noisy $HOST)")
    same "$(field .start)" $((T0 + 100))
    rm-state check
}

@test "a reserved group meets no affinity before it has started" {
    zones x:8
    app db db 1 4 | at 0 rm-match --reserve --duration 100
    run -1 at 0 rm-match <(app web web 1 1 "$(term podAffinity db $HOST)")
    same "$(field '.reasons[0].code')" pod-affinity
}

@test "a backfill that a reserved spread would count goes to another zone, or waits" {
    zones x:8 y:1
    app web web 1 4 "$SPREAD" | at 0 rm-match --reserve --duration 100
    run -1 at 0 rm-match <(app fat web 1 2)
    same "$(field '.reasons[0] | .code, .key')" "queued default/web"
    run -0 at 0 rm-match <(app thin web 1 1)
    same "$(field '.placement[0].node')" b
    at 100 rm-cancel first
    at 100 rm-dispatch
    same "$(standing)" "default/web=allocated default/thin=allocated"
}

@test "a backfill's own spread counts the reserved members that it would overlap" {
    zones x:8 y:1
    app web web 1 4 | at 0 rm-match --reserve --duration 100
    app late web 1 1 "$SPREAD" >late.json
    same "$(at 0 rm-match --dry-run --duration 100 late.json | jq -r '.placement[0].node')" a
    same "$(at 0 rm-match --dry-run --duration 101 late.json | jq -r '.placement[0].node')" b
}

@test "a user's backfill leaves the slot that their reserved group needs" {
    for config in 'queue_policy: easy, limits: {user_running: 1}' \
        'queue_policy: conservative, default_queue: q, queues: {q: {limits: {user_running: 1}}}'; do
        rm -f "$RM_STATE"
        cluster 1 8 "{$config}"
        timed other 1 6 100 | at 0 rm-match --user bob
        { timed head 1 7 100 && timed long 1 1 101 && timed short 1 1 100; } >jobs.json
        run -0 at 0 rm-match --enqueue --user ana jobs.json
        same "$(field 'select(.status == "allocated").group')" short
        at 50 rm-dispatch
        has "$(standing)" "head=reserved@100"
        at 100 rm-cancel other short
        at 100 rm-dispatch
        has "$(standing)" "head=allocated"
    done
}

@test "a slot that is promised holds back no other user" {
    cluster 1 8 '{queue_policy: easy, queue_depth: 2, limits: {user_running: 1}}'
    timed other 1 6 100 | at 0 rm-match --user bob
    timed blocker 1 2 10 | at 0 rm-match --user dan
    { timed head 1 7 100 && timed long 1 1 500; } | at 0 rm-match --enqueue --user ana
    timed alike 1 1 500 | at 0 rm-match --enqueue --user cy
    at 10 rm-cancel blocker
    at 10 rm-dispatch
    same "$(standing)" "other=allocated head=reserved@100 long=pending alike=allocated"
    run -1 at 10 rm-grpcheck --user ana <(timed probe 1 1 500)
    same "$(field '.reasons[0] | .code, .key, .groups[0]')" "limit user_running head"
}

@test "a promised start allows for the user's other reservations" {
    cluster 2 4 'limits: {user_managers: 1}'
    timed other 2 4 100 | at 0 rm-match --user bob
    { timed m1 1 1 50 "$MANAGER" && timed m2 1 1 50 "$MANAGER" && timed plain 1 1 50; } |
        at 0 rm-match --reserve --user ana
    same "$(standing)" "other=allocated m1=reserved@100 m2=reserved@150 plain=reserved@100"
}

@test "a manager does not backfill where a reserved manager would then be unsafe" {
    cluster 1 8 'queue_policy: easy'
    timed other 1 4 100 | at 0 rm-match
    timed head 1 5 100 "$MANAGER" | at 0 rm-match --enqueue
    run -1 at 0 rm-match <(timed long 1 2 101 "$MANAGER" && timed short 1 2 100 "$MANAGER")
    same "$(field '.reasons[0].key // .status')" "head allocated"
    at 50 rm-dispatch
    same "$(standing)" "other=allocated head=reserved@100 short=allocated"
}

@test "a manager is promised a start at which it is safe" {
    cluster 1 8
    timed other 1 8 100 | at 0 rm-match
    { timed m1 1 4 50 "$MANAGER" && timed m2 1 4 50 "$MANAGER"; } | at 0 rm-match --reserve
    same "$(standing)" "other=allocated m1=reserved@100 m2=reserved@150"
}

@test "a reservation far back in its line moves off a drained node" {
    cluster 2 1 'queue_policy: conservative'
    timed first 2 1 100 | at 0 rm-match
    timed j 1 1 10 ".roles[0].selector = {\"$HOST\": \"n0\"}" |
        jq -c 'range(40) as $i | .group = "j\($i)"' | at 0 rm-match --enqueue
    timed last 1 1 10 | at 0 rm-match --enqueue
    rm-drain n1
    run -0 at 1 rm-dispatch
    same "$(field 'select(.group == "last") | .start, .placement[0].node')" "$((T0 + 110)) n0"
}
