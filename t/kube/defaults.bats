#!/usr/bin/env bats
# What a manifest leaves to the API server, and what a snapshot cannot tell.

load ../lib/common
load ../lib/kube

# manifest JQ: a one-core Pod that has not met the server; the filter applies to its spec.
manifest() {
    pod p "" 1 "del(.metadata.uid, .status) | .spec |= ($1)"
}

# volume NAME JQ [MODE]: a claim that is bound to a volume, which the filter describes.
volume() {
    object v1 PersistentVolumeClaim "$1" "{volumeName: \"pv-$1\", accessModes: [\"${3:-ReadWriteOnce}\"]}"
    object v1 PersistentVolume "pv-$1" '{}' "$2"
}

on_node() {
    printf '.spec.nodeAffinity.required.nodeSelectorTerms = [{matchExpressions: [
        {key: "kubernetes.io/hostname", operator: "In", values: ["%s"]}]}]' "$1"
}

mounts() {
    printf '.volumes = [{name: "v", persistentVolumeClaim: {claimName: "%s"}}]' "$1"
}

@test "a pod needs the larger of its containers and of each init container beside its sidecars" {
    load_nodes 60
    local sidecar='{restartPolicy: "Always", resources: {requests: {cpu: 2}}}'
    local init='{resources: {limits: {cpu: 4}}}'
    same "$(manifest ".initContainers = [$init, $sidecar]" | copies)" 15
    same "$(manifest ".initContainers = [$sidecar, $init]" | copies)" 10
    same "$(manifest '.resources.requests.cpu = 5 | .overhead.cpu = 1' | copies)" 10
    same "$(manifest '.resources.limits.cpu = 5' | copies)" 60
    same "$(manifest '.resources.limits.cpu = 5 | .containers[0].resources = {}' | copies)" 12
}

@test "a pod that is being resized counts at its larger size, unless that was refused" {
    local held='.status.containerStatuses = [{name: "main", resources: {requests: {cpu: "3"}}}]'
    {
        node a 8 && node b 8 && node c 8
        pod shrinking a 1 "$held"
        pod growing b 5 "$held"
        pod refused c 50 "$held"' | .status.conditions = [
            {type: "PodResizePending", status: "True", reason: "Infeasible"}]'
    } | list | rm-load
    same "$(free_cpu)" "a=5 b=3 c=5"
}

@test "a LimitRange fills in what a container leaves out, and refuses what is out of range" {
    {
        node a 12
        object v1 LimitRange range '{limits: [{type: "Container", max: {cpu: 6}, default: {cpu: 4},
            defaultRequest: {cpu: 3}}]}'
    } | list | rm-load
    same "$(manifest '.containers[0].resources = {}' | copies)" 4
    same "$(manifest '.containers[0].resources = {limits: {cpu: 6}}' | copies)" 2
    run -1 rm-grpcheck < <(manifest '.containers[0].resources = {limits: {cpu: 7}}')
    same "$(field '"\(.status) \(.reasons[0].key)"')" "unsatisfiable LimitRange range: cpu above max"
}

@test "a LimitRange of the input replaces the cluster's" {
    local range='{limits: [{type: "Container", default: {cpu: 4}}]}'
    { node a 12 && object v1 LimitRange range "$range"; } | list | rm-load
    same "$({
        manifest '.containers[0].resources = {}'
        object v1 LimitRange range "$range" '.spec.limits[0].default.cpu = 2'
    } | copies)" 6
}

@test "a RuntimeClass adds its overhead, selector and tolerations" {
    {
        node a 8
        node b 8 '.metadata.labels.vm = "yes" | .spec.taints = [{key: "vm", effect: "NoSchedule"}]'
        object node.k8s.io/v1 RuntimeClass kata null '.overhead.podFixed.cpu = 1
            | .scheduling = {nodeSelector: {vm: "yes"}, tolerations: [{key: "vm", operator: "Exists"}]}'
    } | list | rm-load
    same "$(manifest '.runtimeClassName = "kata"' | candidates)" b
    same "$(manifest '.runtimeClassName = "kata"' | copies)" 4
}

@test "nodeName pins a pod, even to a cordoned node" {
    { node a 8 && node b 8 '.spec.unschedulable = true'; } | list | rm-load
    same "$(manifest '.nodeName = "b"' | candidates)" b
}

@test "under hostNetwork a container's port is the host's" {
    load_nodes 8 8
    same "$(manifest '.containers[0].ports = [{containerPort: 80}]' | copies)" 16
    same "$(manifest '.containers[0].ports = [{containerPort: 80}] | .hostNetwork = true' | copies)" 2
}

@test "affinity sees the labels that a controller will add" {
    load_nodes 8 8
    local apart='.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution =
        [{topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {"job-name": "j"}}}]'
    run -0 place < <(job j 2 1 "$apart")
    same "$(field '.placement[].node')" "a b"
    run -1 place < <(job j 3 1 "$apart")
}

@test "matchLabelKeys on a revision label counts the new pods alone" {
    {
        node a 8 && node b 8
        pod old a 1 '.metadata.labels = {app: "web", "pod-template-hash": "1"}'
    } | list | rm-load
    run -0 place < <(deployment web 2 1 '.spec.template.metadata.labels.app = "web"
        | .spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution =
            [{topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {app: "web"}},
              matchLabelKeys: ["pod-template-hash"]}]')
    same "$(field '.placement[].node')" "a b"
}

