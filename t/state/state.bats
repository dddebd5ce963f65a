#!/usr/bin/env bats
# The state file, and rm-state.
# shellcheck disable=SC2086 # a $command has its arguments
load ../lib/common

# One or more of each kind of record.
kube_state() {
    echo '{"queue_policy": "easy", "exclude": "z[1-2]", "default_queue": "batch",
           "limits": {"user_running": 9}, "queues": {"batch": {"limits": {"duration": "4h"}}}}' >config.json
    {
        node a 8 '.metadata.labels.zone = "east"'
        node b 8 '.spec.taints = [{key: "gpu", effect: "NoSchedule"}]'
        node c 8
        pod web a 1500m '.metadata.labels.app = "web"
            | .spec.containers[0].env = [{name: "TOKEN", value: "hunter2-secret"}]
            | .spec.containers[0].ports = [{hostPort: 80}]'
        echo '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": {"team": "x"}}}'
    } | list | rm-load --now "$T0" --config config.json -
    {
        job train 2 2 '.spec.template.spec.containers[0].env = [{name: "TOKEN", value: "hunter2-secret"}]'
        request "done" 1 1
        request manager 1 1 '.children = {roles: [{count: 1, resources: {cpu: 1}}]} | .user = "aña \"\n"'
    } | rm-match --now "$T0"
    request child 1 1 '.parent = "manager"' | rm-match --now "$T0"
    { request wide 2 8 && request later 1 1 '.after = ["default/train"]'; } | rm-match --now "$T0" --enqueue
    rm-cancel --now "$T0" --outcome completed "done"
    rm-drain --now "$T0" --reason "new disk" b
} >/dev/null

flux_state() {
    echo '{"version": 1, "execution": {"nodelist": ["n[0-1]"], "properties": {"big": "1"},
           "R_lite": [{"rank": "0-1", "children": {"core": "0-69", "gpu": "0"}}]}}' | rm-load --now "$T0"
    for group in one two; do
        echo '{"version": 1, "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
               "resources": [{"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 33}]}],
               "attributes": {"system": {"duration": 60}}}' | rm-match --now "$T0" --group "$group"
    done
} >/dev/null

everything() {
    for what in groups nodes queues summary history; do
        rm-list --now "$T0" "$@" "$what"
    done
}

# edited JQ: the dump, with each line changed and the count in the last one mended.
edited() {
    jq -c "$1" saved | jq -sc '.[-1].end.lines = length - 1 | .[]'
}

# refused JQ MESSAGE
refused() {
    edited "$1" >bad
    run -2 rm-state restore -s copy bad
    has "$output" "$2"
    [ ! -e copy ]
}

@test "check counts what a sound state holds" {
    kube_state
    run -0 rm-state check
    same "$output" '{"status":"ok","nodes":3,"pods":1,"groups":5}'
}

@test "a dump has every kind of record, and its restored copy dumps, lists and decides alike" {
    kube_state
    rm-state dump >saved
    same "$(jq -r 'keys_unsorted[0]' saved | uniq | paste -sd ' ')" \
        "dump counters config node pod fact group dependency drain history end"
    rm-state restore -s copy saved
    rm-state check -s copy
    rm-state dump -s copy | cmp - saved
    same "$(everything -s copy)" "$(everything)"
    for state in state copy; do
        request next 1 1 | rm-match -s "$state" --now "$T0" --enqueue
        rm-cancel -s "$state" --now "$T0" --outcome completed default/train manager
        rm-dispatch -s "$state" --now "$T0"
    done >told
    same "$(head -n $(($(wc -l <told) / 2)) told)" "$(tail -n $(($(wc -l <told) / 2)) told)"
}

@test "a Flux state comes back with the same cores" {
    flux_state
    rm-state dump | rm-state restore -s copy
    same "$(everything -s copy)" "$(everything)"
}

