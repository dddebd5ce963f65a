#!/usr/bin/env bats
# Flux's formats, and the placement of jobspecs.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/common

# resource_set [JQ]: ranks 0 to 2 are n1 to n3, with 4 cores; rank 5 is big, with 8 and 2 GPUs.
resource_set() {
    gojq -nc '{version: 1, execution: {
        R_lite: [{rank: "5", children: {core: "0-3,8-11", gpu: "0-1"}},
                 {rank: "0-2", children: {core: "0-3"}}],
        nodelist: ["n[1-3]", "big"], properties: {ssd: "1-2", fast: "2,5", "+local": "0-5"}}}
        | '"${1:-.}"
}

# graph [JQ]: two racks, each with two 100 GB SSDs and two nodes. A node has two sockets, each with
# two cores, a GPU and two 8 GB pools of memory.
graph() {
    gojq -nc '
        def v($type; $id; $more): {type: $type, id: $id, name: "\($type)\($id)"} + $more;
        def socket($s): v("socket"; $s; {below: [
            v("core"; 2 * $s, 2 * $s + 1; {}), v("gpu"; $s; {}),
            v("memory"; 2 * $s, 2 * $s + 1; {size: 8, unit: "GB"})]});
        def rack($r): v("rack"; $r; {below: [
            v("ssd"; 0, 1; {size: 100, unit: "GB"}),
            (2 * $r + (0, 1) | v("node"; .; {rank: ., below: [socket(0, 1)]}))]});
        def flat($above): "\($above)/\(.name)" as $path
            | {id: $path, $above, metadata: (del(.below) + {paths: {containment: $path}})},
              (.below[]? | flat($path));
        [v("cluster"; 0; {below: [rack(0, 1)]}) | flat("")]
        | {graph: {nodes: map(del(.above)), edges: map(select(.above != "")
            | {source: .above, target: .id, metadata: {subsystem: "containment"}})}}
        | def vertex($name): .graph.nodes[].metadata | select(.name == $name); '"${1:-.}"
}

# jobspec RESOURCES [JQ]: RESOURCES is jq, with r(TYPE; COUNT[; WITH]), slot(COUNT; WITH) and held.
jobspec() {
    gojq -nc '
        def r($type; $count): {$type, $count};
        def r($type; $count; with): {$type, $count, with: [with]};
        def slot($count; with): r("slot"; $count; with) + {label: "task"};
        def core($count): r("core"; $count);
        def held: . + {exclusive: true};
        {version: 999, resources: ['"$1"'], attributes: {system: {}},
         tasks: [{command: ["app"], slot: "task", count: {per_slot: 1}}]} | '"${2:-.}"
}

# shares: the last run's R as "RANKS:CORES[:GPUS] ...", or its status if it has none.
shares() {
    field 'if .R then .R.execution.R_lite[] | [.rank, .children[]] | join(":") else .status end'
}

# place RESOURCES [OPTION...]
place() {
    jobspec "$1" >job.json
    shift
    run rm-match --now "$T0" "$@" job.json
}

# refused COMMAND FILE PART
refused() {
    run -2 "$1" "$2"
    has "$output" "$3"
}

@test "R gives nodes with their cores and GPUs, whatever the order of its entries" {
    resource_set | rm-load
    run -0 rm-list nodes
    same "$(field '"\(.node):\(.capacity.cpu):\(.capacity.gpu // 0)"' | xargs -n1 | sort | xargs)" \
        "big:8:2 n1:4:0 n2:4:0 n3:4:0"
}

@test "an allocation is valid R, in which ranks with equal children share an entry" {
    resource_set | rm-load
    jobspec 'r("node"; 4; slot(1; core(2)))' '.attributes.system.duration = 59.5' >job.json
    run -0 rm-match --now "$T0" job.json
    same "$(field .R)" "$(jq -nc --argjson t "$T0" '{version: 1, execution: {
        R_lite: [{rank: "0-2,5", children: {core: "0-1"}}], nodelist: ["n[1-3],big"], nslots: 4,
        properties: {ssd: "1-2", fast: "2,5"}, starttime: $t, expiration: ($t + 60)}}')"
}

