#!/usr/bin/env bats
# rm-reconcile: the snapshot table, row by row, and how pods are tied to groups and counted.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/snapshots

running() {
    live_job "$1" 1 "$3"
    job_pod "$1" "$1-0" "$2" "$3"
}

@test "a Job that was deleted and never cancelled is purged by name, and the next one fits" {
    load_nodes
    { job one 1 8; job two 1 8; } | place
    run -0 show 10 < <(running one a 8; running two b 8)
    same "$output" ""
    run -1 at 20 rm-match <(job three 1 8)
    same "$(field .status)" busy

    run -0 show 30 < <(running two b 8)
    same "$(field '[.event, .group, .id, .reason]')" '["purged","default/one",1,"gone"]'
    same "$(listed .group)" default/two
    run -0 at 40 rm-match <(job three 1 8)
}

@test "a lost state is rebuilt by one snapshot, with the same names and free amounts" {
    { pod r0 a 3 "$(in_gang ring)"; pod r1 b 2 "$(in_gang ring)"; } >pods
    show 10 <pods
    same "$(free_cpu)" "a=5 b=6"
    rm "$RM_STATE"*
    run -0 show 20 <pods
    same "$(events)" adopted:default/ring
    same "$(free_cpu)" "a=5 b=6"
    run -0 rm-cancel default/ring
    same "$(field '[.event, .still_running]')" '["cancelled",2]'
}

@test "another scheduler's pod, a finished pod and our own moved pod each count once" {
    load_nodes
    job ours 1 4 | place
    same "$(free_cpu)" "a=4 b=8"
    { pod theirs a 1500m; pod over a 3 "$(pod_ended Succeeded 5)"; running ours b 4; } >pods
    run -0 show 10 <pods
    same "$(events)" moved:default/ours
    same "$(free_cpu)" "a=6.5 b=4"
    same "$(listed .placement[].node)" b
    run -0 show 20 <pods
    same "$output" ""
    same "$(free_cpu)" "a=6.5 b=4"
}

@test "a bare pod and a Deployment's pod count as usage, and are not adopted" {
    run -0 show 0 < <(pod bare a 1; pod web-5d4f-x b 2 '.metadata.labels["pod-template-hash"] = "5d4f"
        | .metadata.ownerReferences = [{apiVersion: "apps/v1", kind: "ReplicaSet",
                                        name: "web-5d4f", uid: "rs", controller: true}]')
    same "$output" ""
    same "$(free_cpu)" "a=7 b=6"
    same "$(listed .group)" ""
}

@test "a terminating pod still counts, and keeps its group" {
    load_nodes
    job one 1 4 | place
    run -0 show 900 < <(job_pod one one-0 a 4 ".metadata.deletionTimestamp = $(stamp 890)")
    same "$output" ""
    same "$(free_cpu)" "a=4 b=8"
}

@test "an adopted group takes its workload's deadline, user and queue, and its first request" {
    local filter='.spec.activeDeadlineSeconds = 600 | .metadata.annotations["resmatch/user"] = "ana"
        | .metadata.annotations["resmatch/queue"] = "batch"'
    show 100 < <(live_job one 1 4 "$filter | .status.startTime = $(stamp 40)"; job_pod one one-0 b 4)
    same "$(listed '[.user, .queue, .start, .end, .adopted]')" \
        "[\"ana\",\"batch\",$((T0 + 40)),$((T0 + 640)),true]"
    run -0 at 110 rm-match <(job one 1 4 "$filter")
    same "$(field '[.id, .existing, .placement[0].node]')" '[1,true,"b"]'
    same "$(free_cpu)" "a=8 b=4"
}

@test "a workload whose name another kind holds is adopted with its kind" {
    load_nodes
    pod twin "" 1 | place
    run -0 show 10 < <(pod twin a 1; running twin b 2)
    same "$(events)" adopted:default/twin:job
    same "$(free_cpu)" "a=7 b=6"
}

@test "pods are recognised whatever the group is called and whatever labels a webhook adds" {
    load_nodes
    job one 2 3 | place --group mine
    run -0 show 10 < <(job_pod one one-0 a 3 "$(in_gang fluence-group-default-one)"
        job_pod one one-1 a 3 "$(in_gang fluence-group-default-one)")
    same "$output" ""
    same "$(listed .group)" mine
    same "$(free_cpu)" "a=2 b=8"
}

@test "a native request is recognised by its name, with or without the namespace" {
    load_nodes
    { request default/one 1 2; request two 1 2; request ring 1 2; } | place
    run -0 show 900 < <(running one a 2; running two a 2; pod r0 a 2 "$(in_gang ring)")
    same "$output" ""
    same "$(free_cpu)" "a=2 b=8"
    run -0 show 910 < <(running two a 2)
    same "$(events)" "purged:default/one:gone purged:ring:gone"
}

@test "a MiniCluster is recognised by the pods of the Job that has its name" {
    load_nodes
    echo '{"apiVersion": "flux-framework.org/v1alpha2", "kind": "MiniCluster",
           "metadata": {"name": "lammps"}, "spec": {"size": 2, "deadlineSeconds": 600,
           "containers": [{"image": "lammps", "resources": {"requests": {"cpu": 2}}}]}}' | place
    for time in 10 400; do
        run -0 show "$time" < <(job_pod lammps lammps-0 a 2; job_pod lammps lammps-1 a 2)
        same "$output" ""
        same "$(free_cpu)" "a=4 b=8"
    done
    same "$(listed '"\(.group):\(.end)"')" "default/lammps:$((T0 + 600))"
    run -0 show 500 </dev/null
    same "$(events)" purged:default/lammps:gone
}

