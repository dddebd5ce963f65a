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
