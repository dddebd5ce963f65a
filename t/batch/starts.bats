#!/usr/bin/env bats
# The start that rm-grpcheck gives, behind the jobs that wait.
load ../lib/common
load ../lib/flux

# busy_cluster POLICY: three of four nodes are taken until 3600.
busy_cluster() {
    rm -f "$RM_STATE"*
    rset 0-3 0-7 | at 0 rm-load --config <(echo "queue_policy: $1") -
    spec 3 8 3600 | at 0 rm-match
}

@test "under every policy the start is behind the jobs that wait, and says so" {
    for policy in fcfs easy conservative; do
        busy_cluster $policy
        same "$(check 2 8 600) $(why 2 8 600)" "busy 3600 insufficient"
        for _ in 1 2 3 4; do spec 2 8 600; done | at 0 rm-match --enqueue
        before=$(rm-state dump)
        same "$(check 2 8 600)" "busy 4800"
        has "$(why 2 8 600)" queued
        same "$(rm-state dump)" "$before"
    done
}

@test "a job that waits and is not in the way is not blamed, and one with no limit leaves no start" {
    busy_cluster easy
    spec 2 8 600 | at 0 rm-match --enqueue
    same "$(check 2 8 600) $(why 2 8 600)" "busy 3600 insufficient"
    spec 4 8 0 | at 0 rm-match --enqueue
    same "$(check 4 8 600)" busy
}

@test "a start allows for the windows that the waiting jobs must get around" {
    for policy in fcfs easy conservative; do
        busy_cluster $policy
        at 0 rm-drain --from $((T0 + 4000)) --until $((T0 + 9000)) n0
        { spec 4 8 600 && spec 4 8 600; } | at 0 rm-match --enqueue
        same "$(check 4 8 600)" "busy 10200"
    done
}

# played_start [STATUS]: the start of the group `probe` once it is allocated, or has that status.
# Each job ends at its limit, and a dispatch follows.
played_start() {
    local next
    until rm-list | jq -se --arg status "${1:-allocated}" \
        'any(.group == "probe" and .status == $status)' >/dev/null; do
        next=$(rm-list | jq -sr 'map(select(.status == "allocated")) | (map(.end) | min) as $t
            | "--now \($t)", (map(select(.end == $t).group) | join(" "))')
        # shellcheck disable=SC2086 # a list of words
        { rm-cancel $next && rm-dispatch ${next%$'\n'*}; } >/dev/null
    done
    rm-list | jq "select(.group == \"probe\").start - $T0"
}

@test "the start is the one that the job then gets" {
    RANDOM=14
    for policy in fcfs easy conservative fcfs easy conservative; do
        busy_cluster $policy
        for _ in 1 2 3 4 5 6; do
            size=($((RANDOM % 4 + 1)) $((RANDOM % 8 + 1)) $((RANDOM % 30 * 100 + 100)))
            spec "${size[@]}"
        done >jobs.json
        at 10 rm-match --enqueue jobs.json
        told=$(check 3 6 700)
        spec 3 6 700 | at 10 rm-match --enqueue --group probe
        same "$told" "busy $(played_start)"
    done
}

@test "so it is past the depth of the queue, whether or not a job has ended early" {
    RANDOM=16
    for early in false true; do
        rm -f "$RM_STATE"*
        rset 0-7 0-7 | at 0 rm-load --config <(echo '{queue_policy: conservative, queue_depth: 40}') -
        spec 5 8 3600 | at 0 rm-match --group first
        for _ in {1..60}; do
            size=($((RANDOM % 6 + 1)) $((RANDOM % 8 + 1)) $((RANDOM % 30 * 100 + 100)))
            spec "${size[@]}"
        done >jobs.json
        at 0 rm-match --enqueue jobs.json
        if $early; then
            at 0 rm-cancel first
            at 0 rm-dispatch
        fi
        told=$(check 8 8 700)
        spec 8 8 700 | at 0 rm-match --enqueue --group probe
        same "$told" "busy $(played_start reserved)"
    done
}