@test "a jobspec with no duration, or one of 0, never expires" {
    resource_set | rm-load
    run -0 rm-match <(jobspec 'slot(1; core(1))' '., .attributes.system.duration = 0')
    same "$(field '[.end, .R.execution.expiration]')" "[null,0] [null,0]"
}

@test "faulty R is refused with its cause" {
    refused rm-load <(resource_set '.execution.nodelist = ["n[1-3]"]') "3 hosts for 4 ranks"
    refused rm-load <(resource_set 'del(.execution.nodelist)') "nodelist: is required"
    refused rm-load <(resource_set '.execution.R_lite[0].rank = "2"') "rank 2 is in two entries"
    refused rm-load <(resource_set '.execution.R_lite[1].children.core = "3-"') "children.core"
    refused rm-load <(resource_set '.execution.R_lite[1].children.core = "0-99999"') "limit"
    refused rm-load <(resource_set '.execution.R_lite[1].rank = "6-999999"') "limit"
    refused rm-load <(resource_set '.execution.properties["a|b"] = "0"') "property's name"
    refused rm-load <(resource_set '.version = 2') "version 1"
    [ ! -e "$RM_STATE" ] || same "$(rm-list nodes)" ""
}

@test "ranks that share a host name are separate nodes" {
    resource_set '.execution.nodelist = ["box,box,box,box"]' | rm-load
    place 'r("node"; 4; slot(1; core(4)))'
    same "$(shares)" "0-2,5:0-3"
    same "$(field '.R.execution.nodelist[0]')" "box,box,box,box"
}

@test "slots fill one node before the next, from the end that the policy names" {
    resource_set | rm-load
    place 'slot(3; core(2))' --dry-run
    same "$(shares)" "0:0-3 1:0-1"
    same "$(field '.placement[] | "\(.role):\(.node):\(.count)"')" "task:n1:2 task:n2:1"
    place 'slot(3; core(3))' --dry-run --match-policy hinode
    same "$(shares)" "2:1-3 5:2-3,8-11"
}

@test "lonodex and hinodex grant whole nodes, and only vacant ones" {
    resource_set | rm-load
    place 'slot(1; core(1))'
    place 'slot(1; core(1))' --match-policy lonodex
    same "$(shares)" "1:0-3"
    place 'slot(1; core(1))' --match-policy hinodex
    same "$(shares)" "5:0-3,8-11:0-1"
}

@test "pack tries the fullest node first, and spread the emptiest" {
    resource_set | rm-load
    rm-match <(jobspec 'slot(1; core(2))' '.attributes.system.constraints.ranks = ["2"]')
    rm-match <(jobspec 'slot(1; core(1))' '.attributes.system.constraints.ranks = ["0"]')
    place 'r("node"; 2; slot(1; core(1)))' --dry-run --match-policy pack
    same "$(shares)" "0:1 2:2"
    place 'r("node"; 3; slot(1; core(1)))' --dry-run --match-policy spread
    same "$(shares)" "0:1 1,5:0"
}

@test "a range gets the largest count of its series that fits, in every spelling" {
    resource_set | rm-load
    while read -r count want; do
        place "slot($count; core(1))" --dry-run
        same "$count $(field .R.execution.nslots)" "$count $want"
    done <<'END'
{min:3} 20
{min:3,max:7} 7
{min:1,operator:"+",operand:6} 19
{min:3,max:99,operator:"*",operand:2} 12
{min:2,operator:"^",operand:2} 16
"5" 5
"2-9" 9
"2+" 20
"[1-12:5]" 11
"1+:3:*" 9
"2+:3:^" 8
"4,9,17-18,25" 18
END
}

@test "a range inside a slot is settled on each node, and never starves the other slots" {
    resource_set | rm-load
    place 'r("node"; 4; slot(1; core({min: 2, max: 6})))' --dry-run
    same "$(shares)" "0-2:0-3 5:0-3,8-9"
    place 'r("node"; 1; slot(2; core({min: 2})))' --dry-run
    same "$(shares)" "0:0-3"
}

