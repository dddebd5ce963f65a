# Loaded by every bats file: the commands on PATH, a private state, and small builders.
#
# Builders use gojq, which starts in a fifth of the time of jq 1.6 and sorts keys as kubectl does.
# Where the order of keys matters, and to read what a command prints, use jq.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
PATH=${RM_BIN:-$ROOT/build/bin}:$PATH
# 2026-01-01T00:00:00Z
export T0=1767225600

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RM_STATE=$BATS_TEST_TMPDIR/state
}

# same GOT WANT
same() {
    [ "$1" = "$2" ] || {
        printf 'got:  %s\nwant: %s\n' "$1" "$2" >&2
        return 1
    }
}

# has TEXT PART
has() {
    [[ $1 == *"$2"* ]] || {
        printf 'got:     %s\nlacking: %s\n' "$1" "$2" >&2
        return 1
    }
}

# field FILTER: the jq filter over each record of the last `run`, on one line.
field() {
    # shellcheck disable=SC2154 # bats sets it
    jq -rc "$1" <<<"$output" | paste -sd ' '
}

# node NAME CORES [JQ]: a Node of 64Gi and 110 pods, changed by the jq filter.
node() {
    gojq -nc --arg name "$1" --arg cpu "$2" '
        {apiVersion: "v1", kind: "Node",
         metadata: {name: $name, labels: {"kubernetes.io/hostname": $name}},
         status: {allocatable: {cpu: $cpu, memory: "64Gi", pods: "110"}}} | '"${3:-.}"
}

# pod NAME NODE CORES [JQ]: a Pod in `default`, running on NODE, or unbound if that is "".
pod() {
    gojq -nc --arg name "$1" --arg node "$2" --arg cpu "$3" '
        {apiVersion: "v1", kind: "Pod",
         metadata: {name: $name, namespace: "default", uid: "uid-\($name)"},
         spec: {containers: [{name: "main", resources: {requests: {cpu: $cpu}}}]},
         status: {phase: "Pending"}}
        | if $node != "" then .spec.nodeName = $node | .status.phase = "Running" else . end
        | '"${4:-.}"
}

# job NAME PODS CORES [JQ]: a Job in `default`.
job() {
    gojq -nc --arg name "$1" --argjson pods "$2" --arg cpu "$3" '
        {apiVersion: "batch/v1", kind: "Job", metadata: {name: $name, namespace: "default"},
         spec: {parallelism: $pods, template: {spec: {restartPolicy: "Never",
             containers: [{name: "main", resources: {requests: {cpu: $cpu}}}]}}}} | '"${4:-.}"
}

# job_pod JOB NAME NODE CORES [JQ]: a pod that the Job made.
job_pod() {
    pod "$2" "$3" "$4" "$(gojq -nc --arg job "$1" '
        {labels: {"batch.kubernetes.io/job-name": $job},
         ownerReferences: [{apiVersion: "batch/v1", kind: "Job", name: $job, uid: "uid-\($job)",
                            controller: true}]}') as \$owned | .metadata += \$owned | ${5:-.}"
}

# list: the objects on stdin as one List.
list() {
    gojq -sc '{apiVersion: "v1", items: ., kind: "List", metadata: {}}'
}

# request GROUP MEMBERS CORES [JQ]: a native request of one role.
request() {
    gojq -nc --arg group "$1" --argjson count "$2" --argjson cpu "$3" '
        {group: $group, roles: [{name: "worker", count: $count, resources: {cpu: $cpu}}]}
        | '"${4:-.}"
}

# free_cpu: "a=6.5 b=4"
free_cpu() {
    rm-list nodes | jq -r '"\(.node)=\(.free.cpu)"' | paste -sd ' '
}

# command_names: one a line.
command_names() {
    basename -s .c "$ROOT"/cmd/*.c
}

# on_terminal COMMAND: what a line of sh writes to a terminal, and its exit code.
on_terminal() {
    local shown status=0
    shown=$(SHELL=/bin/sh script -qec "$1" /dev/null </dev/null) || status=$?
    printf '%s\n' "${shown//$'\r'/}"
    return "$status"
}

# at SECONDS COMMAND...: the command, that long after T0.
at() {
    "$2" --now $((T0 + $1)) "${@:3}"
}
