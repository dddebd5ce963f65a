#!/usr/bin/env bats
# Updates of a Deployment, a StatefulSet and a DaemonSet, step by step.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube
load ../lib/rollouts

web() { service Deployment web "$@"; }
db() { service StatefulSet db "$@"; }
agent() { service DaemonSet agent 1 "$@"; }

@test "the manual's example sticks, and its cure works" {
    cp "$ROOT"/share/examples/rollout*.yaml .
    run -1 rm-grpcheck --cluster rollout-cluster.yaml --whole --eventually rollout.yaml
    same "$(verdict)" "unsatisfiable pod-anti-affinity:kubernetes.io/hostname rollout:maxSurge"
    grep -qxF "$(field .message)" "$ROOT/share/doc/rollouts.md"
    echo '  strategy: {rollingUpdate: {maxUnavailable: 1}}' >>rollout.yaml
    run -0 rm-grpcheck --cluster rollout-cluster.yaml --whole rollout.yaml
    same "$(where)" "n1=1 n2=1 n3=1"
}

@test "a surge needs room for one more pod, and is busy while others have it" {
    { web 3 2 | running a a b && pod other b 2; } | cluster 4 4
    run -1 check < <(web 3 2 "$NEW_IMAGE")
    same "$(verdict)" "busy insufficient:cpu rollout:maxSurge"
    has "$output" "with 0 new and 3 old pods"
    web 3 2 | running a a b | cluster 4 4
    run -0 check < <(web 3 2 "$NEW_IMAGE | $(limits '"100%"' 0)")
    same "$(roles)" main=3
}

@test "the surge rounds up, the unavailable down, and one may go if both come to 0" {
    web 4 2 | running a a b b | cluster 4 4
    run -0 check < <(web 4 2 "$NEW_IMAGE")
    run -1 check < <(web 4 2 "$NEW_IMAGE | $(limits '"1%"' '"24%"')")
    has "$output" "maxSurge 1 and maxUnavailable 0"
    run -0 check < <(web 4 2 "$NEW_IMAGE | $(limits 0 '"24%"')")
}

@test "the cure is the least maxUnavailable that ends, and Recreate frees all at once" {
    web 3 2 | running a b c | cluster 2 2 2 0
    local near='.spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution
        = [{topologyKey: "zone", labelSelector: {matchLabels: {app: "web"}}}]
        | .spec.template.metadata.labels.app = "next"'
    gojq -c '.items[] |= (select(.kind == "Node").metadata.labels.zone = "z")' cluster.json >zoned
    mv zoned cluster.json
    run -1 check < <(web 3 2 "$near | $(limits 1 1)")
    same "$(field '.reasons[-1].key')" maxUnavailable
    has "$output" "maxUnavailable: 3 would let it finish"
    run -0 check < <(web 3 2 "$near | .spec.strategy.type = \"Recreate\"")
}

@test "pods that fit nowhere are no fault of the strategy" {
    web 2 2 | running a b | cluster 4 4
    run -1 check < <(web 2 5)
    same "$(verdict)" "unsatisfiable insufficient:cpu"
}

@test "an update that would stick on the idle cluster is unsatisfiable though the cluster is busy" {
    { web 2 1 "$APART" | running a b && pod other a 3; } | cluster 4 4
    run -1 check --eventually < <(web 2 2 "$APART")
    has "$(verdict)" "unsatisfiable pod-anti-affinity"
    has "$output" "once there is room"
}

@test "a yes does not count on which old pod goes first" {
    { web 2 1 | running a b && pod other b 3; } | cluster 4 4
    run -0 check < <(web 2 2 "$(limits 0 1)")
    { web 2 2 | running a b && pod other b 3; } | cluster 3 5 0
    run -1 check < <(web 2 1.5 "$(limits 0 1) | .spec.template.spec.nodeSelector[\"kubernetes.io/hostname\"] = \"a\"")
    has "$(verdict)" "rollout:maxUnavailable"
}

@test "spread is judged at each step, with the old pods among the peers" {
    local spread='.spec.template.spec.topologySpreadConstraints = [{maxSkew: 1,
        topologyKey: "kubernetes.io/hostname", labelSelector: {matchLabels: {app: "web"}}}]'
    web 3 2 "$spread" | running a a b | cluster 8 2
    run -1 check < <(web 3 2 "$spread | $NEW_IMAGE")
    has "$(verdict)" "spread:kubernetes.io/hostname"
    run -0 check < <(web 3 2 "$spread
        | .spec.template.spec.topologySpreadConstraints[0].maxSkew = 2")
}

