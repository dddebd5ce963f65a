# Builders of Kubernetes objects, and ways to see what became of them.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

# template CORES [JQ]: a pod template.
template() {
    gojq -nc --arg cpu "$1" '
        {spec: {containers: [{name: "main", resources: {requests: {cpu: $cpu}}}]}} | '"${2:-.}"
}

# object APIVERSION KIND NAME SPEC [JQ]: SPEC is jq too, in which t(CORES) is a pod template.
object() {
    gojq -nc --arg api "$1" --arg kind "$2" --arg name "$3" '
        def t($cpu): {spec: {containers: [{name: "main", resources: {requests: {cpu: $cpu}}}]}};
        {apiVersion: $api, kind: $kind, metadata: {name: $name, namespace: "default"},
         spec: ('"$4"')} | '"${5:-.}"
}

# deployment NAME REPLICAS CORES [JQ]
deployment() {
    object apps/v1 Deployment "$1" "{replicas: $2, template: t($3)}" "${4:-.}"
}

# owned_by APIVERSION KIND NAME: a jq filter that gives an object its controller.
owned_by() {
    printf '.metadata.ownerReferences = [{apiVersion: "%s", kind: "%s", name: "%s",
        uid: "uid-%s", controller: true}]' "$1" "$2" "$3" "$3"
}

# load_nodes CORES...: the nodes a, b, c... into the state.
load_nodes() {
    local names=(a b c d e f) index=0 cores
    for cores; do
        node "${names[index++]}" "$cores"
    done | list | rm-load >/dev/null
}

# place [FLAG...]: what rm-match would answer for the objects on stdin.
place() {
    rm-match --dry-run --now "$T0" "$@"
}

# roles: "head=1 worker=4", from the records of the last `run`.
roles() {
    field '.placement | group_by(.role)[] | "\(.[0].role)=\(map(.count) | add)"'
}

# candidates: the nodes that could take the first role of the object on stdin.
candidates() {
    { rm-grpcheck --candidates || true; } | jq -r '[.candidates[]][0] | join(" ")'
}

# copies: how many of the object on stdin fit.
copies() {
    { rm-grpcheck --copies || true; } | jq .copies
}

# asked [FLAG...]: "head=1x0.5 worker=4x2", each role's count and cores, for the objects on stdin.
asked() {
    rm-grpcheck --assume all "$@" | jq -r '.roles[] | "\(.name)=\(.count)x\(.resources.cpu // 0)"' | paste -sd ' '
}

# unchecked_volumes: the claims that the objects on stdin need, on a cluster that shows no storage.
unchecked_volumes() {
    { rm-grpcheck || true; } | jq -r '.unchecked[]? | capture("^volume default/(?<name>[^:]*)").name' | paste -sd ' '
}

# labelled KEY=VALUE...: a jq filter that adds the labels.
labelled() {
    local pair
    for pair; do
        printf '.metadata.labels["%s"] = "%s" | ' "${pair%%=*}" "${pair#*=}"
    done
    echo .
}
