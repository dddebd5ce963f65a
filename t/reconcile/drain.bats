#!/usr/bin/env bats
# rm-drain: nodes out of service, and back.
load ../lib/snapshots

three_nodes() {
    node n1 8 '.metadata.labels.pool = "a100"'
    node n2 8 '.metadata.labels.pool = "a100"'
    node n3 8
}

usable() {
    rm-grpcheck --candidates <(request probe 1 1) | jq -r '.candidates.worker | join(" ")'
}

@test "a drained node takes no new work until the drain is undone" {
    three_nodes | rm-load
    run -0 rm-drain --reason 'bad fan' 'n[1-2]'
    same "$(events)" "drained:n1:bad fan drained:n2:bad fan"
    same "$(usable)" n3
    run -1 rm-match <(request wide 2 8)
    same "$(field '[.status, any(.reasons[]; .code == "drained")]')" '["busy",true]'
    run -0 rm-drain --undo n2 n3
    same "$(events)" undrained:n2
    same "$(usable)" "n2 n3"
}

@test "what runs on a drained node stays" {
    three_nodes | rm-load
    request one 1 3 | place
    rm-drain n1
    same "$(listed .placement[].node)" n1
    rm-state check
}

@test "a label selector drains the nodes that it matches now" {
    three_nodes | rm-load
    run -0 rm-drain -l pool=a100
    same "$(field .node)" "n1 n2"
    node n4 8 '.metadata.labels.pool = "a100"' | rm-load
    same "$(usable)" "n3 n4"
    rm-drain --undo -l 'pool in (a100)'
    same "$(usable)" "n1 n2 n3 n4"
}

@test "draining again keeps the reason, unless it gives a new one" {
    three_nodes | rm-load
    rm-drain --reason first n1
    run -0 rm-drain n1,n1
    same "$(events)" drained:n1:first
    rm-drain --reason second n1
    run -0 rm-list nodes
    same "$(field 'select(.node == "n1") | [.state, .reason]')" '["drained","second"]'
}

@test "no snapshot undoes a drain, not even one that removes the node for a while" {
    load_nodes
    rm-drain b
    { node a 8; system_pod; } | list | at 10 rm-reconcile
    show 20 </dev/null
    same "$(usable)" a
}

@test "the drain of a node that has gone can be undone" {
    load_nodes
    rm-drain b
    { node a 8; system_pod; } | list | at 10 rm-reconcile
    rm-drain --undo b
    show 20 </dev/null
    same "$(usable)" "a b"
}

@test "an unknown node, a bad hostlist or a selector of nothing is exit 2, and drains none" {
    three_nodes | rm-load
    run -2 rm-drain 'n[3-10]'
    has "$output" "unknown nodes n4, n5, n6, n7, n8 and 2 more"
    run -2 rm-drain n1 'n[2-'
    has "$output" 'n[2-: '
    run -2 rm-drain -l pool=h100
    has "$output" "no node matches"
    run -2 rm-drain -l ' '
    run -2 rm-drain ''
    run -2 rm-drain
    same "$(usable)" "n1 n2 n3"
}

@test "with no state it is exit 3" {
    run -3 rm-drain n1
    [ ! -e "$RM_STATE" ]
}

@test "on Flux, a name drains every rank that has it" {
    flux_nodes 'n0,n0,n1' 0-2 | rm-load
    rm-drain n0
    same "$(usable)" n1
}
