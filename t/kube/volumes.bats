#!/usr/bin/env bats
# Binding pods that have volume claims.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

SELECTED='.metadata.annotations["volume.kubernetes.io/selected-node"]'
NO_PROVISIONER='.provisioner = "kubernetes.io/no-provisioner"'

# cluster [JQ]: the nodes a and b, each a zone, and the class `late`.
cluster() {
    node a 8 '.metadata.labels.zone = "a"'
    node b 8 '.metadata.labels.zone = "b"'
    object storage.k8s.io/v1 StorageClass late null \
        '. + {provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer"} | '"${1:-.}"
}

# claim NAME [JQ]: a Pending claim of 2Gi.
claim() {
    object v1 PersistentVolumeClaim "$1" \
        '{storageClassName: "late", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "2Gi"}}}' \
        '.metadata += {uid: "uid-\($name)", resourceVersion: "7"} | .status.phase = "Pending" | '"${2:-.}"
}

# volume NAME ZONE [JQ]: an Available volume of 2Gi.
volume() {
    object v1 PersistentVolume "$1" "{storageClassName: \"late\", accessModes: [\"ReadWriteOnce\"], capacity: {storage: \"2Gi\"},
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: \"zone\", operator: \"In\", values: [\"$2\"]}]}]}}}" \
        '.status.phase = "Available" | '"${3:-.}"
}

# ready CLAIM ZONE [JQ]: the claim, bound to a volume that was made for that node.
ready() {
    claim "$1" "$SELECTED = \"$2\" | .spec.volumeName = \"pv-$1\" | .status.phase = \"Bound\" | ${3:-.}"
    volume "pv-$1" "$2" ".status.phase = \"Bound\" | $(made 10)"
}

# mounts CLAIM...: a jq filter. A name may have \($i) in it.
mounts() {
    printf '.spec.volumes += [{name: "v", persistentVolumeClaim: {claimName: "%s"}}] | ' "$@"
    echo .
}

# chosen: "claim=node" or "claim=volume" for each line of claims.json.
chosen() {
    jq -r "if .spec then \"\(.spec.claimRef.name)=\(.metadata.name)\" else \"\(.metadata.name)=\($SELECTED)\" end" claims.json |
        paste -sd ' '
}

@test "a pod whose claim is of no use is not bound, is told why, and holds nobody up" {
    while IFS=: read -r change cause; do
        same "$({ cluster && ready c a "$change" && waiting p 8 "$(mounts c)" && waiting q 8; } | afresh)" q=a
        has "$(told p)" "volume default/c: $cause"
        has "$(cat notes)" "exit 1"
        same "$(chosen) $(free_cpu)" " a=0 b=8"
    done <<'END'
.status.phase = "Pending":the claim is Pending
.status.phase = "Lost":the claim has lost its volume
.metadata.deletionTimestamp = (0 | todate):the claim is being deleted
.metadata.name = "another":the claim does not exist
del(.spec.volumeName, .metadata.annotations) | .spec.storageClassName = "":no available PersistentVolume
del(.spec.volumeName, .metadata.annotations) | .spec.storageClassName = "none":its StorageClass does not exist
END
    same "$({ cluster '.volumeBindingMode = "Immediate"' && claim c && waiting p 1 "$(mounts c)"; } | afresh)$(chosen)" ""
}

@test "a claim of the input prevails over the state's, which may be older" {
    { cluster && ready c a; } | list | rm-load
    same "$({ claim c && waiting p 1 "$(mounts c)"; } | bind_pods) $(chosen)" " c=a"
}

@test "one stuck claim holds back a gang, and only its own pod of a Job that is none" {
    { cluster && ready c0 b && claim c1 '.status.phase = "Lost"'; } >base
    same "$({ cat base && gang g 2 1 "$(mounts 'c\($i)')"; } | afresh) $(free_cpu)" " a=8 b=8"
    same "$({ cat base && for i in 0 1; do job_pod j "j$i" "" 1 "$OURS | $(mounts "c$i")"; done; } | afresh)" j0=b
    has "$(told j1)" "lost its volume"
}

@test "a claim that waits for its first consumer gets a node, and its pod is bound once it is ready" {
    cluster '.allowedTopologies = [{matchLabelExpressions: [{key: "zone", values: ["b"]}]}]' >base
    waiting p 8 "$(mounts c)" >>base
    same "$({ cat base && claim c; } | afresh) $(free_cpu)" " a=8 b=0"
    same "$(jq -c .metadata claims.json)" \
        '{"name":"c","namespace":"default","uid":"uid-c","resourceVersion":"7","annotations":{"volume.kubernetes.io/selected-node":"b"}}'
    same "$(told p)" "it has room on b, and waits for volume default/c"
    same "$({ cat base && claim c "$SELECTED = \"b\""; } | bind_pods)$(chosen) $(free_cpu)" " a=8 b=0"
    same "$({ cat base && ready c b; } | bind_pods) $(free_cpu)" "p=b a=8 b=0"
    rm-state check
}

@test "a pod keeps its room on the selected node from a more urgent one, with no state to tell" {
    { cluster && pod old a 8 && waiting p 8 "$(mounts c) | $(made 0)" && waiting urgent 8 '.spec.priority = 9'; } >base
    same "$({ cat base && claim c "$SELECTED = \"b\""; } | afresh)$(chosen)" ""
    same "$({ cat base && ready c b; } | afresh)" p=b
    same "$({ cat base && ready c b && waiting p 8 "$(mounts c) | $(made 20)"; } | afresh)" urgent=b
}

