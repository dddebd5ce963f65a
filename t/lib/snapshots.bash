# Builders for the tests of snapshots. The cluster is two nodes of 8 cores, a and b.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/common

two_nodes() {
    node a 8
    node b 8
}

# A pod that takes nothing, so that a snapshot is never one with no pods at all.
system_pod() {
    pod dns a 0 '.metadata.namespace = "kube-system"'
}

# snapshot: the objects on stdin as one List, with the nodes and the system's pod.
snapshot() {
    { two_nodes; system_pod; cat; } | list
}

# stamp SECONDS: that long after T0, as a quoted RFC 3339 time.
stamp() {
    date -u -d "@$((T0 + $1))" '+"%FT%TZ"'
}

load_nodes() {
    two_nodes | list | at 0 rm-load
}

# place: allocates the requests on stdin at T0.
place() {
    at 0 rm-match "$@" >/dev/null
}

# show SECONDS [FLAG...]: reconciles the snapshot of the objects on stdin.
show() {
    snapshot | at "$1" rm-reconcile "${@:2}"
}

# live_job NAME PODS CORES [JQ]: a Job as the API server has it.
live_job() {
    job "$1" "$2" "$3" ".metadata.uid = \"uid-$1\" | ${4:-.}"
}

# jq filters for pods and Jobs.
in_gang() {
    echo ".metadata.labels[\"scheduling.x-k8s.io/pod-group\"] = \"$1\""
}

came_up() {
    echo ".status.containerStatuses = [{name: \"main\", ready: true,
        state: {running: {startedAt: $(stamp "$1")}}}]"
}

# pod_ended PHASE SECONDS
pod_ended() {
    echo ".status.phase = \"$1\" | .status.containerStatuses = [{name: \"main\",
        state: {terminated: {finishedAt: $(stamp "$2")}}}]"
}

# job_ended Complete|Failed SECONDS
job_ended() {
    echo ".status.conditions = [{type: \"$1\", status: \"True\", lastTransitionTime: $(stamp "$2")}]"
}

# events: "purged:default/one:gone ..." of the last `run`.
events() {
    field '[.event, .group // .node // empty, .reason // empty] | join(":")'
}

# listed FILTER: the jq filter over each group, on one line.
listed() {
    rm-list 2>/dev/null | jq -rc "$1" | paste -sd ' '
}

# flux_nodes HOSTLIST RANKS [CORES]: an R.
flux_nodes() {
    gojq -nc --arg hosts "$1" --arg ranks "$2" --arg cores "${3:-0-7}" '
        {version: 1, execution: {R_lite: [{rank: $ranks, children: {core: $cores}}],
                                 nodelist: [$hosts]}}'
}

# flux_record GROUP HOST RANK CORES
flux_record() {
    flux_nodes "$2" "$3" "$4" | gojq -c --arg group "$1" '{group: $group, R: .}'
}