@test "a faulty jobspec is invalid, with the field at fault" {
    resource_set | rm-load
    while IFS='|' read -r resources cause; do
        refused rm-match <(jobspec "$resources") "$cause"
    done <<'END'
slot(0; core(1))|resources[0].count
slot(1; core(1.5))|with[0].count
slot("4-2"; core(1))|below the minimum
slot("01"; core(1))|a range such as
slot("0,3"; core(1))|positive
slot({max: 2}; core(1))|min: is required
slot({min: 1, operator: "^", operand: 2}; core(1))|2 or more
slot({min: 1, operator: "*"}; core(1))|together
slot(2000000; core(1))|limit
r("slot"; 1; core(1))|needs a label
slot(1; empty)|one resource or more
slot(1; core(1)), slot(1; core(1))|used twice
r("node"; 1; core(1))|no slot
slot(1; core(1) + {exlusive: true})|exlusive
slot(1; r("memory"; 1) + {unit: "pages"})|unit of memory
END
}

@test "every example of RFC 14 and RFC 25 is answered, alike as YAML and as JSON" {
    examples=$ROOT/../shared/conformance/rfc
    [ -d "$examples" ] || skip "the RFCs' examples are not here"
    graph >graph.json
    resource_set >R.json
    node a 8 >nodes.json
    for cluster in graph.json R.json nodes.json; do
        run -1 rm-grpcheck --assume all --now "$T0" --cluster "$cluster" "$examples"/spec_*/*.json
        same "$(jq -sc 'map(.status) | unique' <<<"$output")" '["fits","unsatisfiable"]'
        same "$(rm-grpcheck --assume all --now "$T0" --cluster "$cluster" "$examples"/spec_*/*.yaml)" "$output"
    done
}

@test "constraints choose nodes by property, host and rank" {
    resource_set | rm-load
    while read -r constraint want; do
        run rm-match --dry-run <(jobspec 'r("node"; "1+"; slot(1; core(1)))' \
            ".attributes.system.constraints = $constraint")
        same "$constraint $(field '.R.execution.R_lite[0].rank // .reasons[0].code')" \
            "$constraint $want"
    done <<'END'
{properties:["ssd"]} 1-2
{properties:["fast","^ssd"]} 5
{hostlist:["n[1,3]","big"]} 0,2,5
{ranks:["0","2-4"]} 0,2
{not:[{properties:["ssd","fast"]}]} 0-1,5
{or:[{ranks:["0"]},{and:[{properties:["ssd"]},{hostlist:["n3"]}]}]} 0,2
{ranks:["0-1"],properties:["ssd"]} 1
{or:[]} 0-2,5
{} 0-2,5
{not:[]} constraint
END
    refused rm-match <(jobspec 'slot(1; core(1))' '.attributes.system.constraints.xor = []') \
        "constraints.xor: unknown operator"
}

@test "a refusal tells busy from unsatisfiable, and counts the nodes" {
    resource_set | rm-load
    place 'r("node"; 2; slot(1; core(1), r("gpu"; 1)))'
    same "$(field '.status, .message')" "unsatisfiable node: 1 of 2 fit; 3 nodes short of gpu"
    place 'slot(1; r("fpga"; 1))'
    same "$(field '.status, (.reasons[] | .code, .key, .nodes)')" "unsatisfiable insufficient fpga 4"
    place 'r("node"; 5; slot(1; core(1)))'
    same "$(field '.status, .reasons[0].key')" "unsatisfiable node"
    place 'slot(1; core(1))'
    place 'r("node"; 4; slot(1; core(1))) | held'
    same "$(field '.status, (.reasons[] | .code, .nodes)')" "busy occupied 1"
}

@test "memory on an R that describes none is unchecked, and undecided with --strict" {
    resource_set >R.json
    jobspec 'slot(2; core(1), r("memory"; 4))' >job.json
    run -0 rm-grpcheck --cluster R.json job.json
    same "$(field '.status, .unchecked')" 'fits ["memory"]'
    run -4 rm-grpcheck --cluster R.json --strict job.json
}

@test "--candidates and --copies answer for a jobspec" {
    resource_set | rm-load
    place 'slot(1; core(2))'
    run -0 rm-grpcheck --candidates --copies <(jobspec 'slot(2; core(3))')
    same "$(field '.candidates, .copies')" '{"task":["big","n2","n3"]} 2'
}

