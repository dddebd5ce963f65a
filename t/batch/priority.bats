#!/usr/bin/env bats
# Priority by age, size and fair share.
load ../lib/common

DAY=86400

# site WEIGHTS [POLICY]: one node of 8 cores.
site() {
    echo "{queue_policy: ${2:-fcfs}, priority: {$1}}" >config.yaml
    [ -e cluster.json ] || node a 8 >cluster.json
    rm -f "$RM_STATE"
    rm-load --now "$T0" --config config.yaml cluster.json
}

# enqueue SECONDS GROUP CORES [JQ]
enqueue() {
    request "$2" 1 "$3" ".duration = 30 * $DAY | ${4:-.}" | rm-match --now $((T0 + $1)) --enqueue >/dev/null
}

# next SECONDS GROUP: ends the group, and prints those that start.
next() {
    rm-cancel --now $((T0 + $1)) "$2" >/dev/null
    rm-dispatch --now $((T0 + $1)) | jq -r 'select(.status == "allocated") | .group' | paste -sd ' '
}

weighted() {
    rm-list --now $((T0 + $1)) | jq -r 'select(.status != "allocated") | "\(.group)=\(.weighted_priority)"' |
        paste -sd ' '
}

@test "age adds its weight for each week of waiting, and so overtakes a higher priority" {
    for policy in fcfs easy conservative; do
        site 'age: 70' "$policy"
        enqueue 0 full 8
        enqueue 0 old 8
        enqueue "$DAY" over 8 '.priority = 11'
        enqueue "$DAY" under 8 '.priority = 9'
        same "$(weighted $((2 * DAY)))" 'old=20 over=21 under=19'
        same "$(next $((2 * DAY)) full) $(next $((2 * DAY)) over) $(next $((2 * DAY)) old)" 'over old under'
    done
}

@test "size adds its weight by the share of the cluster, which a new node changes" {
    site 'size: 80'
    enqueue 0 full 8
    enqueue 1 small 5
    enqueue 2 large 7
    same "$(weighted 3)" 'small=50 large=70'
    same "$(next 3 full)" large
    { node a 8 && node b 8; } | rm-load --now $((T0 + 4))
    same "$(weighted 4)" 'small=25'
    rm-state check
    site 'size: -80'
    enqueue 0 full 8
    enqueue 1 large 7
    enqueue 2 small 5
    same "$(next 3 full)" small
}

@test "a jobspec's size is its cores, or its nodes if it has them to itself" {
    rm-gen cluster 4 --cores 4 --format r >cluster.json
    site 'size: 16'
    request full 4 4 | rm-match --now "$T0"
    for exclusive in true false; do
        jq -nc --argjson exclusive "$exclusive" '{version: 1, tasks: [], resources: [{type: "node", count: 2,
            exclusive: $exclusive, with: [{type: "slot", count: 1, label: "t", with: [{type: "core", count: 3}]}]}],
            attributes: {system: {duration: 60}, user: {group: "\($exclusive)"}}}' | rm-match --now "$T0" --enqueue
    done
    same "$(weighted 0)" 'true=8 false=6'
}

@test "fair share counts what runs and what has ended, fades by its half-life, and survives a dump" {
    site 'fair_share: 90, half_life: 1d' easy
    enqueue 0 first 8 '.user = "ana"'
    enqueue 0 second 8 '.user = "ana"'
    enqueue 0 other 8 '.user = "bo"'
    enqueue 0 last 8 '.user = "bo"'
    same "$(weighted "$DAY")" 'second=0 other=90 last=90'
    same "$(next "$DAY" first)" other
    # Each has had the node for a day, and the earlier day counts half.
    same "$(weighted $((2 * DAY)))" 'second=60 last=30'
    rm-state check
    rm-state dump >saved
    rm-state restore --force saved
    rm-load --now $((T0 + 2 * DAY)) cluster.json
    same "$(weighted $((2 * DAY)))" 'second=60 last=30'
    same "$(next $((2 * DAY)) other)" second
    echo '{}' | rm-load --now $((T0 + 2 * DAY)) --config -
    same "$(rm-state dump | grep -c '"account"') $(weighted 0)" '0 last=null'
}

@test "fair share counts a whole node whole, a job from when it is turned on, and an adopted one from its start" {
    rm-gen cluster 2 --cores 4 --format r >cluster.json
    site ''
    enqueue 0 whole 1 '.user = "ana" | .roles[0].exclusive = true'
    enqueue 0 part 1 '.user = "bo"'
    echo 'priority: {fair_share: 100}' | rm-load --now $((T0 + 10)) --config -
    enqueue 10 a 4 '.user = "ana"'
    enqueue 10 b 4 '.user = "bo"'
    same "$(weighted 1010)" 'a=20 b=80'

    node a 8 >cluster.json
    site 'fair_share: 100'
    jq -nc --argjson now "$T0" '{group: "old", user: "ana", start: ($now - 600), end: ($now + 30),
        roles: [{name: "w", resources: {cpu: 8}}], placement: [{role: "w", node: "a", count: 1}]}' |
        rm-load --now "$T0"
    enqueue 0 a 4 '.user = "ana"'
    enqueue 0 b 4 '.user = "bo"'
    same "$(weighted 0)" 'a=0 b=100'
}

@test "a second dispatch at the same time changes nothing" {
    site 'fair_share: 100' conservative
    for number in 1 2 3 4 5 6; do
        enqueue "$number" "j$number" $((number % 3 + 4)) ".user = \"u$((number / 4))\" | .duration = 100"
    done
    same "$(next 50 j1)" j4
    same "$(rm-dispatch --now $((T0 + 50)))" ''
}

# floods WIDER: one user floods the queue with jobs of so many more cores, and a second later the other.
floods() {
    jq -nc --argjson wider "$1" '(range(240) | {user: "ana", submit: 0, runtime: (1800 + . * 7919 % 3600), count: ($wider + 1 + . % 4)}),
            (range(240) | {user: "bo", submit: 1, runtime: (900 + . * 7919 % 5400), count: (1 + . % 4)})
        | {user, submit, runtime, duration: 7200, roles: [{count, resources: {cpu: 1}}]}'
}

# share CONFIG WIDER: ana's percentage of the core-hours of the first day, in which both always have jobs waiting.
share() {
    echo "$1" >config.yaml
    floods "$2" | rm-sim --cluster cluster.json --config config.yaml | jq -s --argjson day "$DAY" '
        map(select(.status)) | if group_by(.user) | all(any(.start > $day)) then . else error("no flood") end
        | map(.used = .roles[0].count * ([([.finish, $day] | min) - .start, 0] | max))
        | 100 * (map(select(.user == "ana").used) | add) / (map(.used) | add) | round'
}

@test "of two users who flood the queue, each gets 45 to 55 percent of the core-hours" {
    rm-gen cluster 4 --cores 4 >cluster.json
    same "$(share '{}' 4)" 100
    for policy in fcfs easy 'conservative, queue_depth: 20'; do
        for percent in "$(share "{queue_policy: $policy, priority: {fair_share: 1000, half_life: 6h}}" 4)" \
            "$(share "{queue_policy: $policy, priority: {age: 1000, size: 1000, fair_share: 1000}}" 0)"; do
            echo "# $policy: $percent"
            [ "$percent" -ge 45 ]
            [ "$percent" -le 55 ]
        done
    done
}

@test "a weight that makes no sense is refused by name" {
    for fault in 'age: -1' 'size: 99999999' 'fair_share: much' 'half_life: 0' 'fairshare: 1'; do
        run -2 rm-load --config - <<<"priority: {$fault}"
        has "$output" "${fault%%:*}"
    done
}
