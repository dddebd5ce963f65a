#!/usr/bin/env bats
# A manager's declared children, printed and read back.

load ../lib/common

@test "a record has the declared children, and adoption keeps every part of them" {
    node a 16 '.metadata.labels += {pool: "x", zone: "z"}' | list >cluster
    children='{"roles":[{"name":"w","count":2,"min":1,"resources":{"cpu":0.5,"memory":1024},
        "exclusive":false,"selector":{"pool":"x","zone":["y","z"]},
        "tolerations":[{"operator":"Exists"},{"key":"k","operator":"Equal","value":"","effect":"NoSchedule"}]}],
        "queue":"q","within":"zone","duration":60,
        "children":{"roles":[{"name":"leaf","count":1,"resources":{"cpu":1},"exclusive":false}]}}'
    rm-load cluster
    run -0 rm-match <(request m 1 1 ".children = $children")
    same "$(field .children)" "$(jq -c . <<<"$children")"
    for listing in groups --tree; do
        rm-list "$listing" | rm-load -s "fresh$listing" cluster -
        same "$(rm-list -s "fresh$listing" | jq -c .children)" "$(jq -c . <<<"$children")"
        rm-state check -s "fresh$listing"
    done
}

@test "the manager rule holds for adopted managers, on either kind of cluster" {
    node a 4 | list >kube
    echo '{"version": 1, "execution": {"R_lite": [{"rank": "0", "children": {"core": "0-3"}}],
           "nodelist": ["a"]}}' >flux
    manager='.children = {roles: [{resources: {cpu: 2}}]}'
    for cluster in kube flux; do
        rm-load -s "old-$cluster" "$cluster"
        request m0 1 1 "$manager" | rm-match -s "old-$cluster"
        export RM_STATE=new-$cluster
        rm-list -s "old-$cluster" | rm-load "$cluster" -
        run -1 rm-match <(request m1 1 2 "$manager")
        same "$(field .status)" deadlock
        run -1 rm-match <(request large 1 3 '.parent = "m0"')
        same "$(field '.reasons[0].code')" child-too-large
        run -0 rm-match <(request m0 1 1 "$manager")
        run -0 rm-match <(request small 1 2 '.parent = "m0"')
    done
}

@test "a tree's counts alone declare nothing" {
    node a 4 | list >cluster
    rm-load cluster
    { request p 1 1 && request c 1 1 '.parent = "p"'; } | rm-match
    rm-list --tree | rm-load -s fresh cluster -
    run -0 rm-list -s fresh
    same "$(field '[.group, .manager, .children]')" '["p",null,null] ["c",null,null]'
}

@test "faulty children in a record are refused by field" {
    node a 4 | list | rm-load
    run -2 rm-load <<<'{"group": "m", "placement": [{"node": "a"}], "children": {"roles": [{"count": 0}]}}'
    has "$output" "children.roles[0].count"
}