@test "each group of a LeaderWorkerSet is a group of its own" {
    member() {
        pod "serve-$1-$2" "$3" 1 ".metadata.labels = ({name: \"serve\", \"group-index\": \"$1\",
            \"worker-index\": \"$2\"} | with_entries(.key |= \"leaderworkerset.sigs.k8s.io/\" + .))
            | .metadata.ownerReferences = [{apiVersion: \"apps/v1\", kind: \"StatefulSet\",
                                            name: \"serve-$1\", uid: \"s$1\", controller: true}]"
    }
    run -0 show 0 < <(member 0 0 a; member 0 1 a)
    same "$(field .event)" adopted
    run -0 show 10 < <(member 1 0 b; member 0 0 a; member 1 1 b; member 0 1 a)
    same "$(field '[.event, .nodes]')" '["adopted",["b"]]'
    run -0 show 20 < <(member 1 0 b; member 1 1 b)
    same "$(field '[.event, .id]')" '["purged",1]'
}

@test "a new object with the same name is followed, with a deadline of its own" {
    load_nodes
    job one 1 4 '.spec.activeDeadlineSeconds = 600' | place
    show 10 < <(live_job one 1 4 '.spec.activeDeadlineSeconds = 600'; job_pod one one-0 a 4)
    {
        live_job one 1 4 ".metadata.uid = \"new\" | .spec.activeDeadlineSeconds = 900
            | .status.startTime = $(stamp 500)"
        job_pod one one-1 a 4 '.metadata.ownerReferences[0].uid = "new"'
    } >again
    run -0 show 510 <again
    same "$(events)" moved:default/one
    same "$(listed '[.end, .workloads[0].uid]')" "[$((T0 + 1400)),\"new\"]"
    run -0 show 520 <again
    same "$output" ""
}

@test "unbound pods, or a workload that is neither finished nor suspended, keep a group" {
    load_nodes
    { job one 1 4; job two 1 4; } | place
    run -0 show 9000 < <(job_pod one one-0 "" 4; live_job two 1 4)
    same "$output" ""
    same "$(free_cpu)" "a=0 b=8"
}

@test "a snapshot from before the allocation keeps it, whatever the grace" {
    load_nodes
    job one 1 4 | at 100 rm-match
    run -0 show 200 --as-of $((T0 + 99)) --grace 0 </dev/null
    same "$output" ""
    same "$(listed .group)" default/one
}

@test "a finished workload is purged at once, with its outcome" {
    load_nodes
    { job good 1 4; job bad 1 4; } | place
    run -0 show 20 < <(live_job good 1 4 "$(job_ended Complete 10)"
        live_job bad 1 4 "$(job_ended Failed 10)")
    same "$(field '[.group, .reason, .outcome] | join(":")')" \
        "default/good:finished:completed default/bad:finished:failed"
    same "$(free_cpu)" "a=8 b=8"
}

@test "ownerless pods give an outcome, and pods with an owner do not" {
    load_nodes
    { request default/good 2 1; request default/bad 2 1; job owned 1 1; } | place
    run -0 show 20 < <(
        pod g0 a 1 "$(in_gang good) | $(pod_ended Succeeded 10)"
        pod g1 a 1 "$(in_gang good) | $(pod_ended Succeeded 10)"
        pod b0 a 1 "$(in_gang bad) | $(pod_ended Failed 10)"
        pod b1 a 1 "$(in_gang bad) | $(pod_ended Succeeded 10)"
        job_pod owned owned-0 a 1 "$(pod_ended Succeeded 10)"
    )
    same "$(field .outcome)" "completed failed null"
}

@test "an outcome that a later snapshot shows lets the dependants go on" {
    load_nodes
    job first 1 1 | place
    request next 1 1 '.after = ["default/first"]' | place --enqueue
    show 20 < <(job_pod first first-0 a 1 "$(pod_ended Succeeded 10)")
    run -0 at 25 rm-dispatch
    same "$output" ""
    run -0 show 30 < <(live_job first 1 1 "$(job_ended Complete 10)")
    same "$(field '[.event, .outcome]')" '["settled","completed"]'
    run -0 at 35 rm-dispatch
    same "$(field '[.group, .status]')" '["next","allocated"]'
}

@test "a Job with a completion time has completed, with no condition too" {
    load_nodes
    job one 1 8 | place
    run -0 show 30 < <(live_job one 1 8 ".status.completionTime = $(stamp 20)")
    same "$(events) $(field .outcome)" "purged:default/one:finished completed"
}

@test "a run that finished before the allocation was made is not this one" {
    load_nodes
    job one 1 4 | at 100 rm-match
    { live_job one 1 4 "$(job_ended Complete 50)"; job_pod one one-0 a 4 "$(pod_ended Succeeded 50)"; } >old
    run -0 show 110 <old
    same "$output" ""
    same "$(free_cpu)" "a=4 b=8"
    run -0 show 401 <old
    same "$(events)" purged:default/one:never-started
}

@test "a suspended Job is purged once its pods have gone" {
    load_nodes
    job one 1 4 | place
    run -0 show 10 < <(live_job one 1 4 '.spec.suspend = true'; job_pod one one-0 a 4)
    same "$output" ""
    run -0 show 20 < <(live_job one 1 4 '.spec.suspend = true')
    same "$(events)" purged:default/one:suspended
}

@test "a group that never ran is purged only after the grace period" {
    load_nodes
    job one 1 4 | place
    run -0 show 300 </dev/null
    same "$output" ""
    run -0 show 301 --grace 1h </dev/null
    same "$output" ""
    run -0 show 301 </dev/null
    same "$(events)" purged:default/one:never-started
}

@test "pending and reserved groups are kept, unless their workload was seen and is now gone" {
    load_nodes
    job full 2 8 '.spec.activeDeadlineSeconds = 9000' | place
    job booked 1 8 '.spec.activeDeadlineSeconds = 60' | place --reserve
    { job seen 1 8; job unseen 1 8; } | place --enqueue
    run -0 show 1000 < <(live_job full 2 8; live_job seen 1 8 '.spec.suspend = true')
    same "$output" ""
    run -0 show 2000 < <(live_job full 2 8)
    same "$(events)" purged:default/seen:gone
    same "$(listed .group)" "default/full default/booked default/unseen"
}

@test "a pending group whose pods run anyway becomes allocated" {
    load_nodes
    job first 1 1 | place
    job eager 1 2 '.metadata.annotations["resmatch/after"] = "default/first"' | place --enqueue
    run -0 show 10 < <(running eager b 2)
    same "$(events)" moved:default/eager
    same "$(listed .status)" "allocated allocated"
    same "$(free_cpu)" "a=7 b=6"
    rm-cancel default/first
    same "$(listed .group)" default/eager
    rm-state check
}

@test "members with no pod yet stay held beside those that have one" {
    load_nodes
    job one 4 4 | place
    show 9000 < <(live_job one 4 4; job_pod one one-0 a 4)
    same "$(free_cpu)" "a=0 b=0"
    rm-state check
}

@test "a member that lost its pod is held for the grace period under an active owner" {
    load_nodes
    job one 2 8 | place
    { live_job one 2 8; job_pod one one-0 a 8; } >rest
    show 10 < <(cat rest; job_pod one one-1 b 8)
    show 100 <rest
    show 399 <rest
    same "$(free_cpu)" "a=0 b=0"
    show 400 <rest
    same "$(free_cpu)" "a=0 b=8"
}

@test "a member that lost its pod is held while an unbound pod waits for it" {
    pod r0 a 8 "$(in_gang ring)" >rest
    show 10 < <(cat rest; pod r1 b 8 "$(in_gang ring)")
    show 9000 < <(cat rest; pod r2 "" 8 "$(in_gang ring)")
    show 19000 < <(cat rest; pod r2 "" 8 "$(in_gang ring)")
    same "$(free_cpu)" "a=0 b=0"
    show 19001 <rest
    same "$(free_cpu)" "a=0 b=8"
    show 19002 < <(cat rest; pod r3 "" 8 "$(in_gang ring)"; pod r4 "" 8 "$(in_gang ring)")
    same "$(free_cpu)" "a=0 b=0"
    rm-state check
}

@test "a pod that came and finished between two snapshots frees its member, and only that one" {
    load_nodes
    request default/ring 3 4 | place
    { pod r0 a 4 "$(in_gang ring)"; pod r1 b 4 "$(in_gang ring) | $(pod_ended Succeeded 5)"; } >pods
    show 10 <pods
    same "$(free_cpu)" "a=0 b=8"
    show 20 <pods
    same "$(free_cpu)" "a=0 b=8"
}

@test "a pod counts by its own amounts, and frees no hold of another role" {
    load_nodes
    echo '{"group": "default/mix", "roles": [{"name": "leader", "count": 1, "resources": {"cpu": 6}},
           {"name": "worker", "count": 1, "resources": {"cpu": 1}}]}' | place
    show 10 < <(pod w a 1 "$(in_gang mix)")
    same "$(free_cpu)" "a=1 b=8"
    show 20 < <(pod w a 1 "$(in_gang mix)"; pod l a 6500m "$(in_gang mix)")
    same "$(free_cpu)" "a=0.5 b=8"
}

