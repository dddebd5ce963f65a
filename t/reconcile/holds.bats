#!/usr/bin/env bats
# Every hold ends: with its workload, its pod, or its window.
load ../lib/snapshots

# stateful NAME REPLICAS CORES
stateful() {
    job "$1" "$2" "$3" ".apiVersion = \"apps/v1\" | .kind = \"StatefulSet\" | .metadata.uid = \"uid-$1\"
        | .spec = {replicas: .spec.parallelism, template: .spec.template}"
}

# stateful_pod SET NAME NODE CORES [JQ]
stateful_pod() {
    pod "$2" "$3" "$4" ".metadata.ownerReferences = [{apiVersion: \"apps/v1\", kind: \"StatefulSet\",
        name: \"$1\", uid: \"uid-$1\", controller: true}] | ${5:-.}"
}

free_cores() {
    rm-list nodes | jq -s 'map(.free.cpu) | add'
}

@test "holds follow a workload that is scaled down, once it has had the grace period to be applied" {
    load_nodes
    stateful db 4 2 | place
    { stateful db 2 2; stateful_pod db db-0 a 2; } >smaller
    show 300 <smaller
    same "$(free_cores)" 8
    show 301 <smaller
    same "$(free_cores)" 12
    stateful db 0 2 | show 900
    same "$(listed .group) $(free_cores)" "default/db 16"
    rm-state check
}

@test "holds follow a workload that never had a pod, and come back for pods that wait" {
    load_nodes
    job one 4 2 | place
    live_job one 1 2 | show 900
    same "$(free_cores)" 14
    { live_job one 2 2; job_pod one one-0 "" 2; job_pod one one-1 "" 2; } | show 960
    same "$(free_cores)" 12
}

@test "a workload that is made again with smaller pods holds only what they ask for" {
    load_nodes
    job one 2 8 | place
    { live_job one 2 1; job_pod one one-0 "" 1; job_pod one one-1 "" 1; } | show 900
    same "$(free_cpu)" "a=7 b=7"
}

@test "a gang of bare pods gives up the members that were deleted before they ran" {
    load_nodes
    for name in z0 z1 z2; do pod "$name" "" 2 "$(in_gang ring)"; done | place
    pod z0 a 2 "$(in_gang ring)" | show 900
    same "$(free_cores)" 14
}

@test "a hold stays while the snapshot cannot tell how many pods its workload wants" {
    load_nodes
    { stateful db 2 2; request native 2 2; } | place
    { stateful_pod db db-0 a 2; job_pod native native-0 a 2; } | show 9000
    same "$(free_cores)" 8
}

@test "a namesake of a dead pod keeps nothing alive" {
    load_nodes
    for namesake in "stateful_pod z" pod; do
        for name in z-0 z-1; do pod "$name" "" 2 "$(in_gang ring)"; done | place
        run -0 show 900 < <($namesake z-0 a 1 '.metadata.uid = "another"')
        same "$(events) $(free_cores)" "purged:default/ring:never-started 15"
        rm "$RM_STATE"*
        load_nodes
    done
}

@test "a pod that is made again in its gang still belongs to it" {
    pod z-0 a 2 "$(in_gang ring)" | show 0
    run -0 show 60 < <(pod z-0 b 2 "$(in_gang ring) | .metadata.uid = \"another\"")
    same "$(events)" "moved:default/ring"
}

@test "a reservation that nobody claims lapses, but not while something overruns its room" {
    load_nodes
    request first 2 8 '.duration = 100' | place
    request later 2 8 '.duration = 100' | place --reserve
    { job_pod first first-0 a 8; job_pod first first-1 b 8; } | show 9000
    show 9060 </dev/null
    show 9300 </dev/null
    same "$(listed '"\(.group):\(.status)"')" "later:reserved"
    run -0 show 9301 </dev/null
    same "$(events)" "purged:later:never-started"
    request next 2 8 | at 9302 rm-match
}

@test "a reservation whose pods wait for it does not lapse, and neither does a place in a queue" {
    load_nodes
    echo '{queue_policy: conservative}' | rm-load --config -
    request first 2 8 '.duration = 100' | place
    job later 1 8 | place --reserve --duration 100
    request queued 1 8 '.duration = 100' | place --enqueue
    job_pod later later-0 "" 8 | show 9000
    same "$(listed '"\(.group):\(.status)"')" "default/later:reserved queued:reserved"
}

