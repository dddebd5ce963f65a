# Builders for the tests of binding, and a run of it.
# shellcheck disable=SC2034 # the filters are for the files that load this one
load ../lib/common
load ../lib/kube

OURS='.spec.schedulerName = "resmatch"'

# waiting NAME CORES [JQ]: a pod that waits for resmatch.
waiting() {
    pod "$1" "" "$2" "$OURS | ${3:-.}"
}

# gang NAME PODS CORES [JQ]: the waiting pods NAME0, NAME1... of a gang that states its size.
gang() {
    waiting "$1" "$3" "range($2) as \$i | .metadata += {name: \"$1\(\$i)\", uid: \"uid-$1\(\$i)\",
        labels: {\"scheduling.x-k8s.io/pod-group\": \"$1\", \"fluence.group-size\": \"$2\"}} | ${4:-.}"
}

# made SECONDS: a jq filter that dates an object that long after T0.
made() {
    echo ".metadata.creationTimestamp = ($((T0 + $1)) | todate)"
}

# bind_pods [FLAG...]: binds the objects on stdin, and gives "pod=node" for each Binding. It leaves
# the files claims.json and events.json, and `notes` with stderr and the exit status.
# shellcheck disable=SC2120 # most calls need no flag
bind_pods() {
    local status=0
    list | rm-match -o bindings --claims claims.json --events events.json "$@" >bindings.json 2>notes ||
        status=$?
    echo "exit $status" >>notes
    case $status in 0 | 1 | 2 | 4) ;; *) cat notes ;; esac
    jq -r '"\(.metadata.name)=\(.target.name)"' bindings.json | paste -sd ' '
}

# afresh [FLAG...]: the same on a new state that is built from those objects, as in the CronJob.
# shellcheck disable=SC2120
afresh() {
    cat >objects.json
    rm -f "$RM_STATE"*
    list <objects.json | rm-reconcile "$@" >/dev/null
    bind_pods "$@" <objects.json
}

# told POD: the message of its Event.
told() {
    jq -r --arg pod "$1" 'select(.involvedObject.name == $pod).message' events.json
}