@test "attributes.user names the group and its family, and the environment is never kept" {
    resource_set | rm-load
    rm-match <(jobspec 'slot(1; core(1))' '.attributes.user = {group: "first", user: "ana"}
        | .attributes.system.environment = {TOKEN: "swordfish"}')
    run -0 rm-match --enqueue --assume dependency <(jobspec 'slot(1; core(1))' '.attributes.system.dependencies =
        [{scheme: "afterok", value: "first"}, {scheme: "afterany", value: "first"}]')
    same "$(field '.status, .unchecked')" 'pending ["dependency afterany: first"]'
    same "$(rm-list | jq -r 'select(.group == "first").user')" ana
    run -1 grep -c swordfish "$RM_STATE"
}

@test "a slot of cores spans no sockets, and a nested request skips no level" {
    graph | rm-load
    place 'slot(1; core(3))'
    same "$(field '.status, .reasons[0].code')" "unsatisfiable shape"
    place 'r("node"; 1; slot(1; core(1)))'
    same "$(field .status)" unsatisfiable
    has "$(field .message)" "core lies in socket here, not in node"
    place 'r("node"; 1; r("socket"; 2; slot(1; core(1), r("gpu"; 1))))'
    same "$(shares)" "0:0,2:0-1"
}

@test "pools are taken whole, in the jobspec's unit if it gives one" {
    graph | rm-load
    place 'slot(3; core(1), r("memory"; 1))'
    same "$(shares)" "0:0-2"
    place 'slot(1; core(1), r("memory"; 8193) + {unit: "MB"})'
    same "$(shares)" "1:0"
    run -0 rm-list nodes
    same "$(field 'select(.node == "node0" or .node == "node1").free.memory / pow(2; 30)')" "8 16"
}

@test "a vertex in a slot is held, and exclusive: true grants all below it too" {
    graph | rm-load
    place 'slot(1; r("socket"; 1; core(1)))'
    same "$(shares)" "0:0"
    place 'r("socket"; 1; slot(1; core(1))) | held'
    same "$(shares)" "0:2-3:1"
    place 'slot(1; r("node"; 1; r("socket"; 1; core(1))))'
    same "$(shares)" "1:0"
    place 'slot(1; r("node"; 1))'
    same "$(shares)" "2:0-3:0-1"
    place 'slot(1; core(1))'
    same "$(shares)" "3:0"
}

@test "exclusive: false leaves a node in a slot shared" {
    resource_set | rm-load
    place 'slot(2; r("node"; 1; core(1)) + {exclusive: false})'
    place 'slot(1; core(1))'
    same "$(shares)" "0:1"
}

@test "sibling requests never take the same core" {
    resource_set | rm-load
    place 'r("node"; 1; slot(1; core(3)), slot(2; core(1)) + {label: "side"})'
    same "$(shares)" "5:0-3,8"
    same "$(field '.placement[] | "\(.role):\(.count)"' | xargs -n1 | sort | xargs)" "side:2 task:1"
}

@test "an exclusive rack needs all of it vacant, and keeps others out until it is cancelled" {
    graph | rm-load
    place 'slot(1; core(1))'
    place 'r("rack"; 1; slot(1; r("node"; 1))) | held' --group whole
    same "$(shares)" "2-3:0-3:0-1"
    place 'r("rack"; 2; r("ssd"; 1), r("node"; 1; r("socket"; 1; slot(1; core(1)))))' --group two
    same "$(shares)" busy
    rm-cancel whole
    run -0 rm-match job.json
}

@test "storage above the nodes is taken with them, and runs out" {
    graph | rm-load
    shape='r("rack"; 1; r("ssd"; 150), r("node"; 1; r("socket"; 1; slot(1; core(1)))))'
    place "$shape"
    place "$shape"
    same "$(shares)" "2:0"
    place "$shape"
    same "$(field '.status, (.reasons[] | .code, .key)')" "busy insufficient ssd"
}

@test "a graph under R's scheduling key takes R's ranks and properties, by host name" {
    graph '{version: 1, scheduling: ., execution: {nodelist: ["node[3,2,1,0]"], properties: {ib: "0"},
        R_lite: [{rank: "0-3", children: {core: "0-3"}}]}}' | rm-load
    run -0 rm-match <(jobspec 'slot(1; core(1))' '.attributes.system.constraints.properties = ["ib"]')
    same "$(field '.R.execution | .nodelist[0], .R_lite[0].rank')" "node3 0"
}

