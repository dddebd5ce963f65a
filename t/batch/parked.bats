#!/usr/bin/env bats
# Requests that wait for nodes to come back use up none of the queue's depth.

load ../lib/common
load ../lib/queues

# pinned COUNT NODE [JQ]: requests p0, p1 and so on, each of another size.
pinned() {
    timed p 1 1 100 ".roles[0].selector = {\"kubernetes.io/hostname\": \"$2\"} | ${3:-.}" |
        jq -c --argjson count "$1" 'range($count) as $i | .group = "p\($i)" | .roles[0].resources.cpu = "\(1000 - $i)m"'
}

started() {
    at "$1" rm-dispatch | jq -r 'select(.status == "allocated").group' | paste -sd ' '
}

@test "a request passes any number that wait for a drained node, and those start once it is back" {
    for policy in easy conservative; do
        rm -f "$RM_STATE"
        cluster 2 2 "{queue_policy: $policy, queue_depth: 2}"
        rm-drain n0
        pinned 5 n0 | at 0 rm-match --enqueue
        run -0 at 0 rm-match --enqueue <(timed now 1 2 100 && timed next 1 2 100)
        same "$(field .status)" "allocated reserved"
        rm-state check
        at 100 rm-cancel now
        same "$(started 100)" next
        rm-drain --undo n0
        same "$(started 101)" "p0 p1"
    done
}

@test "requests that were waiting already make way when their node is cordoned or gone" {
    for change in '.spec.unschedulable = true' empty; do
        rm -f "$RM_STATE"
        echo '{queue_policy: easy, queue_depth: 2}' >config.yaml
        { node a 1 && node b 1; } | list >nodes.json
        at 0 rm-load --config config.yaml nodes.json
        { timed all 2 1 100 && pinned 5 a && timed free 1 1 100; } | at 0 rm-match --enqueue
        at 1 rm-cancel all
        { node a 1 "$change" && node b 1 && pod sys b 0 '.metadata.namespace = "kube-system"'; } |
            list | at 1 rm-reconcile
        same "$(started 1)" free
        at 2 rm-load nodes.json
        same "$(started 2)" p0
    done
}

@test "a request that joins its line after its node is back is not left out" {
    cluster 2 1 'queue_policy: easy'
    rm-drain n0
    { timed first 1 1 100 && pinned 1 n0 '.after = ["first"]'; } | at 0 rm-match --enqueue
    rm-drain --undo n0
    at 1 rm-cancel --outcome completed first
    same "$(started 1)" p0
}

@test "managers whose children need a drained node hold back no other manager" {
    cluster 2 4 '{queue_policy: easy, queue_depth: 2}'
    timed all 2 4 100 | at 0 rm-match
    rm-drain n0
    child='{roles: [{resources: {cpu: 1}, selector: {"kubernetes.io/hostname": "n0"}}]}'
    pinned 3 n1 ".children = $child" | at 0 rm-match --enqueue
    timed boss 1 1 100 '.children.roles = [{resources: {cpu: 1}}]' | at 0 rm-match --enqueue
    at 1 rm-cancel all
    same "$(started 1)" boss
}

@test "a restored state still starts them once the node is back" {
    cluster 1 1 'queue_policy: easy'
    rm-drain n0
    pinned 1 n0 | at 0 rm-match --enqueue
    rm-state dump >saved
    rm "$RM_STATE"
    rm-state restore saved
    rm-drain --undo n0
    same "$(started 1)" p0
}