@test "--startup extends the grace period" {
    load_nodes
    request slow 1 4 '.duration = 3600' | place --startup 30m
    run -0 show 2100 </dev/null
    same "$(events)" ""
    run -0 show 2101 </dev/null
    same "$(events)" "purged:slow:never-started"
}

@test "finished groups never count toward --max-purge" {
    for name in one two three; do job_pod "$name" "$name-0" a 1; done | show 0
    run -0 show 60 --max-purge 1 < <(for name in one two; do live_job "$name" 1 1 "$(job_ended Complete 50)"; done)
    same "$(listed .group)" ""
}

@test "past --max-purge, groups go at that rate once they have been missing for the grace period" {
    for name in a b c d e; do job_pod "$name" "$name-0" a 1; done | show 0
    run -1 show 60 --max-purge 2 < <(job_pod a a-0 a 1)
    run -1 show 359 --max-purge 2 </dev/null
    same "$(rm-list | wc -l)" 5
    run -1 show 360 --max-purge 2 </dev/null
    same "$(listed .group)" "default/a default/d default/e"
    run -1 show 420 --max-purge 2 </dev/null
    run -0 show 480 --max-purge 2 </dev/null
    same "$(listed .group)" ""
}

@test "a group that comes back is missing afresh the next time" {
    { job_pod a a-0 a 1; job_pod b b-0 a 1; } >both
    show 0 <both
    run -1 show 60 --max-purge 1 </dev/null
    show 120 --max-purge 1 <both
    run -1 show 400 --max-purge 1 </dev/null
    same "$(rm-list | wc -l)" 2
}

@test "an idle CronJob holds nothing and is not overrun, and each run has a deadline of its own" {
    load_nodes
    job nightly 1 8 '.kind = "CronJob" | .spec = {jobTemplate: {spec: (.spec + {activeDeadlineSeconds: 600})}}' >cron
    place cron
    show 7200 <cron
    same "$(listed '[.overrun, .end]') $(free_cores)" "[null,null] 16"
    { jq -c '.status.active = [{}]' cron; job_pod nightly-29453760 p a 8 "$(came_up 86400)"; } | show 86430
    same "$(listed .end)" $((T0 + 87000))
    rm-state check
}

@test "a hold for a lost pod gives way to a pod that has taken its room, and no more of it than must" {
    { live_job j 4 2; job_pod j j-0 a 2; } >rest
    { cat rest; for name in j-1 j-2 j-3; do job_pod j "$name" a 2; done; } | show 0
    for time in 60 120; do
        run -0 show "$time" < <(cat rest; pod other a 2)
        same "$(events)|$(listed '[.placement[].count] | add') $(free_cpu)" "|3 a=0 b=8"
    done
    rm-state check
}

@test "the group of a service's pod that was bound alone goes with that pod, while its siblings run on" {
    local ours='.spec.schedulerName = "resmatch" | .metadata.labels["pod-template-hash"] = "5d8"
        | .metadata.ownerReferences =
            [{apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-5d8", uid: "r", controller: true}]'
    load_nodes
    { pod w0 "" 8 "$ours" && pod w1 "" 8 "$ours"; } | list | at 0 rm-match -o bindings
    { pod w0 a 8 "$ours" && pod w1 b 8 "$ours"; } | show 10
    run -0 show 20 < <(pod w1 b 8 "$ours")
    same "$(events)" purged:default/w0:gone
    same "$(listed .group) $(free_cpu)" "default/w1 a=8 b=0"
}

@test "a pod that was bound alone is not followed by a namesake whose workload is placed whole" {
    local ours='.spec.schedulerName = "resmatch" | .metadata.ownerReferences =
        [{apiVersion: "apps/v1", kind: "StatefulSet", name: "s", uid: "s", controller: true}]'
    load_nodes
    pod s-0 "" 4 "$ours" | list | at 0 rm-match -o bindings
    job s 1 4 '.apiVersion = "apps/v1" | .kind = "StatefulSet" | .spec |= {replicas: 1, template}' >set.json
    place set.json
    { cat set.json && pod s-0 a 4 "$ours"' | .metadata.uid = "again"'; } | show 400
    same "$(listed .group) $(free_cpu)" "default/s a=4 b=8"
}
