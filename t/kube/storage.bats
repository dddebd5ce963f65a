#!/usr/bin/env bats
# Claims that are still to be made or bound: classes, spare volumes, space and attach limits.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

DEFAULT='.metadata.annotations["storageclass.kubernetes.io/is-default-class"] = "true"'
STATIC='.provisioner = "kubernetes.io/no-provisioner"'
AT_ONCE='.volumeBindingMode = "Immediate"'
MANY='.accessModes = ["ReadWriteMany"]'

# nodes: a and b in the zone x, and c in y.
nodes() {
    node a 8 '.metadata.labels += {zone: "x", host: "a"}'
    node b 8 '.metadata.labels += {zone: "x", host: "b"}'
    node c 8 '.metadata.labels += {zone: "y", host: "c"}'
}

# class NAME [JQ]
class() {
    object storage.k8s.io/v1 StorageClass "$1" null \
        '. + {provisioner: "disk.example", volumeBindingMode: "WaitForFirstConsumer"} | '"${2:-.}"
}

only_zone() {
    echo ".allowedTopologies = [{matchLabelExpressions: [{key: \"zone\", values: [\"$1\"]}]}]"
}

# driver NODE=LIMIT...: the CSINodes.
driver() {
    local entry
    for entry; do
        object storage.k8s.io/v1 CSINode "${entry%=*}" \
            "{drivers: [{name: \"disk.example\", topologyKeys: [\"zone\"], allocatable: {count: ${entry#*=}}}]}"
    done
}

# terms SIZE [JQ]: the spec of a claim of the class `fast`.
terms() {
    echo "({storageClassName: \"fast\", accessModes: [\"ReadWriteOnce\"], resources: {requests: {storage: \"$1Gi\"}}} | ${2:-.})"
}

# volume NAME SIZE LABEL=VALUE [JQ]: an Available one.
volume() {
    object v1 PersistentVolume "$1" "{storageClassName: \"fast\", accessModes: [\"ReadWriteOnce\"], capacity: {storage: \"$2Gi\"},
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: \"${3%=*}\", operator: \"In\", values: [\"${3#*=}\"]}]}]}}}" \
        '.status.phase = "Available" | '"${4:-.}"
}

# bound CLAIM LABEL=VALUE [JQ]: a claim, and the driver's volume that it has.
bound() {
    object v1 PersistentVolumeClaim "$1" "$(terms 1)" ".spec.volumeName = \"pv-$1\" | .status.phase = \"Bound\" | ${3:-.}"
    volume "pv-$1" 1 "$2" ".status.phase = \"Bound\" | .spec += {csi: {driver: \"disk.example\"}, claimRef: {namespace: \"default\", name: \"$1\"}}"
}

# space NAME LABEL=VALUE SIZE [JQ]
space() {
    object storage.k8s.io/v1 CSIStorageCapacity "$1" null \
        ". + {storageClassName: \"fast\", capacity: \"$3Gi\", nodeTopology: {matchLabels: {${2%=*}: \"${2#*=}\"}}} | ${4:-.}"
}

rationed() {
    class fast && object storage.k8s.io/v1 CSIDriver disk.example '{storageCapacity: true}'
}

# database NAME REPLICAS SIZE [JQ]: the filter is for the claim's spec.
database() {
    object apps/v1 StatefulSet "$1" "{replicas: $2, template: t(1), volumeClaimTemplates: [{metadata: {name: \"data\"}, spec: $(terms "$3" "${4:-.}")}]}"
}

using() {
    echo ".spec.volumes += [{name: \"v\", persistentVolumeClaim: {claimName: \"$1\"}}]"
}

# user NAME REPLICAS CORES CLAIM
user() {
    deployment "$1" "$2" "$3" ".spec.template |= ($(using "$4"))"
}

places() {
    field '.placement | group_by(.node)[] | "\(.[0].node)=\(map(.count) | add)"'
}

blames() {
    field '[.reasons[] | select(.code == "volume") | .key] | unique[]'
}

