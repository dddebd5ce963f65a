#!/usr/bin/env bats
# The native request, the native configuration, label selectors, and records read back.
load ../lib/common

two_nodes() {
    {
        node a 8 '.metadata.labels += {pool: "a100", generation: "3"}'
        node b 8 '.metadata.labels += {pool: "t4", generation: "5", spot: ""}'
    } | list | tee cluster.json | rm-load
}

# refused JSON TEXT: the request is invalid, and the message has the text.
refused() {
    run -2 --separate-stderr rm-grpcheck <<<"$1"
    same "$(field .status)" invalid
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" "$2"
}

@test "only roles is required: a role has one member, and a name of its own" {
    two_nodes
    run -0 rm-match <<<'{"roles":[{"resources":{"cpu":1}},{"name":"role-1"},{}]}'
    same "$(field '[.group, .end, (.roles | map("\(.name)x\(.count)") | sort)]')" \
        '["@1",null,["role-1x1","role-2x1","role-3x1"]]'
}

@test "core is cpu, amounts are quantities, and an amount of zero asks for nothing" {
    two_nodes
    rm-match <<<'{"roles":[{"resources":{"core":"1500m","memory":"16Gi","example.com/fpga":0}}]}'
    run -0 rm-list nodes
    same "$(field 'select(.node == "a") | [.free.cpu, .free.memory / 1073741824]')" '[6.5,48]'
}

@test "YAML, quoted numbers and another order of keys are the same request" {
    two_nodes
    request g 2 1 '.duration = 5400 | .roles[0].selector = {pool: "t4", generation: "5"}' | rm-match
    run -0 rm-match <<'YAML'
duration: 1h30m
roles:
  - {selector: {generation: 5, pool: [t4]}, resources: {core: "1"}, count: "2", name: worker}
group: g
YAML
    same "$(field .existing)" true
}

@test "a selector takes a value or a list of values, and a refusal names the label" {
    two_nodes
    run -0 rm-grpcheck --candidates <<<"$(request g 1 1 '.roles[0].selector = {pool: ["t4", "v100"]}')"
    same "$(field .candidates.worker)" '["b"]'
    run -1 rm-grpcheck <<<"$(request g 1 1 '.roles[0].selector = {pool: "v100"}')"
    same "$(field '[.status, .reasons[0].code, .reasons[0].key]')" '["unsatisfiable","selector","pool"]'
}

@test "tolerations are written as a pod writes them" {
    node a 8 '.spec.taints = [{key: "team", value: "ml", effect: "NoSchedule"}]' | rm-load
    tolerating() {
        request g 1 1 ".roles[0].tolerations = [$1]" | rm-grpcheck
    }
    run -0 tolerating '{key: "team", value: "ml"}'
    run -0 tolerating '{operator: "Exists"}'
    run -1 tolerating '{key: "team"}'
    run -1 tolerating '{key: "team", operator: "Exists", effect: "NoExecute"}'
    run -2 tolerating '{key: "team", operator: "In"}'
}

@test "with min a role gets as many as fit, and a gang of optional roles still needs a member" {
    two_nodes
    run -0 rm-match <<<"$(request g 9 4 '.roles[0].min = 0')"
    same "$(field '[.placement[].count] | add')" 4
    run -1 rm-match <<<"$(request h 9 4 '.roles[0].min = 0')"
    same "$(field .status)" busy
}

@test "after is a name or a list of names, and submit and runtime are ignored" {
    two_nodes
    request first 1 1 '.submit = 500 | .runtime = 3' | rm-match
    run -0 rm-match --enqueue <<<"$(request second 1 1 '.after = "first"')"
    same "$(field '[.status, .after]')" '["pending",["first"]]'
    same "$(rm-list | jq -c 'select(.group == "first") | [.status, .end]')" '["allocated",null]'
}

@test "an unknown key is an error that names it, at any depth" {
    two_nodes
    refused "$(request g 1 1 '.durration = 5')" durration
    refused "$(request g 1 1 '.roles[0].replicas = 5')" 'roles[0].replicas'
    refused "$(request g 1 1 '.children = {roles: [{}], children: {roles: [{}], user: "x"}}')" \
        children.children.user
}

@test "a faulty field is named, with its cause" {
    two_nodes
    refused '{"roles":[]}' 'roles: expected a list of at least one role'
    refused '{"roles":[null]}' 'roles: expected an object at index 0'
    refused "$(request g 0 1)" 'roles[0].count'
    refused "$(request g 2 1 '.roles[0].min = 3')" 'roles[0].min'
    refused "$(request g 1 -1)" 'roles[0].resources.cpu'
    refused "$(request g 1 1 '.roles[0].resources.core = 1')" 'core is another name for cpu'
    refused "$(request g 1 1 '.roles += .roles')" 'roles[1].name: another role has this name'
    refused "$(request g 1 1 '.roles[0].selector = {pool: null}')" 'selector.pool'
    refused "$(request g 1 1 '.duration = "soon"')" duration
    refused "$(request g 1 1 '.after = [""]')" after
    refused "$(request '' 1 1)" 'group: expected a name'
}

