#!/usr/bin/env bats
# What operators add to a pod's placement: exclusive domains, layers of slices, network tiers, shared
# claims and gang groups.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

LWS=leaderworkerset.sigs.k8s.io
VOLCANO=batch.volcano.sh/v1alpha1

# racks CORES: a and b in the rack r1, c and d in r2.
racks() {
    local pair
    for pair in a:r1 b:r1 c:r2 d:r2; do
        node "${pair%:*}" "$1" ".metadata.labels.rack = \"${pair#*:}\""
    done
}

# exclusive_jobs JOBS PODS CORES [JQ]
exclusive_jobs() {
    object jobset.x-k8s.io/v1alpha2 JobSet s "{replicatedJobs: [{name: \"w\", replicas: $1,
        template: {spec: {parallelism: $2, template: t($3)}}}]}" \
        ".metadata.annotations[\"alpha.jobset.sigs.k8s.io/exclusive-topology\"] = \"rack\" | ${4:-.}"
}

# leaders GROUPS SIZE CORES [JQ]
leaders() {
    object leaderworkerset.x-k8s.io/v1 LeaderWorkerSet l \
        "{replicas: $1, leaderWorkerTemplate: {size: $2, workerTemplate: t($3)}}" "${4:-.}"
}

@test "each Job of an exclusive JobSet has one domain to itself" {
    racks 4 | list | rm-load
    run -0 rm-grpcheck < <(exclusive_jobs 2 2 1)
    same "$(field '[.placement[].node] | sort[]')" "a c"
    run -1 rm-grpcheck < <(exclusive_jobs 3 1 1)
    run -1 rm-grpcheck < <(exclusive_jobs 1 3 4)
    rm-match < <(exclusive_jobs 1 1 1 '.metadata += {name: "other", namespace: "elsewhere"}')
    run -1 rm-grpcheck < <(exclusive_jobs 2 1 1)
    same "$(field .status)" busy
}

@test "room that is held for an exclusive Job does not repel that Job's own pods" {
    racks 4 | list | rm-load
    rm-match < <(exclusive_jobs 2 2 4)
    local key
    key=$(printf default/s-w-0 | sha1sum | cut -d' ' -f1)
    [ -n "$(waiting leader 4 "$(owned_by batch/v1 Job s-w-0) |
        $(labelled jobset.sigs.k8s.io/{jobset-name=s,replicatedjob-name=w,job-key="$key"})" | bind_pods)" ]
}