@test "further replicas come from the old template first, and surplus ones go first" {
    web 1 3 | running a | cluster 6
    run -1 check < <(web 2 1 "$(limits 1 0)")
    has "$output" "with 0 new and 2 old pods"
    web 4 2 | running a a b b | cluster 4 4
    run -0 check < <(web 3 2 "$NEW_IMAGE")
}

@test "a paused Deployment keeps its pods, and scales them" {
    web 2 2 | running a b | cluster 4 2
    run -0 --separate-stderr check < <(web 3 1 '.spec.paused = true')
    same "$(where)" "a=2 b=1"
    has "$(field .warnings)" paused
    run -1 check < <(web 4 1 ".spec.paused = true | $(limits 1 2)")
    same "$(field '.reasons[-1].key')" paused
    has "$output" "paused: false would"
}

@test "a StatefulSet is replaced from its last pod down to the partition" {
    { db 3 2 | running a b c && pod other a 2; } | cluster 4 3 3
    run -1 check < <(db 3 3)
    run -0 check < <(db 3 3 '.spec.updateStrategy.rollingUpdate.partition = 1')
    same "$(where)" "a=1 b=1 c=1"
    db 2 3 | running a a | cluster 6
    run -1 check < <(db 3 2 '.spec.updateStrategy.rollingUpdate.partition = 2')
    has "$output" "sticks at pod db-2"
    same "$(field '.reasons[-1].key')" partition
    [[ $output != *"would let"* ]]
}

@test "a StatefulSet makes its missing pods first, in order or beside the update" {
    db 2 3 | running a a | cluster 6
    run -1 check < <(db 3 2)
    same "$(verdict)" "unsatisfiable insufficient:cpu rollout:updateStrategy"
    db 3 3 | running a a a | gojq -c 'select(.metadata.name != "db-0")' | cluster 6
    run -1 check < <(db 3 2)
    has "$output" "sticks at pod db-0"
    run -0 check < <(db 3 2 '.spec.podManagementPolicy = "Parallel"')
}

@test "a pod that waits holds up an ordered StatefulSet, whatever the new template" {
    db 2 9 | running "" | cluster 8
    run -1 check < <(db 2 1)
    same "$(verdict)" "busy rollout:podManagementPolicy"
    run -0 check < <(db 2 1 '.spec.podManagementPolicy = "Parallel"')
}

