#!/usr/bin/env bats
# Binding pods that claim devices.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/devices

LIVE='.metadata += {uid: "uid-\(.metadata.name)", resourceVersion: "7"}'

# open_claim NAME [JQ]: a live claim with no allocation. The filter is as for `wants`.
open_claim() {
    resource_claim "$@" | gojq -c "$LIVE"
}

# allocating [FLAG...]: binds the objects on stdin beside the nodes a and b, on a new state.
allocating() {
    { node a 8 '.metadata.labels.zone = "x"' && node b 8 && class && cat; } >objects.json
    rm -f "$RM_STATE"*
    list <objects.json | rm-reconcile --allow-empty >/dev/null
    again "$@"
}

again() {
    bind_pods --allocations allocations.json "$@" <objects.json
}

# apply_allocations: what the API server would do with them.
apply_allocations() {
    gojq -c --slurpfile new allocations.json '. as $old
        | .status = first(($new[] | select(.kind == $old.kind and .metadata.name == $old.metadata.name)), .).status' \
        objects.json >applied.json
    mv applied.json objects.json
}

# granted: "claim=pool/device,...>pod,..." for each claim that was written.
granted() {
    jq -r '"\(.metadata.name)=\(.status | [.allocation.devices.results[] | "\(.pool)/\(.device)"] | join(","))>\(
        [.status.reservedFor[].name] | join(","))"' allocations.json | paste -sd ' '
}

@test "a pod is bound only once its claim is allocated and reserved, and only where that is" {
    with() { { slice b 1 && waiting p 1 "$(given c)" && cat; } | allocating --assume all; }
    same "$(allocated c b gpu-0 p | with) [$(granted)]" "p=b []"
    same "[$(allocated c b gpu-0 other | with)] $(granted)" "[] c=b/gpu-0>other,p"
    same "[$(with </dev/null)] [$(granted)]" "[] []"
    has "$(told p)" "ResourceClaim default/c is not in the input"
    same "[$(E='url("x") != null' open_claim c 'where(env.E)' | with)] [$(granted)]" "[] []"
    has "$(told p)" "a selector cannot be evaluated"

    local attaching='.status.allocation.devices.results[0].bindingConditions = ["Attached"]'
    same "$(allocated c b gpu-0 p "$attaching" | with)" ""
    same "$(allocated c b gpu-0 p "$attaching"' | .status.devices = [{driver: "gpu.io", pool: "b", device: "gpu-0",
        conditions: [{type: "Attached", status: "True"}]}]' | with)" p=b
}

@test "without --allocations such a pod is undecided, and no assumption binds it" {
    same "$({ node a 8 && class && slice a 1 && open_claim c && waiting p 1 "$(given c)"; } | afresh)" ""
    has "$(cat notes)" "none is without --allocations"
    same "$(bind_pods --assume all <objects.json)" ""
}

@test "one run allocates a gang's claims, and the next binds it" {
    {
        slice a 2 && slice b 1 && allocated used a gpu-0 q && open_claim c0 && open_claim c1
        gang g 2 1 "$(given 'c\($i)')"
    } | allocating >bound
    same "[$(cat bound)] $(granted)" "[] c0=a/gpu-1>g0 c1=b/gpu-0>g1"
    same "$(jq -c 'select(.metadata.name == "c1") | .metadata.resourceVersion, .status.allocation.nodeSelector.nodeSelectorTerms' allocations.json | paste -sd ' ')" \
        '"7" [{"matchFields":[{"key":"metadata.name","operator":"In","values":["b"]}]}]'
    same "$(jq -sc 'map(.metadata.finalizers[])' claims.json)" \
        '["resource.kubernetes.io/delete-protection","resource.kubernetes.io/delete-protection"]'
    same "$(jq -rs 'map(.reason) | unique[]' events.json)" WaitingForDevices
    apply_allocations
    same "$(again) [$(granted)]" "g0=a g1=b []"
    rm-state check
}

@test "a gang that lacks one device gets none" {
    { slice a 1 && open_claim c0 && open_claim c1 && gang g 2 1 "$(given 'c\($i)')"; } | allocating
    same "[$(granted)]" "[]"
    has "$(told g0)" "short of devices for gpu"
}

@test "no device goes to two claims, in one run or beside a state that is behind its input" {
    { slice a 3 && open_claim c && open_claim d && waiting p 1 "$(given c)" && waiting q 1 "$(given d)"; } | allocating
    same "$(granted)" "c=a/gpu-0>p d=a/gpu-1>q"
    apply_allocations
    { open_claim e && waiting r 1 "$(given e)" && open_claim f && waiting s 1 "$(given f)"; } >>objects.json
    same "$(again) $(granted)" "p=a q=a e=a/gpu-2>r"
}

@test "pods that share a claim are reserved in one write" {
    local common='.spec.resourceClaims = [{name: "common", resourceClaimName: "c"}]'
    { slice a 1 && slice b 1 && open_claim c && waiting p 4 "$common" && waiting q 4 "$common" && waiting r 4 "$common"; } | allocating
    same "$(granted)" "c=a/gpu-0>p,q"
}

@test "an allocation has what the driver and the kubelet need" {
    {
        class | gojq -c '.spec.config = [{opaque: {driver: "gpu.io", parameters: {from: "class"}}}]'
        slice fabric 1 'del(.spec.nodeName) | .spec.nodeSelector.nodeSelectorTerms = [{matchExpressions: [{key: "zone", operator: "In", values: ["x"]}]}]
            | .spec.devices[0] += {allowMultipleAllocations: true, bindingConditions: ["Up"], bindingFailureConditions: ["Down"]}'
        open_claim c '.requests[0] = {name: "gpu", firstAvailable: [{name: "many", count: 2},
                {name: "few", capacity: {requests: {memory: "1Ki"}}, tolerations: [{key: "k", operator: "Exists", tolerationSeconds: 5}]}] | map(.deviceClassName = "gpu")}
            | .config = (["gpu/many", "gpu/few", "gpu"] | map({requests: [.], opaque: {driver: "gpu.io", parameters: {from: .}}}))'
        waiting p 1 "$(given c)"
    } | allocating
    run jq -c .status.allocation allocations.json
    same "$(field '.devices.config[] | "\(.source):\(.opaque.parameters.from)"')" "FromClass:class FromClaim:gpu/few FromClaim:gpu"
    same "$(field '.devices.results[0] | .request, .consumedCapacity.memory, (.shareID | length), .tolerations[0].tolerationSeconds, .bindingFailureConditions[]')" \
        "gpu/few 1024 36 5 Down"
    same "$(field '.nodeSelector.nodeSelectorTerms')" '[{"matchExpressions":[{"key":"zone","operator":"In","values":["x"]}]}]'
}

@test "the devices of members that have no pod yet stay held while the others are bound" {
    slice a 3 | equip
    at 0 rm-match < <(job j 2 1 "$(from one)")
    { jq -c '.items[]' cluster.json && job j 2 1 "$(from one)" && allocated c a gpu-0 j-0 && job_pod j j-0 "" 1 "$OURS | $(given c)"; } >objects.json
    list <objects.json | at 5 rm-reconcile --whole
    same "$(again --now $((T0 + 6)))" j-0=a
    same "$(room)" 1
    rm-state check
}