@test "older and terser spellings of a graph give the same placement" {
    jobspec 'r("node"; 3; r("socket"; 2; slot(1; core(1), r("memory"; 9))))' >job.json
    while read -r change; do
        rm -f "$RM_STATE"
        graph "$change" | rm-load
        run -0 rm-match job.json
        same "$change $(shares)" "$change 0-2:0,2"
    done <<'END'
.graph |= {edges, nodes}
del(.graph.nodes[].metadata["id", "name", "rank"], .graph.edges[].metadata)
.graph.edges |= map(.metadata = {name: {containment: "contains"}} | ., {source: .target, target: .source, metadata: {name: {containment: "in"}}})
.graph.nodes += [{id: "p", metadata: {type: "pdu", paths: {power: "/p"}}}] | .graph.edges += [{source: "p", target: "/cluster0/rack0", metadata: {subsystem: "power"}}]
.graph.nodes += [{id: "u", metadata: {type: "pu"}}] | .graph.edges += [{source: "/cluster0/rack0/node0/socket0/core0", target: "u"}]
(.graph.nodes[].metadata | select(.type == "core").id) %= 2
END
}

@test "a job keeps its cores when its node is loaded again with others" {
    resource_set | rm-load
    place 'slot(1; core(2))' --match-policy hinode
    resource_set '.execution.R_lite[0].children = {core: "6-13"}' | rm-load
    same "$(rm-list | jq -c '.R.execution.R_lite[].children')" '{"core":"10-11"}'
    place 'slot(1; core(6))'
    same "$(shares)" "5:6-9,12-13"
}

@test "a node or a rack that the graph marks down makes a job busy" {
    graph '(vertex("rack0"), vertex("node2")).status = 1' | rm-load
    place 'slot(2; r("node"; 1))'
    same "$(field '.status, (.reasons[] | .code, .nodes)')" "busy unready 3"
    place 'slot(1; core(1))'
    same "$(shares)" "3:0"
}

@test "a faulty graph is refused with its cause" {
    refused rm-load <(graph '.graph.edges += [{source: "/cluster0", target: "x"}]') "absent"
    refused rm-load <(graph '.graph.edges += [{source: "/cluster0/rack1", target: "/cluster0"}]') "cycle"
    refused rm-load <(graph '.graph.edges += [.graph.edges[-1] | .source = "/cluster0"]') "two parents"
    refused rm-load <(graph '.graph.nodes += .graph.nodes[:1]') "two vertices have this id"
    refused rm-load <(graph 'vertex("node1").rank = 0') "both have rank 0"
    refused rm-load <(graph 'del(vertex("node1").type)') "needs a type"
    refused rm-load <(graph '.graph.edges = []') "no edge leads to"
}

@test "native requests and Jobs get cores by id, with fractions rounded up" {
    resource_set | rm-load
    run -0 rm-match <(request halves 3 0.5)
    same "$(shares)" "0:0-2"
    run -0 rm-match <(job train 1 2 '.spec.template.spec.containers[0].resources.limits["nvidia.com/gpu"] = 1')
    same "$(shares)" "5:0-1:0"
    run -0 rm-match --match-policy hinode <(request high 1 2)
    same "$(shares)" "5:10-11"
    run -0 rm-match <(request alone 1 1 '.roles[0].exclusive = true')
    same "$(shares)" "1:0-3"
}

@test "a jobspec runs on Kubernetes, where a node is one member and a socket is unchecked" {
    { node a 8; node b 8 '.status.allocatable["amd.com/gpu"] = "2"'; } | list | rm-load
    place 'r("node"; 2; slot(3; core(1), r("memory"; 2)))'
    same "$(free_cpu)" "a=5 b=5"
    same "$(rm-list nodes | jq -r '.free.memory / pow(2; 30)' | xargs)" "58 58"
    place 'slot({min: 1}; core(1), r("gpu"; 1))'
    same "$(field '.placement[] | .node, .count')" "b 2"
    place 'slot({min: 2, operator: "*", operand: 3}; core(1))' --dry-run
    [[ $(field '[.placement[].count] | add') == [26] ]]
    place 'r("node"; 1; r("socket"; 2; slot(1; core(2))))' --assume socket
    same "$(field .unchecked) $(free_cpu)" '["socket"] a=1 b=3'
    place 'slot(1; r("node"; 1))'
    same "$(field .status)" busy
}

