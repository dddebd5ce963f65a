#!/usr/bin/env bats
# The JSON Schemas against real input and output.
load ../lib/common

# valid SCHEMA: each JSON value on stdin, of which there must be some. A record's schema allows
# fields that later versions add; here it is closed, so that today's are all described.
valid() {
    jq -s . >values.json
    jq '(.. | objects | select(.type == "object" and has("properties"))).additionalProperties = false
        | {"$schema": .["$schema"], "$defs": .["$defs"], type: "array", minItems: 1,
           items: del(.["$schema"], .["$defs"])}' "$ROOT/share/schema/$1.json" >schema.json
    # The system's comes first: a Python version manager may shadow it with a shim.
    PATH=/usr/bin:$PATH jsonschema -i values.json schema.json
}

@test "the example requests, and those that rm-gen makes, are valid" {
    { cat "$ROOT/share/examples/sweep.json" && rm-gen jobs --jobs 50; } | valid request
}

@test "a request with every key is valid, and rm-match accepts it" {
    node a 8 '.metadata.labels.pool = "x"' | list | rm-load
    request first 1 1 | rm-match
    cat >full <<'EOF'
{"group": "g", "user": "ana", "queue": "q", "priority": -1, "duration": "1h30m", "startup": 60,
 "within": "pool", "parent": "first", "after": ["first"], "submit": 0, "runtime": 5,
 "roles": [{"name": "w", "count": 2, "min": 1, "exclusive": false, "selector": {"pool": ["x"]},
            "resources": {"cpu": "500m", "memory": "1Gi"},
            "tolerations": [{"key": "k", "operator": "Equal", "value": "v", "effect": "NoSchedule",
                             "tolerationSeconds": 1}]}],
 "children": {"roles": [{}], "queue": "q", "duration": 1, "within": "pool",
              "children": {"roles": [{}]}}}
EOF
    valid request <full
    jq '.children.roles = .roles' full | rm-match --enqueue | valid record
    rm-list --tree | valid record
}

@test "the request's schema and rm-match refuse the same faults" {
    node a 8 | list | rm-load
    for fault in '.colour = 1' '.roles = []' '.roles[0].count = 0' '.duration = "soon"' \
        '.roles[0].resources.cpu = "lots"' '.children = {user: "ana", roles: [{}]}'; do
        request job 1 1 "$fault" >faulty
        run -1 valid request <faulty
        run -2 rm-match faulty
    done
}

@test "the configuration's schema and rm-load agree" {
    cat >config.json <<'EOF'
{"match_policy": "first", "queue_policy": "easy", "queue_depth": 10, "default_queue": "a",
 "default_duration": "1h", "exclude": ["n[1-2]"],
 "limits": {"duration": "24h", "user_running": 10, "user_managers": 5},
 "queues": {"a": {"requires": ["x", "^y=z"], "limits": {"duration": 60}, "queue_policy": "fcfs",
                  "default_duration": 30},
            "b": null}}
EOF
    valid config <config.json
    rm-load --config config.json
    for fault in '.colour = 1' '.queue_policy = "fair"' '.queues.a.limits.users = 1'; do
        jq "$fault" config.json >faulty
        run -1 valid config <faulty
        run -2 rm-load --config faulty
    done
}

@test "every kind of record from a Kubernetes cluster is valid" {
    { node a 8 && node b 8 && job_pod old old-0 a 2 && pod hog b 9; } | list >snapshot
    echo 'limits: {user_running: 2}' >config
    {
        rm-load --now "$T0" --config config snapshot
        job train 2 1 '.spec.activeDeadlineSeconds = 600' | rm-match --now "$T0" --startup 1m
        job train 2 1 | rm-grpcheck --candidates --copies
        job train 3 1 | rm-match || true
        { request never 1 9 && request busy 2 8 && request bad 0 1; } | rm-match 2>/dev/null || true
        request orphan 1 1 | rm-match --parent nobody || true
        request root 1 0.1 | rm-match --user ana
        request twin 1 0.1 | rm-match --user ana
        request child 1 0.1 | rm-match --user ana --parent root --enqueue
        request cousin 1 0.1 | rm-match --user ana --parent twin --enqueue
        rm-grpcheck --deadlocks || true
        request later 1 5 | rm-match --user bo --reserve --now "$T0"
        rm-drain --reason fan b
        for listing in groups nodes queues summary --tree; do
            rm-list "$listing"
        done
        { job_pod old old-1 "" 2 && pod waits "" 1; } | rm-load --now "$T0"
        rm-list --waiting
        rm-list queues
        rm-list summary --by pool,kubernetes.io/hostname
        rm-cancel root nobody
        rm-dispatch
        { node a 8 && pod other a 1; } | list | rm-reconcile --now $((T0 + 3600))
        rm-reconcile --as-of "$T0" --now $((T0 + 3600)) snapshot
        rm-list history
        rm-state check
    } >records
    valid record <records
    for kind in adopted overcommitted allocated fits conflict reserved unsatisfiable busy invalid \
        denied pending deadlock drained cancelled not-found purged skipped ok; do
        has " $(jq -r '.event // .status' records | paste -sd ' ') " " $kind "
    done
}

@test "records from a Flux cluster are valid" {
    echo '{"version": 1, "execution": {"R_lite": [{"rank": "0-1", "children": {"core": "0-7"}}],
           "nodelist": ["n[0-1]"]}}' | rm-load
    request job 2 5 '.roles[0].resources.memory = "1Gi"' | rm-match >records
    jq -e '.R and .unchecked' records
    rm-list nodes >>records
    valid record <records
}

@test "the simulator's records and its summary are valid" {
    rm-gen cluster --nodes 4 >nodes.json
    { rm-gen jobs --jobs 20 && request never 1 9999 '.runtime = 1'; } |
        rm-sim --cluster nodes.json >records || true
    same "$(jq -r .event records | tail -n 1)" summary
    echo '{"priority": {"age": 1, "size": -1, "fair_share": 5, "half_life": "1d"}}' | tee config.json | valid config
    rm-sim --cluster nodes.json --queue-policy fcfs,easy <<<'1 0 5 99 1 -1 -1 1 9 -1 1 1 1 1 1 1 -1 -1' >>records
    rm-load --config config.json nodes.json
    request waits 1 1 '.after = "first"' | cat <(request first 1 1) - | rm-match --enqueue >>records
    grep -q weighted_priority records
    valid record <records
}

@test "the record's schema refuses a wrong type and an unknown status" {
    run -1 valid record <<<'{"group": "a", "status": "allocated", "end": "soon"}'
    run -1 valid record <<<'{"group": "a", "status": "maybe"}'
}

@test "every plan is valid" {
    cd "$ROOT/share/examples"
    plan() { rm-plan --cluster gpu-cluster.yaml --whole "$@" || true; }
    {
        plan room eight-gpus.yaml train.yaml && plan drain g4 && plan lose --each zone --explain
        plan pending && plan shrink
        rm-grpcheck --cluster gpu-cluster.yaml --whole --preempt eight-gpus.yaml
    } | (cd "$BATS_TEST_TMPDIR" && valid record)
}
