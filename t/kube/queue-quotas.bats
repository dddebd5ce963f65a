#!/usr/bin/env bats
# The quotas of Kueue's ClusterQueues and of Volcano's queues.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common
load ../lib/kube
load ../lib/quota

KUEUE=kueue.x-k8s.io/v1beta2
QUEUED='.metadata.labels["kueue.x-k8s.io/queue-name"] = "q"'

# flavor NAME [SPEC]
flavor() {
    object $KUEUE ResourceFlavor "$1" "${2:-null}"
}

# cluster_queue NAME FLAVORS [JQ]: FLAVORS is [[flavor, cores, cores in use, more fields]...].
cluster_queue() {
    object $KUEUE ClusterQueue "$1" "{namespaceSelector: {}, resourceGroups: [{coveredResources: [\"cpu\"],
        flavors: ($2 | map({name: .[0], resources: [{name: \"cpu\", nominalQuota: .[1]} + .[3]]}))}]}" \
        ".status.flavorsReservation = ($2 | map({name: .[0], resources: [{name: \"cpu\", total: (.[2] // 0)}]}))
        | ${3:-.}"
}

# queues FLAVORS [JQ]: the LocalQueue q, its ClusterQueue main, and the flavor any.
queues() {
    object $KUEUE LocalQueue q '{clusterQueue: "main"}' && flavor any && cluster_queue main "$@"
}

# queued PODS [JQ]: a Job of one-core pods in the queue q.
queued() {
    job j "$1" 1 "$QUEUED | ${2:-.}"
}

# pools: the nodes b and c, and a flavor for each.
pools() {
    node b 4 '.metadata.labels.pool = "spot" | .spec.taints = [{key: "spot", effect: "NoSchedule"}]'
    node c 4 '.metadata.labels.pool = "firm"'
    flavor spot '{nodeLabels: {pool: "spot"}, tolerations: [{key: "spot", operator: "Exists"}]}'
    flavor firm '{nodeLabels: {pool: "firm"}}'
}

# admitted JOB CORES: the Workload of a Job, for which Kueue has reserved that much of `any`.
admitted() {
    object $KUEUE Workload "job-$1" "{queueName: \"q\", podSets: [{name: \"main\", count: $2, template: t(1)}]}" \
        "$(owned_by batch/v1 Job "$1") | .status.admission = {clusterQueue: \"main\", podSetAssignments: [
            {name: \"main\", count: $2, flavors: {cpu: \"any\"}, resourceUsage: {cpu: \"$2\"}}]}"
}

# volcano_queue NAME SPEC [JQ]
volcano_queue() {
    object scheduling.volcano.sh/v1beta1 Queue "$1" "$2" "${3:-.}"
}

# volcano_job NAME PODS QUEUE
volcano_job() {
    object batch.volcano.sh/v1alpha1 Job "$1" "{queue: \"$3\", tasks: [{name: \"w\", replicas: $2, template: t(1)}]}"
}

@test "with none of Kueue's or Volcano's objects, a queue is only a name" {
    roomy </dev/null
    same "$({ queued 4 && volcano_job v 4 ml; } | verdict --strict)" "fits;fits"
}

@test "a ClusterQueue admits what its quota has left" {
    queues '[["any", 6, 2]]' | roomy
    same "$(queued 4 | verdict)" fits
    same "$(queued 5 | verdict)" "busy quota cpu"
    same "$(queued 7 | verdict)" "unsatisfiable quota cpu"
    same "$(queued 1 | copies) $(job j 7 1 | verdict)" "4 fits"
    same "$(queued 1 '.spec.template.spec.containers[0].resources.requests.memory = 1' | verdict)" \
        "unsatisfiable quota memory"
    run -0 place < <(queued 8 '.metadata.annotations["kueue.x-k8s.io/job-min-parallelism"] = "2"')
    same "$(roles)" main=4
}

@test "a LocalQueue named default takes the workloads that name none" {
    { queues '[["any", 2]]' && object $KUEUE LocalQueue default '{clusterQueue: "main"}'; } | roomy
    same "$(job j 3 1 | verdict)" "unsatisfiable quota cpu"
}

@test "a missing queue or flavor is a no beside others of its kind, and unchecked otherwise" {
    queues '[["gone", 4]]' | roomy
    same "$(queued 1 | verdict)" "unsatisfiable admission ResourceFlavor gone"
    same "$(queued 1 '.metadata.namespace = "other"' | verdict)" "unsatisfiable admission LocalQueue other/q"
    rm "$RM_STATE"
    object $KUEUE LocalQueue q '{clusterQueue: "main"}' | roomy
    same "$(queued 1 | verdict)" "undecided unchecked clusterQueue main: not in the snapshot"
    cluster_queue other '[["any", 4]]' | roomy
    same "$(queued 1 | verdict)" "unsatisfiable admission ClusterQueue main"
}

@test "a ClusterQueue takes only the namespaces that it selects" {
    local by_team='.spec.namespaceSelector.matchLabels.team = "ml"'
    queues '[["any", 4]]' 'del(.spec.namespaceSelector)' | roomy
    same "$(queued 1 | verdict)" "unsatisfiable admission ClusterQueue main"
    queues '[["any", 4]]' "$by_team" | roomy
    same "$(queued 1 | verdict)" "undecided unchecked namespace default: labels not known"
    object v1 Namespace default null '.metadata.labels.team = "web"' | roomy
    same "$(queued 1 | verdict)" "unsatisfiable admission ClusterQueue main"
    object v1 Namespace default null '.metadata.labels.team = "ml"' | roomy
    same "$(queued 1 | verdict)" fits
}

@test "a stopped queue is busy, and what waits in it starts once it opens" {
    queues '[["any", 4]]' '.spec.stopPolicy = "Hold"' | roomy
    same "$(queued 1 | verdict)" "busy quota ClusterQueue main"
    run rm-match --enqueue < <(queued 1)
    { queues '[["any", 4]]' && object $KUEUE LocalQueue q '{clusterQueue: "main", stopPolicy: "HoldAndDrain"}'; } | roomy
    same "$(queued 1 '.metadata.name = "k"' | verdict)$(rm-dispatch)" "busy quota LocalQueue default/q"
    queues '[["any", 4]]' | roomy
    same "$(rm-dispatch | jq -r .status) $(queued 1 '.metadata.name = "k"' | copies)" "allocated 3"
}

@test "the first flavor with quota gives the pods its labels and tolerations" {
    { pools && queues '[["spot", 2], ["firm", 3]]'; } | roomy
    run -0 rm-match < <(queued 2)
    same "$(field '.placement[].node')" b
    same "$(queued 1 '.metadata.name = "k"' | candidates)" c
    run -0 rm-match < <(queued 2 '.metadata.name = "k"')
    same "$(field '.placement[].node')" c
    same "$(queued 2 '.metadata.name = "l"' | verdict)" "busy quota cpu"
    run -0 rm-match < <(queued 2)
    rm-state check
    rm-cancel default/j
    same "$(queued 1 | copies)" 3
}

@test "a flavor is passed over for the pod's selector or for a taint, but not for lack of room" {
    { pools && pod full b 4 && queues '[["spot", 4], ["firm", 4]]'; } >base
    roomy <base
    has "$(queued 1 | verdict)" busy
    same "$(queued 1 '.spec.template.spec.nodeSelector.pool = "firm"' | candidates)" c
    same "$(queued 1 '.spec.template.spec.nodeSelector.pool = "x"' | verdict)" "unsatisfiable admission ClusterQueue main"
    { cat base && flavor spot '{nodeTaints: [{key: "spot", effect: "NoSchedule"}]}'; } | roomy
    same "$(queued 1 | candidates)" c
}

@test "a flavor with a topology is passed over for lack of room" {
    {
        pools && pod full c 4 && queues '[["firm", 4], ["any", 4]]'
        flavor firm '{nodeLabels: {pool: "firm"}, topologyName: "t"}' && flavor any '{topologyName: "t"}'
    } | roomy
    same "$(queued 1 | candidates)" a
}

@test "a queue borrows what its cohort lends, within both limits" {
    borrowing() {
        {
            queues "[[\"any\", 2, 0, $1]]" '.spec.cohortName = "all"'
            cluster_queue other "[[\"any\", 10, 3, $2]]" '.spec.cohort = "all"'
            cluster_queue apart '[["any", 20]]'
        } | roomy
        queued 1 | copies
    }
    same "$(borrowing {} {})" 9
    same "$(borrowing '{borrowingLimit: 3}' {})" 5
    same "$(borrowing {} '{lendingLimit: 4}')" 6
    same "$(queued 7 | verdict)" "unsatisfiable quota cpu"
    same "$(borrowing {} '{lendingLimit: 9}')" 9
    same "$(queued 10 | verdict)" "busy quota cpu"
}

@test "what a cohort has lent is not left for its owner, and cohorts nest" {
    { queues '[["any", 4]]' '.spec.cohortName = "a"' && cluster_queue other '[["any", 1, 4]]' '.spec.cohortName = "a"'; } | roomy
    same "$(queued 1 | copies)" 1
    {
        object $KUEUE Cohort a '{parentName: "root"}'
        cluster_queue root '[["any", 5]]' '.kind = "Cohort"'
    } | roomy
    same "$(queued 1 | copies)" 6
}

@test "a queue that borrows last takes a later flavor first" {
    lender() { cluster_queue other '[["spot", 4]]' '.spec.cohortName = "all"'; }
    { pools && lender && queues '[["spot", 0], ["firm", 4]]' '.spec.cohortName = "all"'; } | roomy
    same "$(queued 1 | candidates)" b
    { pools && lender && queues '[["spot", 0], ["firm", 4]]' '.spec.cohortName = "all"
        | .spec.flavorFungibility.whenCanBorrow = "TryNextFlavor"'; } | roomy
    same "$(queued 1 | candidates)" c
}

@test "a hold counts once as Kueue admits it and as its pods come" {
    left() { queued 1 '.metadata.name = "probe"' | copies; }
    snapshot() { { node a 64 && cat; } | list | at "$1" rm-reconcile --whole --allow-empty >/dev/null && rm-state check >/dev/null; }
    queues '[["any", 8, 1]]' | snapshot 0
    queued 3 | at 1 rm-match
    same "$(left)" 4
    { queues '[["any", 8, 4]]' && queued 3 && admitted j 3; } | snapshot 2
    same "$(left)" 4
    { queues '[["any", 8, 4]]' && queued 3 && job_pod j j-0 a 1; } | snapshot 3
    same "$(left)" 4
    queues '[["any", 8, 1]]' | snapshot 1000
    same "$(left)" 7
}

@test "a workload that Kueue has admitted needs no more quota for itself" {
    { queues '[["any", 4, 4]]' && queued 3 && admitted j 3; } | roomy
    same "$(queued 3 | verdict) $(queued 4 | verdict)" "fits busy quota cpu"
    same "$(queued 3 | verdict --additional)" "busy quota cpu"
    queued 3 | rm-match
}

@test "admission checks and a strict line cannot be judged" {
    queues '[["any", 4]]' '.spec.admissionChecksStrategy.admissionChecks = [{name: "provision"}]' | roomy
    has "$(queued 1 | verdict)" "undecided unchecked admissionChecks provision"
    queues '[["any", 4]]' '.spec.queueingStrategy = "StrictFIFO" | .status.pendingWorkloads = 1' | roomy
    has "$(queued 1 | verdict)" "undecided unchecked queueingStrategy main"
}

@test "a faulty ClusterQueue stops no snapshot, and its workloads get no yes" {
    { node a 8 && queues '[["any", "lots"]]'; } | list >cluster.json
    run -0 --separate-stderr rm-load cluster.json
    has "$stderr" nominalQuota
    has "$(queued 1 | verdict)" "undecided unchecked clusterQueue main"
}

@test "a Volcano queue's capability counts its pods and the holds" {
    {
        volcano_queue ml '{capability: {cpu: 6, memory: 0}}' '.status.allocated.cpu = 3'
        pod runs a 1 '.metadata.labels["volcano.sh/queue-name"] = "ml"'
        pod grouped a 1 '.metadata.annotations["scheduling.k8s.io/group-name"] = "g"'
        object scheduling.volcano.sh/v1beta1 PodGroup g '{queue: "ml"}'
    } | roomy
    same "$(volcano_job v 4 ml | verdict) $(volcano_job v 7 ml | verdict)" "busy quota cpu unsatisfiable quota cpu"
    volcano_job v 2 ml | rm-match
    same "$(volcano_job w 1 ml | copies)" 1
    same "$(job j 1 1 '.spec.template.metadata.annotations["scheduling.volcano.sh/queue-name"] = "ml"' | copies)" 1
    same "$(pod grouped "" 2 '.metadata.annotations["scheduling.k8s.io/group-name"] = "g"' | verdict)" fits
    rm-state check
}

@test "a Volcano queue must exist, be open and be a leaf, and its parent's capability holds too" {
    {
        volcano_queue top '{capability: {cpu: 4}}' && volcano_queue default '{capability: {cpu: 1}}'
        volcano_queue x '{parent: "top"}' && volcano_queue y '{parent: "top"}'
        volcano_queue shut '{}' '.status.state = "Closed"'
    } | roomy
    same "$(volcano_job v 1 nope | verdict)" "unsatisfiable admission Queue nope"
    same "$(volcano_job v 1 top | verdict)" "unsatisfiable admission Queue top"
    same "$(volcano_job v 1 shut | verdict)" "busy quota Queue shut"
    same "$({ volcano_job v 3 x && volcano_job w 2 y; } | verdict --together)" "fits;busy quota cpu"
    same "$(job j 2 1 '.spec.template.spec.schedulerName = "volcano"' | verdict) $(job j 2 1 | verdict)" \
        "unsatisfiable quota cpu fits"
}

@test "binding keeps to a Volcano queue's capability" {
    local member='.spec.schedulerName = "resmatch" | .metadata.annotations["scheduling.volcano.sh/queue-name"] = "ml"'
    volcano_queue ml '{capability: {cpu: 1}}' | roomy
    run -1 --separate-stderr rm-match -o bindings < <({ pod x "" 1 "$member" && pod y "" 1 "$member"; } | list)
    same "$(field .metadata.name)" x
}

# served REPLICAS [JQ]: a Deployment of one-core pods in the queue q.
served() {
    object apps/v1 Deployment web "{replicas: $1, template: t(1)}" "$QUEUED | ${2:-.}"
}

@test "each step of a rollout needs quota, beside the old pods that still have theirs" {
    local new='.spec.template.spec.containers[0].image = "app:2"' i
    serving() {
        rm -f "$RM_STATE"
        {
            queues "[[\"any\", $1, 2]]" && served 2
            for i in 0 1; do
                pod "web-5d8f-$i" a 1 "$(owned_by apps/v1 ReplicaSet web-5d8f)
                    | .metadata.labels[\"pod-template-hash\"] = \"5d8f\" | $QUEUED"
                admitted "$i" 1 | gojq -c "$(owned_by v1 Pod "web-5d8f-$i")"
            done
        } | roomy
    }
    serving 2
    same "$(served 2 | verdict) $(served 3 | verdict)" "fits unsatisfiable quota cpu"
    has "$(served 2 "$new" | verdict)" "quota cpu"
    same "$(served 2 "$new | .spec.strategy.rollingUpdate.maxUnavailable = 1" | verdict)" fits
    serving 3
    same "$(served 2 "$new" | verdict) $(served 3 | verdict)" "fits fits"
    has "$(served 3 "$new" | verdict)" "quota cpu"
}

@test "Deployments that grow share what their queue has left" {
    local name
    for name in web api; do
        served 1 ".metadata.name = \"$name\""
        pod "$name-5d8f-0" a 1 "$(owned_by apps/v1 ReplicaSet "$name-5d8f")
            | .metadata.labels[\"pod-template-hash\"] = \"5d8f\" | $QUEUED"
        admitted "$name" 1 | gojq -c "$(owned_by v1 Pod "$name-5d8f-0")"
    done >running
    { served 2 && served 2 '.metadata.name = "api"'; } >chart
    { queues '[["any", 4, 2]]' && cat running; } | roomy
    run -0 rm-grpcheck --together chart
    { queues '[["any", 3, 2]]' && cat running; } | roomy
    run -1 rm-grpcheck --together chart
    run -0 rm-match < <(served 2)
    same "$(served 2 '.metadata.name = "api"' | verdict)" "busy quota cpu"
    same "$(served 2 | verdict)" fits
    rm-state check
}

IN_MAIN='.metadata.labels["kueue.x-k8s.io/cluster-queue-name"] = "main"'

# running PODS [JQ]: the Job j of that many pods, and all of them on a.
running() {
    local i
    queued "$1"
    for ((i = 0; i < $1; i++)); do job_pod j "j-$i" a 1 "${2:-.}"; done
}

# replicas NODE [JQ]: the Deployment web, and its two pods, with no Workload.
replicas() {
    local i
    served 2
    for i in 0 1; do
        pod "web-5d8f-$i" "$1" 1 "$(owned_by apps/v1 ReplicaSet web-5d8f)
            | .metadata.labels[\"pod-template-hash\"] = \"5d8f\" | $QUEUED | ${2:-.}"
    done
}

@test "with no Workload listed, a job has the quota of the pods that Kueue has labelled" {
    local label
    for label in cluster-queue-name=main local-queue-name=q podset=main; do
        rm -f "$RM_STATE"
        { queues '[["any", 4, 4]]' && running 3 "$(labelled "kueue.x-k8s.io/$label")"; } | roomy
        same "$(queued 3 | verdict --strict);$(queued 3 | verdict --additional)" "fits;busy quota cpu"
        same "$(queued 1 '.metadata.name = "other"' | verdict)" "busy quota cpu"
        rm-state check
    done
    { queues '[["any", 4, 3]]' && running 3 "$IN_MAIN"; } | roomy
    same "$(queued 4 | verdict);$(queued 2 '.metadata.name = "other"' | verdict)" "fits;busy quota cpu"
}

@test "pods tell their quota whichever input brought the queues, and only in their own queue" {
    running 3 "$IN_MAIN" | roomy
    queues '[["any", 3, 3]]' | list | rm-load
    same "$(queued 3 | verdict --strict)" fits
    { queues '[["any", 3, 3]]' && cluster_queue other '[["any", 3, 3]]' && replicas a "${IN_MAIN/main/other}"; } | roomy
    has "$(served 2 '.spec.strategy.type = "Recreate" | .spec.template.spec.containers[0].image = "app:2"' | verdict)" "quota cpu"
}

@test "with no Workload listed, a rollout still needs quota for its surge, and gets back that of old pods" {
    local new='.spec.template.spec.containers[0].image = "app:2"'
    { queues '[["any", 2, 2]]' && replicas a; } | roomy
    same "$(served 2 | verdict --strict)" fits
    has "$(served 2 "$new" | verdict)" "quota cpu"
    same "$(served 2 "$new | .spec.strategy.rollingUpdate.maxUnavailable = 1" | verdict --strict)" fits
    same "$(served 2 "$new | .spec.strategy.type = \"Recreate\"" | verdict --strict)" fits
    { queues '[["any", 3, 2]]' && replicas a; } | roomy
    same "$(served 2 "$new" | verdict --strict)" fits
    { queues '[["any", 3, 3]]' && replicas a; } | roomy
    has "$(served 3 | verdict)" "busy quota cpu"
}

@test "a Deployment that rm-match placed needs quota for its surge too" {
    queues '[["any", 2, 0]]' | roomy
    served 2 | rm-match
    { queues '[["any", 2, 2]]' && replicas a; } | roomy
    has "$(served 2 '.spec.template.spec.containers[0].image = "app:2"' | verdict)" "quota cpu"
    rm-state check
}

@test "a hold keeps all its quota while only some of its pods show theirs" {
    queues '[["any", 8, 1]]' | roomy
    queued 3 | rm-match
    { queued 3 && job_pod j j-0 a 1 "$IN_MAIN"; } | roomy
    same "$(queued 1 '.metadata.name = "probe"' | copies)" 5
    rm-state check
}

@test "what a running job's pods tell does not cover a larger request, or another copy" {
    left() { queued 1 '.metadata.name = "probe"' | copies; }
    { queues '[["any", 6, 2]]' && running 2 "$IN_MAIN"; } | roomy
    queued 4 | rm-match --replace
    same "$(left)" 2
    rm-state check
    rm "$RM_STATE"
    queues '[["any", 6, 0]]' | roomy
    queued 2 | rm-match
    { queues '[["any", 6, 2]]' && running 2 "$IN_MAIN"; } | roomy
    same "$(left)" 4
    queued 2 | rm-match --group second
    queued 2 | rm-match --group third
    run -1 rm-match --group fourth < <(queued 2)
    rm-state check
    { queues '[["any", 6, 2]]' && running 2 "$IN_MAIN"; } | roomy
    same "$(left)" 0
    rm-state dump >saved
    rm-state restore -s restored <saved
    same "$(RM_STATE=restored left)" 0
}

@test "the quota of a job's running pods is not there for more of them" {
    { queues '[["any", 4, 4]]' && running 2 "$IN_MAIN"; } | roomy
    run -1 rm-match --replace < <(queued 4)
    { queues '[["any", 4, 4]]' && running 2 && admitted j 2; } | roomy
    run -1 rm-match --replace < <(queued 4)
    { queues '[["any", 4, 4]]' && running 2 && admitted j 4; } | roomy
    run -0 rm-match --replace < <(queued 4)
}

@test "a listed Workload does not cover a larger request, or another copy" {
    left() { queued 1 '.metadata.name = "probe"' | copies; }
    { queues '[["any", 8, 2]]' && running 2 && admitted j 2; } | roomy
    queued 4 | rm-match --replace
    same "$(left)" 4
    queued 2 | rm-match --group second
    queued 2 | rm-match --group third
    run -1 rm-match --group fourth < <(queued 2)
    rm-state check
    rm-cancel second third
    { queues '[["any", 8, 4]]' && running 4 && admitted j 4; } | roomy
    same "$(left)" 4
}

@test "a job whose pods all wait may have quota, unless they are gated" {
    { queues '[["any", 2, 2]]' && queued 2 && job_pod j j-0 "" 1; } | roomy
    has "$(queued 2 | verdict)" "undecided unchecked workloads main"
    { queues '[["any", 2, 2]]' && queued 2 && job_pod j j-0 "" 1 '.spec.schedulingGates = [{name: "g"}]'; } | roomy
    same "$(queued 2 | verdict)" "busy quota cpu"
}

@test "a sidecar that may have been injected is no part of a job's quota" {
    local proxy='{name: "proxy", resources: {requests: {cpu: "1"}}}' injected
    for injected in ".spec.containers += [$proxy]" ".spec.initContainers = [$proxy + {restartPolicy: \"Always\"}]"; do
        rm -f "$RM_STATE"
        { queues '[["any", 4, 4]]' && running 2 "$IN_MAIN | $injected"; } | roomy
        same "$(queued 2 | verdict --strict)" fits
        has "$(queued 4 | verdict)" "undecided unchecked workloads main"
        run -1 rm-match --replace < <(queued 4)
    done
    { queues '[["any", 4, 4]]' && replicas a ".spec.containers += [$proxy]"; } | roomy
    same "$(served 2 ".spec.strategy.type = \"Recreate\" | .spec.template.spec.containers += [$proxy]" | verdict --strict)" fits
}

@test "requests that a webhook has raised are no part of a job's quota" {
    { queues '[["any", 4, 4]]' && running 2 "$IN_MAIN | .spec.containers[0].resources.requests.cpu = \"2\""; } | roomy
    same "$(queued 2 | verdict --strict)" fits
    has "$(queued 4 | verdict)" "undecided unchecked workloads main"
    run -1 rm-match --replace < <(queued 4)
    rm-state check
}

@test "a pod that waits for a node has quota, and one behind Kueue's gate has none" {
    local again='.spec.strategy.type = "Recreate" | .spec.template.spec.containers[0].image = "app:2"'
    { queues '[["any", 2, 2]]' && replicas ""; } | roomy
    same "$(served 2 "$again" | verdict --strict)" fits
    { queues '[["any", 2, 2]]' && replicas "" '.spec.schedulingGates = [{name: "kueue.x-k8s.io/admission"}]'; } | roomy
    same "$(served 2 "$again" | verdict)" "busy quota cpu"
}

@test "a pod's node or selector tells its flavor, and otherwise its quota is unchecked" {
    local new='.spec.template.spec.containers[0].image = "app:2" | .spec.strategy.rollingUpdate = {maxSurge: 0, maxUnavailable: 1}'
    { pools && queues '[["spot", 2, 2], ["firm", 2, 2]]' && replicas c; } | roomy
    run -0 rm-grpcheck --strict < <(served 2 "$new")
    same "$(field '[.placement[].node] | unique[]')" c
    { pools && queues '[["firm", 2, 2], ["any", 2, 2]]' && replicas c; } | roomy
    same "$(served 2 "$new" | verdict --strict)" fits
    { pools && queues '[["firm", 2, 2], ["any", 2, 2]]' && replicas c '.spec.nodeSelector.pool = "firm"'; } | roomy
    same "$(served 2 | verdict --strict)" fits
    run -4 rm-grpcheck < <(served 2 "$new")
    has "$(field .message)" "give the snapshot Kueue's workloads, or pass --assume workloads"
    run -4 rm-match --replace < <(served 2 "$new")
    run -0 rm-grpcheck --assume workloads < <(served 2 "$new")
    has "$(field '.unchecked[]')" "workloads main"
}

@test "what a job's pods do not tell of its quota is unchecked, but only where it decides" {
    { queues '[["any", 4, 4]]' && running 3; } | roomy
    has "$(queued 3 | verdict)" "undecided unchecked workloads main"
    has "$(queued 3 | verdict --together)" "undecided unchecked workloads main"
    same "$(queued 3 | verdict --assume workloads)" fits
    same "$(queued 3 '.metadata.name = "other"' | verdict)" "busy quota cpu"
    { queues '[["any", 4, 3]]' && queued 3 && job_pod j j-0 a 1 "$IN_MAIN"; } | roomy
    has "$(queued 3 | verdict)" "undecided"
    { queues '[["any", 8, 4]]' && running 3; } | roomy
    same "$(queued 3 | verdict --strict)" fits
    { queues '[["any", 4, 4]]' && running 3 && admitted other 1; } | roomy
    same "$(queued 3 | verdict)" "busy quota cpu"
}

@test "Kueue asks no quota for a pod's attachments" {
    {
        queues '[["any", 4, 0]]'
        object storage.k8s.io/v1 CSINode a '{drivers: [{name: "pd.csi.storage.gke.io", allocatable: {count: 1}}]}'
    } | roomy
    same "$(queued 1 '.spec.template.spec.volumes = [{name: "v", gcePersistentDisk: {pdName: "d"}}]' | verdict)" fits
}
