#!/usr/bin/env bats
# Devices from ResourceSlices, for pods that claim them.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/devices

verdict() {
    field '[.status, (.reasons[]? | .code, .key // empty)] | join(" ")'
}

@test "each pod gets its count of devices on one node, and a refusal names the request" {
    { slice a 3 && slice b 5; } | equip
    same "$(room) $(room 'ask({count: 2})') $(room 'ask({count: 4})') $(room 'ask({count: 33})')" "8 3 1 0"
    run -1 rm-grpcheck --cluster cluster.json < <(job big 9 0.1 "$(from one)")
    same "$(verdict)" "unsatisfiable device gpu"
    same "$(field .message)" "main: 8 of 9 fit; 2 nodes short of devices for gpu"
    same "$({ wants four 'ask({count: 4})' && job j 1 1 "$(from four)"; } | candidates)" b
}

@test "selectors of the class and of the request both choose, by attribute and capacity" {
    {
        slice a 4 && class odd "$GPU.index % 2 == 1"
        slice b 2 '.spec.devices[] |= (.capacity.memory.value = "80Gi" | .attributes["other.io/cuda"].version = "9.0.0")'
    } | equip
    same "$(E="$GPU.index < 3" room 'where(env.E) | ask({deviceClassName: "odd"})')" 2
    same "$(E='device.capacity["gpu.io"].memory.isGreaterThan(quantity("40Gi"))' room 'where(env.E)')" 2
    same "$(E='cel.bind(o, device.attributes["other.io"], has(o.cuda) && o.cuda.major() == 9)' room 'where(env.E)')" 2
}

@test "a selector that fails on any node that has room stops the pod, as it stops the scheduler" {
    { slice a 1 '.spec.devices[0].attributes.model.string = "x"' && slice b 1; } | equip
    E="$GPU.model == 'x'" wants x 'where(env.E)' >x.json
    run -1 rm-grpcheck x.json - < <(job j 1 1 "$(from x)")
    has "$(field .message)" "since request gpu has a selector that fails on device gpu.io/b/gpu-0: no such key: model"
    run -0 rm-grpcheck x.json - < <(job j 1 1 "$(from x)"' | .spec.template.spec.nodeSelector.zone = "x"')
}

@test "a selector that is beyond the evaluator withholds a yes, and not a no" {
    slice a 40 '.spec.devices[].attributes |= (.serial.string = "s\(.index.int)") | .spec.devices[39].attributes.serial.string = "é"' | equip
    run -4 rm-grpcheck < <(E='url("x") != null' wants x 'where(env.E)' && job j 1 1 "$(from x)")
    same "$(field '.unchecked[]')" "resourceClaims gpu: a selector cannot be evaluated: unknown function url"
    run -1 rm-grpcheck < <(E='url("x") != null' wants x 'where(env.E)' && job j 41 0.1 "$(from x)")
    run -4 rm-grpcheck < <(E="$GPU.serial.matches('^s')" wants x 'where(env.E)' && job j 1 1 "$(from x)")
    has "$(field '.unchecked[]')" "cannot be evaluated on device gpu.io/a/gpu-39"
}

@test "All takes every device that matches, and needs one" {
    { slice a 2 && slice b 3 && allocated c b gpu-2 p; } | equip
    same "$(room 'ask({allocationMode: "All"})')" 1
    same "$(E="$GPU.index < 2" room 'ask({allocationMode: "All"}) | where(env.E)')" 2
    equip </dev/null
    run -1 rm-grpcheck < <(wants all 'ask({allocationMode: "All"})' && job j 1 1 "$(from all)")
    same "$(verdict)" "unsatisfiable device gpu"
}

@test "each pod takes the first alternative that it can, though a later one would leave more" {
    { slice a 4 && slice b 3; } | equip
    same "$(room '.requests[0] = {name: "gpu", firstAvailable: [{name: "many", count: 4}, {name: "few"}] | map(.deviceClassName = "gpu")}')" 4
}

@test "constraints hold among the devices of the requests that they name" {
    { slice a 3 && slice b 6; } | equip
    same "$(room 'ask({count: 2}) | .constraints = [{matchAttribute: "gpu.io/numa"}]')" 4
    same "$(room 'ask({count: 3}) | .constraints = [{distinctAttribute: "gpu.io/numa"}]')" 2
    same "$(room '.constraints = [{matchAttribute: "gpu.io/absent"}]')" 0
    local pair='ask({count: 2}) | .requests += [{name: "more", exactly: {deviceClassName: "gpu"}}]'
    same "$(room "$pair"' | .constraints = [{matchAttribute: "gpu.io/numa"}]')" 0
    same "$(room "$pair"' | .constraints = [{matchAttribute: "gpu.io/numa", requests: ["gpu"]}]')" 3
}