@test "each replica of a StatefulSet goes back to its own volume" {
    local claims='.spec.volumeClaimTemplates = [{metadata: {name: "data"}}]' index=0 name
    for name in b a; do
        object v1 PersistentVolumeClaim "data-db-$index" "{volumeName: \"on-$name\"}"
        object v1 PersistentVolume "on-$name" "{nodeAffinity: {required: {nodeSelectorTerms: [
            {matchExpressions: [{key: \"kubernetes.io/hostname\", operator: \"In\",
                                 values: [\"$name\"]}]}]}}}"
        index=$((index + 1))
    done | cat - <(db 2 2 "$claims" | running b a) | cluster 3 2 8
    run -1 check < <(db 2 3 "$claims")
    run -0 check < <(db 2 3 "$claims | .spec.updateStrategy.rollingUpdate.partition = 1")
    same "$(where)" "a=1 b=1"
}

@test "OnDelete replaces nothing" {
    { db 2 2 | running a b && agent 1 | running a b; } | cluster 3 3
    local manual='.spec.updateStrategy.type = "OnDelete"'
    run -0 --separate-stderr check --together < <(db 2 9 "$manual" && agent 9 "$manual")
    has "$(field .warnings)" OnDelete
    run -1 check < <(db 3 1 "$manual")
    has "$(verdict)" rollout:updateStrategy
}

@test "a DaemonSet needs room for two pods on each node only with a surge" {
    { agent 2 | running a b && pod other b 1; } | cluster 4 4
    run -0 check < <(agent 3)
    run -1 check < <(agent 2 "$NEW_IMAGE | $(limits 1 0)")
    same "$(verdict)" "busy insufficient:cpu rollout:maxSurge"
    has "$output" "sticks at node b"
    run -0 check < <(agent 1 "$(limits 1 0)")
    same "$(where)" "a=1 b=1"
}

@test "a strategy that the API server refuses is invalid" {
    cluster 4 </dev/null
    refused() {
        run -2 --separate-stderr check
        has "$(field .error)" "$1"
    }
    refused "maxUnavailable: may not be 0" < <(web 1 1 "$(limits 0 '"0%"')")
    refused "greater than 100%" < <(web 1 1 "$(limits 1 '"101%"')")
    refused "maxSurge: expected" < <(web 1 1 "$(limits '"a%"' 1)")
    refused "strategy.type" < <(web 1 1 '.spec.strategy.type = "OnDelete"')
    refused "type is Recreate" < <(web 1 1 "$(limits 1 1) | .spec.strategy.type = \"Recreate\"")
    refused "needs maxUnavailable: 0" < <(agent 1 "$(limits 1 null)")
}

@test "an unchanged workload stays where it is, on a state too" {
    local claim='.spec.template.spec.volumes = [{name: "v", persistentVolumeClaim: {claimName: "c"}}]'
    { web 3 2 "$claim" | running b c c && agent 1 | running a b c; } | cluster 1 3 5
    rm-load cluster.json
    run -0 rm-grpcheck --strict --together < <(web 3 2 "$claim" && agent 1)
    same "$(where) $(field .unchecked)" "b=1 c=2 a=1 b=1 c=1 null null"
    run -0 rm-grpcheck < <(web 2 2 "$claim")
    same "$(where)" "b=1 c=1"
    run -1 rm-grpcheck < <(web 4 2 "$claim")
    run -1 rm-grpcheck < <(web 3 2 "$claim | $NEW_IMAGE")
    rm-state dump >before && rm-state restore --force before
    run -0 rm-grpcheck < <(web 3 2 "$claim")
}

@test "the API server's defaults are no change, and anything else is" {
    local given='.spec.template.spec |= (.serviceAccountName = "web" | .hostNetwork = false
        | .tolerations = [] | .volumes = [{name: "v", configMap: {name: "c"}}]
        | .containers[0] += {image: "registry:5000/app", ports: [{containerPort: 80}],
            env: [{name: "A", value: ""}], livenessProbe: {httpGet: {port: 80}}}
        | .containers[0].resources.limits = {memory: "1024Mi", cpu: 2.5})'
    local stored='.spec.template.metadata.creationTimestamp = null | .spec.template.spec |= (
        del(.hostNetwork, .tolerations) + {dnsPolicy: "ClusterFirst", restartPolicy: "Always",
            schedulerName: "default-scheduler", securityContext: {}, serviceAccount: "web",
            terminationGracePeriodSeconds: 30}
        | .volumes[0].configMap.defaultMode = 420
        | .containers[0] |= (. + {imagePullPolicy: "Always", terminationMessagePolicy: "File",
            terminationMessagePath: "/dev/termination-log", env: [{name: "A"}],
            ports: [{containerPort: 80, protocol: "TCP"}],
            livenessProbe: {httpGet: {port: 80, path: "/", scheme: "HTTP"}, timeoutSeconds: 1,
                periodSeconds: 10, successThreshold: 1, failureThreshold: 3}}
            | .resources.limits = {cpu: "2500m", memory: "1Gi"}))'
    web 1 2 "$given | $stored" | running a | cluster 2
    run -0 check < <(web 1 2 "$given")
    for change in '.metadata.annotations.sum = ""' '.spec.terminationGracePeriodSeconds = 0' \
        '.spec.containers[0].imagePullPolicy = "IfNotPresent"' '.spec.enableServiceLinks = false' \
        '.spec.containers[0].securityContext = {}' '.spec.containers[0].args = [""]' \
        '.spec.containers[0].resources.limits.cpu = 2.501'; do
        run -1 check < <(web 1 2 "$given | .spec.template |= ($change)")
    done
}

@test "a rollout that is under way, or an object that is missing or stale, counts as a change" {
    web 1 2 | pods_on a | cluster 2
    run -1 check < <(web 1 2)
    seen() { web 1 2 ".metadata.generation = 2 | .status = $1" | running a | cluster 2; }
    seen '{observedGeneration: 2, replicas: 2, updatedReplicas: 1}'
    run -1 check < <(web 1 2)
    seen '{observedGeneration: 1, replicas: 1, updatedReplicas: 1}'
    run -1 check < <(web 1 2)
    seen '{observedGeneration: 2, replicas: 1, updatedReplicas: 1}'
    at 0 rm-load --whole cluster.json
    run -0 at 0 rm-grpcheck < <(web 1 2)
    web 1 2 | pods_on a | gojq -c '.metadata.creationTimestamp = "2026-01-01T00:00:30Z"' | cluster 2
    at 60 rm-load cluster.json
    run -1 at 60 rm-grpcheck < <(web 1 2)
}

@test "in a chart, what is new takes its room before a surge does" {
    web 1 2 | running a | cluster 4
    run -1 check --together < <(web 1 2 "$NEW_IMAGE" && deployment new 1 2)
    same "$(verdict)" "busy insufficient:cpu rollout:maxSurge fits"
    web 1 2 | running b | cluster 2 3
    run -0 check --together < <(web 1 2 "$NEW_IMAGE" && deployment new 1 1)
    same "$(where)" "a=1 b=1"
}

@test "in a chart, rollouts share one spare place, and one grows into what another frees" {
    { web 1 2 | running a && service Deployment api 1 2 | running a; } | cluster 6
    run -0 check --together < <(web 1 2 "$NEW_IMAGE" && service Deployment api 1 2 "$NEW_IMAGE")
    run -0 check --together < <(web 1 3 && service Deployment api 1 1)
    run -1 check --together < <(web 1 2 && web 2 2)
}

@test "candidates and copies are counted with the old pods gone" {
    web 2 2 | running a b | cluster 2 2
    run -0 check --candidates --copies < <(web 2 2)
    same "$(field '[.candidates.main, .copies]')" '[["a","b"],1]'
}

@test "rm-match refuses an update that sticks, but not a retry" {
    load_nodes 2 2
    run -0 rm-match < <(web 2 2)
    web 2 2 | pods_on a b | cluster 2 2
    rm-reconcile --whole cluster.json
    run -0 rm-match < <(web 2 2)
    same "$(field .existing)" true
    run -1 rm-match < <(web 2 2 "$NEW_IMAGE")
    same "$(verdict)" "unsatisfiable insufficient:cpu rollout:maxSurge"
    run -0 rm-match < <(web 2 2 "$NEW_IMAGE | $(limits 0 1)")
    rm-state check
}

@test "rm-match holds what an update adds to its old pods, and a cancel frees that" {
    web 2 2 | running a b | cluster 3 3
    rm-load cluster.json
    run -1 rm-match < <(web 2 3)
    run -0 rm-match < <(web 2 3 "$(limits 0 1)")
    same "$(where) $(free_cpu)" "a=1 b=1 a=0 b=0"
    rm-state check
    run -0 rm-match < <(web 2 3 "$(limits 0 1)")
    rm-cancel --force default/web
    same "$(free_cpu)" "a=1 b=1"
}

@test "a surge needs quota for one more pod, and each old pod gives its own back" {
    { web 3 1 | running a a b && object v1 ResourceQuota team '{hard: {"requests.cpu": "3"}}'; } | cluster 8 8
    run -1 check < <(web 3 1 "$NEW_IMAGE")
    has "$(verdict)" "quota:requests.cpu rollout:maxSurge"
    run -0 check < <(web 3 1 "$NEW_IMAGE | $(limits 0 1)")
    run -0 check < <(web 3 1)
    run -1 check < <(web 3 2 "$NEW_IMAGE | $(limits 0 1)")
    has "$(verdict)" "unsatisfiable quota:requests.cpu"
    { db 3 1 | running a a b && object v1 ResourceQuota team '{hard: {pods: "3"}}'; } | cluster 8 8
    run -0 check < <(db 3 2)
    run -1 check < <(db 4 1)
}

@test "the workloads of a chart take turns at a quota's one spare pod" {
    { web 2 1 | running a b && service Deployment api 2 1 | running a b &&
        object v1 ResourceQuota team '{hard: {pods: "5"}}'; } | cluster 8 8
    run -0 check --together < <(web 2 1 "$NEW_IMAGE" && service Deployment api 2 1 "$NEW_IMAGE")
    run -1 check --together < <(web 2 1 "$NEW_IMAGE" && service Deployment api 3 1)
}
