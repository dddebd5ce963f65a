# Placing roles: amounts, filters, policies, exclusive nodes, `min` and mixed gangs.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/common

# nodes NAME=CORES...: loads them.
nodes() {
    local spec
    for spec; do node "${spec%=*}" "${spec#*=}"; done | list | rm-load >/dev/null
}

# many COUNT CORES [JQ]: loads n1000, n1001 and so on. The filter sees the number as $i.
many() {
    node n "$2" | jq -c --argjson count "$1" 'range($count) as $i
        | .metadata.name = "n\(1000 + $i)"
        | .metadata.labels["kubernetes.io/hostname"] = .metadata.name | '"${3:-.}" |
        list | rm-load >/dev/null
}

# gang NAME:COUNT:CORES...: a native request of several roles.
gang() {
    gojq -nc '{roles: [$ARGS.positional[] | split(":")
        | {name: .[0], count: (.[1] | tonumber), resources: {cpu: .[2]}}]}' --args "$@"
}

placement() {
    field '.placement[] | "\(.role)@\(.node)=\(.count)"'
}

reasons() {
    field '.reasons[] | [.code, .key // empty, .nodes] | join(":")'
}

gpus() {
    echo ".status.allocatable[\"nvidia.com/gpu\"] = \"$1\""
}

WANT_GPUS='.spec.containers[0].resources.limits["nvidia.com/gpu"]'

@test "a gang is placed whole, on the lowest nodes first" {
    nodes a=8 b=8 c=8
    run -0 rm-match < <(request g 5 3)
    same "$(placement)" "worker@a=2 worker@b=2 worker@c=1"
    same "$(free_cpu)" "a=2 b=2 c=5"
}

@test "a gang that does not fit holds nothing, and the refusal counts what does" {
    nodes a=8 b=8
    request first 1 7 | rm-match
    run -1 rm-match < <(request g 3 4)
    same "$(field .status)" busy
    same "$(field .message)" "worker: 2 of 3 fit; 2 nodes short of cpu; nearest is a, with 1 of 4 cpu"
    same "$(field .reasons)" '[{"code":"insufficient","role":"worker","key":"cpu","nodes":2}]'
    same "$(free_cpu)" "a=1 b=8"
}

@test "totals that suffice do not make a member fit" {
    nodes a=8 b=8
    run -1 rm-grpcheck < <(request g 3 5)
    same "$(field .status)" unsatisfiable
}

@test "too many GPUs, and an untolerated taint, are unsatisfiable by name" {
    local tainted='.spec.taints = [{key: "gpu", value: "yes", effect: "NoSchedule"}]'
    { node a 8 "$(gpus 4) | $tainted" && node b 8 "$(gpus 4) | $tainted" && node c 8; } | rm-load
    run -1 rm-grpcheck < <(pod big "" 1 "$WANT_GPUS = 6 | .spec.tolerations = [{operator: \"Exists\"}]")
    same "$(field .status) $(reasons)" "unsatisfiable insufficient:nvidia.com/gpu:3"
    run -1 rm-grpcheck < <(pod small "" 1 "$WANT_GPUS = 1")
    same "$(field .status) $(reasons)" "unsatisfiable taint:gpu:2 insufficient:nvidia.com/gpu:1"
}

@test "GPUs scattered over nodes leave a large pod busy, and a small one fits" {
    for name in a b c d; do
        node $name 8 "$(gpus 8)"
        pod "on-$name" $name 1 "$WANT_GPUS = 6"
    done | list | rm-load
    run -1 rm-match < <(pod big "" 1 "$WANT_GPUS = 8")
    same "$(field .status) $(reasons)" "busy insufficient:nvidia.com/gpu:4"
    same "$(rm-list)" ""
    run -0 rm-match < <(pod small "" 1 "$WANT_GPUS = 1")
}

@test "a resource that no node has is short on every node" {
    nodes a=8 b=8
    run -1 rm-grpcheck < <(request g 1 1 '.roles[0].resources["example.com/fpga"] = 1')
    same "$(field .status) $(reasons)" "unsatisfiable insufficient:example.com/fpga:2"
}