@test "under the node-selector strategy each Job goes to the nodes that are labelled for it" {
    { racks 4 && node e 4 '.metadata.labels["alpha.jobset.sigs.k8s.io/namespaced-job"] = "default_s-w-0" |
        .spec.taints = [{key: "alpha.jobset.sigs.k8s.io/no-schedule", effect: "NoSchedule"}]'; } | list | rm-load
    run -0 rm-grpcheck < <(exclusive_jobs 1 2 1 '.metadata.annotations["alpha.jobset.sigs.k8s.io/node-selector"] = "true"')
    same "$(field '.placement[].node')" e
}

@test "the groups and subgroups of a LeaderWorkerSet have their domains to themselves" {
    racks 4 | list | rm-load
    local each=".metadata.annotations[\"$LWS/exclusive-topology\"] = \"rack\""
    local parts=".metadata.annotations[\"$LWS/subgroup-exclusive-topology\"] = \"rack\" |
        .spec.leaderWorkerTemplate.subGroupPolicy.subGroupSize = 2"
    run -0 rm-grpcheck < <(leaders 2 2 1 "$each")
    same "$(field '.placement[].node')" "a a c c"
    run -1 rm-grpcheck < <(leaders 3 2 1 "$each")
    run -1 rm-grpcheck < <(leaders 1 3 4 "$each")
    run -0 rm-grpcheck < <(leaders 1 4 4 "$parts")
    run -0 rm-grpcheck < <(leaders 1 5 2 "$parts")
    run -1 rm-grpcheck < <(leaders 1 6 1 "$parts")
}

@test "a check needs room for all the groups of a LeaderWorkerSet" {
    load_nodes 4
    run -1 rm-grpcheck < <(leaders 3 2 1)
    same "$(field '.status == "fits"')" "true true false"
}

@test "the claims of a JobSet, a LeaderWorkerSet and a Volcano Job are read" {
    load_nodes 8
    local claim='{metadata: {name: "d"}, spec: {accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}}}'
    same "$(leaders 2 2 1 ".spec.leaderWorkerTemplate.volumeClaimTemplates = [$claim]" | unchecked_volumes)" \
        "d-l-0 d-l-0-1 d-l-1 d-l-1-1"
    same "$(exclusive_jobs 1 1 1 "del(.metadata.annotations) | .spec.volumeClaimPolicies = [{templates: [$claim, ($claim | .metadata.name = \"unused\")]}] |
        .spec.replicatedJobs[0].template.spec.template.spec.containers[0].volumeMounts = [{name: \"d\"}]" | unchecked_volumes)" d-s
    same "$(object $VOLCANO Job v '{volumes: [{volumeClaimName: "data"}], tasks: [{replicas: 1, template: t(1)}]}' | unchecked_volumes)" data
}

@test "Kueue's layers of slices each keep to their domains" {
    racks 4 | list | rm-load
    layered() {
        job j "$1" "$2" ".spec.template.metadata.annotations[\"kueue.x-k8s.io/podset-slice-required-topology-constraints\"] = ($3 | tojson)"
    }
    local both='[{topology: "rack", size: 4}, {topology: "kubernetes.io/hostname", size: 2}]'
    run -1 rm-grpcheck < <(layered 3 4 '[{topology: "rack", size: 3}]')
    run -0 rm-match --dry-run < <(layered 8 1.3 "$both")
    same "$(field '.placement[].count')" "2 2 2 2"
    pod p a 2 | list | rm-load
    run -1 rm-grpcheck < <(layered 8 1.3 "$both")
    rm-match --enqueue < <(layered 8 1.3 "$both") || true
    rm-state dump >dump.json
    rm-state restore --force dump.json
    rm-dispatch || true
    same "$(rm-list | jq -r .status)" pending
    run -2 rm-grpcheck < <(layered 8 1 '[{topology: "rack", size: 4}, {topology: "host", size: 3}]')
}

@test "a Volcano task starts with its fewest partitions, and a MiniCluster may drop its affinity" {
    load_nodes 4 4
    run -0 rm-grpcheck < <(object $VOLCANO Job v '{tasks: [{replicas: 4, template: t(4),
        partitionPolicy: {totalPartitions: 2, partitionSize: 2, minPartitions: 1}}]}')
    object flux-framework.org/v1alpha2 MiniCluster m '{pod: {nodeAffinity: {zone: ["x"]}}, containers: [{}]}' >m.json
    run -1 rm-grpcheck m.json
    run -0 rm-grpcheck < <(jq '.spec.network.disableAffinity = true' m.json)
}

# The racks as HyperNodes, under one spine.
hypernodes() {
    local api=topology.volcano.sh/v1alpha1
    object $api HyperNode s1 '{tier: 1, tierName: "leaf", members: [{type: "Node", selector: {regexMatch: {pattern: "^[ab]$"}}}]}'
    object $api HyperNode s2 '{tier: 1, tierName: "leaf", members: [{type: "Node", selector: {labelMatch: {matchLabels: {rack: "r2"}}}}]}'
    object $api HyperNode top '{tier: 2, members: [("s1", "s2") | {type: "HyperNode", selector: {exactMatch: {name: .}}}]}'
}

# tiered PODS TOPOLOGY [JQ]
tiered() {
    object $VOLCANO Job v "{networkTopology: $2, tasks: [{name: \"w\", replicas: $1, template: t(4)}]}" "${3:-.}"
}

@test "Volcano's network topology is judged by the snapshot's HyperNodes" {
    racks 4 | list | rm-load
    run -4 rm-grpcheck < <(tiered 2 '{highestTierAllowed: 1}')
    run -0 rm-grpcheck < <(tiered 4 '{mode: "soft", highestTierAllowed: 1}')
    { racks 4 && node e 4 && hypernodes; } | list | rm-load
    run -0 rm-grpcheck < <(tiered 2 '{highestTierAllowed: 1}')
    run -1 rm-grpcheck < <(tiered 3 '{highestTierName: "leaf"}')
    run -0 rm-grpcheck < <(tiered 4 '{highestTierAllowed: 2}')
    run -1 rm-grpcheck < <(tiered 5 '{highestTierAllowed: 2}')
    run -0 rm-grpcheck < <(tiered 5 '{highestTierAllowed: 3}')
    run -0 rm-grpcheck < <(tiered 4 null '.spec.tasks[0].partitionPolicy = {partitionSize: 2, networkTopology: {highestTierAllowed: 1}}')
    run -1 rm-grpcheck < <(tiered 3 null '.spec.tasks[0].partitionPolicy = {partitionSize: 3, networkTopology: {highestTierAllowed: 1}}')
    pod p a 1 | list | rm-load
    same "$({ tiered 2 '{highestTierAllowed: 1}' && waiting v 4 "range(2) as \$i | .metadata += {name: \"v\(\$i)\", uid: \"u\(\$i)\"} |
        $(owned_by $VOLCANO Job v) | $(labelled volcano.sh/{job-name=v,task-spec=w})"; } | bind_pods)" "v0=c v1=d"
}

# partner NAME CORES: a gang of one pod, in a gang group of x and y.
partner() {
    waiting "$1-0" "$2" ".metadata.annotations = ({name: \"$1\", \"min-available\": \"1\", groups: ([\"default/x\", \"default/y\"] | tojson)} |
        with_entries(.key |= \"gang.scheduling.koordinator.sh/\" + .))"
}

@test "the gangs of a Koordinator gang group start all or none" {
    load_nodes 4
    run -1 rm-grpcheck < <(partner x 3 && partner y 3)
    run -1 rm-match < <(partner x 3 && job j 1 1 && partner y 3)
    same "$(free_cpu)" a=3
    rm-cancel default/j
    same "$({ partner x 3 && partner y 3; } | bind_pods)" ""
    same "$({ partner x 2 && partner y 2; } | bind_pods)" "x-0=a y-0=a"
}

@test "a gang waits for a partner that is neither in the input nor running" {
    load_nodes 4
    run -1 --separate-stderr rm-grpcheck < <(partner x 1)
    same "$(field '.status, .reasons[].code')" "busy incomplete"
    has "$(field '.warnings[]')" "default/y"
    rm-match < <(gang y 1 1)
    run -0 rm-grpcheck < <(partner x 1)
}

@test "a PodGroup that is missing among others is waited for" {
    load_nodes 4
    pod p "" 1 '.spec.schedulingGroup.podGroupName = "g"' >p.json
    run -4 rm-grpcheck p.json
    object scheduling.k8s.io/v1alpha2 PodGroup other '{}' | list | rm-load
    run -1 rm-grpcheck p.json
    same "$(field '.reasons[].code')" incomplete
}
