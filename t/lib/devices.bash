# Builders of the objects of dynamic resource allocation.
# shellcheck disable=SC2016,SC2034 # the variables in single quotes are gojq's; the filters are for others
# shellcheck disable=SC2119,SC2120 # the filters of the builders are optional
load ../lib/binding

API=resource.k8s.io/v1
GPU='device.attributes["gpu.io"]'

# class [NAME] [EXPRESSION]: by default `gpu`, for all devices of the driver gpu.io.
class() {
    E=${2:-'device.driver == "gpu.io"'} object $API DeviceClass "${1:-gpu}" \
        '{selectors: [{cel: {expression: env.E}}]}' 'del(.metadata.namespace)'
}

# slice NODE DEVICES [JQ]: the pool of that name, with gpu-0, gpu-1... two to a NUMA node.
slice() {
    object $API ResourceSlice "$1" '{driver: "gpu.io", nodeName: $name,
        pool: {name: $name, generation: 1, resourceSliceCount: 1},
        devices: [range('"$2"') | {name: "gpu-\(.)", capacity: {memory: {value: "40Gi"}},
            attributes: {index: {int: .}, numa: {int: (. / 2 | floor)}}}]}' \
        "del(.metadata.namespace) | ${3:-.}"
}

# wants NAME [JQ]: a ResourceClaimTemplate for one GPU. The filter gets its `devices`, where
# `ask(FIELDS)` adds to the request, `where(CEL)` gives it a selector, and env.E may hold one.
wants() {
    object $API ResourceClaimTemplate "$1" '
        def ask($more): .requests[0].exactly += $more;
        def where($cel): ask({selectors: [{cel: {expression: $cel}}]});
        {spec: {devices: ({requests: [{name: "gpu", exactly: {deviceClassName: "gpu"}}]} | '"${2:-.}"')}}'
}

# resource_claim NAME [JQ]: the same as a ResourceClaim.
resource_claim() {
    wants "$@" | gojq -c '.kind = "ResourceClaim" | .spec = .spec.spec'
}

# allocated NAME NODE DEVICE POD [JQ]: a live claim that has one device, and is reserved for the pod.
allocated() {
    resource_claim "$1" | gojq -c --arg node "$2" --arg device "$3" --arg pod "$4" '
        .metadata.uid = "uid-\(.metadata.name)"
        | .status = {reservedFor: [{resource: "pods", name: $pod, uid: "uid-\($pod)"}], allocation: {
            devices: {results: [{request: "gpu", driver: "gpu.io", pool: $node, device: $device}]},
            nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: "metadata.name", operator: "In", values: [$node]}]}]}}}
        | '"${5:-.}"
}

# These are jq filters: from TEMPLATE and sharing CLAIM for a workload, and given CLAIM for a pod
# whose claim has been made from the template `one`.
from() {
    echo ".spec.template.spec.resourceClaims += [{name: \"dev\", resourceClaimTemplateName: \"$1\"}]"
}

sharing() {
    echo ".spec.template.spec.resourceClaims += [{name: \"common\", resourceClaimName: \"$1\"}]"
}

given() {
    echo ".spec.resourceClaims = [{name: \"dev\", resourceClaimTemplateName: \"one\"}]
        | .status.resourceClaimStatuses = [{name: \"dev\", resourceClaimName: \"$1\"}]"
}

# equip: the nodes a and b of 8 cores, the class `gpu`, the template `one` and stdin, as a new state.
equip() {
    rm -f "$RM_STATE"*
    { node a 8 '.metadata.labels.zone = "x"' && node b 8 && class && wants one && cat; } |
        list | tee cluster.json | at 0 rm-load --whole >/dev/null
}

# room [JQ]: how many pods fit, each with a claim that `wants` makes by the filter.
room() {
    { wants asked "${1:-.}" && job probe 1 0.1 "$(from asked)"; } | copies
}