@test "the layouts of v1beta1 are read too" {
    slice a 3 '.apiVersion += "beta1" | .spec.devices[] |= {name, basic: del(.name)}' | equip
    same "$(E="$GPU.index > 0" room 'where(env.E) | .requests[0] |= {name} + .exactly')" 2
}

@test "only a pool's latest generation counts, and only once it is whole" {
    local next='.metadata.name = "next" | .spec.pool += {generation: 2, resourceSliceCount: 2}'
    { slice a 8 && slice a 2 "$next"; } | equip
    run -1 rm-grpcheck < <(job j 1 1 "$(from one)")
    same "$(verdict)" "busy device gpu"
    slice a 1 "$next"' | .metadata.name = "last" | .spec.devices[0].name = "gpu-9"' | list | rm-load >/dev/null
    same "$(room)" 3
}

@test "devices that several nodes reach are given once" {
    slice fabric 3 'del(.spec.nodeName) | .spec.allNodes = true' | equip
    run -0 rm-grpcheck < <(job j 3 4 "$(from one)")
    run -1 rm-grpcheck < <(job j 4 4 "$(from one)")
    same "$(field .status)" unsatisfiable
    rm-match < <(job j 2 8 "$(from one)"' | .spec.template.spec.containers[0].resources.requests.cpu = 5')
    same "$(room)" 1

    local zone='{nodeSelectorTerms: [{matchExpressions: [{key: "zone", operator: "Exists"}]}]}'
    slice fabric 2 "del(.spec.nodeName) | .spec.nodeSelector = $zone" | equip
    same "$(job j 1 1 "$(from one)" | candidates)" a
    slice fabric 2 'del(.spec.nodeName) | .spec.perDeviceNodeSelection = true | .spec.devices[].nodeName = "b"' | equip
    same "$(job j 1 1 "$(from one)" | candidates) $(room)" "b 2"
}

@test "a taint, in a slice or from a rule, keeps a device from all that do not tolerate it" {
    {
        slice a 3 '.spec.devices[0].taints = [{key: "hot", effect: "NoSchedule"}] | .spec.devices[1].taints = [{key: "note", effect: "None"}]'
        slice b 4
        object resource.k8s.io/v1alpha3 DeviceTaintRule r '{deviceSelector: {pool: "b"}, taint: {key: "old", value: "1", effect: "NoExecute"}}'
    } | equip
    same "$(room) $(room 'ask({tolerations: [{key: "hot", operator: "Exists"}]})') $(room 'ask({tolerations: [{key: "old", value: "1"}]})')" "2 3 6"
}

@test "admin access shares devices that are in use, in a namespace that allows it" {
    local label='.metadata.labels["resource.kubernetes.io/admin-access"] = "true"'
    { slice a 1 && allocated c a gpu-0 p && slice b 1 && allocated watch b gpu-0 q '.status.allocation.devices.results[0].adminAccess = true'; } | equip
    same "$(room)" 1
    { wants admin 'ask({adminAccess: true, allocationMode: "All"})' && job j 6 2 "$(from admin)"; } >admin.json
    run -4 rm-grpcheck admin.json
    run -1 rm-grpcheck admin.json - < <(object v1 Namespace default null)
    has "$(field .message)" "admin access needs the label"
    run -0 rm-match admin.json - < <(object v1 Namespace default null "$label")
    same "$(room)" 1
}

@test "partitions of one device share its counters" {
    local parts='.spec.pool.resourceSliceCount = 2
        | ., (.metadata.name = "counters" | del(.spec.devices) | .spec.sharedCounters = [{name: "card", counters: {memory: {value: "40Gi"}}}])
        | .spec.devices[]? |= (.consumesCounters = [{counterSet: "card", counters: {memory: {value: (if .name == "gpu-0" then "40Gi" else "20Gi" end)}}}])'
    slice a 4 "$parts" | equip
    same "$(room) $(E="$GPU.index > 0" room 'where(env.E)')" "1 2"
    { slice a 4 "$parts" && allocated c a gpu-3 p; } | equip
    same "$(room) $(E="$GPU.index == 0" room 'where(env.E)')" "1 0"
}

