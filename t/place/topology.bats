# Where members go in relation to each other and to other pods: domains, affinity, spread, ports.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/common

HOST=kubernetes.io/hostname

# zoned ZONE:NAME:CORES...: Nodes, with no zone where that is empty.
zoned() {
    gojq -nc --argjson node "$(node n 1)" '$ARGS.positional[] | split(":") as [$zone, $name, $cpu]
        | $node | .metadata.name = $name | .status.allocatable.cpu = $cpu
        | .metadata.labels = {"kubernetes.io/hostname": $name}
            + if $zone == "" then {} else {$zone} end' --args "$@"
}

# app NAME REPLICAS CORES [JQ]: a Job whose pods have the label app=NAME. JQ edits their spec.
app() {
    job "$1" "$2" "$3" ".spec.template.metadata.labels.app = \"$1\" | .spec.template.spec |= (${4:-.})"
}

# running APP NODE [JQ]
running() {
    pod "$1-$2" "$2" 0 ".metadata.labels.app = \"$1\" | ${3:-.}"
}

# These three take APP KEY, and give a jq filter for a pod's spec.
term() {
    echo "{labelSelector: {matchLabels: {app: \"$1\"}}, topologyKey: \"$2\"}"
}

near() {
    echo ".affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution += [$(term "$@")]"
}

away() {
    echo ".affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution += [$(term "$@")]"
}

spread() {
    echo ".topologySpreadConstraints += [$(term "$@") + {maxSkew: 1, whenUnsatisfiable: \"DoNotSchedule\"}]"
}

# kueue NAME=VALUE...: a jq filter that annotates a Job's pod template.
kueue() {
    gojq -nr '$ARGS.positional | map(split("=") | {"kueue.x-k8s.io/podset-\(.[0])": .[1]}) | add
        | ".spec.template.metadata.annotations = \(tojson)"' --args "$@"
}

# as_jobset: the Jobs on stdin as the roles of one gang.
as_jobset() {
    gojq -sc '{apiVersion: "jobset.x-k8s.io/v1alpha2", kind: "JobSet", metadata: {name: "set"},
             spec: {replicatedJobs: map({name: .metadata.name, template: {spec}})}}'
}

where() {
    field '.placement[] | "\(.node)=\(.count)"'
}

verdict() {
    field '.status, (.reasons[] | [.code, .key // empty, .nodes] | join(":"))'
}

@test "within takes the tightest domain that holds the gang" {
    zoned big:a:8 big:b:8 big:c:8 tiny:d:8 snug:e:8 snug:f:8 :g:64 | rm-load
    run -0 rm-match < <(request g 3 4 '.within = "zone"')
    same "$(where)" "e=2 f=1"
}

@test "within refuses a gang that no one domain holds, and says so" {
    zoned x:a:8 x:b:8 y:c:8 :d:8 | rm-load
    run -1 rm-grpcheck < <(request g 3 8 '.within = "zone"')
    same "$(verdict)" "unsatisfiable topology:zone:2 insufficient:cpu:2"
    has "$(field .message)" "worker: 2 of 3 fit"
    run -1 rm-grpcheck < <(request g 1 1 '.within = "rack"')
    same "$(verdict)" "unsatisfiable topology:rack:4"
}

@test "within passes over a domain where the roles fit only one at a time" {
    zoned x:a:9 y:b:6 y:c:6 y:d:6 | rm-load
    run -0 rm-grpcheck <<<'{"within": "zone", "roles": [{"count": 1, "resources": {"cpu": 5}},
                                                       {"count": 1, "resources": {"cpu": 6}}]}'
    same "$(field '[.placement[].node] | sort')" '["b","c"]'
}

@test "an elastic gang takes the domain that holds the most of it" {
    zoned x:a:8 y:b:8 y:c:8 | rm-load
    run -0 rm-grpcheck < <(request g 9 4 '.within = "zone" | .roles[0].min = 1')
    same "$(where)" "b=2 c=2"
}

@test "each copy of a gang has a domain of its own choosing" {
    zoned x:a:8 x:b:8 x:c:8 y:d:8 y:e:8 z:f:8 | rm-load
    run -0 rm-grpcheck --copies < <(request g 2 8 '.within = "zone"')
    same "$(field .copies)" 2
}