@test "a group whose node has gone is degraded, and the rest stays held" {
    load_nodes
    job one 2 8 | place
    { node a 8; system_pod; } | list >smaller.json
    run -0 at 10 rm-reconcile smaller.json
    same "$(field '[.event, .group, .nodes]')" '["degraded","default/one",["b"]]'
    same "$(free_cpu)" "a=0"
    same "$(listed .degraded)" true
    show 20 </dev/null
    same "$(free_cpu)" "a=0 b=0"
    same "$(listed .degraded)" null
}

@test "a node with more in use than it has is overcommitted, and has nothing free" {
    load_nodes
    job one 1 6 | place
    run -0 show 10 < <(pod theirs a 4)
    same "$(field '[.event, .node, .resources]')" '["overcommitted","a",["cpu"]]'
    same "$(free_cpu)" "a=0 b=8"
}

@test "input with no nodes leaves the nodes alone" {
    load_nodes
    pod theirs b 1 | list | at 10 rm-reconcile
    same "$(free_cpu)" "a=8 b=7"
}

@test "a live replica count does not outlive its workload" {
    local web='{apiVersion: "apps/v1", kind: "Deployment", metadata, spec: {template: .spec.template}}'
    show 0 < <(job web 1 8 "$web | .spec.replicas = 3")
    run -1 rm-grpcheck <(job web 1 8 "$web")
    show 10 </dev/null
    run -0 rm-grpcheck <(job web 1 8 "$web")
    same "$(field .replaces)" null
}