@test "a bound volume keeps a pod to its nodes, or to its zones" {
    {
        node a 8 '.metadata.labels["topology.kubernetes.io/zone"] = "x"'
        node b 8 '.metadata.labels["topology.kubernetes.io/zone"] = "y"'
        node c 8
        volume local "$(on_node b)"
        volume zonal '.metadata.labels["failure-domain.beta.kubernetes.io/zone"] = "x__z"'
    } | list | rm-load
    same "$(manifest "$(mounts local)" | candidates)" b
    same "$(manifest "$(mounts zonal)" | candidates)" "a c"
    same "$({ manifest "$(mounts local)" && object v1 PersistentVolumeClaim local '{}'; } | candidates)" b
}

@test "each pod of a StatefulSet goes to its own volume" {
    { node a 8 && node b 8 && volume data-db-0 "$(on_node b)" && volume data-db-1 "$(on_node b)"; } |
        list | rm-load
    run -0 place --assume volume < <(object apps/v1 StatefulSet db '{replicas: 3, template: t(1),
        volumeClaimTemplates: [{metadata: {name: "data"}, spec: {storageClassName: "fast"}}]}')
    same "$(field '.placement | sort_by(.node)[] | "\(.node)=\(.count)"')" "a=1 b=2"
    same "$(field '.unchecked[]')" "volume default/data-db-2: not bound, and its StorageClass is not in the snapshot"
}

@test "a ReadWriteOncePod claim serves one pod" {
    { node a 8 && pod user a 1 ".spec |= ($(mounts one))" && volume one . ReadWriteOncePod; } |
        list | rm-load
    run -1 rm-grpcheck < <(manifest "$(mounts one)")
    same "$(field .status)" busy
}

@test "what a snapshot cannot tell is unchecked, and undecided unless assumed" {
    load_nodes 8
    manifest "$(mounts data)"' | .resourceClaims = [{name: "gpu"}] | .runtimeClassName = "kata"' >pod.json
    run -4 rm-grpcheck pod.json
    same "$(field '.unchecked | sort | join("; ")')" \
        "resourceClaims: gpu; runtimeClass kata: not in the snapshot; volume default/data: claim not in the snapshot"
    run -0 rm-grpcheck --assume resourceClaims,runtimeClass,volume pod.json
}

@test "a misspelt operator or effect is invalid, not ignored" {
    load_nodes 8
    run -2 --separate-stderr rm-grpcheck < <(manifest '.tolerations = [{key: "k", effect: "Noschedule"}]')
    has "$(field .error)" "spec.tolerations[0].effect"
    run -2 --separate-stderr rm-grpcheck < <(manifest '.affinity.nodeAffinity
        .requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms =
            [{matchExpressions: [{key: "k", operator: "in"}]}]')
    has "$(field .error)" "matchExpressions[0].operator"
}

@test "unread fields never reach the state" {
    {
        node a 8
        pod p a 1 '.spec.containers[0].env = [{name: "KEY", value: "hunter2"}]
            | .metadata.annotations.note = "hunter2"'
        volume data '.spec.csi.volumeAttributes.password = "hunter2"'
    } | list | sed '1s/^/# as YAML, which is parsed whole\n/' | rm-load
    same "$(free_cpu)" "a=7"
    run -1 grep -c hunter2 "$RM_STATE"
}

@test "a constraint on a label that differs from pod to pod is unchecked" {
    load_nodes 8
    run -4 rm-grpcheck < <(job j 2 1 '.spec.template.spec.topologySpreadConstraints = [{
        topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {"job-name": "j"}},
        matchLabelKeys: ["batch.kubernetes.io/job-completion-index"]}]')
    has "$(field '.unchecked[]')" "job-completion-index: differs from pod to pod"
}

@test "a pod of too many containers or resource names is refused by the limit's name" {
    load_nodes 8
    run -2 --separate-stderr rm-grpcheck < <(manifest '.containers = [range(1025) | {name: "c\(.)"}]')
    has "$(field .error)" "limit of 1024 containers"
    run -2 --separate-stderr rm-grpcheck < <(manifest '.containers =
        [range(600) | {resources: {requests: {"example.com/r\(.)": 1}}}]')
    has "$(field .error)" "limit of 512 resource names"
}

@test "pods that are nearly alike get the answers that each would get alone" {
    local changes=(. . '.metadata.namespace = "ranged"' '.metadata.namespace = "ranged"'
        '.metadata += {namespace: "ranged", uid: "u", creationTimestamp: "2026-01-01T00:00:00Z"}'
        '.metadata.annotations["kueue.x-k8s.io/podset-required-topology"] = "rack"'
        '.spec.nodeName = "gone"' '.spec.nodeName = "gone" | .status.conditions = [{type: "PodScheduled", status: "True"}]'
        '.spec.priority = "high"' '.spec.priority = "high"' .) index
    {
        node a 64
        object v1 LimitRange r '{limits: [{type: "Container", defaultRequest: {cpu: 2}}]}' '.metadata.namespace = "ranged"'
    } | list | rm-load
    for index in "${!changes[@]}"; do
        object v1 Pod "p$index" '{containers: [{name: "main"}]}' "${changes[index]}" >"$index.json"
        cat "$index.json" >>all
    done
    brief() { { place "$@" || true; } 2>/dev/null | jq -c '[.group, .status, .roles[]?.resources, .reasons[]?.code]'; }
    same "$(brief all)" "$(for index in "${!changes[@]}"; do brief "$index.json"; done)"
    same "$(brief all | jq -r '.[1]' | sort -u | paste -sd ' ')" "allocated invalid unsatisfiable"
}
