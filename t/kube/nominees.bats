#!/usr/bin/env bats
# Pods that kube-scheduler has nominated a node for.

load ../lib/binding

# nominee NAME NODE CORES PRIORITY [JQ]
nominee() {
    pod "$1" "" "$3" ".status.nominatedNodeName = \"$2\" | .spec.priority = $4 | ${5:-.}"
}

# show SECONDS: reconciles the node a, a pod that takes nothing, and the objects on stdin.
show() {
    { node a 4 && pod dns a 0 && cat; } | list | at "$1" rm-reconcile
}

@test "a nominee's room goes to no pod of its priority or a lower one" {
    for case in 0: 10: 11:p=a; do
        rm -f "$RM_STATE"
        load_nodes 4
        same "$({ nominee vip a 4 10 && waiting p 1 ".spec.priority = ${case%:*}"; } | bind_pods)" "${case#*:}"
        rm-state check
    done
}

@test "what a nominee leaves is bound, and its own pod has the nominated node" {
    load_nodes 4 4
    same "$({ nominee vip b 3 0 "$OURS" && waiting x 4 && waiting y 1 && waiting z 1; } | bind_pods)" "vip=b x=a y=b"
    rm-state check
}

@test "a loaded nominee counts for every way to ask, and overcommits nothing" {
    same "$({ nominee vip a 4 10 && pod victim a 2 '.metadata.deletionTimestamp = "2026-01-01T00:00:00Z"'; } | show 0)" ""
    run -1 rm-grpcheck --copies --candidates <(request r 1 1)
    same "$(field '[.status, .copies, .candidates.worker, .start]')" '["busy",0,[],null]'
    run -1 rm-match <(request r 1 1)
    run -1 rm-match --together <(request r 1 1 && request s 1 1)
    run -0 rm-grpcheck --priority 11 <(request r 1 1)
    request r 1 1 | rm-match --enqueue
    rm-dispatch
    same "$(rm-list | jq -r 'select(.status == "allocated").group')" ""
    same "$(waiting p 1 | bind_pods)" ""
    rm-state dump >state.jsonl
    rm-state restore --state copy <state.jsonl
    run -1 rm-grpcheck --state copy <(request s 1 1)
    run -1 rm-grpcheck --cluster <({ node a 4 && nominee vip a 4 10; } | list) <(request s 1 1)
}

@test "a nomination ends when its pod is bound, gone, deleted or nominated no more" {
    for after in 'pod vip a 1' true 'pod vip "" 4' \
        "nominee vip a 4 10 '.metadata.deletionTimestamp = \"2026-01-01T00:00:00Z\"'"; do
        rm -f "$RM_STATE"
        nominee vip a 4 10 | show 0
        eval "$after" | show 1
        run -0 rm-grpcheck <(request r 1 3)
    done
    nominee vip a 4 10 | show 2
    same "$({ pod vip a 1 '.status.nominatedNodeName = "a"' && waiting p 3; } | bind_pods)" p=a
}

@test "a nominee counts once beside its own workload and the room that is held for it" {
    job_pod j j0 "" 3 '.status.nominatedNodeName = "a"' | show 0
    run -0 at 1 rm-match <(job j 1 3)
    run -0 rm-grpcheck <(request r 1 1)
    run -1 rm-grpcheck <(request r 1 2)
}

@test "a nominee repels, and attracts nothing" {
    local term='{requiredDuringSchedulingIgnoredDuringExecution:
        [{topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {app: "db"}}}]}'
    load_nodes 4 4
    same "$({
        nominee vip a 1 10 '.metadata.labels.app = "db"'
        waiting far 1 ".spec.affinity.podAntiAffinity = $term"
        waiting near 1 ".spec.affinity.podAffinity = $term"
    } | bind_pods)" far=b
}
