#!/usr/bin/env bats
# ResourceQuotas: what they count, and that each pod and object counts once.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/kube
load ../lib/quota

# room: how many more pods of one core the quota takes.
room() {
    job probe 1 1 | copies
}

# snapshot SECONDS: reconciles with a roomy node and the objects on stdin.
snapshot() {
    { node a 64 && cat; } | list | at "$1" rm-reconcile --whole --allow-empty >/dev/null
    rm-state check >/dev/null
}

# database REPLICAS SIZE [JQ]: a StatefulSet with a claim template, whose spec the filter changes.
database() {
    object apps/v1 StatefulSet db "{replicas: $1, template: t(1), volumeClaimTemplates: [
        {metadata: {name: \"data\"}, spec: ({accessModes: [\"ReadWriteOnce\"],
            resources: {requests: {storage: \"$2\"}}} | ${3:-.})}]}"
}

storage_class() {
    object storage.k8s.io/v1 StorageClass "$1" null '.provisioner = "disk.example.com"
        | .volumeBindingMode = "WaitForFirstConsumer" | '"${2:-.}"
}

# claim NAME SIZE [JQ]
claim() {
    object v1 PersistentVolumeClaim "$1" "{storageClassName: \"fast\", accessModes: [\"ReadWriteOnce\"],
        resources: {requests: {storage: \"$2\"}}}" "${3:-.}"
}

@test "a request over what is left is busy, and one over the whole is unsatisfiable" {
    { quota '{"requests.cpu": 4}' && pod old a 1; } | roomy
    same "$(job j 3 1 | verdict)" fits
    same "$(job j 4 1 | verdict)" "busy quota requests.cpu"
    same "$(job j 5 1 | verdict)" "unsatisfiable quota requests.cpu"
    run -1 rm-match < <(job j 1 3001m)
    same "$(field .message)" "it needs 3001m of requests.cpu, and ResourceQuota default/team has 3 left"
    same "$(job j 5 1 '.metadata.namespace = "other"' | verdict)" fits
}

@test "limits, extended resources and huge pages are counted, and a limit on a GPU is not" {
    {
        node b 8 '.status.allocatable["hugepages-2Mi"] = "1Gi"'
        quota '{"limits.memory": "4Gi", "requests.nvidia.com/gpu": 2, "limits.nvidia.com/gpu": 0,
            "hugepages-2Mi": "8Mi"}'
        pod old a 1 '.spec.containers[0].resources.limits.memory = "1Gi"'
    } | roomy
    same "$(job j 1 1 "$(with_resources '{requests: {memory: 1}, limits: {memory: "1Gi"}}')" | copies)" 3
    same "$(job j 1 1 "$(with_resources '{limits: {memory: 1, "nvidia.com/gpu": 1}}')" | copies)" 2
    same "$(job j 1 1 "$(with_resources '{limits: {memory: 1, "hugepages-2Mi": "2Mi"}}')" | copies)" 4
}

@test "a quota on cpu or memory makes every container state it, unless the pod does" {
    quota '{"limits.cpu": 8, "requests.ephemeral-storage": "1Gi"}' | roomy
    local limited='.containers[0].resources.limits.cpu = 1'
    same "$(bare . | verdict)" "unsatisfiable admission ResourceQuota team"
    same "$(bare "$limited" | verdict)" fits
    run -1 rm-grpcheck < <(bare "$limited"' | .initContainers = [{name: "setup"}]')
    has "$(field .message)" "container setup must specify limits.cpu"
    same "$(bare '.resources.limits.cpu = 2' | copies)" 4
}

@test "a quota that is exceeded stops only what adds to it" {
    { quota '{"requests.nvidia.com/gpu": 1}' '{"requests.nvidia.com/gpu": 3}'; } | roomy
    same "$(job j 1 1 | verdict)" fits
}

@test "scopes choose the pods that a quota counts and restricts" {
    local effort='.spec.template.spec.containers[0].resources = {}'
    local timed='.spec.template.spec.activeDeadlineSeconds = 60'
    local across='.spec.template.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution =
        [{weight: 1, podAffinityTerm: {topologyKey: "zone", namespaceSelector: {}}}]'
    scoped() {
        quota '{pods: 2}' null ".spec.scopes = [\"$1\"]" | roomy
        job j 3 1 "$2" | verdict | cut -d' ' -f1
    }
    same "$(scoped BestEffort "$effort") $(scoped BestEffort .)" "unsatisfiable fits"
    same "$(scoped NotBestEffort "$effort") $(scoped NotBestEffort .)" "fits unsatisfiable"
    same "$(scoped Terminating "$timed") $(scoped Terminating '.spec.activeDeadlineSeconds = 60')" "unsatisfiable fits"
    same "$(scoped NotTerminating "$timed") $(scoped NotTerminating .)" "fits unsatisfiable"
    same "$(scoped CrossNamespacePodAffinity "$across") $(scoped CrossNamespacePodAffinity .)" "unsatisfiable fits"
}

@test "a scope selector goes by the priority class, the default one too" {
    by_class() {
        {
            object scheduling.k8s.io/v1 PriorityClass gold null '.value = 9 | .globalDefault = true'
            pod gold a 1 '.spec.priorityClassName = "gold"'
            pod tin a 1 '.spec.priorityClassName = "tin"' && pod none a 1
            quota '{pods: 5}' null ".spec.scopeSelector.matchExpressions = [{scopeName: \"PriorityClass\", $1}]"
        } | roomy
        room
    }
    same "$(by_class 'operator: "In", values: ["gold"]')" 4
    same "$(by_class 'operator: "Exists"')" 3
    same "$(by_class 'operator: "NotIn", values: ["tin"]')" 3
    same "$(by_class 'operator: "DoesNotExist"')" 61
}

@test "pods that wait count, and finished ones count only as objects" {
    { pod waits "" 1 && pod over a 1 '.status.phase = "Succeeded"'; } >pods
    { quota '{pods: 5}' && cat pods; } | roomy
    same "$(room)" 4
    { quota '{"count/pods": 5}' && cat pods; } | roomy
    same "$(room)" 3
}

@test "what the status reports beyond the snapshot's pods is in use too" {
    quota '{cpu: 8}' '{cpu: 3}' | roomy
    same "$(room)" 5
    { pod x a 1 && pod y a 1; } | list | rm-load
    same "$(room)" 5
    pod x a 1 | list | rm-load
    same "$(room)" 6
}

@test "a hold counts once, before and after its pods appear, and a cancel frees it" {
    quota '{cpu: 8}' '{cpu: 0}' | snapshot 0
    job j 3 1 | at 1 rm-match
    same "$(room)" 5
    { quota '{cpu: 8}' '{cpu: 2}' && job_pod j j-0 a 1 && job_pod j j-1 "" 1; } | snapshot 2
    same "$(room)" 5
    rm-state dump >saved
    RM_STATE=copy rm-state restore saved
    same "$(RM_STATE=copy room)" 5
    rm-cancel default/j
    same "$(room)" 6
    rm-state check
    quota '{cpu: 8}' '{cpu: 0}' | snapshot 3
    same "$(room)" 8
}

@test "a workload's own pods, bound or not, are no obstacle to it" {
    { quota '{cpu: 3}' '{cpu: 3}' && job_pod j j-0 "" 1 && job_pod j j-1 "" 1 && pod other a 1; } | roomy
    same "$(job j 2 1 | verdict)" fits
    same "$(job j 2 1 | verdict --additional)" "busy quota cpu"
    same "$(job j 3 1 | verdict)" "busy quota cpu"
    job j 2 1 | rm-match
    rm-state check
}

@test "binding asks no quota for pods that exist, and counts each once" {
    local ours='.spec.schedulerName = "resmatch"'
    { quota '{cpu: 3}' '{cpu: 2}' && pod x "" 1 "$ours" && pod y "" 1 "$ours"; } | snapshot 0
    run -0 at 1 rm-match -o bindings < <({ pod x "" 1 "$ours" && pod y "" 1 "$ours"; } | list)
    same "$(field .target.name) $(room)" "a a 1"
    { pod x a 1 "$ours" && pod y "" 1 "$ours"; } | list | at 2 rm-match -o bindings
    same "$(room)" 1
    rm-state check
    run -0 at 3 rm-match -o bindings < <(pod z "" 5 "$ours")
}

@test "the workloads of a chart share a quota, and one in the chart counts what runs" {
    { pod old a 1 && pod waits "" 1; } | roomy
    chart() { quota "{cpu: $1}" && job x 2 1 && job y 2 1; }
    same "$(chart 6 | verdict --together)" "fits;fits"
    same "$(chart 5 | verdict --together)" "fits;busy quota cpu"
    same "$(chart 5 | verdict)" "fits;fits"
    run -1 rm-match --together < <(chart 5)
    same "$(rm-list)" ""
}

@test "a quota in the chart replaces the cluster's, and keeps what that has in use" {
    quota '{cpu: 2}' '{cpu: 2}' | roomy
    same "$({ quota '{cpu: 5}' && job j 1 1; } | copies)" 3
}

@test "an elastic request gets the members that the quota has room for" {
    quota '{cpu: 3}' | roomy
    run -0 place < <(job j 8 1 '.metadata.annotations["kueue.x-k8s.io/job-min-parallelism"] = "2"')
    same "$(roles)" main=3
}

@test "a DaemonSet is charged for each node" {
    { node b 8 && node c 8 && quota '{pods: 2}'; } | roomy
    same "$(object apps/v1 DaemonSet d '{template: t(1)}' | verdict)" "unsatisfiable quota pods"
}

@test "a queued group waits for its quota, and holds up no other" {
    quota '{cpu: 4}' | snapshot 0
    job first 3 1 | at 1 rm-match
    run at 2 rm-match --enqueue < <(job second 2 1)
    same "$(field .status)" pending
    job small 1 1 | at 3 rm-match
    run -0 at 4 rm-dispatch
    same "$output" ""
    at 5 rm-cancel default/first
    at 6 rm-dispatch
    same "$(rm-list | jq -r .status | paste -sd ' ') $(room)" "allocated allocated 1"
    rm-state check
}

@test "a reservation keeps its quota" {
    { node a 4 && quota '{cpu: 4}'; } | list | at 0 rm-load
    job ahead 1 4 '.metadata.namespace = "other" | .spec.activeDeadlineSeconds = 100' | at 0 rm-match
    run at 1 rm-match --reserve < <(job j 3 1)
    same "$(field .status)" reserved
    same "$(job k 2 1 | verdict --now $((T0 + 2)))" "busy quota cpu"
    at 100 rm-cancel other/ahead
    at 100 rm-dispatch
    same "$(rm-list | jq -r .status)" allocated
    rm-state check
}

@test "the other objects of a chart are counted" {
    chart() {
        deployment web 1 1
        object v1 ConfigMap one null && object v1 ConfigMap two null && object v1 Secret key null
        object v1 Service lb '{type: "LoadBalancer", ports: [{port: 80}, {port: 443}]}'
        object v1 Service np '{type: "NodePort", ports: [{port: 80}]}'
        object networking.k8s.io/v1 NetworkPolicy deny '{}'
    }
    chart >chart.json
    local entry
    for entry in configmaps=2 count/secrets=1 services=2 services.nodeports=3 services.loadbalancers=1 \
        count/networkpolicies.networking.k8s.io=1 count/deployments.apps=1 count/replicasets.apps=1; do
        local key=${entry%=*} count=${entry#*=}
        quota "{\"$key\": $((count + 1))}" "{\"$key\": 1}" | roomy
        same "$(verdict <chart.json)" fits
        quota "{\"$key\": $count}" "{\"$key\": 1}" | roomy
        same "$(verdict <chart.json)" "busy quota $key"
    done
}

@test "an object that exists is not counted again, and one that may exist is unchecked" {
    chart() { deployment web 1 1 && object v1 ConfigMap conf null; }
    { quota '{configmaps: 1}' '{configmaps: 1}' && deployment web 1 1; } >base
    roomy <base
    has "$(chart | verdict)" "undecided unchecked quota default/team: configmaps"
    { cat base && object v1 ConfigMap conf null; } | roomy
    same "$(chart | verdict)" fits
    rm "$RM_STATE"
    { cat base && object v1 ConfigMap other null; } | roomy
    same "$(chart | verdict)" "busy quota configmaps"
}

@test "the objects of a hold count until the quota's status has them" {
    held() { job "$1" 1 1 && object v1 Secret "$1" null; }
    quota '{secrets: 2}' '{secrets: 0}' | snapshot 0
    held x | at 1 rm-match
    held x | at 1 rm-match
    { quota '{secrets: 2}' '{secrets: 1}' && job_pod x x-0 a 1; } | snapshot 2
    held y | at 3 rm-match
    same "$(held z | verdict)" "busy quota secrets"
    rm-cancel default/y
    same "$(held z | verdict)" fits
    rm-state check
}

@test "storage is counted by class, from templates, ephemeral volumes and the chart's claims" {
    {
        storage_class fast '.metadata.annotations["storageclass.kubernetes.io/is-default-class"] = "true"'
        storage_class slow && claim old 2Gi
        quota '{"fast.storageclass.storage.k8s.io/requests.storage": "10Gi", persistentvolumeclaims: 6}'
    } | roomy
    local key=fast.storageclass.storage.k8s.io/requests.storage
    same "$(database 4 2Gi | verdict)" fits
    same "$(database 3 3Gi | verdict)" "busy quota $key"
    same "$(database 3 3Gi '.storageClassName = "slow"' | verdict)" fits
    same "$(database 6 1Gi | verdict)" "busy quota persistentvolumeclaims"
    same "$(bare '.volumes = [{name: "v", ephemeral: {volumeClaimTemplate: {spec: {
        accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "4Gi"}}}}}}]' | copies)" 2
    same "$({ job j 1 1 && claim new 9Gi; } | verdict)" "busy quota $key"
    same "$({ job j 1 1 && claim old 10Gi; } | verdict)" fits
    same "$({ job j 1 1 && claim old 11Gi; } | verdict)" "busy quota $key"
}