@test "a request past a limit is refused, and the limit is named" {
    two_nodes
    refused "$(request g 1048577 1)" 'limit of 1048576 members'
    refused '{"roles":[{"count":600000},{"count":600000}]}' 'limit of 1048576 members'
    refused "$(jq -nc '{roles: [range(1025) | {}]}')" 'limit of 1024 roles'
    refused "$(request g 1 1 '.user = "u" * 401')" 'limit of 400 bytes'
    refused "$(jq -nc 'reduce range(17) as $i ({roles: [{}]}; {roles: [{}], children: .})')" \
        'limit of 16 levels'
}

@test "a queue requires labels by key, by value, or by their absence" {
    two_nodes
    rm-load --config - <<'YAML'
queues:
  spot: {requires: spot}
  steady: {requires: [^spot]}
  fast: {requires: [pool=a100]}
  slow: {requires: [^pool=a100]}
  any:
YAML
    run -0 rm-grpcheck --candidates < <(for queue in spot steady fast slow any; do
        request "$queue" 1 1 ".queue = \"$queue\""
    done)
    same "$(field '.candidates.worker | join("")')" 'b a a b ab'
}

@test "a queue's durations replace the cluster's, and a limit of 0 lifts it" {
    two_nodes
    rm-load --config - <<'YAML'
limits: {duration: 2h}
default_queue: usual
queues: {usual: {}, quick: {default_duration: 10m}, endless: {limits: {duration: 0}}}
YAML
    run -0 rm-match --now 0 < <(request a 1 1 && request b 1 1 '.queue = "quick"' &&
        request c 1 1 '.queue = "endless"')
    same "$(field .end)" '7200 600 null'
}

@test "exclude takes a hostlist or a list of them" {
    for name in n1 n2 n3 m1; do node "$name" 8; done | list | rm-load
    rm-load --config - <<<'exclude: ["n[1-2]", m1]'
    run -0 rm-grpcheck --candidates <<<"$(request g 1 1)"
    same "$(field .candidates.worker)" '["n3"]'
}

@test "a faulty configuration is refused by its field, and the old one stays" {
    two_nodes
    rm-load --config - <<<'limits: {duration: 1h}'
    while IFS='|' read -r config cause; do
        run -2 rm-load --config - <<<"$config"
        has "$output" "$cause"
    done <<'CASES'
{queue_policy: easy, match_polcy: pack}|match_polcy
match_policy: best|match_policy: expected lonode
queues: {q: {queue_policy: fair}}|queues.q.queue_policy: expected fcfs
queues: {q: {limits: {user_runing: 3}}}|queues.q.limits.user_runing
queues: {q: {requires: ["=x"]}}|queues.q.requires
{default_queue: r, queues: {q: {}}}|default_queue: 'r' is not among the queues
queue_depth: 0|queue_depth
exclude: "n[1-"|exclude
CASES
    run -0 rm-match --now 0 <<<"$(request g 1 1)"
    same "$(field .end)" 3600
}

@test "label selectors are read as kubectl reads them" {
    two_nodes
    while IFS='|' read -r selector nodes; do
        rm-drain --undo a,b
        rm-drain -l "$selector"
        same "$selector: $(rm-list nodes | jq -j 'select(.state == "drained") | .node')" \
            "$selector: $nodes"
    done <<'CASES'
pool=a100|a
pool == t4|b
pool!=t4|a
spot|b
spot=|b
!spot|a
pool in (a100, t4),generation>3|b
pool notin (t4)|a
generation<6|ab
CASES
}

@test "a faulty or empty selector drains nothing" {
    two_nodes
    for selector in '' 'pool=a100,' 'pool in a100' 'pool in (a100' 'pool is t4' 'generation>x' '=t4'; do
        run -2 rm-drain -l "$selector"
        has "$output" selector
    done
    same "$(rm-list nodes | jq -j 'select(.state == "drained") | .node')" ''
}

@test "what rm-list prints is adopted by another state, but for what only waits" {
    two_nodes
    {
        request g 3 2.5 '. + {user: "ana", queue: "q", priority: 3, duration: 60}'
        request h 1 1 '.parent = "g"'
        request waits 2 8
    } | rm-match --enqueue --now "$T0"
    rm-list --now "$T0" >records.json
    local free facts='[.group, .user, .queue, .priority, .parent, .start, .end, .placement]'
    free=$(free_cpu)
    export RM_STATE=other
    rm-load --now "$T0" cluster.json records.json
    same "$(free_cpu)" "$free"
    same "$(rm-list | jq -c "$facts")" "$(jq -c "select(.status == \"allocated\") | $facts" records.json)"
}

@test "a record whose placement names an unknown role is refused" {
    two_nodes
    run -2 rm-load <<<'{"group":"g","roles":[{"name":"x"}],"placement":[{"role":"y","node":"a"}]}'
    has "$output" 'placement[0].role'
}