@test "a new claim needs its class, or a default one, in the cluster or in the input" {
    { nodes && class slow; } | list | rm-load
    run -1 rm-grpcheck < <(database db 1 1)
    same "$(field .status) $(blames)" "unsatisfiable data"
    same "$(field .message)" "volume default/data-db-0: its StorageClass does not exist"
    run -0 rm-grpcheck < <(database db 1 1 && class fast)
    run -1 rm-grpcheck < <(database db 1 1 'del(.storageClassName)')
    has "$(field .message)" "none is the default"
    class slow "$DEFAULT" | list | rm-load
    run -0 rm-grpcheck --strict < <(database db 1 1 'del(.storageClassName)')
}

@test "what the snapshot has none of is unchecked" {
    nodes | list | rm-load
    run -4 rm-grpcheck < <(database db 3 1)
    same "$(field '.unchecked[]')" "volume default/data-db-0: not bound, and its StorageClass is not in the snapshot"
    run -4 rm-grpcheck < <(user web 1 1 data)
    run -4 rm-grpcheck < <(database db 1 1 && class fast "$STATIC")
    rationed | list | rm-load
    run -4 rm-grpcheck < <(database db 1 1)
    has "$(field .message)" CSIStorageCapacities
    bound other zone=x '.metadata.namespace = "far"' | list | rm-load
    run -1 rm-grpcheck < <(user web 1 1 data)
    has "$(field .message)" "the claim does not exist"
}

@test "a claim with a data source is unchecked, and one with a selector is never made" {
    { nodes && class fast && bound other zone=x; } | list | rm-load
    run -4 rm-grpcheck < <(database db 1 1 '.dataSource = {kind: "VolumeSnapshot", name: "s"}')
    run -1 rm-grpcheck < <(database db 1 1 '.selector.matchLabels.disk = "ssd"')
}

