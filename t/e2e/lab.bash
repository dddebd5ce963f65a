# Loaded by the tests that t/e2e/run starts: they play the scheduler and the kubelet.
load ../lib/common

SHARE=$BATS_TEST_DIRNAME/../../share
export SHARE

# These tests delete what they find, so they run against no cluster but the lab's.
in_lab() {
    [ -n "${E2E_LAB:-}" ] && [ "$KUBECONFIG" = "$E2E_LAB/kubeconfig" ]
}

setup_file() {
    in_lab || {
        echo 'run these through t/e2e/run' >&2
        return 1
    }
    { node a 8; node b 8; } | kubectl apply -f - >/dev/null
}

teardown() {
    clear_workloads
}

clear_workloads() {
    in_lab || return
    kubectl delete jobs,deployments,replicasets,podgroups.scheduling.x-k8s.io --all >/dev/null
    eventually no_pods_are_left
}

no_pods_are_left() {
    kubectl delete pods --all --grace-period=0 --force --wait=false >/dev/null 2>&1
    has_pods 0 ''
}

eventually() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "gave up waiting for: $*" >&2
            return 1
        }
        sleep 0.2
    done
}

# pods_of SELECTOR
pods_of() {
    kubectl get pods -l "$1" -o json | jq -r '.items[].metadata.name'
}

# has_pods COUNT SELECTOR
has_pods() {
    [ "$(pods_of "$2" | wc -l)" -eq "$1" ]
}

# nodes_of SELECTOR: "a a b", with - for a pod that is unbound.
nodes_of() {
    kubectl get pods -l "$1" -o json | jq -r '[.items[] | .spec.nodeName // "-"] | sort | join(" ")'
}

# create: the objects on stdin, with the image that the API server insists on.
create() {
    jq '(.. | .containers? // empty | .[]).image = "none"' | kubectl create -f - >/dev/null
}

# bind POD NODE
bind_pod() {
    jq -n --arg pod "$1" --arg node "$2" '
        {apiVersion: "v1", kind: "Binding", metadata: {name: $pod},
         target: {apiVersion: "v1", kind: "Node", name: $node}}' | kubectl create -f - >/dev/null
}

# set_phase POD PHASE [UP]: what a kubelet would report, UP being when the container started.
set_phase() {
    kubectl patch pod "$1" --subresource=status --type=merge -p "$(
        jq -nc --arg phase "$2" --argjson up "${3:-$(date +%s)}" '
            {status: {phase: $phase, containerStatuses: [{name: "main", image: "none", imageID: "",
                ready: ($phase == "Running"), restartCount: 0,
                state: (if $phase == "Running" then {running: {startedAt: ($up | todate)}}
                        else {terminated: {exitCode: 0, finishedAt: (now | todate)}} end)}]}}'
    )" >/dev/null
}

# start_pods SELECTOR NODE...: waits for a pod for each node, and runs it there.
start_pods() {
    local name
    eventually has_pods $(($# - 1)) "$1"
    for name in $(pods_of "$1"); do
        shift
        bind_pod "$name" "$1"
        set_phase "$name" Running
    done
}

# gang NAME PODS CORES: a PodGroup, and a Job whose pods wait for resmatch.
gang() {
    jq -nc --arg name "$1" --argjson pods "$2" '
        {apiVersion: "scheduling.x-k8s.io/v1alpha1", kind: "PodGroup",
         metadata: {name: $name, namespace: "default"}, spec: {minMember: $pods}}'
    job "$1" "$2" "$3" '.spec.completions = .spec.parallelism
        | .spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] = .metadata.name
        | .spec.template.spec.schedulerName = "resmatch"'
}

reconcile() {
    kubectl get nodes,pods,jobs -A -o json | rm-reconcile "$@"
}
