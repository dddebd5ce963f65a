#!/usr/bin/env bats
# rm-list: choosing, sorting and summing, and the pods that wait.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/snapshots

gpu_node() {
    node "$1" 8 ".metadata.labels += {pool: \"gpu\", \"example.com/zone\": \"$2\"}
        | .status.allocatable[\"nvidia.com/gpu\"] = \"4\""
}

gpu_pod() {
    pod "$1" "$2" "$3" ".spec.containers[0].resources.requests[\"nvidia.com/gpu\"] = \"$4\""
}

pools() {
    {
        gpu_node g1 east && gpu_node g2 west && gpu_node g10 west
        node c1 4 '.metadata.labels.pool = "cpu"' && node x 2
        gpu_pod p g1 6 1 && gpu_pod q g2 1 2 && system_pod
    } | list
}

nodes() {
    rm-list nodes "$@" | jq -r .node | xargs
}

names() {
    rm-list "$@" | jq -r .group | xargs
}

created() {
    echo ".metadata.creationTimestamp = $(stamp "$1")"
}

@test "--cluster shows what a state of that snapshot would, and makes none" {
    pools >cluster
    rm-load -s other cluster
    for listing in nodes queues summary; do
        same "$(rm-list --cluster - "$listing" <cluster)" "$(rm-list -s other "$listing")"
    done
    same "$(nodes --cluster cluster --config <(echo 'queues: {q: {requires: [pool=cpu]}}') --queue q)" c1
    [ ! -e "$RM_STATE" ]
    run -2 rm-list --cluster cluster history
}

@test "--cluster warns where pods may be missing, unless the list is whole" {
    { node a 8 && pod p a 1; } | list >cluster
    run -0 --separate-stderr rm-list --cluster cluster nodes
    has "$stderr" "rm-list: warning: snapshot"
    run -0 --separate-stderr rm-list --cluster cluster --whole nodes
    same "$stderr" ""
}

@test "-l takes kubectl's selectors" {
    pools | rm-load
    same "$(nodes -l pool=cpu) / $(nodes -l pool==cpu) / $(nodes -l pool!=gpu)" "c1 / c1 / c1 x"
    same "$(nodes -l 'pool in (cpu, none)') / $(nodes -l 'pool notin (cpu,gpu)')" "c1 / x"
    same "$(nodes -l '!pool') / $(nodes -l 'pool,example.com/zone!=west')" "x / c1 g1"
    same "$(nodes -l '') / $(nodes -l pool=none)" "$(nodes) / "
    same "$(rm-list summary -l pool=cpu | jq -r .hostlist)" c1
    run -2 rm-list nodes -l 'pool in cpu'
    has "$output" "expected '('"
}

@test "a node's record has its labels, and -L makes columns of them" {
    pools | rm-load
    same "$(rm-list nodes -l pool=cpu | jq -c .labels)" '{"kubernetes.io/hostname":"c1","pool":"cpu"}'
    run -0 rm-list nodes -o table -L pool,example.com/zone -L pool -l 'pool,example.com/zone!=west'
    same "$(awk '{print $(NF - 1), $NF}' <<<"$output" | xargs)" "POOL ZONE cpu - gpu east"
    run -2 rm-list nodes -L pool=gpu
    run -2 rm-list nodes -L pool,
}

@test "--sort-by orders numbers and names, keeps ties, and refuses an unknown field" {
    pools | rm-load
    same "$(nodes --sort-by .node)" "c1 g1 g2 g10 x"
    same "$(nodes --sort-by '{.free.cpu}')" "g1 x c1 g2 g10"
    same "$(nodes --sort-by=-free.cpu)" "g10 g2 c1 g1 x"
    for path in .free.nvidia.com/gpu '.free.nvidia\.com/gpu' '.free["nvidia.com/gpu"]'; do
        same "$(nodes --sort-by "$path")" "c1 x g2 g1 g10"
    done
    run -2 rm-list nodes --sort-by .free.cpus
    same "$output" "rm-list: --sort-by: no record has the field '.free.cpus'"
    run -0 rm-list --sort-by .user
}

@test "summary --by gives use, its share and the largest free, and a down node has nothing free" {
    pools | rm-load
    rm-drain g10
    run -0 rm-list summary --by pool
    same "$(field '[.labels.pool, .nodes, .down]')" '["cpu",1,0] ["gpu",3,1] [null,1,0]'
    same "$(field 'select(.down > 0) | [.capacity, .used, .share, .free, .largest_free]
        | map(.cpu), map(.["nvidia.com/gpu"])')" "[24,7,0.292,9,7] [12,3,0.25,5,3]"
    run -0 rm-list summary --by pool,example.com/zone -l pool=gpu -o table
    has "$(tr -s ' ' <<<"${lines[1]}")" \
        "gpu east 1 0 6/8 (75%) 0/64Gi (0%) nvidia.com/gpu 1/4 (25%) cpu 2, memory 64Gi, nvidia.com/gpu 3"
    same "$(rm-list summary | jq -r '.largest_free.cpu' | xargs)" "7 null null"
    run -2 rm-list nodes --by pool
}

@test "-n, --user, --queue and -l choose groups, in the counts and the history too" {
    pools | rm-load
    job train 1 3 '.metadata.namespace = "ml" | .spec.template.spec.nodeSelector.pool = "cpu"' |
        rm-match --group renamed --user ana --queue fast
    request ml/native 1 5 | rm-match --user bo --queue fast
    request mlx/other 1 1 '.roles[0].selector.pool = "gpu"' | rm-match --user ana
    same "$(names -n ml) / $(names --user ana)" "renamed ml/native / renamed mlx/other"
    same "$(names --queue fast --user bo) / $(names -l pool=cpu)" "ml/native / renamed"
    same "$(rm-list queues --queue fast --user ana | jq -c '[.queue, .running]')" '["fast",1]'
    rm-cancel renamed ml/native mlx/other
    same "$(names history -n ml) / $(names history --user bo)" "renamed ml/native / ml/native"
}

@test "--queue chooses a configured queue's nodes, and --tree shows whole families" {
    pools | rm-load --config <(echo 'queues: {all: {}, cpu: {requires: [pool=cpu]}}') -
    same "$(rm-list summary --queue cpu | jq -c '[.queue, .hostlist]')" '["cpu","c1"]'
    run -2 rm-list nodes --queue typo
    { request root 1 1 && request alone 1 1; } | rm-match --queue all
    request child 1 1 | rm-match --queue cpu --parent root
    same "$(names --tree --queue cpu)" "root child"
}

@test "a workload whose pods wait is pending, in its queue, until they are bound" {
    {
        live_job train 2 8 '.metadata.labels["kueue.x-k8s.io/queue-name"] = "batch"'
        job_pod train t0 "" 8 "$(created 20)"
        job_pod train t1 "" 8 "$(created 10)"
        pod bare "" 1 "$(created 30)"
        pod failed "" 1 "$(pod_ended Failed 5)"
    } | snapshot >cluster
    run -0 at 60 rm-list --cluster cluster
    same "$(field "[.group, .status, .queue, .pending_pods, .submitted - $T0]")" \
        '["default/train","pending","batch",2,10] ["default/bare","pending",null,1,30]'
    at 60 rm-reconcile cluster
    same "$(rm-list --waiting) / $(rm-list)" "$output / "
    same "$(names --waiting --queue batch) / $(names --waiting -n other)" "default/train / "
    run -0 rm-list queues
    same "$(field "[.queue, .pending, .pending_pods, .waiting_since - $T0]")" '[null,1,1,30] ["batch",1,2,10]'
    rm-state dump | rm-state restore -s copy
    same "$(rm-list -s copy queues)" "$output"

    { live_job train 2 8 && job_pod train t0 a 8 && job_pod train t1 "" 8; } | show 120
    run -0 rm-list --waiting
    same "$(field '[.group, .status, .pending_pods]')" '["default/train","allocated",1]'
    job_pod train t1 b 8 | at 130 rm-load
    same "$(rm-list queues | jq -c '[.pending, .pending_pods]')" '[0,null]'
}

@test "a workload that gets a group after the snapshot is counted once" {
    { live_job train 1 8 && job_pod train t0 "" 8; } | show 0
    live_job train 1 8 | place --group renamed
    run -0 rm-list --waiting
    same "$(field '[.group, .status, .pending_pods]')" '["renamed","allocated",1]'
}

@test "input that is older, or of another namespace, leaves the waiting pods as they are" {
    pod bare "" 1 | show 100
    pod other a 1 '.metadata.namespace = "ml"' | list | at 110 rm-load
    pod earlier "" 1 | snapshot | at 50 rm-load
    pod bare "" 1 | show 200
    same "$(rm-list --waiting | jq -c "[.group, .submitted - $T0]")" '["default/bare",100]'
    pod earlier "" 1 | snapshot | at 50 rm-load
    same "$(names --waiting)" default/bare
}
