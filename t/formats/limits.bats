#!/usr/bin/env bats
# Past a limit of resmatch-formats(5), input is refused by name, in 1 GB of address space.

load ../lib/common

# The sanitizers reserve terabytes of address space.
capped() (
    grep -q __asan_init "$(command -v "$1")" || ulimit -v 1048576
    exec "$@"
)

# refuses PART COMMAND...
refuses() {
    run -2 capped "${@:2}"
    has "$output" "$1"
    has "$output" limit
}

# repeat TEXT COUNT
repeat() {
    yes -- "$1" | head -n "$2" | tr -d '\n'
}

endless() {
    tr '\0' "$1" </dev/zero
}

# nested LEVELS: a node that is nested so deep.
nested() {
    node a 8 '.unread = "HERE"' | sed "s/\"HERE\"/$(repeat '[' $(($1 - 1)))$(repeat ']' $(($1 - 1)))/"
}

resource_set() {
    jq -nc --arg ranks "$1" --arg cores "$2" --arg hosts "$3" '
        {version: 1, execution: {R_lite: [{rank: $ranks, children: {core: $cores}}], nodelist: [$hosts]}}'
}

@test "nesting is limited to 128 levels, in JSON and in YAML" {
    nested 128 | capped rm-load
    nested 129 | refuses nesting rm-load
    nested 128 | sed 's/"kind"/kind/; s/"apiVersion":/apiVersion: /; s/kind:/kind: /' >flow.yaml
    capped rm-load flow.yaml
    sed 's/\[\]/[[]]/' flow.yaml | refuses nesting rm-load
    endless '[' | refuses nesting rm-load
    { printf 'a: ' && endless '['; } | refuses nesting rm-load
    yes '{"items":[' | refuses nesting rm-load
    yes -- '- ' | tr -d '\n' | refuses nesting rm-load
}

@test "one object is limited in bytes" {
    { printf '{"a":"' && endless x; } | refuses "64 MiB" rm-load
    { printf 'a: ' && endless x; } | refuses "64 MiB" rm-load
}

@test "a list may be larger than one object" {
    item=$(node a 8 '.unread = "x" * 100000')
    { echo '{"kind":"List","items":[' && yes "$item," | head -n 700 && echo "$item]}"; } |
        capped rm-load
    same "$(free_cpu)" a=8
}

@test "endless blanks are refused, compressed or not" {
    endless ' ' | gzip -1 | refuses "64 MiB" rm-load
    { echo '{"items":[{"kind":"Service"},' && endless '\n'; } | refuses "64 MiB" rm-load
    { echo 'a: 1' && yes "# $(repeat x 100)"; } | refuses "64 MiB" rm-load
    { echo 'kind: Service' && yes -- ---; } | refuses "blank documents" rm-load
}

@test "items that wait for their list's kind are limited in number" {
    { echo '{"items":[' && yes '{},'; } | refuses 262144 rm-load
    { echo 'items:' && yes -- '- a: 1'; } | refuses 262144 rm-load
}

@test "one object is limited in values" {
    { printf '{"a":[' && repeat '{},' 1100000 && echo '0]}'; } | refuses values rm-load
    { printf '{"a":[' && yes 0,; } | refuses values rm-load
}

@test "aliases are counted as if they were expanded" {
    laughs() {
        echo "l0: &l0 [$2]"
        for level in $(seq "$1"); do
            echo "l$level: &l$level [$(repeat "*l$((level - 1))," 9)]"
        done
    }
    laughs 12 lol | refuses "alias expansion" rm-load
    laughs 4 "$(repeat x 100000)" | refuses "alias expansion" rm-load
    { laughs 5 lol && printf 'kind: List\nitems:\n' && yes -- '- {kind: Service, a: *l5}'; } |
        refuses "alias expansion" rm-load
    for level in $(seq 200); do
        echo "l$level: &l$level [*l$((level - 1))]"
    done | sed '1s/\*l0//' | refuses nesting rm-load
}

@test "archives are limited to four layers" {
    node a 8 | gzip | gzip >inner
    tar czf four.tgz inner
    capped rm-load four.tgz
    gzip <four.tgz | refuses "archive nesting" rm-load
    for _ in $(seq 30); do
        gzip <inner >outer && mv outer inner
    done
    refuses "archive nesting" rm-load inner
}

@test "hostlists and idsets are limited before they are expanded" {
    resource_set 0 0-3 'n[0-99999999999]' | refuses hostlist rm-load
    resource_set 0-4000000000 0-3 n0 | refuses idset rm-load
    resource_set 0 0-4000000000 n0 | refuses idset rm-load
    node a 8 | rm-load
    refuses hostlist rm-drain 'n[0-99999999999]'
}

@test "nodes, and the cores of one, are limited" {
    resource_set 0-262144 0 'n[0-262144]' | refuses 262144 rm-load
    resource_set 0 0-65536 n0 | refuses 65536 rm-load
}

@test "the members, the roles and the depth of a request are limited" {
    node a 8 | rm-load
    request g 1048577 1 | refuses 1048576 rm-match
    job j 2000000000 1 | refuses 1048576 rm-match
    request g 1 1 '.roles = [range(1025) | {name: "r\(.)", resources: {cpu: 1}}]' | refuses 1024 rm-match
    # shellcheck disable=SC2016 # jq's variable
    request g 1 1 'reduce range(17) as $_ (.; .children = del(.group))' | refuses 16 rm-match
}

@test "names, amounts and resources are limited" {
    node "$(repeat n 401)" 8 | refuses 400 rm-load
    node a 8 | rm-load
    pod p "" 1e30 | refuses quantity rm-match
    request g 1 1 '.roles[0].resources += ([range(513) | {"x/r\(.)": 1}] | add)' | refuses 512 rm-match
    request "$(repeat g 401)" 1 1 | refuses 400 rm-match
}

@test "what grows with the nodes times something else is limited as a whole" {
    wide='{version: 1, execution: {R_lite: [{rank: "0-262143", children: {core: "0"}}], nodelist: ["n[0-262143]"]}}'
    refuses "cores, GPUs" rm-load <(jq -n "$wide"' | .execution.R_lite[0].children.core = "0-65535"')
    refuses properties rm-load <(jq -n "$wide"' | .execution.properties = ([range(70) | {"p\(.)": "0-262143"}] | add)')
    run -0 capped rm-load <(node n 1 | jq -c 'range(17000) as $i
        | .metadata = {name: "n\($i)"} | .status.allocatable["x/r\($i % 500)"] = 1')
    has "$output" "no request for the 10 rarest will fit"
}

@test "tolerations, spread constraints, claims and queues are limited" {
    node a 8 | rm-load
    refuses tolerations rm-grpcheck <(pod p "" 1 '.spec.tolerations = [range(1025) | {key: "k\(.)"}]')
    refuses tolerations rm-grpcheck <(request p 1 1 '.roles[0].tolerations = [range(1025) | {key: "k\(.)"}]')
    refuses topologySpreadConstraints rm-grpcheck <(pod p "" 1 '.spec.topologySpreadConstraints =
        [range(1025) | {topologyKey: "k\(.)", maxSkew: 1, whenUnsatisfiable: "DoNotSchedule"}]')
    refuses claims rm-grpcheck <(job s 1 1 '.apiVersion = "apps/v1" | .kind = "StatefulSet" | .spec.replicas = 20000
        | .spec.volumeClaimTemplates = [range(100) | {metadata: {name: "c\(.)"}}]')
    refuses queues rm-load --config <(jq -n '{queues: ([range(4097) | {"q\(.)": {}}] | add)}')
}