@test "on Kubernetes a type that is neither a resource nor a known grouping never fits" {
    node a 8 | list >nodes.json
    local shape
    for shape in 'r("NODE"; 1; slot(1; core(1)))' 'slot(1; r("NODE"; 1; core(1)))'; do
        run -1 rm-grpcheck --cluster nodes.json <(jobspec "$shape")
        same "$(field '.status, .reasons[0].key')" "unsatisfiable NODE"
    done
}

@test "on Kubernetes a constraint on ranks is unchecked, and the rest of it still holds" {
    { node a 8; node b 8; } | list >nodes.json
    run -0 rm-grpcheck --assume ranks --cluster nodes.json <(jobspec 'slot(1; core(1))' \
        '.attributes.system.constraints.and = [{not: [{ranks: ["0"]}]}, {ranks: ["7"]}, {hostlist: ["b"]}]')
    same "$(field '.placement[].node, .unchecked')" 'b ["ranks"]'
}

@test "records with R are adopted as running, on the same cores" {
    resource_set >R.json
    rm-load R.json
    place 'slot(3; core(2))' --group old --match-policy hinode
    rm-list >records.json
    rm "$RM_STATE"
    rm-load R.json records.json
    same "$(rm-list | jq -c '.group, .R.execution.R_lite')" "$(jq -c '.group, .R.execution.R_lite' records.json)"
    place 'slot(1; core(2), r("gpu"; 1))'
    same "$(shares)" "5:0-1:0"
}

@test "an adopted record holds the pools, sockets and racks that R_lite does not show" {
    graph >graph.json
    rm-load graph.json
    place 'slot(1; r("rack"; 1; r("node"; 1; r("socket"; 1; core(1)))))' --group rack
    place 'slot(1; r("socket"; 1; core(1)))' --group socket
    place 'r("rack"; 1; r("ssd"; 1), r("node"; 2; r("socket"; 1; slot(1; core(1), r("memory"; 9)))))' --group pools
    same "$(field '.R.scheduling.held[] | [.rank // .path, .children]' | xargs -n1 | sort | xargs)" \
        "[/cluster0/rack1,{ssd:0}] [2,{memory:2-3}] [3,{memory:0-1}]"
    rm-list >records.json
    rm-list nodes >nodes.json
    rm "$RM_STATE"
    rm-load graph.json records.json
    same "$(rm-list nodes | jq -c .free)" "$(jq -c .free nodes.json)"
    same "$(rm-list | jq -c 'del(.R.execution.nslots).R')" "$(jq -c 'del(.R.execution.nslots).R' records.json)"
}

@test "the JSON of flux config get sets queues, limits, defaults, exclusions and policies" {
    cat >config.json <<'END'
{"access": {"allow-guest-user": true},
 "policy": {"limits": {"duration": "2h"},
            "jobspec": {"defaults": {"system": {"queue": "disk", "duration": "10m"}}}},
 "queues": {"disk": {"requires": ["ssd"]},
            "long": {"policy": {"limits": {"duration": "0"}}},
            "quick": {"parent": "disk", "policy": {"limits": {"duration": "30m"}}}},
 "resource": {"exclude": "0-1"},
 "sched-fluxion-qmanager": {"queue-policy": "easy", "queue-policy-per-queue": "long:hybrid",
                            "queue-params": {"queue-depth": 32}},
 "sched-fluxion-resource": {"match-policy": "firstnodex"}}
END
    resource_set | rm-load --config config.json -
    place 'slot(1; core(1))' --dry-run
    same "$(shares) $(field '.end - .start')" "2:0-3 600"
    place 'slot(1; core(1))' --dry-run --duration 3h
    same "$(shares)" denied
    place 'slot(1; core(5))' --dry-run --duration 3h --queue long
    same "$(shares)" "5:0-3,8-11:0-1"
    place 'slot(1; core(1))' --dry-run --duration 1h --queue quick
    same "$(shares)" denied
    place 'slot(1; core(5))' --dry-run --queue quick
    same "$(shares)" unsatisfiable

    rm-load --config <(jq '.resource.exclude = "n3"' config.json)
    place 'slot(1; core(1))'
    same "$(shares)" "1:0-3"
    run -2 rm-load --config <(jq '."sched-fluxion-resource"."match-policy" = "variation"' config.json)
    has "$output" "variation is not supported"
}