@test "facts of a kind that a snapshot does not list stay, and those that it lacks go" {
    limit_range() {
        jq -nc --arg ns "$1" '{apiVersion: "v1", kind: "LimitRange", metadata: {name: "l", namespace: $ns},
            spec: {limits: [{type: "Container", defaultRequest: {cpu: "9"}}]}}'
    }
    job plain 1 1 'del(.spec.template.spec.containers[0].resources)' >plain.json
    show 0 < <(limit_range default)
    show 10 </dev/null
    run -1 rm-grpcheck plain.json
    show 20 < <(limit_range other)
    run -0 rm-grpcheck plain.json
}

@test "a deadline gives the end, time alone frees nothing, and no deadline is no limit" {
    load_nodes
    { job timed 1 8 '.spec.activeDeadlineSeconds = 7200'; job open 1 8; } | place
    same "$(listed .end)" "$((T0 + 7200)) null"
    run -0 show 86400 < <(job_pod timed t0 a 8 "$(came_up 1)"; job_pod open o0 b 8)
    same "$output" ""
    run -0 at 86400 rm-list
    same "$(field .overrun)" "true null"
    same "$(free_cpu)" "a=0 b=0"
}

slow_gang() {
    live_job slow 2 1 ".spec.activeDeadlineSeconds = $1 | .status.startTime = $(stamp 20)"
    job_pod slow slow-0 a 1 "$(came_up 30)"
    job_pod slow slow-1 a 1 "${2:-$(came_up 420)}"
}