@test "a required topology refuses what a preferred one spreads over few domains" {
    zoned x:a:8 y:b:8 y:c:8 z:d:8 z:e:8 z:f:8 | rm-load
    run -0 rm-grpcheck < <(job j 2 8 "$(kueue preferred-topology=zone)")
    same "$(where)" "b=1 c=1"
    run -1 rm-grpcheck < <(job j 5 8 "$(kueue required-topology=zone)")
    run -0 rm-grpcheck < <(job j 5 8 "$(kueue preferred-topology=zone)")
    same "$(where)" "b=1 c=1 d=1 e=1 f=1"
}

@test "roles choose their domains apart, unless they are of one set" {
    zoned x:a:8 x:b:8 y:c:8 y:d:8 | rm-load
    pair() {
        { job one 2 8 "$(kueue "$@")" && job two 1 8 "$(kueue "$@")"; } | as_jobset
    }
    run -0 rm-grpcheck < <(pair required-topology=zone)
    run -1 rm-grpcheck < <(pair required-topology=zone group-name=both)
    same "$(field .status)" unsatisfiable
}

@test "a slice is never split between domains" {
    zoned x:a:3 y:b:3 z:c:2 | rm-load
    run -0 rm-grpcheck < <(job j 6 1 "$(kueue slice-required-topology=zone slice-size=2)")
    same "$(where)" "a=2 b=2 c=2"
    run -1 rm-grpcheck < <(job j 8 1 "$(kueue slice-required-topology=zone slice-size=2)")
}

@test "members that repel each other take a domain each, and no more exist" {
    zoned x:a:8 x:b:8 y:c:8 | rm-load
    run -0 rm-grpcheck --copies < <(app web 1 1 "$(away web $HOST)")
    same "$(field .copies)" 3
    run -0 rm-grpcheck < <(app web 2 1 "$(away web zone)")
    same "$(where)" "a=1 c=1"
    run -1 rm-grpcheck < <(app web 3 1 "$(away web zone)")
    same "$(verdict)" "unsatisfiable pod-anti-affinity:zone:3"
}

@test "a running pod's anti-affinity repels a newcomer, until it ends" {
    { zoned x:a:8 x:b:8 && running db a ".spec |= ($(away web zone))"; } | list | rm-load
    run -1 rm-grpcheck < <(app web 1 1)
    same "$(verdict)" "busy pod-anti-affinity:zone:2"
    run -0 rm-grpcheck < <(app other 1 1)
    run -0 rm-grpcheck --without a < <(app web 1 1)
}

@test "an allocation repels as its pods will, until it is cancelled" {
    zoned x:a:8 | rm-load
    app db 1 1 "$(away web zone)" | rm-match
    run -1 rm-grpcheck < <(app web 1 1)
    rm-cancel default/db
    run -0 rm-grpcheck < <(app web 1 1)
}

@test "a host port is one to a node, and a DaemonSet never gives its port up" {
    local port='.containers[0].ports = [{containerPort: 80, hostPort: 80}]'
    local daemon='.metadata.ownerReferences = [{apiVersion: "apps/v1", kind: "DaemonSet",
                                                name: "proxy", uid: "u", controller: true}]'
    {
        zoned x:a:8 x:b:8 x:c:8
        running proxy a ".spec |= ($port) | $daemon"
        running old b ".spec |= ($port)"
    } | list | rm-load
    run -1 rm-grpcheck < <(app web 2 1 "$port")
    same "$(verdict)" "busy host-port:80/TCP:3"
    run -1 rm-grpcheck < <(app web 3 1 "$port")
    same "$(field .status)" unsatisfiable
}

@test "affinity follows a running pod, and is unsatisfiable with none" {
    { zoned x:a:8 y:b:8 y:c:8 && running db c; } | list | rm-load
    run -0 rm-grpcheck < <(app web 2 8 "$(near db zone)")
    same "$(where)" "b=1 c=1"
    run -1 rm-grpcheck < <(app web 1 1 "$(near cache zone)")
    same "$(verdict)" "unsatisfiable pod-affinity:zone:3"
}

@test "members that attract each other start in a domain that holds them all" {
    zoned x:a:8 y:b:8 y:c:8 | rm-load
    run -0 rm-grpcheck < <(app web 2 8 "$(near web zone)")
    same "$(where)" "b=1 c=1"
}

@test "a leader goes where its followers fit, and roles that wait for each other go nowhere" {
    zoned x:a:8 y:b:8 y:c:8 | rm-load
    run -0 rm-grpcheck < <({ app boss 1 8 && app crew 2 4 "$(near boss zone)"; } | as_jobset)
    same "$(where)" "b=1 c=2"
    run -1 rm-grpcheck < <({ app hen 1 1 "$(near egg zone)" && app egg 1 1 "$(near hen zone)"; } |
        as_jobset)
    same "$(field .status)" unsatisfiable
}