@test "gpu is refused as ambiguous where two vendors have some" {
    { node a 8 "$(gpus 1)" && node b 8 '.status.allocatable["amd.com/gpu"] = "1"'; } | rm-load
    run -2 --separate-stderr rm-grpcheck < <(request g 1 1 '.roles[0].resources.gpu = 1')
    has "$(field .error)" "amd.com/gpu or nvidia.com/gpu"
}

@test "each member takes a pod slot" {
    node a 8 '.status.allocatable.pods = "2"' | rm-load
    run -1 rm-grpcheck < <(request g 3 1)
    same "$(reasons)" "insufficient:pods:1"
}

@test "a cordoned, unready or drained node makes a request busy" {
    {
        node a 8 '.spec.unschedulable = true'
        node b 8 '.spec.taints = [{key: "node.kubernetes.io/not-ready", effect: "NoSchedule"}]'
        node c 8
    } | rm-load
    rm-drain c
    run -1 rm-grpcheck < <(request g 3 8)
    same "$(field .status)" busy
    same "$(field '[.reasons[].code] | sort')" '["cordoned","drained","unready"]'
}

@test "each role is filtered by its own selector" {
    { node a 8 '.metadata.labels.pool = "rare"' && node b 8; } | rm-load
    run -0 rm-grpcheck --candidates < <(gang any:1:8 picky:1:4 | jq '.roles[1].selector.pool = "rare"')
    same "$(placement)" "any@b=1 picky@a=1"
    same "$(field .candidates)" '{"any":["a","b"],"picky":["a"]}'
}

@test "hinode starts from the highest node" {
    nodes a=8 b=8 c=8
    run -0 rm-match --match-policy hinode < <(request g 3 4)
    same "$(placement)" "worker@b=1 worker@c=2"
}

@test "lonodex and hinodex take vacant nodes whole, and pack the members on them" {
    nodes a=8 b=8 c=8 d=8
    request first 1 1 | rm-match
    run -0 rm-match --match-policy lonodex < <(request low 2 1)
    same "$(placement)" "worker@b=2"
    run -0 rm-match --match-policy hinodex < <(request high 2 1)
    same "$(placement)" "worker@d=2"
    run -1 rm-grpcheck < <(request wide 3 6)
    same "$(reasons)" "exclusive:2 insufficient:cpu:2"
}

@test "pack takes the fullest node that has room" {
    { node a 8 && node b 8 && node c 8 && pod p b 4 && pod q c 6; } | list | rm-load
    run -0 rm-match --match-policy pack < <(request g 3 2)
    same "$(placement)" "worker@b=2 worker@c=1"
}

@test "spread gives each member to the emptiest node, counting its own" {
    { node a 8 && node b 8 && node c 8 && pod p a 3; } | list | rm-load
    run -0 rm-match --match-policy spread < <(request g 5 2)
    same "$(placement)" "worker@a=1 worker@b=2 worker@c=2"
}

@test "spread stays even over many nodes" {
    many 100 8
    run -0 rm-match --match-policy spread < <(request g 300 1)
    same "$(field '[.placement[].count] | [length, unique]')" "[100,[3]]"
}

@test "an exclusive member has a vacant node to itself" {
    nodes a=8 b=8 c=8 d=8
    request first 1 1 | rm-match
    run -0 rm-match < <(gang solo:2:1 rest:1:1 | jq '.roles[0].exclusive = true')
    same "$(placement)" "rest@a=1 solo@b=1 solo@c=1"
    run -1 rm-grpcheck < <(request more 2 1 '.roles[0].exclusive = true')
    same "$(field .status) $(reasons)" "busy exclusive:2 occupied:1 occupied:worker:1"
}