@test "a gang too wide for one object of input comes back from a dump" {
    rm-gen cluster --nodes 150000 --format r | rm-load
    request wide 150000 1 '.roles[0].exclusive = true' | rm-match --now "$T0" >placed
    rm-state dump >saved
    rm-state restore -s copy saved
    rm-state dump -s copy | cmp - saved
    rm-list -s copy --now "$T0" | cmp - <(rm-list --now "$T0")
}

@test "holds on lines of their own need their group" {
    rm-gen cluster --nodes 65 --format r | rm-load
    request wide 65 1 '.roles[0].exclusive = true' | rm-match
    rm-state dump >saved
    same "$(grep -c '^{"hold":' saved)" 65
    refused 'select(.group | not)' "expected the group of the holds"
    refused 'if .hold then .hold.node = 1 else . end' "not consistent"
}

@test "a dump survives jq, compression, a BOM and CRLF" {
    flux_state
    rm-state dump >saved
    { printf '\xef\xbb\xbf' && jq -S . saved | sed 's/$/\r/'; } | gzip | rm-state restore -s copy
    rm-state dump -s copy | cmp - saved
}

@test "dumps of format 1 are still restored" {
    for name in kube flux; do
        rm-state restore -s "$name" "$ROOT/t/data/dump-1-$name.jsonl"
        rm-state check -s "$name"
    done
    run -0 rm-list -s kube --now "$T0"
    same "$(field '"\(.group):\(.status)"')" \
        "default/train:allocated manager:allocated child:allocated wide:pending later:pending"
    same "$(RM_STATE=kube free_cpu)" "a=1.5 b=8 c=7"
    same "$(rm-list -s flux | jq -r '.R.execution.R_lite[0].children.core' | paste -sd ' ')" "0-32 33-65"
}

# The file is what `rm-state restore` made of dump-1-kube.jsonl on x86-64. It is never made again.
@test "a state file of format 1 still opens, and takes changes" {
    [ "$(printf '\1\0' | od -An -tu2 | tr -d ' ') $(getconf LONG_BIT) $(getconf PAGESIZE)" = "1 64 4096" ] ||
        skip "the file is from another kind of machine"
    gzip -dc "$ROOT/t/data/state-1-kube.gz" >state
    rm-state check
    rm-state restore -s restored "$ROOT/t/data/dump-1-kube.jsonl"
    same "$(everything)" "$(everything -s restored)"
    rm-cancel --now "$T0" child
    rm-state check
    same "$(rm-list | jq -r .group | paste -sd ' ')" "default/train manager wide later"
}

@test "restore overwrites no state unless forced" {
    flux_state
    rm-state dump >saved
    rm-cancel one
    run -2 rm-state restore saved
    has "$output" "--force"
    same "$(rm-list | jq -r .group)" two
    rm-state restore --force saved
    rm-state dump | cmp - saved
}

@test "a running stream follows a state that is restored under it" {
    node a 8 | rm-load
    rm-state dump >saved
    coproc STREAM { rm-match 3>&-; }
    local pid=$STREAM_PID feed=${STREAM[1]}
    request lost 1 8 >&"$feed"
    read -rt 30 <&"${STREAM[0]}"
    rm-state restore --force saved
    request kept 1 8 >&"$feed"
    read -rt 30 <&"${STREAM[0]}"
    exec {feed}>&-
    wait "$pid"
    same "$(rm-list | jq -r .group)" kept
}

@test "a dump that is cut anywhere is refused" {
    flux_state
    rm-state dump >saved
    head -n -1 saved >bad
    run -2 rm-state restore -s copy bad
    has "$output" "cut short"
    sed 4d saved >bad
    run -2 rm-state restore -s copy bad
    has "$output" "lines before it"
    for bad in "$(head -c 700 saved)" "" "$(cat saved saved)" "$(rm-list)"; do
        run -2 rm-state restore -s copy <<<"$bad"
    done
    [ ! -e copy ]
}

