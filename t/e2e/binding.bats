#!/usr/bin/env bats
# Binding: the CronJob's script and the manual's, with the token of the CronJob's service account.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load lab

ACCOUNT=system:serviceaccount:resmatch:resmatch
OURS='.spec.schedulerName = "resmatch"'

setup() {
    in_lab || return
    cd "$BATS_TEST_TMPDIR" || return
    export RM_STATE=$BATS_TEST_TMPDIR/state
    [ -e "$BATS_FILE_TMPDIR/account.json" ] || install_cronjob
}

teardown() {
    clear_workloads || return
    [ ! -e undo.json ] || kubectl delete --ignore-not-found -f undo.json >/dev/null
}

install_cronjob() {
    kubectl apply -f "$SHARE/deploy/cronjob.yaml" >/dev/null
    kubectl get cronjob resmatch -n resmatch -o json |
        jq -r '.spec.jobTemplate.spec.template.spec.containers[0].command[2]' >"$BATS_FILE_TMPDIR/cronjob"
    kubectl config view --raw -o json |
        jq --arg token "$(kubectl create token resmatch -n resmatch)" \
            '.users[0].user = {token: $token}' >"$BATS_FILE_TMPDIR/account.json"
    eventually may yes create bindings
}

# may ANSWER VERB RESOURCE
may() {
    [ "$(kubectl auth can-i --as "$ACCOUNT" -A "$2" "$3" 2>/dev/null)" = "$1" ]
}

run_cronjob() {
    rm -f "$RM_STATE"*
    KUBECONFIG=$BATS_FILE_TMPDIR/account.json bash "$BATS_FILE_TMPDIR/cronjob"
}

run_recipe() {
    # shellcheck disable=SC2016 # the fence of a code block
    KUBECONFIG=$BATS_FILE_TMPDIR/account.json sh -c "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$SHARE/doc/binding.md")"
}

# lend: creates the objects on stdin, until the test ends.
lend() {
    tee -a undo.json | create
}

# shows OBJECT PATH VALUE
shows() {
    [ "$(kubectl get "$1" -o "jsonpath={$2}" 2>/dev/null)" = "$3" ]
}

# placed: "pod=node" for each pod that has one.
placed() {
    kubectl get pods -o json |
        jq -r '[.items[] | select(.spec.nodeName) | "\(.metadata.name)=\(.spec.nodeName)"] | join(" ")'
}

events_of() {
    kubectl describe pod "$1" | sed -n '/^Events:/,$p'
}

# waiting NAME CORES [JQ]
waiting() {
    pod "$1" "" "$2" "del(.metadata.uid, .status) | $OURS | ${3:-.}"
}

# mounting CLAIM: a jq filter for a pod.
mounting() {
    echo ".spec.volumes = [{name: \"v\", persistentVolumeClaim: {claimName: \"$1\"}}]"
}

SIZE='accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}'

# claim NAME [JQ]
claim() {
    gojq -nc "{apiVersion: \"v1\", kind: \"PersistentVolumeClaim\", metadata: {name: \"$1\"}, spec: {$SIZE}} | ${2:-.}"
}

# volume NAME NODE [JQ]
volume() {
    gojq -nc --arg name "$1" --arg node "$2" '
        {apiVersion: "v1", kind: "PersistentVolume", metadata: {name: $name},
         spec: {capacity: {storage: "1Gi"}, accessModes: ["ReadWriteOnce"], local: {path: "/data"},
                nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
                    [{key: "kubernetes.io/hostname", operator: "In", values: [$node]}]}]}}}} | '"${3:-.}"
}

# late_class NAME PROVISIONER [JQ]
late_class() {
    gojq -nc --arg name "$1" --arg by "$2" '
        {apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: {name: $name},
         provisioner: $by, volumeBindingMode: "WaitForFirstConsumer"} | '"${3:-.}"
}