@test "spread evens out the zones, counting the pods that run" {
    { zoned x:a:8 x:b:8 y:c:8 :d:8 && running web a && running web b; } | list | rm-load
    run -0 rm-grpcheck < <(app web 4 1 "$(spread web zone)")
    same "$(where)" "a=1 c=3"
}

@test "one small zone limits a spread over hundreds of nodes" {
    # shellcheck disable=SC2046 # one word a node
    zoned small:a:2 $(seq -f 'x:x%g:8' 200) $(seq -f 'y:y%g:8' 200) | list | rm-load
    run -0 rm-grpcheck < <(app web 8 1 "$(spread web zone)")
    run -1 rm-grpcheck < <(app web 9 1 "$(spread web zone)")
    same "$(verdict)" "unsatisfiable insufficient:cpu:1 spread:zone:400"
    run -1 rm-grpcheck < <(app web 6 1 "$(spread web zone) | $(spread web $HOST)")
    same "$(field .status)" unsatisfiable
}

@test "roles that each need a domain are refused when the domains are too few" {
    # shellcheck disable=SC2046 # one word a node
    zoned $(seq -f 'x:x%g:8' 100) $(seq -f 'y:y%g:8' 100) | list | rm-load
    run -1 rm-grpcheck < <(for name in one two three; do
        job $name 60 8 "$(kueue required-topology=zone)"
    done | as_jobset)
    same "$(field .status)" unsatisfiable
}

@test "a chart fits where one workload must follow another to the roomiest nodes" {
    gojq -nc --argjson node "$(node n 1)" 'range(300) as $i | $node | .metadata.name = "n\($i)"
        | .metadata.labels = {"kubernetes.io/hostname": "n\($i)"}
        | .status.allocatable.cpu = "\(2000 + $i * 7919 % 300 * 87)m"' | list >nodes.json
    {
        app cache 5 500m && app web 132 1 "$(near cache $HOST)" && app batch 40 4
        job agent 1 10m '.apiVersion = "apps/v1" | .kind = "DaemonSet" | del(.spec.parallelism)'
    } >chart.json
    run -0 rm-grpcheck --cluster nodes.json --together chart.json
    same "$(field '[.placement[].count] | add')" "5 132 40 300"
    same "$(jq -sc 'map([.placement[].node]) | .[1] - .[0]' <<<"$output")" "[]"
}

@test "a namespace selector is unchecked where a namespace's labels are not known" {
    local selects='.affinity.podAntiAffinity[][0].namespaceSelector.matchLabels.team = "data"'
    { zoned x:a:8 && running db a '.metadata.namespace = "store"'; } | list | rm-load
    run -4 rm-grpcheck < <(app web 1 1 "$(away db zone) | $selects")
    same "$(field '.unchecked[]')" "namespace store: labels not known"
    rm-load <<<'{"apiVersion": "v1", "kind": "Namespace",
                 "metadata": {"name": "store", "labels": {"team": "data"}}}'
    run -1 rm-grpcheck < <(app web 1 1 "$(away db zone) | $selects")
    same "$(field '.status, .unchecked')" "busy null"
}

@test "a gang that is partly bound finishes in the domain where it began" {
    local member='.spec.schedulerName = "resmatch" | .metadata.annotations["resmatch/within"] = "zone"
        | .metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
    { zoned x:a:8 x:b:8 y:c:8 y:d:8 y:e:8 && pod one d 8 "$member"; } | list | rm-load
    run -0 rm-match -o bindings < <({ pod one d 8 "$member" && pod two "" 8 "$member"; } | list)
    same "$(field '.. | .target?.name // empty')" c
}

@test "a minimum for the whole gang may be met by any role, and is refused by number" {
    zoned x:a:8 | rm-load
    pod_group() {
        jq -nc --argjson least "$1" '{apiVersion: "scheduling.x-k8s.io/v1alpha1", kind: "PodGroup",
            metadata: {name: "g", namespace: "default"}, spec: {minMember: $least}}'
        for spec in big:7 one:3 two:3 three:3; do
            pod "${spec%:*}" "" "${spec#*:}" '.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
        done
    }
    run -0 rm-grpcheck < <(pod_group 2)
    same "$(where)" "a=2"
    run -1 rm-grpcheck < <(pod_group 3)
    has "$(field .message)" "the gang needs 3"
}