@test "claims share a device as far as its capacity goes, rounded up by its policy" {
    local shared='.spec.devices[0] |= (.allowMultipleAllocations = true
        | .capacity.memory.requestPolicy = {default: "20Gi", validRange: {min: "4Gi", step: "4Gi", max: "24Gi"}})'
    asking() { room "ask({capacity: {requests: {$1}}})"; }
    slice a 1 "$shared" | equip
    same "$(room) $(asking 'memory: "1Gi"') $(asking 'memory: "5Gi"') $(asking 'memory: "25Gi"') $(asking 'other: 1')" "2 10 5 0 0"
    { slice a 1 "$shared" && allocated c a gpu-0 p '.status.allocation.devices.results[0].consumedCapacity.memory = "24Gi"'; } | equip
    same "$(room) $(asking 'memory: "8Gi"')" "0 2"
    same "$(room 'ask({allocationMode: "All"})')" 0
    slice a 2 | equip
    same "$(asking 'memory: "1Gi"') $(asking 'memory: "41Gi"')" "2 0"
}

@test "pods that share a new claim go to one node, across workloads and holds" {
    { slice a 1 && slice b 1 && pod p a 3 && resource_claim c; } | equip
    run -0 place < <(deployment web 3 2 "$(sharing c)")
    same "$(field '.placement[].node')" b
    run -1 place < <(deployment web 5 2 "$(sharing c)")
    run -0 rm-grpcheck --together < <(deployment x 1 2 "$(sharing c)" && deployment y 3 2 "$(sharing c)")
    rm-match < <(deployment x 1 2 "$(sharing c)")
    same "$(deployment y 1 1 "$(sharing c)" | candidates) $(room)" "a 1"
}

@test "a claim that is allocated keeps its pods where it is, even if the chart has it again" {
    {
        slice a 1 && slice b 1 && allocated c b gpu-0 p
        pod p b 6 '.spec.resourceClaims = [{name: "common", resourceClaimName: "c"}]'
    } | equip
    run -0 place < <(resource_claim c && deployment web 2 1 "$(sharing c)")
    same "$(field '.placement[].node')" b
    run -1 rm-grpcheck < <(deployment web 3 1 "$(sharing c)")
    same "$(field .status)" busy
}

@test "at most 256 pods share a claim" {
    { node a 8 '.status.allocatable.pods = "500"' && slice a 1 && resource_claim c; } | equip
    run -0 rm-grpcheck < <(deployment web 256 0 "$(sharing c)")
    run -1 rm-grpcheck < <(deployment web 257 0 "$(sharing c)")
}

@test "what a claim names is a no if the snapshot has others of the kind, and else unchecked" {
    slice a 1 | equip
    run -1 rm-grpcheck < <(wants x 'ask({deviceClassName: "tpu"})' && job j 1 1 "$(from x)")
    same "$(verdict)" "unsatisfiable device gpu"
    has "$(field .message)" "DeviceClass tpu does not exist"
    run -1 rm-grpcheck < <(job j 1 1 "$(from other)")
    has "$(field .message)" "ResourceClaimTemplate default/other does not exist"
    run -4 rm-grpcheck < <(job j 1 1 "$(sharing c)")
    same "$(field '.unchecked[]')" "resourceClaims common: ResourceClaim default/c is not in the snapshot"

    node a 8 | list >bare.json
    { wants one && job j 1 1 "$(from one)"; } >chart.json
    run -4 rm-grpcheck --cluster bare.json chart.json
    run -4 rm-grpcheck --cluster bare.json chart.json - < <(class)
    run -0 rm-grpcheck --cluster bare.json --assume resourceClaims chart.json
}

@test "a running pod whose claim the snapshot lacks may have any device of its node" {
    { slice a 1 && slice b 1 && pod p b 1 "$(given lost)"; } | equip
    run -4 rm-grpcheck < <(job j 1 1 "$(from one)")
    same "$(field '.unchecked[]')" "resourceClaims of a pod on node b: not in the snapshot"
    run -0 rm-grpcheck < <(job j 1 1 "$(from one)"' | .spec.template.spec.nodeSelector.zone = "x"')
}

@test "no claim is allocated for a pod that skips the scheduler, or once it is being deleted" {
    { slice a 2 && allocated c a gpu-0 p '.metadata.deletionTimestamp = "2026-01-01T00:00:00Z"'; } | equip
    run -1 rm-grpcheck < <(job j 1 1 "$(from one)"' | .spec.template.spec.nodeName = "a"')
    has "$(field .message)" "sets nodeName"
    run -1 rm-grpcheck < <(job j 1 1 "$(sharing c)")
    has "$(field .message)" "is being deleted"
}

