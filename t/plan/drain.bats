#!/usr/bin/env bats
# rm-plan drain, lose and shrink.
# shellcheck disable=SC2016,SC2154 # gojq has variables of its own, and bats sets stderr

load ../lib/common
load ../lib/kube
load ../lib/rollouts
load ../lib/plans
load ../lib/slurm

# zones: the nodes a and b in zone x and c in zone y, of 4 cores each, and the objects on stdin.
zones() {
    { node a 4 '.metadata.labels.zone = "x"' && node b 4 '.metadata.labels.zone = "x"' &&
        node c 4 '.metadata.labels.zone = "y"' && cat; } | list >cluster.json
}

@test "each pod goes to the emptiest node, and survivors stay" {
    { app web 1 . a a && pod other b 2; } | cluster 4 4 4
    run -0 plan drain a
    same "$(field '[.plan, .nodes, .status, .stranded, .blocked, .lost]')" '["drain",["a"],"fits",[],[],[]]'
    same "$(moves)" "web-0:c web-1:c"
    { app web 3 . a && app api 2 . b c; } | cluster 4 4 4
    run -1 plan drain a
    same "$(field '.stranded[] | [.pod, .reasons]')" '["default/web-5d8f-0",[{"code":"insufficient","key":"cpu","nodes":2}]]'
}

@test "a budget that allows nothing blocks a drain though the pod has room, and no failure" {
    { app web 1 . a && budget web '{minAvailable: 1}'; } | cluster 4 4
    run -1 plan drain a
    same "$(field '[.status, .blocked]') $(moves)" '["busy",[{"pod":"default/web-5d8f-0","budget":"default/web"}]] web-0:b'
    run -0 plan lose a
}

@test "a budget lets pods go one at a time, each once the last one runs" {
    { app web 2 . a a a && budget web '{maxUnavailable: 1}'; } | cluster 6 6
    run -0 plan drain a
    { app web 2 . a a a && budget web '{maxUnavailable: 1}'; } | cluster 6 2
    run -1 plan drain a
    same "$(field '[(.moves, .stranded | length), .blocked[].pod]')" '[1,2,"default/web-5d8f-2"]'
}

@test "a budget's share rounds up, counts the pods that wait, and yields to its status" {
    { app web 1 . a b b && budget web '{minAvailable: "66%"}'; } | cluster 4 4
    run -0 plan drain a
    { app web 1 . a b b && budget web '{minAvailable: "67%"}'; } | cluster 4 4
    run -1 plan drain a
    { app web 1 . a b "" && budget web '{maxUnavailable: 1}'; } | cluster 4 4
    run -1 plan drain a
    spent='.status = {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1, disruptionsAllowed: 0}'
    { app web 1 . a b && budget web '{minAvailable: 1}' "$spent"; } | cluster 4 4
    run -1 plan drain a
    { app web 1 . a b && budget web '{minAvailable: 1}' "$spent | .metadata.generation = 2"; } | cluster 4 4
    run -0 plan drain a
}

@test "two budgets on a pod block it, and a pod that is not ready goes by its policy" {
    { app web 1 . a b && budget web '{minAvailable: 0}' &&
        budget web '{minAvailable: 0}' '.metadata.name = "second"'; } | cluster 4 4
    run -1 plan drain a
    has "$output" "and another budget"
    first_is() { app web 1 . a b | gojq -c "if .spec.nodeName == \"a\" then .status = $1 else . end"; }
    unready='{phase: "Running", conditions: [{type: "Ready", status: "False"}]}'
    { first_is "$unready" && budget web '{minAvailable: 1}'; } | cluster 4 4
    run -0 plan drain a
    { first_is "$unready" && budget web '{minAvailable: 2}'; } | cluster 4 4
    run -1 plan drain a
    { first_is "$unready" && budget web '{minAvailable: 2, unhealthyPodEvictionPolicy: "AlwaysAllow"}'; } | cluster 4 4
    run -0 plan drain a
    { first_is '{phase: "Pending"}' && budget web '{minAvailable: 2}'; } | cluster 4 4
    run -0 plan drain a
}

@test "a bare pod fails a drain and not a loss, and a DaemonSet's goes with its node" {
    { pod debug a 1 && service DaemonSet agent 1 3 | running a b; } | cluster 4 4
    run -1 plan drain a
    same "$(field '[.lost, .moves]')" '[["default/debug"],[]]'
    run -0 plan lose a
    same "$(field .lost)" '["default/debug"]'
}