@test "a gang gets all of its volumes or none, and is bound when all are ready" {
    { cluster && gang g 2 8 "$(mounts 'c\($i)')"; } >base
    same "$({ cat base && pod old a 1 && claim c0 && claim c1; } | afresh)$(chosen)" ""
    same "$({ cat base && claim c0 && claim c1; } | afresh) $(chosen)" " c0=a c1=b"
    same "$({ cat base && claim c0 && claim c1 "$SELECTED = \"a\""; } | afresh) $(chosen)" " c0=b"
    same "$({ cat base && ready c0 b && claim c1 "$SELECTED = \"a\""; } | afresh)$(chosen) $(free_cpu)" " a=0 b=0"
    same "$(told g0)" "it has room on b, and waits for volume default/c1"
    same "$({ cat base && ready c0 b && ready c1 a; } | afresh)" "g0=b g1=a"
}

@test "a Job that is no gang has each pod bound as its volume is ready" {
    same "$({
        cluster && ready c0 b && claim c1
        for i in 0 1; do job_pod j "j$i" "" 1 "$OURS | $(mounts "c$i")"; done
    } | afresh) $(chosen)" "j0=b c1=a"
}

@test "a claim that several pods share gets one node" {
    same "$({ cluster && claim c && gang g 2 8 "$(mounts c)"; } | afresh) $(chosen)" " c=a"
    same "$({ cluster && claim c "$SELECTED = \"b\"" && gang g 2 8 "$(mounts c)"; } | afresh) $(free_cpu)" " a=0 b=0"
    same "$({ cluster && claim c && waiting p 8 "$(mounts c)" && waiting q 8 "$(mounts c)"; } | afresh) $(chosen) $(free_cpu)" \
        " c=a a=0 b=8"
}

@test "an ephemeral volume's claim must exist, and be the pod's own" {
    { cluster && waiting p 1 '.spec.volumes = [{name: "v", ephemeral: {}}]'; } >base
    same "$(afresh <base)$(chosen)" ""
    same "$({ cat base && claim p-v "$(owned_by v1 Pod earlier)"; } | afresh)$(chosen)" ""
    has "$(told p)" "not made for this pod"
    same "$({ cat base && claim p-v "$(owned_by v1 Pod p)"; } | afresh) $(chosen)" " p-v=a"
    same "$({ cat base && ready p-v b "$(owned_by v1 Pod p)"; } | afresh)" p=b
}

@test "a class with no provisioner gives the smallest volume that suits the claim" {
    {
        cluster "$NO_PROVISIONER" && claim c '.spec.selector.matchLabels.disk = "ssd"' && waiting p 1 "$(mounts c)"
        index=0
        for flaw in '.spec.capacity.storage = "1Gi"' '.spec.accessModes = ["ReadOnlyMany"]' '.spec.volumeMode = "Block"' \
            '.spec.storageClassName = "other"' '.status.phase = "Released"' '.metadata.labels.disk = "hdd"' \
            '.spec.claimRef = {namespace: "default", name: "c", uid: "earlier"}' '.metadata.deletionTimestamp = (0 | todate)'; do
            volume "bad$((index++))" a ".metadata.labels.disk = \"ssd\" | $flaw"
        done
    } >base
    same "$(afresh <base)$(chosen)" ""
    has "$(told p)" "no available PersistentVolume"
    volume large b '.metadata.labels.disk = "ssd" | .spec.capacity.storage = "9Gi"' >>base
    same "$({ cat base && volume small b '.metadata.labels.disk = "ssd"'; } | afresh) $(chosen) $(free_cpu)" " c=small a=8 b=7"
    same "$({ cat base && volume kept a '.spec.claimRef = {namespace: "default", name: "c", uid: "uid-c"}'; } | afresh)$(chosen) $(free_cpu)" \
        " a=7 b=8"
}

@test "no spare volume is given twice, and a gang spreads to where they are" {
    { cluster "$NO_PROVISIONER" && volume va a && volume vb b && claim c0 && claim c1 && claim c2; } >base
    same "$({ cat base && gang g 2 1 "$(mounts 'c\($i)')"; } | afresh) $(chosen) $(free_cpu)" " c0=va c1=vb a=7 b=7"
    rm-state check
    same "$({ cat base && for i in 0 1 2; do waiting "p$i" 1 "$(mounts "c$i")"; done; } | afresh) $(chosen)" " c0=va c1=vb"
    same "$({ cat base && gang g 3 4 "$(mounts 'c\($i)')" && waiting q 1; } | afresh)$(chosen)" q=a
    same "$({ cat base && waiting p 1 "$(mounts c0 c1)"; } | afresh)$(chosen)" ""
    same "$({ cat base && volume vc b && waiting p 1 "$(mounts c0 c1)"; } | afresh) $(chosen)" " c0=vb c1=vc"
}

@test "a spare volume is taken before one is made" {
    same "$({ cluster && volume va a && claim c0 && claim c1 && gang g 2 1 "$(mounts 'c\($i)')"; } | afresh) $(chosen)" \
        " c0=va c1=a"
}

@test "without --claims, or without the classes, such a pod is undecided and holds nothing" {
    { cluster && claim c; } | list | rm-load
    run -4 rm-match -o bindings <(waiting p 1 "$(mounts c)")
    has "$output" --claims
    same "$({ node a 8 && claim c && waiting p 1 "$(mounts c)"; } | afresh)$(chosen) $(free_cpu)" " a=8"
    has "$(told p)" "its StorageClass is not in the snapshot"
}