@test "start-up is measured and warned of, and applying suggested_deadline does not raise it" {
    load_nodes
    job slow 2 1 '.spec.activeDeadlineSeconds = 600' | place
    run -0 --separate-stderr show 100 < <(slow_gang 600 '.status.phase = "Pending"')
    same "$stderr" ""
    run -0 --separate-stderr show 330 < <(slow_gang 600 '.status.phase = "Pending"')
    has "$stderr" "default/slow: start-up has used 310 s of the 600 s deadline so far"
    same "$(listed '[.ready, .end]')" "[null,$((T0 + 620))]"

    run -0 --separate-stderr show 430 < <(slow_gang 600)
    has "$stderr" "default/slow: start-up used 400 s of the 600 s deadline"
    same "$(listed '[.ready, .waited, .suggested_deadline]')" "[$((T0 + 420)),400,1000]"
    run -0 --separate-stderr show 440 < <(slow_gang 1000)
    same "$stderr" ""
    same "$(listed '[.waited, .suggested_deadline, .end]')" "[400,1000,$((T0 + 1020))]"
}

@test "--startup lengthens the hold, before and after the pods are seen" {
    load_nodes
    job slow 2 1 '.spec.activeDeadlineSeconds = 600' | place --startup 5m
    same "$(listed '[.end, .suggested_deadline]')" "[$((T0 + 900)),900]"
    show 100 < <(slow_gang 600 '.status.phase = "Pending"')
    same "$(listed .end)" $((T0 + 920))
    show 110 < <(slow_gang 900 '.status.phase = "Pending"')
    same "$(listed '[.end, .suggested_deadline]')" "[$((T0 + 920)),900]"
}

