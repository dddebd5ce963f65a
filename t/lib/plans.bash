# Builders for plans. Load it after kube.bash and rollouts.bash.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

plan() {
    rm-plan --cluster cluster.json --whole "$@"
}

# app NAME CORES JQ NODE...: a Deployment, changed by the filter, and a pod of it on each NODE.
app() {
    service Deployment "$1" $(($# - 3)) "$2" "$3" | running "${@:4}"
}

# budget APP SPEC [JQ]: a budget on the pods of APP. SPEC is a jq object.
budget() {
    object policy/v1 PodDisruptionBudget "$1" "$2 + {selector: {matchLabels: {app: \"$1\"}}}" "${3:-.}"
}

# ranked NAME NODE CORES PRIORITY [JQ]: a bare pod.
ranked() {
    pod "$1" "$2" "$3" ".spec.priority = $4 | ${5:-.}"
}

# moves: "web-0:b web-1:c", from the last `run`.
moves() {
    field '(.moves // .options[]?.moves // [])[] | "\(.pod | sub(".*[/]"; "") | sub("-5d8f"; "")):\(.to)"'
}

# options: "move add:a*2", from the last `run`.
options() {
    field '.options[] | .action + (if .like then ":\(.like)*\(.count)" else "" end)'
}

local_class() {
    object storage.k8s.io/v1 StorageClass local null \
        '. + {provisioner: "kubernetes.io/no-provisioner", volumeBindingMode: "WaitForFirstConsumer"}'
}

# local_volume NAME NODE PHASE
local_volume() {
    object v1 PersistentVolume "$1" '{storageClassName: "local", accessModes: ["ReadWriteOnce"], capacity: {storage: "1Gi"},
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
            [{key: "kubernetes.io/hostname", operator: "In", values: ["'"$2"'"]}]}]}}}' ".status.phase = \"$3\""
}
