# Builders of workloads that run already, and a check against them. Load it after kube.bash.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

# For the JQ of the builders.
export NEW_IMAGE='.spec.template.spec.containers[0].image = "app:2"'
export APART='.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
    = [{topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {app: .metadata.name}}}]'

# service KIND NAME REPLICAS CORES [JQ]: its pods have the label app=NAME.
service() {
    object apps/v1 "$1" "$2" "{replicas: $3, template: t($4)}" \
        ".spec.template.metadata.labels.app = \"$2\"
        | if .kind == \"DaemonSet\" then del(.spec.replicas) else . end | ${5:-.}"
}

# pods_on NODE...: the pods of the workload on stdin, one on each NODE; "" is for one that waits.
pods_on() {
    gojq -c --args '. as $w | .metadata.name as $name | $ARGS.positional | to_entries[]
        | (if $w.kind == "Deployment" then {kind: "ReplicaSet", name: "\($name)-5d8f"}
           else {kind: $w.kind, $name} end) as $owner
        | {apiVersion: "v1", kind: "Pod",
           metadata: {name: "\($owner.name)-\(.key)", namespace: "default", uid: "\($name)-\(.key)",
               labels: ($w.spec.template.metadata.labels + {"pod-template-hash": "5d8f"}),
               ownerReferences: [$owner + {apiVersion: $w.apiVersion, controller: true}]},
           spec: ($w.spec.template.spec + {nodeName: .value}),
           status: {phase: (if .value == "" then "Pending" else "Running" end)}}' "$@"
}

# running NODE...: the workload on stdin, and its pods.
running() {
    local workload
    workload=$(cat)
    echo "$workload"
    pods_on "$@" <<<"$workload"
}

# cluster CORES...: writes cluster.json, with the nodes a, b, c... and the objects on stdin.
cluster() {
    local names=(a b c d e f) index=0 cores
    {
        for cores; do
            node "${names[index++]}" "$cores"
        done
        cat
    } | list >cluster.json
}

# limits SURGE UNAVAILABLE: a jq filter that sets them, as JSON.
limits() {
    printf '.spec[if .kind == "Deployment" then "strategy" else "updateStrategy" end].rollingUpdate
        = {maxSurge: %s, maxUnavailable: %s}' "$1" "$2"
}

check() {
    rm-grpcheck --cluster cluster.json --whole "$@"
}

# verdict: "busy insufficient:cpu rollout:maxSurge", from the last `run`.
verdict() {
    field '[.status, (.reasons[]? | "\(.code):\(.key)")] | join(" ")'
}

# where: "a=2 b=1", from the last `run`.
where() {
    field '.placement | group_by(.node)[] | "\(.[0].node)=\(map(.count) | add)"'
}
