#!/usr/bin/env bats
# A yes with anything unchecked is undecided, unless its class is assumed.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube

# doubtful NAME CORES: a Job of a runtime class that no snapshot here has.
doubtful() {
    job "$1" 1 "$2" '.spec.template.spec.runtimeClassName = "kata"'
}

@test "a yes with something unchecked is undecided, holds nothing, and names the cure" {
    load_nodes 8
    run -4 rm-grpcheck < <(doubtful j 1)
    same "$(field '.status, .reasons[].code')" "undecided unchecked"
    has "$(field .message)" "the runtime classes, or pass --assume runtimeClass"
    run -4 rm-match < <(doubtful j 1)
    same "$(free_cpu)" a=8
    run -1 rm-grpcheck < <(doubtful j 9)
}

@test "--assume lets its classes pass, and the record still lists them" {
    load_nodes 8
    doubtful j 1 >job.json
    run -4 rm-grpcheck --assume volume,runtime job.json
    run -0 rm-grpcheck --assume volume,runtimeClass job.json
    run -0 rm-grpcheck --assume runtimeClass --assume volume job.json
    run -0 rm-match --assume all job.json
    same "$(field '.unchecked[]')" "runtimeClass kata: not in the snapshot"
    run -4 rm-match job.json
    has "$(field .message)" "the group stands"
    run -2 rm-grpcheck --assume volume, job.json
}

@test "the configuration assumes too, and --strict overrules both" {
    load_nodes 8
    rm-load --config - <<<'assume: [volume, runtimeClass]'
    run -0 rm-grpcheck < <(doubtful j 1)
    run -4 rm-grpcheck --strict --assume all < <(doubtful j 1)
    run -2 rm-load --config - <<<'assume: "two words"'
    has "$output" assume
}

@test "binding goes by the same rule" {
    load_nodes 8
    pod p "" 1 '.spec += {schedulerName: "resmatch",
        volumes: [{name: "v", persistentVolumeClaim: {claimName: "data"}}]}' | list >pods.json
    run -4 --separate-stderr rm-match -o bindings pods.json
    same "$output" ""
    run -0 --separate-stderr rm-match -o bindings --assume volume pods.json
    has "$output" '"Binding"'
}

@test "among requests judged together, a doubtful one still takes its room" {
    load_nodes 8
    run -1 rm-grpcheck --together < <(doubtful one 5 && job two 1 5)
    run -4 rm-grpcheck --together < <(doubtful one 4 && job two 1 4)
    same "$(field .status)" "undecided fits"
    run -4 rm-match --together < <(doubtful one 4 && job two 1 4)
    same "$(free_cpu)" a=8
}

@test "--eventually does not pass what is busy and unchecked" {
    load_nodes 8
    request full 1 8 | rm-match
    run -4 rm-grpcheck --eventually < <(doubtful j 1)
    run -4 rm-grpcheck --eventually --together < <(doubtful j 1)
    run -0 rm-grpcheck --eventually --assume all < <(doubtful j 1)
}

@test "the pods of one namespace do not show that the nodes are free" {
    job j 1 7 >job.json
    { node a 8 && pod old a 1; } | list >one.json
    run -4 rm-grpcheck --cluster one.json job.json
    has "$(field '.unchecked[]')" "snapshot: its pods may have been listed without -A"
    run -0 rm-grpcheck --cluster one.json --whole --strict job.json
    run -0 rm-grpcheck --cluster one.json --assume snapshot job.json
    jq '.items[1].metadata.namespace = "kube-system"' one.json >system.json
    run -0 rm-grpcheck --cluster system.json job.json
    jq '.items += [.items[1] | .metadata.namespace = "shop" | .spec.containers = []]' one.json >two.json
    run -0 rm-grpcheck --cluster two.json job.json
    run -0 rm-grpcheck --cluster <(node a 8) job.json
}

@test "nor do pods that end with a page" {
    pages() {
        pod p a 0 '.metadata.namespace = "kube-system" | range('"$1"') as $i
            | .metadata.name = "p\($i)" | .metadata.uid = "u\($i)"' |
            cat <(node a 8 '.status.allocatable.pods = "999"') - | list
    }
    job j 1 1 >job.json
    run -4 rm-grpcheck --cluster <(pages 500) job.json
    has "$(field '.unchecked[]')" "snapshot: its pods end where"
    run -0 rm-grpcheck --cluster <(pages 500) --whole job.json
    run -0 rm-grpcheck --cluster <(pages 501) job.json
}