@test "a StatefulSet's pod follows its volume" {
    {
        service StatefulSet db 1 3 '.spec.template.spec.volumes = [{name: "v", persistentVolumeClaim: {claimName: "data"}}]' | running a
        object v1 PersistentVolumeClaim data '{volumeName: "pv"}' '.status.phase = "Bound"'
        object v1 PersistentVolume pv '{nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
            [{key: "zone", operator: "In", values: ["x"]}]}]}}}'
    } | zones
    run -0 plan drain a
    same "$(moves)" db-0:b
    run -1 plan drain -l zone=x --explain
    same "$(field '[(.stranded[].reasons[] | .code, .key), .explain[].node]')" '["volume","default/data","c"]'
}

@test "a failed zone still counts in a spread, unless that honours taints" {
    spread() {
        echo '.spec.template.spec.topologySpreadConstraints = [{maxSkew: 1, topologyKey: "zone",
            whenUnsatisfiable: "DoNotSchedule", labelSelector: {matchLabels: {app: "web"}}} + '"$1]"
    }
    app web 1 "$(spread '{}')" a c | zones
    run -1 plan lose c
    same "$(field '.stranded[].reasons[].code')" spread
    app web 1 "$(spread '{nodeTaintsPolicy: "Honor"}')" a c | zones
    run -0 plan lose c
}

@test "a pod is not made again under a quota that has been lowered" {
    { app web 1 . a b && object v1 ResourceQuota team '{hard: {pods: "2"}}'; } | cluster 4 4
    run -0 plan drain a
    { app web 1 . a b && object v1 ResourceQuota team '{hard: {pods: "1"}}'; } | cluster 4 4
    run -1 plan drain a
    same "$(field '.stranded[].reasons[].code')" quota
}

@test "what only a careful packing finds is tight, and still fits" {
    { app big 3 . a && app small 2 . a a; } | cluster 8 4 3
    run -0 plan drain a
    same "$(field '[.status, .tight]') $(moves)" '["fits",true] big-0:c small-0:b small-1:b'
    has "$(field .message)" "it is tight"
}

@test "--each answers for each value, as records, a table or a JUnit report" {
    app web 3 . a b | zones
    run -1 plan lose --each zone
    same "$(field '[.label, .value, .nodes, .status]')" '["zone","x",["a","b"],"busy"] ["zone","y",["c"],"fits"]'
    run -0 plan lose --each kubernetes.io/hostname -l zone=x
    same "$(field .value)" "a b"
    run -1 plan lose --each zone -o junit
    same "$(xmllint --xpath 'concat(count(//testcase), " ", //testcase[failure]/@name)' - <<<"$output")" "2 lose zone=x"
    run -1 plan lose --each zone -o table
    has "$output" "lose zone=y fits"
}

@test "nodes that are misspelt, or not named at all, are no yes" {
    app web 1 . a | cluster 4 4
    for words in "drain z" "lose -l pool=none" "lose --each rack" drain "shrink a" "pending -l a=b" "drain a --user u"; do
        read -ra arguments <<<"$words"
        run -2 --separate-stderr plan "${arguments[@]}"
        same "$output" ""
    done
}

@test "a snapshot that may lack pods withholds a yes" {
    app web 1 . a | cluster 4 4
    run -4 rm-plan --cluster cluster.json drain a
    run -0 rm-plan --cluster cluster.json --assume snapshot drain a
}

@test "on a state, held room moves too, and nothing changes" {
    { node a 4 && node b 4 && node c 2; } | list | rm-load
    job train 2 2 | rm-match
    before=$(rm-state dump)
    run -0 rm-plan drain a
    same "$(field '.moves[] | [.pod, .from]')" '["default/train (main)","a"] ["default/train (main)","a"]'
    run -1 rm-plan lose a b
    same "$(rm-state dump)" "$before"
}

@test "a batch job is lost with its node, and a drain says when it will have ended" {
    rm-gen cluster 2 --cores 4 --format r | rm-load
    rm-match --now "$T0" --group job --duration 1h <<<'{"roles": [{"resources": {"cpu": 4}}]}'
    run -1 rm-plan --now "$T0" drain node0
    same "$(field '[.lost, .start]')" "[[\"job\"],$((T0 + 3600))]"
    run -0 rm-plan --now "$T0" lose node0
    run -0 rm-plan --now "$T0" shrink
    same "$(field '[.nodes, .freed.cpu]')" '[["node1"],4]'
}

@test "pods that an earlier release stored make a plan undecided until the next snapshot" {
    { node a 4 && node b 4 && app web 1 . a; } | list >cluster.json
    rm-load --whole cluster.json
    rm-state dump | jq -c 'if .dump then .dump.format = 1 else del(.. | .constraints?) end' >old.dump
    rm "$RM_STATE"
    rm-state restore old.dump
    run -4 rm-plan drain a
    run -4 rm-grpcheck --without a < <(job j 1 1)
    run -4 rm-grpcheck --preempt --priority 5 < <(job j 2 4)
    run -4 rm-plan pending
    run -4 rm-plan room < <(job j 1 4 '.spec.template.spec.nodeSelector["kubernetes.io/hostname"] = "a"')
    run -0 rm-plan drain b
    rm-reconcile --whole cluster.json
    run -0 rm-plan drain a
    rm-state check
}