# provision CLAIM: what the provisioner of the class `made` would do.
provision() {
    local node
    node=$(kubectl get pvc "$1" -o json | jq -er '.metadata.annotations["volume.kubernetes.io/selected-node"]')
    volume "for-$1" "$node" "$(kubectl get pvc "$1" -o json | jq -c '.metadata | {namespace, name, uid}') as \$claim
        | .spec += {storageClassName: \"made\", claimRef: \$claim}" | lend
}

# define KIND GROUP VERSION: a custom resource, until the test ends.
define() {
    gojq -c --yaml-input --arg kind "$1" --arg group "$2" --arg version "$3" '
        ($kind | ascii_downcase + "s") as $plural | .metadata.name = "\($plural).\($group)"
        | .spec += {group: $group, names: {kind: $kind, plural: $plural}}
        | .spec.versions[0].name = $version' "$BATS_TEST_DIRNAME/podgroup-crd.yaml" | lend
    eventually is_served "${1,,}s.$2"
}

is_served() {
    kubectl api-resources -o name | grep -qxF "$1"
}

@test "the CronJob binds a gang that fits, and tells the pods of another why they wait" {
    local name
    { gang small 2 5; gang vast 3 8; } | create
    eventually has_pods 5 job-name
    run -0 run_cronjob
    same "$(nodes_of job-name=small)" "a b"
    name=$(pods_of job-name=vast | head -1)
    has "$(events_of "$name" | tr -s ' ')" "resmatch default/vast: unsatisfiable"

    kubectl patch podgroups.scheduling.x-k8s.io vast --type=merge -p '{"spec": {"minMember": 2}}'
    run -0 run_cronjob
    same "$(nodes_of job-name=vast)" "- - -"
    run -0 events_of "$name"
    has "$output" "default/vast: busy"
    same "$(grep -c 'Warning *FailedScheduling' <<<"$output")" 1
}

@test "the CronJob succeeds on a cluster with no pods" {
    run -0 run_cronjob
}

claims_are() {
    [ "$(kubectl get resourceclaims -o json | jq -r '[.items[] | .status.allocation.devices.results[0].device // "-"] | sort | join(" ")')" = "$1" ]
}

@test "the CronJob allocates and reserves claims, binds their pods, and the cluster frees them" {
    gojq -nc '{apiVersion: "resource.k8s.io/v1"} + (
        {requests: [{name: "gpu", exactly: {deviceClassName: "gpu"}}]} as $devices
        | {config: [{opaque: {driver: "gpu.io", parameters: {a: 1}}}]} as $config
        | {kind: "DeviceClass", metadata: {name: "gpu"}, spec: $config},
          {kind: "ResourceClaimTemplate", metadata: {name: "one"}, spec: {spec: {devices: ($devices + $config)}}},
          {kind: "ResourceClaim", metadata: {name: "common"}, spec: {devices: $devices}},
          {kind: "ResourceSlice", metadata: {name: "b"}, spec: {driver: "gpu.io", nodeName: "b",
              pool: {name: "b", generation: 1, resourceSliceCount: 1}, devices: [{name: "x"}, {name: "y"}]}})' | lend
    local common='.spec.resourceClaims = [{name: "gpu", resourceClaimName: "common"}]'
    { waiting own 1 '.spec.resourceClaims = [{name: "gpu", resourceClaimTemplateName: "one"}]' && waiting p 1 "$common"; } | create
    eventually shows pod/own '.status.resourceClaimStatuses[0].name' gpu
    run -0 run_cronjob
    claims_are "x y"
    same "$(placed)" ""
    has "$(events_of own)" WaitingForDevices

    waiting q 1 "$common" | create
    run -0 run_cronjob
    same "$(placed)" "own=b p=b"
    run -0 run_recipe
    same "$(placed)" "own=b p=b q=b"
    clear_workloads
    eventually claims_are -
}

@test "the CronJob binds nothing if a listing fails, and needs each of its rights to write" {
    local verb resource tried=0
    kubectl get clusterrole resmatch -o json | jq '{apiVersion, kind, metadata: {name: "resmatch"}, rules}' >role.json
    {
        late_class made example.com/disk && late_class local kubernetes.io/no-provisioner
        volume spare a '.spec.storageClassName = "local"'
        for class in made local; do claim $class ".spec.storageClassName = \"$class\""; done
    } | lend
    eventually shows pv/spare .status.phase Available
    { waiting plain 1 && waiting made 1 "$(mounting made)" && waiting local 1 "$(mounting local)"; } | create

    jq '.rules[].resources -= ["podgroups"] | .rules |= map(select(.resources != []))' role.json | kubectl replace -f -
    eventually may no list podgroups.scheduling.x-k8s.io
    run ! run_cronjob
    local unlisted=$output
    jq '.rules |= map(select(.verbs == ["list"]))' role.json | kubectl replace -f -
    eventually may no create bindings
    run ! run_cronjob
    kubectl replace -f role.json
    eventually may yes create bindings

    has "$unlisted" 'cannot list resource "podgroups"'
    [[ $unlisted != *created* ]]
    same "$(placed)" ""
    # An Event that is new needs `create` as well, which the server checks once `patch` is granted.
    while read -r verb resource; do
        has "$output" "cannot $verb resource \"$resource\""
        tried=$((tried + 1))
    done < <(jq -r '.rules[] | "\(.verbs[]) \(.resources[])"' role.json | grep -v '^list \|^create events\|resourceclaims')
    same "$tried" 4
}

@test "the room of a nominated pod is its own" {
    { waiting vip 8 '.spec.schedulerName = "default-scheduler"' && waiting one 5 && waiting two 5; } | create
    kubectl patch pod vip --subresource=status --type=merge -p '{"status": {"nominatedNodeName": "a"}}'
    run -0 run_cronjob
    same "$(placed)" one=b
}