@test "a faulty claim is invalid, with its field" {
    slice a 1 | equip
    run -2 --separate-stderr rm-grpcheck < <(wants x 'ask({allocationMode: "Some"})')
    has "$(field .error)" "spec.spec.devices.requests[0].exactly.allocationMode"
    run -2 --separate-stderr rm-grpcheck < <(wants x '.constraints = [{matchAttribute: "a/b", requests: ["nic"]}]')
    has "$(field .error)" "constraints[0].requests"
}

@test "workloads that are placed together leave each other the devices that only one can use" {
    { slice a 1 '.spec.devices[0].attributes.numa.int = 7' && slice b 1; } | equip
    { E="$GPU.numa == 7" wants rare 'where(env.E)' && job any 1 1 "$(from one)" && job picky 1 1 "$(from rare)"; } >chart.json
    run -0 rm-match --dry-run --together chart.json
    same "$(field '.placement[].node')" "b a"
    run -1 rm-grpcheck --together chart.json - < <(job third 1 1 "$(from one)")
    has "$(field .status)" unsatisfiable
}

@test "holds take devices, a cancel frees them, and a dump keeps them" {
    { slice a 2 && slice b 1 && allocated c a gpu-0 p; } | equip
    run -0 at 0 rm-match < <(job first 2 1 "$(from one) | .spec.activeDeadlineSeconds = 600")
    run -1 at 0 rm-grpcheck < <(job second 1 1 "$(from one)")
    same "$(verdict) $(field .start)" "busy device gpu $((T0 + 600))"
    rm-state check
    rm-state dump >dump.json
    rm "$RM_STATE"*
    rm-state restore dump.json
    same "$(rm-state dump)" "$(cat dump.json)"
    same "$(room)" 0
    rm-cancel default/first
    same "$(room)" 2
    rm-state check
}

@test "a reservation keeps its devices from what would still run then" {
    slice a 2 | equip
    at 0 rm-match < <(job first 1 1 "$(from one) | .spec.activeDeadlineSeconds = 600")
    run at 0 rm-match --reserve < <(job both 2 1 "$(from one)")
    same "$(field '.status, .start')" "reserved $((T0 + 600))"
    run -1 at 0 rm-grpcheck < <(job long 1 1 "$(from one)")
    run -0 at 0 rm-grpcheck < <(job short 1 1 "$(from one) | .spec.activeDeadlineSeconds = 60")
}

@test "a snapshot counts a member's devices once, whichever the scheduler gave it" {
    slice a 3 | equip
    at 0 rm-match < <(job j 2 1 "$(from one)")
    { jq -c '.items[]' cluster.json && job j 2 1 "$(from one)"; } >base
    { cat base && job_pod j j-0 a 1 "$(given c0)" && allocated c0 a gpu-1 j-0; } | list | at 10 rm-reconcile --whole
    same "$(room)" 1
    rm-state check
    { cat base && job_pod j j-0 a 1 '.status.phase = "Succeeded"'; } |
        gojq -c 'if .kind == "Job" then .status.conditions = [{type: "Complete", status: "True"}] else . end' |
        list | at 20 rm-reconcile --whole
    same "$(room)" 3
}

@test "a workload that is replaced gives back the devices that only its pods keep" {
    {
        slice a 2 && job_pod j j-0 a 1 "$(given c0)" && allocated c0 a gpu-0 j-0
        job_pod j j-1 a 1 '.spec.resourceClaims = [{name: "common", resourceClaimName: "c"}]'
        allocated c a gpu-1 j-1 '.status.reservedFor += [{resource: "pods", name: "other", uid: "u"}]'
    } | equip
    run -0 rm-grpcheck < <(job j 1 1 "$(from one)")
    run -1 rm-grpcheck < <(job j 2 1 "$(from one)")
    run -1 rm-grpcheck --additional < <(job j 1 1 "$(from one)")
    same "$(field .status)" busy
}

@test "a class may stand for an extended resource that no node offers" {
    local two='.spec.template.spec.containers[0].resources.limits["gpu.io/gpu"] = 2'
    { slice a 3 && slice b 4 && class | gojq -c '.spec.extendedResourceName = "gpu.io/gpu"'; } >devices.json
    equip <devices.json
    same "$(job j 1 1 "$two" | copies)" 3
    same "$(job j 1 1 '.spec.template.spec.containers[0].resources.limits["deviceclass.resource.kubernetes.io/gpu"] = 1' | copies)" 7
    rm-match < <(job j 3 1 "$two")
    same "$(room)" 1
    { cat devices.json && node c 8 '.status.allocatable["gpu.io/gpu"] = "2"'; } | equip
    same "$(job j 1 1 "$two" | candidates)" c
}
