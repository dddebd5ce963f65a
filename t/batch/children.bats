#!/usr/bin/env bats
# A real child is compared with the declared one by its shape.

load ../lib/common
load ../lib/kube
load ../lib/queues

# manager CHILDREN: m, of one core, with that declaration.
manager() {
    rm-cancel m >/dev/null
    request m 1 1 ".children = $1" | rm-match >/dev/null
}

# verdicts [FLAG...]: for each child on stdin, "ok" or what it has too much of.
verdicts() {
    { rm-match --dry-run --enqueue "$@" || true; } |
        jq -r 'if .status == "denied" then .reasons[0].key elif .id then "ok" else .status end' |
        paste -sd ' '
}

# jobspec RESOURCE [JQ]: a child of m. In RESOURCE, slot(N; CORES) and nodes(N; INSIDE) are shapes.
jobspec() {
    # shellcheck disable=SC2016 # the variables are gojq's
    gojq -nc 'def slot($n; $cores): {type: "slot", count: $n, label: "t", with: [{type: "core", count: $cores}]};
        def nodes($n; inside): {type: "node", count: $n, with: [inside]};
        {version: 1, resources: ['"$1"'], tasks: [], attributes: {user: {parent: "m"}}} | '"${2:-.}"
}

# native MEMBERS CORES [JQ]
native() {
    request x "$1" "$2" "del(.group) | .parent = \"m\" | ${3:-.}"
}

# pods NAME COUNT [JQ]: a Job of one-core pods whose spec the filter changes.
pods() {
    job "$1" "$2" 1 ".metadata.annotations[\"resmatch/parent\"] = \"m\"
        | .spec.template.metadata.labels.app = \"kid\" | .spec.template.spec |= (${3:-.})"
}

repel() {
    echo ".affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution =
        [{topologyKey: \"$1\", labelSelector: {matchLabels: {app: \"kid\"}}}]"
}

# two_sockets: a graph of two nodes, each with two sockets of four cores.
two_sockets() {
    # shellcheck disable=SC2016 # the variables are gojq's
    gojq -nc '
        def v($type; $id; below): {$type, $id, name: "\($type)\($id)", below: [below]};
        def flat($above): "\($above)/\(.name)" as $path
            | {id: $path, $above, metadata: (del(.below) + {paths: {containment: $path}})},
              (.below[] | flat($path));
        [v("cluster"; 0; v("node"; 0, 1; v("socket"; 0, 1; v("core"; range(4); empty)))) | flat("")]
        | {graph: {nodes: map(del(.above)), edges: map(select(.above != "")
            | {source: .above, target: .id, metadata: {subsystem: "containment"}})}}'
}

kube_nodes() {
    for name in a:x b:x c:y d:y; do
        node "${name%:*}" 4 ".metadata.labels += {zone: \"${name#*:}\", os: \"linux\"}"
    done | list | rm-load >/dev/null
}

@test "a jobspec of several nodes needs declared members that cannot share one" {
    cluster 3 4
    { jobspec 'nodes(2; slot(1; 1))' && jobspec 'nodes(1; slot(1; 1))' && jobspec 'slot(2; 1)' &&
        jobspec 'nodes(2; slot(1; 1)) | .exclusive = true'; } >children.json
    manager '{roles: [{count: 4, resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "nodes ok ok exclusive"
    manager '{roles: [{count: 2, resources: {cpu: 3}}]}'
    same "$(verdicts <children.json)" "ok ok ok exclusive"
    manager '{roles: [{count: 2, exclusive: true, resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "ok ok ok ok"
}

@test "a jobspec's constraint must admit every node that the declared child could get" {
    cluster 3 4
    for constraint in '{hostlist: ["n0"]}' '{ranks: ["0"]}' '{hostlist: ["n[0-2]"]}'; do
        jobspec 'slot(1; 1)' ".attributes.system.constraints = $constraint"
    done >children.json
    manager '{roles: [{resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "constraint constraint ok"
    manager '{roles: [{resources: {cpu: 1}, selector: {"kubernetes.io/hostname": "n0"}}]}'
    same "$(verdicts <children.json)" "ok ok ok"
}

@test "on nodes with sockets, a slot of several cores needs a declared node of its own" {
    two_sockets | rm-load
    { jobspec 'slot(4; 1)' && jobspec 'slot(2; 3)' && jobspec 'slot(1; 5)'; } >children.json
    manager '{roles: [{resources: {cpu: 6}}]}'
    same "$(verdicts <children.json)" "ok socket socket"
    manager '{roles: [{exclusive: true, resources: {cpu: 6}}]}'
    same "$(verdicts <children.json)" "ok ok socket"
}

@test "fractions of a core count as the whole cores that they take on Flux" {
    cluster 1 2
    manager '{roles: [{resources: {cpu: 1}}]}'
    same "$({ native 2 0.5 && native 1 0.5; } | verdicts)" "count ok"
}

@test "a native child may have no selector, domain or policy that the declaration lacks" {
    kube_nodes
    { native 1 1 '.roles[0].selector = {zone: "x"}' && native 1 1 '.roles[0].selector = {os: "linux"}' &&
        native 2 1 '.within = "zone"'; } >children.json
    manager '{roles: [{count: 2, resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "selector ok within"
    same "$(native 1 1 | verdicts --match-policy lonodex)" exclusive
    manager '{within: "zone", roles: [{count: 2, resources: {cpu: 1}, selector: {zone: "x"}}]}'
    same "$(verdicts <children.json)" "ok ok ok"
}

@test "a child must tolerate what the declared one does" {
    { node a 4 && node b 4 '.spec.taints = [{key: "gpu", effect: "NoSchedule"}]'; } | list | rm-load
    manager '{roles: [{resources: {cpu: 1}, tolerations: [{key: "gpu", operator: "Exists"}]}]}'
    same "$({ pods bare 1 && pods tolerant 1 '.tolerations = [{operator: "Exists"}]'; } | verdicts)" "taint ok"
}

@test "a child's queue may be no narrower than the declared one, and have no limits of its own" {
    kube_nodes
    rm-load --config <(echo '{default_queue: all, queues: {all: {}, twin: {},
        half: {requires: [zone=x]}, capped: {limits: {user_running: 1}}}}')
    manager '{roles: [{resources: {cpu: 1}}]}'
    same "$(for queue in twin half capped; do native 1 1 ".queue = \"$queue\""; done | verdicts)" "ok queue queue"
}