@test "pods that do not say when they came up give no start-up time" {
    run -0 --separate-stderr show 500 < <(live_job slow 1 1 ".spec.activeDeadlineSeconds = 600
        | .status.startTime = $(stamp 20)"; job_pod slow slow-0 a 1)
    same "$stderr" ""
    same "$(listed '[.ready, .end]')" "[null,$((T0 + 620))]"
}

@test "a pod that is replaced later does not lengthen the start-up" {
    load_nodes
    job slow 2 1 '.spec.activeDeadlineSeconds = 600' | place
    show 50 < <(slow_gang 600 "$(came_up 40)")
    show 500 < <(slow_gang 600)
    same "$(listed .waited)" 20
}

@test "a deadline that is added or removed is followed, but never over --duration" {
    load_nodes
    job free 1 1 | place
    job fixed 1 1 | place --duration 1h
    show 10 < <(live_job free 1 1 '.spec.activeDeadlineSeconds = 60'
        live_job fixed 1 1 ".spec.activeDeadlineSeconds = 60 | .status.startTime = $(stamp 5)")
    same "$(listed .end)" "$((T0 + 60)) $((T0 + 3600))"
    show 20 < <(live_job free 1 1; live_job fixed 1 1)
    same "$(listed .end)" "null $((T0 + 3600))"
}

@test "limits.duration stands in while a workload has no deadline of its own" {
    load_nodes
    rm-load --config <(echo 'limits: {duration: 1h}')
    job gains 1 1 | place
    job loses 1 1 '.spec.activeDeadlineSeconds = 60' | place
    show 10 < <(live_job gains 1 1 ".spec.activeDeadlineSeconds = 90 | .status.startTime = $(stamp 5)"
        live_job loses 1 1
        live_job adopted 1 1 '.spec.activeDeadlineSeconds = 60'
        job_pod adopted adopted-0 b 1)
    same "$(listed .end)" "$((T0 + 95)) $((T0 + 3600)) $((T0 + 70))"
    same "$(listed .duration_from)" \
        "spec.activeDeadlineSeconds limits.duration spec.activeDeadlineSeconds"
    show 20 < <(live_job gains 1 1; live_job loses 1 1; live_job adopted 1 1)
    same "$(listed .end)" "$((T0 + 3600)) $((T0 + 3600)) null"
}

@test "a bare pod's deadline runs from when its kubelet took it" {
    load_nodes
    pod solo "" 1 '.spec.activeDeadlineSeconds = 600' | place
    show 60 < <(pod solo a 1 ".spec.activeDeadlineSeconds = 600 | .status.startTime = $(stamp 50)")
    same "$(listed .end)" $((T0 + 650))
}

@test "a CronJob holds nothing between its runs" {
    job nightly 1 8 '.kind = "CronJob" | .spec = {jobTemplate: {spec: .spec}}' >cron.json
    { jq '.status.active = [{}]' cron.json && job_pod nightly-29453760 p a 8; } | show 10
    same "$(free_cpu)" "a=0 b=8"
    { jq '.status = {}' cron.json && job_pod nightly-29453760 p a 8 "$(pod_ended Succeeded 20)"; } | show 30
    same "$(free_cpu)" "a=8 b=8"
}

@test "a CronJob with an active run keeps its room while a pod is made again" {
    job nightly 1 8 '.kind = "CronJob" | .spec = {jobTemplate: {spec: .spec}} | .status.active = [{}]' >cron.json
    { cat cron.json && job_pod nightly-29453760 p a 8; } | show 10
    { cat cron.json && job_pod nightly-29453760 p a 8 "$(pod_ended Failed 20)"; } | show 30
    same "$(free_cpu)" "a=0 b=8"
}