@test "shrink gives back the emptiest nodes, but none with a bare or a blocked pod" {
    { app web 1 . a a a b c && service DaemonSet agent 1 1 | running a b c d; } | cluster 8 8 8 8
    run -0 plan shrink
    same "$(field '[.nodes, .freed.cpu]') $(moves)" '[["d","b","c"],24] web-3:a web-4:a'
    run -0 plan shrink -l kubernetes.io/hostname=b
    same "$(field .nodes)" '["b"]'
    { app web 1 . a && budget web '{minAvailable: 1}' && pod debug b 1 &&
        node master 8 '.metadata.labels["node-role.kubernetes.io/control-plane"] = ""'; } | cluster 8 8
    run -0 plan shrink
    same "$(field '[.nodes, .moves]')" '[[],[]]'
}

@test "a plan on a terminal is sentences and a table, and names stay text" {
    { app web 1 . a && pod $'de\e[31mbug' a 1; } | cluster 4 4
    run -1 plan drain a -o table
    same "${lines[0]}" "Drain a: busy."
    has "${lines[1]}" 'nothing would make default/de\x1b[31mbug again'
    has "$output" "default/web-5d8f-0 a    b"
}

@test "lose and shrink agree with brute force" {
    run -0 python3 "$BATS_TEST_DIRNAME/brute.py" lose 0 60
    [[ $output == busy:*fits:*tight:* ]]
    run -0 python3 "$BATS_TEST_DIRNAME/brute.py" shrink 0 40
    has "$output" nodes=2:
}

@test "a pod is not made again where today's rules would refuse it, and gets their defaults" {
    range() { object v1 LimitRange sizes "{limits: [{type: \"Container\"} + $1]}"; }
    sidecar='.spec.template.spec.containers += [{name: "side", resources: {requests: {cpu: "2"}}}]'
    { app web 3 . a && range '{max: {cpu: "2"}}'; } | cluster 8 8
    run -1 plan drain a
    same "$(field '.stranded[].reasons[].code')" admission
    has "$(field '.stranded[].message')" "the API server would refuse"
    { app web 2 "$sidecar" a && range '{max: {cpu: "2"}}'; } | cluster 8 8
    run -0 plan drain a
    { app web 1 . a && range '{defaultRequest: {memory: "65Gi"}}'; } | cluster 8 8
    run -1 plan lose a
    same "$(field '.stranded[].reasons[].key')" memory
    { app web 1 . a && object v1 ResourceQuota team '{hard: {"requests.memory": "1Ti"}}'; } | cluster 8 8
    run -1 plan drain a
    { app web 1 '.spec.template.spec.containers[0].resources.requests.memory = "0"' a &&
        object v1 ResourceQuota team '{hard: {"requests.memory": "1Ti"}}'; } | cluster 8 8
    run -0 plan drain a
    gone='.spec.template.spec.priorityClassName = "gone"'
    { app web 1 "$gone" a && object scheduling.k8s.io/v1 PriorityClass other null '.value = 1'; } | cluster 8 8
    run -1 plan drain a
    app web 1 "$gone" a | cluster 8 8
    run -0 plan drain a
}

@test "a Job with no retry left loses its pod, which is no pod to move" {
    lost() {
        job train 1 2 "$1" | running a | cluster 4 4
        plan drain a | jq '.lost | length'
    }
    rule() { echo ".spec.podFailurePolicy.rules = [{action: \"$1\", onPodConditions: [{type: \"DisruptionTarget\"}]}]"; }
    same "$(lost .) $(lost '.status.failed = 6') $(lost '.spec.backoffLimitPerIndex = 0')" "0 1 1"
    same "$(lost "$(rule FailJob)") $(lost ".spec.backoffLimit = 0 | $(rule Ignore)")" "1 0"
    job train 2 2 '.spec.backoffLimit = 0' | running a b | cluster 4 4
    run -1 plan drain a
    run -0 plan room < <(job j 1 4)
    same "$(options)" "add:a*1"
}