@test "pods that keep apart need exclusive nodes, and nothing declares a zone's worth" {
    kube_nodes
    { pods plain 2 && pods apart 2 "$(repel kubernetes.io/hostname)" &&
        pods port 2 '.containers[0].ports = [{containerPort: 80, hostPort: 80}]' &&
        pods zonal 2 "$(repel zone)" &&
        pods even 2 '.topologySpreadConstraints = [{maxSkew: 1, topologyKey: "zone",
            whenUnsatisfiable: "DoNotSchedule", labelSelector: {matchLabels: {app: "kid"}}}]'; } >children.json
    manager '{roles: [{count: 2, resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "ok pod-anti-affinity host-port pod-anti-affinity spread"
    manager '{roles: [{count: 2, exclusive: true, resources: {cpu: 1}}]}'
    same "$(verdicts <children.json)" "ok ok ok pod-anti-affinity spread"
}

@test "a child that its own manager repels is denied" {
    node a 4 | rm-load
    job boss 1 1 ".metadata.annotations[\"resmatch/children\"] = ({roles: [{resources: {cpu: 1}}]} | tojson)
        | .spec.template.spec |= ($(repel kubernetes.io/hostname))" | rm-match --group m
    same "$(pods kid 1 | verdicts)" pod-anti-affinity
}

@test "a running group that has outlived its parent can be replaced, and stays in its family" {
    cluster 1 8
    { request top 1 1 '.user = "ana"' && request mid 1 1 '.parent = "top"' &&
        request leaf 1 1 '.parent = "mid"'; } | rm-match
    rm-cancel --outcome completed mid
    run -0 rm-match --replace <(request leaf 1 2 '.parent = "mid"')
    same "$(field '.user, .parent')" "ana mid"
    run -1 rm-match <(request new 1 1 '.parent = "mid"')
    same "$(field '.reasons[0].code')" unknown-parent
    rm-state check
    rm-cancel top
    same "$(rm-list)" ""
}