@test "a faulty line of a dump is refused with its place and field" {
    kube_state
    rm-state dump >saved
    refused 'if .dump then .dump.format += 1 else . end' "newer version"
    refused 'if .node then .node.colour = 1 else . end' "bad:4: node.colour"
    refused 'del(.node.name)' "bad:4: node.name: is missing"
    refused 'del(.traits)' "traits: is missing"
    refused 'if .group then .group.status = "odd" else . end' "group.status"
    refused 'if .pod then .pod.amounts.cpu = -1 else . end' "an amount is out of range"
    refused 'if .group then .group.start = "9223372036854775807" else . end' "a time is out of range"
    refused 'select(.counters | not)' "no \`counters\` line"
}

@test "a dump whose records contradict each other is refused" {
    kube_state
    rm-state dump >saved
    refused 'select(.node.name != "a")' "pod web: its node is not in the state"
    refused 'select(.group.name != "manager")' "group child: its parent is not in the state"
    refused 'select(.group.name != "later")' "not that of a pending group"
    refused 'if .group.name == "manager" then .group.parent = .group.id + 1 else . end' "its own ancestor"
    refused 'if .group.name == "wide" then .group.name = "later" else . end' "another group has its name"
    refused 'if .counters then .counters.next_group = 2 else . end' "not below the next id"
    refused 'if .drain then ., . else . end' "the same drain twice"
}

@test "a dump that books a core twice, or one that is not there, is refused" {
    flux_state
    rm-state dump >saved
    refused 'if .group then .group.holds[0] |= {node, count, taken: [6]} else . end' "a unit of n0 is held twice"
    refused 'if .group then .group.holds[0] |= {node, count, taken: [0, 0, 1]} else . end' "a unit that n0 lacks"
    refused 'if .node then .node.layout.runs[0].count = 99 else . end' "do not follow one another"
    refused 'del(.node.layout.runs[0].amount)' "a unit's size is out of range"
}

@test "without a state, commands say to run rm-load, and create nothing" {
    export RM_STATE=$PWD/folder/state
    for command in rm-list rm-dispatch "rm-cancel g" "rm-state check" "rm-state dump"; do
        run -3 $command
        has "$output" "run rm-load"
    done
    run -2 rm-load <<<'{"kind":'
    [ ! -e folder ]
}

@test "a state and its folder are private, whatever the umask" {
    umask 000
    node a 8 | rm-load -s folder/state
    same "$(stat -c '%a %n' folder folder/*)" $'700 folder\n600 folder/state\n600 folder/state-lock'
}

@test "an empty file is no state yet, and gives the new one its mode" {
    install -m 660 /dev/null state
    run -3 rm-list
    has "$output" "run rm-load"
    node a 8 | rm-load
    same "$(stat -c %a state state-lock)" $'660\n660'
    rm-state dump | rm-state restore --force
    same "$(stat -c %a state state-lock)" $'660\n660'
}

@test "a link names the same state and the same lock" {
    mkdir real
    ln -s real/state link
    node a 8 | rm-load -s link
    rm-state dump -s link | rm-state restore --force -s link
    [ -L link ]
    same "$(echo real/* link*)" "real/state real/state-lock link"
}

@test "a copy of the file is a state, and a lock file of garbage does no harm" {
    kube_state
    cp state copy
    same "$(everything -s copy)" "$(everything)"
    seq 3000 >state-lock
    rm-state check
}

@test "environment values never reach the state" {
    kube_state
    grep -qa web state
    run -1 grep -a hunter2 state
}

@test "a hard link to the state is read, and never written under a second lock" {
    rm -f state state-lock
    node a 8 | rm-load
    ln state other
    run -3 rm-match -s other <(request one 1 1)
    has "$output" "has several hard links"
    request two 1 1 | rm-match
    same "$(rm-list -s other | jq -r .group)" two
    [ ! -e other-lock ]
    rm-state dump | rm-state restore -s other --force
    request three 1 1 | rm-match -s other
    same "$(rm-list | jq -r .group)" two
}