@test "a pod whose claim is pending, or is being deleted, is told so and is not bound" {
    { volume only a && claim first '.spec.volumeName = "only"'; } | lend
    eventually shows pvc/first .status.phase Bound
    claim second '.spec.volumeName = "only"' | lend
    { waiting late 1 "$(mounting second)" && waiting doomed 1 "$(mounting first)"; } | create
    kubectl patch pvc first --type=merge -p '{"metadata": {"finalizers": ["example.com/keep"]}}'
    kubectl delete pvc first --wait=false
    run run_cronjob
    kubectl patch pvc first --type=merge -p '{"metadata": {"finalizers": null}}'
    same "$status $(placed)" "0 "
    has "$(events_of late)" "volume default/second"
    has "$(events_of doomed)" "volume default/first"
}

@test "volumes that wait for their first consumer are chosen, and their pods bound once they are ready" {
    {
        late_class made example.com/disk '.metadata.annotations["storageclass.kubernetes.io/is-default-class"] = "true"'
        late_class local kubernetes.io/no-provisioner
        volume spare b '.spec.storageClassName = "local"'
        claim near '.spec.storageClassName = "local"' && claim new
    } | lend
    {
        waiting near 1 "$(mounting near)" && waiting new 5 "$(mounting new)"
        waiting scratch 5 ".spec.volumes = [{name: \"v\", ephemeral: {volumeClaimTemplate: {spec: {$SIZE}}}}]"
    } | create
    eventually shows pv/spare .status.phase Available
    eventually shows pvc/scratch-v .spec.storageClassName made
    eventually shows pvc/new .spec.storageClassName made
    run -0 run_cronjob
    same "$(placed)" ""
    has "$(events_of new)" WaitingForVolume
    provision new
    provision scratch-v
    for name in near new scratch-v; do eventually shows pvc/$name .status.phase Bound; done
    run -0 run_cronjob
    same "$(placed)" "near=b new=a scratch=b"
}

@test "a Job's last pod waits for no index that has failed for good" {
    local index=batch.kubernetes.io/job-completion-index
    gang idx 2 1 | jq 'select(.kind == "Job").spec += {completionMode: "Indexed", completions: 3, backoffLimitPerIndex: 0}
        | select(.kind == "Job")' | create
    eventually has_pods 2 job-name=idx
    run -0 run_cronjob
    set_phase "$(pods_of $index=0)" Failed
    set_phase "$(pods_of $index=1)" Succeeded
    eventually shows job/idx .status.failedIndexes 0
    eventually shows job/idx .status.completedIndexes 1
    eventually has_pods 1 $index=2
    run -0 run_cronjob
    same "$(nodes_of $index=2)" a
}

@test "half a gang is not bound where two API groups have PodGroups" {
    local label='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
    define PodGroup scheduling.volcano.sh v1beta1
    { gang g 2 1 | jq 'select(.kind == "PodGroup")' && waiting g0 1 "$label"; } | create
    run -0 run_cronjob
    run -0 run_recipe
    same "$(placed)" ""
    has "$(events_of g0)" "1 more of its pods"
    waiting g1 1 "$label" | create
    run -0 run_recipe
    same "$(placed)" "g0=a g1=a"
}

@test "an MPIJob's worker is bound before its launcher exists, whose room is held from run to run" {
    local owned
    define MPIJob kubeflow.org v2beta1
    waiting template 8 | jq '{spec} as $pod | {apiVersion: "kubeflow.org/v2beta1", kind: "MPIJob", metadata: {name: "pi"},
        spec: {launcherCreationPolicy: "WaitForWorkersReady",
               mpiReplicaSpecs: {Launcher: {template: $pod}, Worker: {replicas: 1, template: $pod}}}}' | create
    owned=$(kubectl get mpijob pi -o json | jq -r '".metadata.ownerReferences = \([
        {apiVersion, kind, name: "pi", uid: .metadata.uid, controller: true}])"')
    owned+=' | .metadata.labels = {"training.kubeflow.org/job-name": "pi",
        "training.kubeflow.org/job-role": (.metadata.name | split("-")[1])}'
    waiting pi-worker-0 8 "$owned" | create
    run -0 run_cronjob
    waiting rival 8 | create
    run -0 run_cronjob
    run -0 run_recipe
    [[ $(placed) == pi-worker-0=[ab] ]]
    waiting pi-launcher 8 "$owned" | create
    run -0 run_cronjob
    same "$(nodes_of training.kubeflow.org/job-name=pi)" "a b"
}

@test "the manual's recipe starts a queued Job, and binds its pods in its room" {
    gang queued 2 5 >job.json
    { node a 8 && node b 8; } | list | rm-load
    request first 2 8 | rm-match
    rm-match --enqueue job.json
    create <job.json
    eventually has_pods 2 job-name=queued
    run -0 run_recipe
    same "$(placed)" ""
    rm-cancel first
    run -0 run_recipe
    same "$(nodes_of job-name=queued) $(free_cpu)" "a b a=3 b=3"
}
