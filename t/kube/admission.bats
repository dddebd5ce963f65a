#!/usr/bin/env bats
# What the API server refuses, or adds, before a pod meets any node.
# shellcheck disable=SC2016,SC2119,SC2120 # gojq has variables of its own, and flags are optional

load ../lib/common
load ../lib/kube
load ../lib/quota

# range NAME ITEM: a LimitRange with one item.
range() {
    object v1 LimitRange "$1" "{limits: [$2]}"
}

# refusal: why the server would refuse the pod on stdin, or "fits".
refusal() {
    { rm-grpcheck "$@" || true; } | jq -r 'if .status == "unsatisfiable" and .reasons[0].code == "admission"
        then .message | sub(".*would refuse the pod: "; "") else .status end'
}

# asking RESOURCES: the same for a pod whose container has those.
asking() {
    bare ".containers[0].resources = $1" | refusal
}

# namespace JQ: the namespace `default`.
namespace() {
    object v1 Namespace default null "$1"
}

gpu_node() {
    node g 8 '.status.allocatable["nvidia.com/gpu"] = 4
        | .spec.taints = [{key: "nvidia.com/gpu", value: "present", effect: "NoSchedule"}]'
}

WANTS_GPU='.containers[0].resources.limits["nvidia.com/gpu"] = 1'

@test "the server's own rules on resources hold" {
    node h 8 '.status.allocatable["hugepages-2Mi"] = "1Gi"' | roomy
    has "$(asking '{requests: {cpu: 2}, limits: {cpu: 1}}')" "cpu of container main has a request above its limit"
    has "$(asking '{limits: {"nvidia.com/gpu": 0.5}}')" "whole number"
    has "$(asking '{requests: {"nvidia.com/gpu": 1}}')" "needs a limit"
    has "$(asking '{requests: {"nvidia.com/gpu": 1}, limits: {"nvidia.com/gpu": 2}}')" "the same request and limit"
    has "$(asking '{limits: {gpu: 1}}')" "not the name"
    has "$(asking '{limits: {"hugepages-2Mi": "2Mi"}}')" "needs cpu or memory"
    has "$(asking '{limits: {cpu: 1, "hugepages-2Mi": "3Mi"}}')" "whole number of pages"
    same "$(asking '{limits: {cpu: 1, "hugepages-2Mi": "4Mi"}}') $(asking '{limits: {"nvidia.com/gpu": "2000m"}}')" "fits fits"
}

@test "the resources of a whole pod must cover its containers'" {
    roomy </dev/null
    has "$(bare '.resources.requests.cpu = "999m"' | refusal)" "below that of its containers"
    has "$(bare '.resources.limits.cpu = 2 | .containers[0].resources.limits.cpu = 3' | refusal)" "above the pod's"
    has "$(bare '.resources.limits["nvidia.com/gpu"] = 1' | refusal)" "cannot be set for the whole pod"
    same "$(bare '.resources = {requests: {cpu: 1}, limits: {cpu: 2}}' | refusal)" fits
}

@test "a refused DaemonSet does not fit for having no pods, and nothing refused is queued" {
    roomy </dev/null
    local wrong
    wrong=$(with_resources '{requests: {cpu: 2}, limits: {cpu: 1}}')
    same "$(object apps/v1 DaemonSet d '{template: t(1)}' "$wrong" | verdict)" "unsatisfiable admission DaemonSet d"
    run -1 rm-match --enqueue < <(job j 1 1 "$wrong")
    same "$(field .status)$(rm-list)" unsatisfiable
}

@test "a LimitRange bounds the ratio of limit to request" {
    range r '{type: "Container", maxLimitRequestRatio: {memory: 1.5}}' | roomy
    same "$(asking '{requests: {memory: 100}, limits: {memory: 150}}')" fits
    has "$(asking '{requests: {memory: 100}, limits: {memory: 151}}')" "memory above maxLimitRequestRatio"
    has "$(asking '{requests: {memory: 100}}')" "no request or no limit"
}