@test "a JobSet's pod is lost with its Job, unless the set may restart" {
    set_of() {
        local member='.metadata.labels["jobset.sigs.k8s.io/jobset-name"] = "set"'
        object jobset.x-k8s.io/v1alpha2 JobSet set "{failurePolicy: {maxRestarts: $1},
            replicatedJobs: [{name: \"w\", template: {spec: {template: t(1)}}}]}"
        job set-w-0 1 1 ".spec.backoffLimit = 0 | $(owned_by jobset.x-k8s.io/v1alpha2 JobSet set)"
        job_pod set-w-0 set-w-0-0 a 1 "$member"
    }
    set_of 0 | cluster 4 4
    run -1 plan drain a
    same "$(field .lost)" '["default/set-w-0-0"]'
    set_of 3 | cluster 4 4
    run -0 plan drain a
}

@test "a pod whose template names its node goes to no other, in a restored state too" {
    { app web 1 '.spec.template.spec.nodeName = "a"' a && job j 1 1 '.spec.template.spec.nodeName = "b"' | running b; } | cluster 4 4
    rm-load --whole cluster.json
    rm-state dump >saved
    rm "$RM_STATE"
    rm-state restore saved
    run -1 rm-plan lose --each kubernetes.io/hostname
    same "$(field '.stranded[].reasons[].key')" "nodeName nodeName"
}

@test "replacements do not share the spare volume that an ephemeral one needs" {
    scratch='.spec.template.spec.volumes = [{name: "s", ephemeral: {volumeClaimTemplate: {spec:
        {storageClassName: "local", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}}}}}]'
    { local_class && local_volume one b Available && app x 1 "$scratch" a && app y 1 "$scratch" a; } | cluster 4 4
    run -1 plan drain a
    same "$(moves) $(field '.stranded[].reasons[].code')" "x-0:b volume"
    { local_class && local_volume one b Available && app x 1 "$scratch" a; } | cluster 4 4
    run -0 plan drain a
    run -1 check --without a < <(job j 1 1 "$scratch")
}

@test "what was assumed of a hold is unchecked where it has to move" {
    load_nodes 4 4
    job j 1 1 '.spec.template.spec.volumes = [{name: "v", persistentVolumeClaim: {claimName: "data"}}]' |
        rm-match --assume volume
    run -4 rm-plan drain a
    run -0 rm-plan drain a --assume volume
}

@test "a nominated pod keeps its room from all but a higher priority, and keeps its node" {
    nominee() { ranked next "" 3 5 '.status.nominatedNodeName = "b"'; }
    { app web 3 . a && nominee; } | cluster 4 4
    run -1 plan drain a
    run -1 check --without a < <(job j 1 1)
    run -0 plan pending
    { app web 3 '.spec.template.spec.priority = 6' a && nominee; } | cluster 4 4
    run -0 plan drain a
    nominee | cluster 4 4
    run -0 plan shrink
    same "$(field .nodes)" '["a"]'
}

@test "shrink keeps a node that has the only copy of a bound volume" {
    { local_volume data a Bound && local_volume spare b Available; } | cluster 4 4
    run -0 plan shrink
    same "$(field .nodes)" '["b"]'
}

@test "shrink leaves room for pods that wait, unless they could never run" {
    app web 3 . "" "" | cluster 4 4 4
    run -0 plan shrink
    same "$(field .nodes)" '["c"]'
    app web 5 . "" | cluster 4 4
    run -0 plan shrink
    same "$(field .nodes)" '["a","b"]'
}

@test "shrink keeps what a waiting job needs, and the nodes of an advance reservation" {
    { site && snode c && sjob 1 a 0-7 3600 && swaiting 2 NumNodes=3 NumTasks=24; } >cluster.txt
    run -0 at 0 rm-plan --cluster cluster.txt shrink
    same "$(field .nodes)" '[]'
    { site && sreservation course a 100 5000; } >cluster.txt
    run -0 at 0 rm-plan --cluster cluster.txt shrink
    same "$(field .nodes)" '["b"]'
}

@test "room that is held under Kueue moves only within its flavor" {
    kueue() { object kueue.x-k8s.io/v1beta1 "$@"; }
    {
        node a 4 '.metadata.labels.pool = "x"' && node b 8 && node c 2 '.metadata.labels.pool = "x"'
        kueue LocalQueue default '{clusterQueue: "all"}' && kueue ResourceFlavor x '{nodeLabels: {pool: "x"}}'
        kueue ClusterQueue all '{namespaceSelector: {}, resourceGroups: [{coveredResources: ["cpu"],
            flavors: [{name: "x", resources: [{name: "cpu", nominalQuota: "8"}]}]}]}'
    } | list | rm-load --whole
    job j 1 3 | rm-match
    run -1 rm-plan drain a
    same "$(field '.stranded[].reasons[0].key')" pool
}

@test "a slim snapshot tells which pods would not run again" {
    { job x 1 1 '.spec.template.spec.nodeName = "a"' | running a && job y 1 1 '.status.failed = 6' | running a; } | cluster 4 4
    run -1 plan drain a
    same "$(field '[.stranded[].pod, .lost[]]')" '["default/x-0","default/y-0"]'
    same "$(rm-slim --whole cluster.json | rm-plan --cluster - drain a)" "$output"
}
