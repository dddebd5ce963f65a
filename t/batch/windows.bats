#!/usr/bin/env bats
# Windows: maintenance and advance reservations.
load ../lib/common

two_nodes() {
    { node a 4 && node b 4; } | at 0 rm-load "$@"
}

# lasting GROUP NODES SECONDS: a request for whole nodes.
lasting() {
    request "$1" "$2" 4 ".duration = $3"
}

# set_aside FROM UNTIL ARG...
set_aside() {
    at 0 rm-drain --from $((T0 + $1)) --until $((T0 + $2)) "${@:3}"
}

# when REQUEST-ON-STDIN [ARG...]: "busy 500"
when() {
    at 0 rm-grpcheck "$@" | jq -r "[.status, (.start // empty | . - $T0)] | join(\" \")"
}

window() {
    echo "{\"window\":\"$1\",\"hostlist\":\"$2\",\"start\":$((T0 + $3)),\"end\":$((T0 + $4))}"
}

@test "a job runs before a window only if it ends by its start" {
    two_nodes
    run -0 set_aside 100 500 --name fans a
    same "$(field '[.event, .node, .window]')" '["drained","a","fans"]'
    same "$(lasting j 2 100 | when)" "fits 0"
    same "$(lasting j 2 101 | when)" "busy 500"
    same "$(request j 2 4 | when)" "busy 500"
    same "$(lasting j 1 101 | at 0 rm-grpcheck | jq -r '.placement[].node')" b
    run -1 at 0 rm-grpcheck <(lasting j 2 101)
    same "$(field '.reasons[0] | [.code, .key, .nodes]')" '["window","fans",1]'
    rm-state check
}

@test "a start takes the first gap between windows and running jobs that is long enough" {
    two_nodes
    lasting first 2 50 | at 0 rm-match
    set_aside 100 200 a
    set_aside 300 400 b
    same "$(lasting j 2 50 | when)" "busy 50"
    same "$(lasting j 2 100 | when)" "busy 200"
    same "$(lasting j 2 101 | when)" "busy 400"
}

@test "a window ends by itself" {
    two_nodes
    set_aside 100 500 a b
    run -1 at 499 rm-grpcheck <(lasting j 1 1)
    run -0 at 500 rm-grpcheck <(lasting j 2 1000)
    same "$(at 499 rm-list windows | jq -c '[.hostlist, .source]')" '["a,b","drain"]'
    same "$(at 500 rm-list windows)" ""
}

@test "a dispatch moves a reservation out of a new window, and shorter jobs run before it" {
    two_nodes --config <(echo '{"queue_policy":"easy"}') -
    lasting first 1 50 | at 0 rm-match
    lasting wide 2 100 | at 0 rm-match --enqueue
    set_aside 100 500 a b
    run -0 at 0 rm-dispatch
    same "$(field "[.group, .start - $T0]")" '["wide",500]'
    run -0 at 0 rm-match <(lasting short 1 100)
    rm-state check
}

@test "a request that names a window runs only inside it, on its nodes" {
    two_nodes
    set_aside 100 500 --name course b
    same "$(lasting j 1 60 | when --window course)" "busy 100"
    same "$(lasting j 2 60 | when --window course)" unsatisfiable
    same "$(lasting j 1 401 | when --window course)" unsatisfiable
    same "$(lasting j 1 60 | when --window other)" denied
    lasting j 1 60 | at 0 rm-match --enqueue --window course
    run -0 at 0 rm-match <(lasting passer 1 60)
    same "$(at 100 rm-dispatch | jq -c '[.group, .status, .placement[].node]')" \
        '["j","allocated","b"]'
}

@test "a request with a time to begin waits for it, and holds no other back" {
    two_nodes
    same "$(lasting j 2 60 | when --begin $((T0 + 70)))" "busy 70"
    lasting late 1 60 | at 0 rm-match --enqueue --begin $((T0 + 70))
    run -0 at 0 rm-match --enqueue <(lasting other 1 60)
    same "$(field .status)" allocated
    same "$(at 69 rm-dispatch)" ""
    same "$(at 70 rm-dispatch | jq -r .status)" allocated
}

@test "a child of a running parent keeps out of a window too" {
    two_nodes
    lasting parent 1 50 | at 0 rm-match
    set_aside 100 500 b
    run -1 at 0 rm-match --parent parent <(lasting child 1 200)
}

@test "an undo takes nodes out of a window, or ends it" {
    two_nodes
    set_aside 100 500 --name fans a b
    at 0 rm-drain --undo a
    same "$(at 0 rm-list windows | jq -r .hostlist)" b
    at 0 rm-drain --undo --name fans
    same "$(at 0 rm-list windows)" ""
    run -2 at 0 rm-drain --undo --name fans
    run -2 set_aside 500 100 a
    run -2 at 0 rm-drain --name fans
}

@test "rm-drain warns of what runs into the window" {
    two_nodes
    lasting long 1 200 | at 0 rm-match
    run -0 set_aside 100 500 a b
    has "$output" "1 of its nodes"
}

@test "a snapshot's window goes when a list of windows lacks it, and an operator's stays" {
    two_nodes - <(window old a 100 500)
    set_aside 600 700 --name fans b
    { node a 4 && node b 4; } | at 1 rm-reconcile --allow-empty
    same "$(at 1 rm-list windows | jq -r .window | xargs)" "old fans"
    { node a 4 && node b 4 && window new b 10 20; } | at 2 rm-reconcile --allow-empty
    same "$(at 2 rm-list windows | jq -r .window | xargs)" "new fans"
}

@test "a reserved record that was written by hand is a window" {
    { node a 4 && node b 4; } >cluster.json
    echo "{\"group\":\"m\",\"status\":\"reserved\",\"start\":$((T0 + 100)),\"end\":$((T0 + 500)),
           \"placement\":[{\"node\":\"a\"}]}" >window.json
    same "$(lasting j 2 200 | when --cluster cluster.json --cluster window.json)" "busy 500"
}

@test "windows survive a dump" {
    two_nodes
    set_aside 100 500 a
    rm-state dump >dump.jsonl
    rm-state restore --force dump.jsonl
    diff dump.jsonl <(rm-state dump)
    same "$(lasting j 2 101 | when)" "busy 500"
}