@test "allowed topologies hold for claim templates, ephemeral volumes and a chart's claims" {
    { nodes && class fast "$(only_zone y)"; } | list | rm-load
    same "$(database db 1 1 | candidates)" c
    same "$(deployment web 1 1 ".spec.template.spec.volumes = [{name: \"v\", ephemeral: {volumeClaimTemplate: {spec: $(terms 1)}}}]" | candidates)" c
    same "$({ user web 1 1 data && object v1 PersistentVolumeClaim data "$(terms 1)"; } | candidates)" c
}

@test "a class that binds at once is a yes only if every zone that it may choose will do" {
    { nodes && class fast "$AT_ONCE" && driver a=9 b=9 c=9; } | list | rm-load
    run -0 rm-grpcheck < <(database db 2 1)
    pod full c 8 | list | rm-load
    run -4 rm-grpcheck < <(database db 2 1)
    has "$(field .message)" "may make it in zone=y"
    run -0 rm-grpcheck < <(database db 2 1 && class fast "$AT_ONCE | $(only_zone x)")
    run -1 rm-grpcheck < <(database db 2 1 && class fast "$AT_ONCE | $(only_zone y)")
}

@test "a claim that binds at once gets the smallest volume, wherever that is" {
    { nodes && class fast "$AT_ONCE | $STATIC" && volume big 9 host=a && volume small 2 host=c; } | list | rm-load
    run -0 place < <(database db 1 1)
    same "$(places)" c=1
    run -0 place < <(database db 2 1)
    same "$(places)" "a=1 c=1"
    run -1 place < <(database db 3 1)
    pod full c 8 | list | rm-load
    run -1 place < <(database db 1 1)
}

@test "a spare volume serves one claim, and a hold keeps it until it is cancelled" {
    { nodes && class fast "$STATIC" && volume v1 5 host=a && volume v2 5 host=c && volume v3 4 host=b; } | list | rm-load
    run -1 rm-match < <(database db 3 5)
    same "$(field .status) $(blames)" "unsatisfiable data"
    same "$(database db 1 4 | copies)" 3
    run -0 rm-match < <(database db 2 5)
    same "$(places)" "a=1 c=1"
    run -1 rm-match < <(database two 1 5)
    same "$(field .status)" busy
    run -0 rm-match < <(database three 1 4)
    same "$(places)" b=1
    rm-state check
    rm-state dump >before && rm-state --state copy restore before
    run -1 rm-match --state copy < <(database two 1 5)
    rm-cancel default/db
    run -0 rm-match < <(database two 1 5)
}

@test "a waiting group is served from the volumes that are spare when its turn comes" {
    { nodes && class fast "$STATIC" && volume v1 5 host=a; } | list | rm-load
    rm-match < <(database db 1 5)
    rm-match --enqueue < <(database two 1 5) || true
    bound v1 host=a | gojq -c 'select(.kind == "PersistentVolume") | .metadata.name = "v1"' | list | rm-load
    rm-cancel default/db
    rm-dispatch
    same "$(rm-list groups | jq -r .status)" pending
    volume v2 5 host=c | list | rm-load
    rm-dispatch
    same "$(rm-list groups | jq -r '"\(.status) \(.placement[].node)"')" "allocated c"
}

@test "workloads that are checked together are packed onto the volumes as one" {
    { nodes && class fast "$STATIC" && volume v1 9 host=a && volume v2 1 host=c; } | list | rm-load
    run -0 place --together < <(database small 1 1 && database large 1 9)
    same "$(places)" "c=1 a=1"
    run -1 place --together < <(database small 2 1 && database large 1 9)
}

@test "a chart's own volumes serve its claims, by class and by selector, unless they are bound already" {
    { nodes && class slow && bound other zone=x; } | list | rm-load
    for name in a c; do
        volume "v$name" 1 "host=$name" "del(.status) | .metadata.labels.for = \"$name\""
        database "$name" 1 1 ".selector.matchLabels.for = \"$name\""
    done >chart
    run -0 place --together chart
    same "$(places)" "a=1 c=1"
    run -1 place < <(volume pv-other 1 zone=x 'del(.status)' && database db 1 1)
}

@test "published space is used up, over a node or a zone, and caps one volume" {
    { nodes && rationed && space x zone=x 10 && space y zone=y 99 '.maximumVolumeSize = "4Gi"'; } | list | rm-load
    run -0 place < <(database db 2 5)
    run -1 place < <(database db 3 5)
    same "$(field .status) $(blames)" "unsatisfiable data"
    run -0 rm-match < <(database db 1 6)
    run -1 rm-match < <(database two 1 5)
    same "$(field .status)" busy
    run -0 rm-match < <(database two 3 4)
    same "$(places)" "a=1 c=2"
}

@test "binding chooses a node that has the space and an attachment left" {
    { nodes && rationed && space a host=a 1 && space b host=b 9 && space c host=c 9 && driver a=1 b=0 c=1; } >base
    object v1 PersistentVolumeClaim data "$(terms 5)" '.status.phase = "Pending"' >>base
    { cat base && waiting p 1 "$(using data)"; } | afresh
    same "$(jq -r '.metadata.annotations[]' claims.json)" c
}

@test "attach limits count pods and holds, whichever input brought what" {
    { nodes && pod old a 1 "$(using one)" && class fast; } | list | rm-load
    bound one zone=x | list | rm-load
    driver a=2 b=1 c=0 | list | rm-load
    run -1 rm-match < <(database db 3 1)
    same "$(field .status) $(blames)" "busy data"
    run -1 rm-match < <(database db 4 1)
    same "$(field .status)" unsatisfiable
    run -0 rm-match < <(database db 2 1)
    same "$(places)" "a=1 b=1"
    run -1 rm-match < <(database two 1 1)
    { nodes && pod old a 1 "$(using one)"; } | list | rm-reconcile
    run -1 rm-match < <(database two 1 1)
    rm-state check
}

@test "a volume counts once on its node, whether shared, ephemeral or left attached" {
    {
        nodes && class fast && driver a=4 && bound one zone=x && bound left zone=x
        object storage.k8s.io/v1 CSINode b '{drivers: []}' && object storage.k8s.io/v1 CSINode c '{drivers: []}'
        pod p a 1 "$(using one)" && pod q a 1 "$(using one)"
        pod r a 1 '.metadata.uid = "uid-r"' && bound r-v zone=x "$(owned_by v1 Pod r)"
        for name in one left; do
            object storage.k8s.io/v1 VolumeAttachment "$name" "{attacher: \"disk.example\", nodeName: \"a\", source: {persistentVolumeName: \"pv-$name\"}}"
        done
    } | list | rm-load
    same "$(database db 1 1 | copies)" 1
}

@test "an attachment that two workloads share is in use now, and for good if one is a DaemonSet" {
    sharing() {
        { nodes && class fast && driver a=1 b=0 c=0 && bound one zone=x; } | list >base
        { pod p a 1 "$(using one)" && pod q a 1 "$(using one) | $1"; } | list | rm-load base -
        rm-state check
    }
    sharing .
    run -1 place < <(database db 1 1)
    same "$(field .status) $(blames)" "busy data"
    sharing "$(owned_by apps/v1 DaemonSet agent)"
    run -1 place < <(database db 1 1)
    same "$(field .status)" unsatisfiable
}

@test "the old name of a provisioner stands for its CSI driver" {
    { nodes && class fast '.provisioner = "kubernetes.io/aws-ebs"' && driver a=1 b=1 c=1 | sed 's/disk.example/ebs.csi.aws.com/'; } | list | rm-load
    same "$(database db 1 1 | copies)" 3
}

@test "pods that share a claim stay where its one volume can be" {
    { nodes && class fast && driver a=9 b=9 c=9; } | list | rm-load
    run -1 place < <(user web 2 8 data && object v1 PersistentVolumeClaim data "$(terms 1)")
    same "$(blames)" data
    run -0 place < <(user web 2 8 data && object v1 PersistentVolumeClaim data "$(terms 1 "$MANY")")
    run -1 place < <(user web 3 8 data && object v1 PersistentVolumeClaim data "$(terms 1 "$MANY")")
    run -1 place --together < <(user web 1 8 data && user api 1 8 data && object v1 PersistentVolumeClaim data "$(terms 1)")
    { bound one zone=x && pod old b 1 "$(using one)"; } | list | rm-load
    same "$(user web 1 1 one | candidates)" b
    object storage.k8s.io/v1 CSIDriver disk.example '{attachRequired: false}' | list | rm-load
    same "$(user web 1 1 one | candidates)" "a b"
}

@test "a shared claim takes one spare volume for all its pods" {
    { nodes && class fast "$STATIC" && volume v1 1 host=a && volume v2 1 host=b; } | list | rm-load
    object v1 PersistentVolumeClaim data "$(terms 1)" >claim
    run -0 place claim <(user web 4 2 data)
    same "$(places)" a=4
    run -1 place claim <(user web 5 2 data)
}

@test "an inline disk has one writer on a node" {
    local disk='.spec.volumes = [{name: "v", gcePersistentDisk: {pdName: "d", readOnly: true}}]'
    { nodes && pod reader a 1 "$disk" && pod writer b 1 "${disk/true/false}"; } | list | rm-load
    same "$(deployment web 1 1 ".spec.template |= ($disk)" | candidates)" "a c"
    same "$(deployment web 1 1 ".spec.template |= (${disk/true/false})" | copies)" 1
}

@test "a retry is the same request once its claims are bound" {
    { nodes && class fast && driver a=9 b=9 c=9; } | list | rm-load
    rm-match < <(database db 2 1)
    bound data-db-0 zone=x | list | rm-load
    run -0 rm-match < <(database db 2 1)
    same "$(field .existing)" true
    run -1 rm-match < <(database db 3 1)
    same "$(field .status)" conflict
}

# limited LIMIT [CLAIM...]: the node a alone, with that attach limit, and those bound claims.
limited() {
    local name
    node a 64 '.metadata.labels.zone = "x"' && class fast && driver "a=$1"
    for name in "${@:2}"; do bound "$name" zone=x; done
}

attachments_free() {
    rm-list nodes | jq -r '.free["attachable-volumes-csi-disk.example"]' | paste -sd ' '
}

# task NAME CLAIM SECONDS [PODS]: a Job with a deadline.
task() {
    job "$1" "${4:-1}" 1 ".spec.activeDeadlineSeconds = $3 | .spec.template |= ($(using "$2"))"
}

# replica NUMBER [JQ]: a pod of the Deployment web, on a.
replica() {
    pod "web-5d8f-$1" a 1 "$(owned_by apps/v1 ReplicaSet web-5d8f) | .metadata.labels[\"pod-template-hash\"] = \"5d8f\" | ${2:-.}"
}

EPHEMERAL=".spec.volumes += [{name: \"tmp\", ephemeral: {volumeClaimTemplate: {spec: $(terms 1)}}}]"

@test "replicas that share a claim take one attachment, and give it back" {
    { limited 25 one && bound many zone=x ".spec |= ($MANY)"; } | list | rm-load
    run -0 rm-match < <(user web 30 1 one)
    run -0 rm-match < <(user api 30 1 many)
    same "$(attachments_free) $(deployment probe 1 0 ".spec.template |= ($EPHEMERAL)" | copies)" "23 23"
    rm-state check
    rm-cancel default/web
    same "$(attachments_free)" 24
    rm-state check
}

@test "a shared claim needs an attachment on each node, beside the members' own" {
    { nodes && class fast && driver a=3 b=1 c=0 && bound many zone=x ".spec |= ($MANY)"; } | list | rm-load
    object storage.k8s.io/v1 CSIDriver disk.example '{attachRequired: false}' | list | rm-load
    run -0 place < <(user web 16 1 many)
    same "$(places) $(user web 1 1 many | copies)" "a=8 b=8 16"
    same "$(user web 1 1 many | gojq -c ".spec.template |= ($EPHEMERAL)" | copies)" 2
}

@test "a node at its limit takes a pod whose volume is attached there, and no other" {
    { limited 1 one two && pod old a 1 "$(using one)"; } | list | rm-load
    run -1 rm-grpcheck --explain --candidates < <(user api 1 1 two)
    same "$(field .status) $(blames) $(field '.explain[0].reasons[0].key, .candidates[]')" "busy two two []"
    run -1 place < <(user web 1 1 one | gojq -c ".spec.template |= ($EPHEMERAL)")
    same "$(field .status)" unsatisfiable
    run -1 place < <(user web 1 1 one | gojq -c '.metadata.namespace = "other"' &&
        object v1 PersistentVolumeClaim one "$(terms 1)" '.metadata.namespace = "other"')
    run -0 rm-match < <(user web 3 1 one)
    same "$(attachments_free)" 0
    limited 1 one two | list | rm-reconcile --whole --allow-empty
    same "$(free_cpu) $(attachments_free)" "a=61 0"
    run -1 place < <(user api 1 1 two)
    rm-state check
    rm-cancel default/web
    run -0 place < <(user api 1 1 two)
}

@test "roles and workloads that are placed together share an attachment" {
    limited 2 one two three | list | rm-load
    run -0 rm-grpcheck --together < <(user web 2 1 one && user api 2 1 one && user db 2 1 two)
    run -1 rm-grpcheck --together < <(user web 2 1 one && user api 2 1 three && user db 2 1 two)
}

@test "the search tells a node that has the volume from its twin" {
    {
        node a 4 '.metadata.labels.zone = "x"' && node b 4 '.metadata.labels.zone = "x"'
        class fast && driver a=1 b=1 && object storage.k8s.io/v1 CSIDriver disk.example '{attachRequired: false}'
        bound one zone=x && bound two zone=x && pod old a 0 "$(using two)"
    } | list | rm-load
    roles_using() {
        object batch.volcano.sh/v1alpha1 Job v "{tasks: [{name: \"big\", replicas: 1, template: t(3)},
            {name: \"x\", replicas: 1, template: (t(1) | $(using "$1"))},
            {name: \"y\", replicas: 2, template: (t(2) | $(using "$2"))}]}"
    }
    run -0 place < <(roles_using one two)
    same "$(field '.placement[] | "\(.role)=\(.node)"')" "big=b x=b y=a"
    run -0 place < <(roles_using two one)
    same "$(field '.placement[] | "\(.role)=\(.node)"')" "big=a x=a y=b"
}

@test "an inline disk that readers share takes one attachment" {
    local disk='.spec.volumes = [{name: "v", gcePersistentDisk: {pdName: "d", readOnly: true}}]'
    { limited 1 | sed 's/disk.example/pd.csi.storage.gke.io/' && pod reader a 1 "$disk"; } | list | rm-load
    run -0 place < <(deployment web 5 1 ".spec.template |= ($disk)")
    run -1 place < <(deployment web 1 1 ".spec.template |= (${disk/\"d\"/\"e\"})")
}

@test "a rollout's surge pod uses the attachment of the old pods, which lasts while any has it" {
    local new='.spec.template.spec.containers[0].image = "app:2"'
    local drop='.spec.strategy.rollingUpdate = {maxSurge: 0, maxUnavailable: 1}'
    { limited 1 one two && user web 2 1 one && replica 0 "$(using one)" && replica 1 "$(using one)"; } | list | rm-load
    run -0 rm-grpcheck < <(user web 2 1 one | gojq -c "$new")
    run -1 rm-grpcheck < <(user web 2 1 two | gojq -c "$drop")
    same "$(blames)" two
    run -0 rm-grpcheck < <(user web 2 1 two | gojq -c '.spec.strategy.type = "Recreate"')
    run -0 rm-match --replace < <(user web 3 1 one | gojq -c "$new")
    same "$(attachments_free)" 0
    rm-state check
}

@test "an update in place holds the attachments that the old pods only shared" {
    local larger='.spec.strategy.type = "Recreate" | .spec.template.spec.containers[0].resources.requests.cpu = 32'
    { limited 4 one && user web 2 1 one && replica 0 "$(using one)" && replica 1 "$(using one)"; } | list | rm-load
    run -0 rm-match --replace < <(user web 2 1 one | gojq -c "$larger | .spec.template |= ($EPHEMERAL)")
    same "$(attachments_free)" 1
    rm-state check
}

@test "an update that mounts other volumes holds their attachments, though its pods are no larger" {
    local change
    for change in ".spec.volumes = [] | $(using two)" "$(using two) | .spec.volumes[1].name = \"w\"" "$EPHEMERAL"; do
        rm -f "$RM_STATE"
        { limited 2 one two three && user web 1 1 one && replica 0 "$(using one)"; } | list | rm-load
        run -0 rm-match --replace < <(user web 1 1 one | gojq -c ".spec.template |= ($change)")
        same "$(attachments_free)" 0
        run -1 rm-match < <(user api 1 1 three)
        rm-state check
    done
}

@test "an attachment comes free when the last of its users ends" {
    limited 1 one two | list | at 0 rm-load
    task first one 100 3 | at 0 rm-match
    task second one 300 2 | at 0 rm-match
    run -0 at 0 rm-match --reserve < <(task third two 100 30)
    second=$(rm-list | jq 'select(.group == "default/second").end')
    same "$(field '.status, .start')" "reserved $second"
    run -0 at 0 place < <(task short one 50)
    run -1 at 0 rm-match < <(task long one 1000)
    run -0 at 0 rm-match --reserve < <(task beside two 50)
    same "$(field .start)" "$second"
    rm-state check
}

@test "the attachment of a snapshot's pods comes free with the last of their jobs" {
    local begun=".status.startTime = ($T0 | todate)"
    {
        limited 1 one two
        task first one 100 2 | gojq -c "$begun" && task second one 300 | gojq -c "$begun"
        job_pod first f0 a 1 "$(using one)" && job_pod first f1 a 1 "$(using one)" && job_pod second s0 a 1 "$(using one)"
    } | list | at 0 rm-load
    run -0 at 0 rm-match --reserve < <(task third two 100)
    same "$(field .start)" $((T0 + 300))
    rm-state check
}

@test "binding puts pods that share a claim on a node at its limit" {
    { limited 1 one two && pod old a 1 "$(using one)"; } >base
    same "$({ cat base && gang g 2 1 "$(using one)" && waiting p 1 "$(using one)" && waiting q 1 "$(using two)"; } | afresh)" "g0=a g1=a p=a"
    same "$(attachments_free)" 0
    rm-state check
}

@test "preemption frees an attachment only with all its users" {
    local urgent='.spec.template.spec.priority = 10'
    { limited 1 one two && replica 0 "$(using one)" && replica 1 "$(using one)"; } | list | rm-load
    run -0 rm-grpcheck --preempt < <(user api 1 1 two | gojq -c "$urgent")
    same "$(field '.preempts | length')" 2
}

@test "a drain moves pods that share a claim onto one attachment" {
    draining() {
        {
            nodes && class fast && driver a=9 b=1 c=0 && bound one zone=x && bound two zone=x
            replica 0 "$(using one)" && replica 1 "$(using one)" && replica 2 "$(using "$1")"
        } | list >snapshot
        rm-plan drain --whole --cluster snapshot a
    }
    run -0 draining one
    same "$(field '.moves[].to')" "b b b"
    run -1 draining two
}