@test "a LimitRange bounds the whole pod, with its init containers and sidecars" {
    range r '{type: "Pod", max: {cpu: 4}, min: {cpu: 1}}' | roomy
    local limited='.containers[0].resources.limits.cpu = 2' three='{resources: {limits: {cpu: 3}}}'
    has "$(bare . | refusal)" "cpu with no limit under max"
    same "$(bare "$limited | .initContainers = [$three]" | refusal)" fits
    has "$(bare "$limited | .initContainers = [$three + {restartPolicy: \"Always\"}]" | refusal)" "cpu above max"
    has "$(asking '{limits: {cpu: "999m"}}')" "cpu below min"
}

@test "the defaults of one LimitRange meet the bounds of another, in init containers too" {
    { range a '{type: "Container", default: {cpu: 2}}' && range b '{type: "Container", min: {memory: 64}}'; } | roomy
    same "$(asking '{}')" fits
    has "$(asking '{requests: {cpu: 3}}')" "above the default limit of LimitRange a"
    has "$(bare '.initContainers = [{name: "i", resources: {requests: {memory: 63}}}]' | refusal)" \
        "container i has memory below min of LimitRange b"
}

@test "a LimitRange bounds the claims that are yet to be made" {
    local spec='{storageClassName: "fast", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "3Gi"}}}'
    {
        range r '{type: "PersistentVolumeClaim", max: {storage: "2Gi"}}'
        object v1 PersistentVolumeClaim data-db-0 "$spec" '.metadata.uid = "c0"'
    } | roomy
    database() {
        object apps/v1 StatefulSet db "{replicas: $1, template: t(1),
            volumeClaimTemplates: [{metadata: {name: \"data\"}, spec: $spec}]}"
    }
    local no="unsatisfiable admission LimitRange r: storage above max"
    same "$(database 1 | verdict --assume volume)" fits
    same "$(database 2 | verdict --assume volume)" "$no"
    same "$({ job j 1 1 && object v1 PersistentVolumeClaim new "$spec"; } | verdict)" "$no"
}

@test "a class that is missing is a no beside others of its kind, and unchecked otherwise" {
    class() { object scheduling.k8s.io/v1 PriorityClass "$1" null '.value = 5'; }
    roomy </dev/null
    bare '.priorityClassName = "high"' >pod.json
    same "$(verdict <pod.json)" "undecided unchecked priorityClassName high: not in the snapshot"
    same "$(verdict --assume priorityClassName <pod.json) $(verdict --assume priorityClass <pod.json)" "fits fits"
    { class low && object node.k8s.io/v1 RuntimeClass runc null; } | roomy
    same "$(verdict <pod.json)" "unsatisfiable admission PriorityClass high"
    same "$({ class high && cat pod.json; } | verdict)" fits
    same "$(bare '.priorityClassName = "system-node-critical"' | verdict)" fits
    same "$(bare '.runtimeClassName = "kata"' | verdict)" "unsatisfiable admission RuntimeClass kata"
}

@test "a pod may not contradict its classes" {
    {
        object scheduling.k8s.io/v1 PriorityClass low null '.value = 5'
        object node.k8s.io/v1 RuntimeClass kata null '.overhead.podFixed.cpu = 1 | .scheduling.nodeSelector.vm = "yes"'
    } | roomy
    has "$(bare '.priorityClassName = "low" | .priority = 6' | refusal)" "its priority"
    has "$(bare '.runtimeClassName = "kata" | .overhead.cpu = 2' | refusal)" "its overhead"
    has "$(bare '.overhead.cpu = 1' | refusal)" "no RuntimeClass"
    has "$(bare '.runtimeClassName = "kata" | .nodeSelector.vm = "no"' | refusal)" "RuntimeClass kata has vm=yes"
}

@test "a namespace's node selector is added to its pods', and may not conflict" {
    selecting() {
        {
            node b 8 '.metadata.labels += {pool: "b", disk: "ssd"}'
            namespace ".metadata.annotations[\"scheduler.alpha.kubernetes.io/node-selector\"] = \"$1\""
        } | roomy
    }
    selecting "pool=b, disk = ssd"
    same "$(bare . | candidates)" b
    same "$(bare '.nodeSelector.pool = "a"' | verdict)" "unsatisfiable admission Namespace default"
    selecting ""
    same "$(bare . | candidates)" "a b"
    selecting "pool!=b"
    has "$(bare . | refusal)" "cannot be read"
}

@test "a namespace gives and restricts tolerations, and takes no pod once it is being deleted" {
    {
        node b 8 '.spec.taints = [{key: "team", effect: "NoSchedule"}]'
        namespace '([{key: "team", operator: "Exists"}] | tojson) as $team | .metadata.annotations = {
            "scheduler.alpha.kubernetes.io/defaultTolerations": $team,
            "scheduler.alpha.kubernetes.io/tolerationsWhitelist": ($team | fromjson + [
                {operator: "Exists", effect: "NoExecute"}] | tojson)}'
    } | roomy
    same "$(bare . | candidates)" "a b"
    has "$(bare '.tolerations = [{key: "other", operator: "Exists"}]' | refusal)" "a toleration of other"
    namespace '.status.phase = "Terminating"' | roomy
    has "$(bare . | refusal)" "being deleted"
}

@test "ExtendedResourceToleration is taken from the configuration" {
    gpu_node >nodes.json
    same "$(bare "$WANTS_GPU" | verdict --cluster nodes.json)" "unsatisfiable taint nvidia.com/gpu"
    echo 'admission_plugins: [ExtendedResourceToleration]' >config.yaml
    same "$(bare "$WANTS_GPU" | verdict --cluster nodes.json --config config.yaml)" fits
    same "$(bare . | verdict --cluster nodes.json --config config.yaml)" "unsatisfiable taint nvidia.com/gpu"
}

@test "ExtendedResourceToleration shows in a pod that it has changed, and not in one that tolerates by itself" {
    local own='{key: "nvidia.com/gpu", operator: "Exists", effect: "NoSchedule"}'
    local usual='{key: "node.kubernetes.io/not-ready", operator: "Exists", effect: "NoExecute", tolerationSeconds: 300}'
    beside() {
        { gpu_node && pod old g 1 ".spec |= ($WANTS_GPU | .tolerations = $1)"; } | list | rm-load --whole
        bare "$WANTS_GPU" | verdict | cut -d' ' -f1
    }
    same "$(beside "[$usual, $own]")" fits
    same "$(beside "[$usual]")" unsatisfiable
    same "$(beside "[$own, $usual]")" unsatisfiable
    same "$(beside "[{operator: \"Exists\"}, $own]")" unsatisfiable
}