@test "with min, a role gets as many as fit, or is refused below it" {
    nodes a=8 b=8
    run -0 rm-match < <(request g 9 3 '.roles[0].min = 2')
    same "$(placement)" "worker@a=2 worker@b=2"
    run -1 rm-match < <(request h 9 2 '.roles[0].min = 3')
    same "$(field .message)" "worker: 2 of 9 fit, and it needs 3; 2 nodes short of cpu"
}

@test "an elastic role gets the room that moving another role would free" {
    nodes a=2 b=4 c=3
    run -0 rm-match < <(gang leader:1:1 worker:9:2 | jq '.roles[1].min = 1')
    same "$(placement)" "leader@c=1 worker@a=1 worker@b=2 worker@c=1"
}

@test "a leader goes where the workers leave room, in either order of roles" {
    nodes a=2 b=4 c=3
    run -0 rm-grpcheck < <(gang leader:1:1 worker:4:2)
    same "$(placement)" "leader@c=1 worker@a=1 worker@b=2 worker@c=1"
    run -0 rm-grpcheck < <(gang worker:4:2 leader:1:1)
    same "$(placement)" "leader@c=1 worker@a=1 worker@b=2 worker@c=1"
}

@test "a mixed gang that only the search can place fits" {
    nodes a=10 b=10
    run -0 rm-grpcheck < <(gang big:2:4 small:4:3)
    same "$(placement)" "big@a=1 big@b=1 small@a=2 small@b=2"
}

@test "roles that fit alone and not together are refused with a proof" {
    nodes a=8 b=8 c=8
    run -1 rm-grpcheck < <(gang five:2:5 six:2:6)
    same "$(field .status)" unsatisfiable
    has "$(field .message)" "five: 1 of 2 fit beside the other roles"
}

@test "large mixed gangs are decided at the very limit" {
    many 1000 10
    run -0 rm-grpcheck < <(gang big:1000:4 small:2000:3)
    run -0 rm-grpcheck < <(gang leader:1:2 worker:4999:2)
    run -1 rm-grpcheck < <(gang leader:1:1 worker:5000:2)
    run -1 rm-grpcheck < <(gang leader:1:8 worker:2998:3)
    run -1 rm-grpcheck < <(gang six:500:6 seven:501:7)
    run -1 rm-grpcheck < <(gang solo:500:1 rest:5001:1 | jq '.roles[0].exclusive = true')
}

@test "a DaemonSet needs room on each node that it is eligible for, and on no other" {
    { node a 8 '.metadata.labels.pool = "x"' && node b 2 '.metadata.labels.pool = "x"' && node c 1; } |
        rm-load
    daemons() {
        job agent 1 "$1" ".apiVersion = \"apps/v1\" | .kind = \"DaemonSet\" | del(.spec.parallelism)
            | .spec.template.spec.nodeSelector.pool = \"$2\""
    }
    run -0 rm-grpcheck < <(daemons 2 x)
    same "$(field '.placement[].node')" "a b"
    run -1 rm-grpcheck < <(daemons 3 x)
    same "$(reasons)" "insufficient:cpu:1"
    run -0 rm-grpcheck < <(daemons 3 nowhere)
}

@test "copies counts whole gangs" {
    nodes a=10 b=10 c=10
    run -0 rm-grpcheck --copies < <(request g 2 3)
    same "$(field .copies)" 4
    run -0 rm-grpcheck --copies < <(gang big:1:4 small:2:3)
    same "$(field .copies)" 3
    run -0 rm-grpcheck --copies --match-policy lonodex < <(request g 2 1)
    same "$(field .copies)" 3
}

@test "on Flux, cores are whole, and memory that no node describes is unchecked" {
    gojq -nc '{version: 1, execution: {nodelist: ["n[0-1]"],
             R_lite: [{rank: "0-1", children: {core: "0-1"}}]}}' | rm-load
    run -0 rm-grpcheck < <(request g 4 0.5 '.roles[0].resources.memory = "1Gi"')
    same "$(placement) $(field .unchecked)" 'worker@n0=2 worker@n1=2 ["memory"]'
    run -1 rm-grpcheck < <(request g 5 0.5)
}