@test "a held claim counts once, before and after it appears" {
    { storage_class fast && quota '{"requests.storage": "10Gi"}'; } >base
    snapshot 0 <base
    database 2 3Gi '.storageClassName = "fast"' | at 1 rm-match
    left() { { job j 1 1 && claim more "$1"; } | verdict | cut -d' ' -f1; }
    same "$(left 4Gi) $(left 5Gi)" "fits busy"
    { cat base && claim data-db-0 3Gi '.metadata.uid = "c0"'; } | snapshot 2
    same "$(left 4Gi) $(left 5Gi)" "fits busy"
}

@test "a quota scoped to a class of volume attributes counts only those claims" {
    {
        storage_class fast
        quota '{persistentvolumeclaims: 1}' null '.spec.scopeSelector.matchExpressions = [
            {scopeName: "VolumeAttributesClass", operator: "In", values: ["gold"]}]'
    } | roomy
    same "$(database 2 1Gi '.storageClassName = "fast"' | verdict)" fits
    same "$(database 2 1Gi '.storageClassName = "fast" | .volumeAttributesClassName = "gold"' | verdict)" \
        "unsatisfiable quota persistentvolumeclaims"
}

@test "devices are counted by class, for each pod's claim and for the chart's" {
    local api=resource.k8s.io/v1 key=gpu.deviceclass.resource.k8s.io/devices
    local two='{devices: {requests: [{name: "r", exactly: {deviceClassName: "gpu", count: 2}}]}}'
    local either='{devices: {requests: [{name: "r", firstAvailable: [
        {name: "many", deviceClassName: "gpu", count: 3}, {name: "few", deviceClassName: "gpu"}]}]}}'
    {
        object $api DeviceClass gpu '{}' && object $api ResourceClaim old "$two" '.metadata.uid = "c0"'
        object $api ResourceSlice a '{driver: "gpu.example.com", nodeName: "a",
            pool: {name: "a", generation: 1, resourceSliceCount: 1}, devices: [range(16) | {name: "d\(.)"}]}'
        object $api ResourceClaimTemplate two "{spec: $two}"
        object $api ResourceClaimTemplate either "{spec: $either}"
        quota "{\"$key\": 8}"
    } | roomy
    claiming() { job j "$1" 1 ".spec.template.spec.resourceClaims = [{name: \"c\", resourceClaimTemplateName: \"$2\"}]"; }
    same "$(claiming 3 two | verdict) $(claiming 4 two | verdict)" "fits busy quota $key"
    same "$(claiming 2 either | verdict) $(claiming 3 either | verdict)" "fits unsatisfiable quota $key"
    same "$({ claiming 3 two && object $api ResourceClaim new "$two"; } | verdict)" "busy quota $key"
}

@test "a faulty quota in the input is invalid, with its field, and a huge one is not" {
    roomy </dev/null
    run -2 --separate-stderr rm-grpcheck < <(quota '{cpu: "lots"}' && job j 1 1)
    has "$output$stderr" spec.hard.cpu
    same "$({ quota '{"requests.storage": "9Ei"}' && job j 1 1; } | verdict)" fits
}
