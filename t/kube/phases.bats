#!/usr/bin/env bats
# Autoscalers, Helm's hooks, and the pods of lost nodes.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube
load ../lib/rollouts

web() { service Deployment web "$@"; }

# autoscaler MINIMUM [JQ]
autoscaler() {
    object autoscaling/v2 HorizontalPodAutoscaler web "{minReplicas: $1, maxReplicas: 9,
        scaleTargetRef: {apiVersion: \"apps/v1\", kind: \"Deployment\", name: \"web\"}}" "${2:-.}"
}

# hook EVENTS [WEIGHT]: a jq filter.
hook() {
    printf '.metadata.annotations = {"helm.sh/hook": "%s", "helm.sh/hook-weight": "%s"}' "$1" "${2:-0}"
}

@test "an autoscaler's minimum counts, from the chart or else from the snapshot" {
    autoscaler 3 | cluster 8
    run -0 check < <(web null 1)
    same "$(roles)" main=3
    run -0 check < <(web 1 1 && autoscaler 2)
    same "$(roles)" main=2
    run -0 check < <(web 5 1)
    same "$(roles)" main=5
    run -1 check < <(web 1 3)
    run -0 check < <(web 0 9 && service StatefulSet web 1 8)
}

@test "with replicas left out, the live count holds if it is the larger" {
    web 3 1 | pods_on a a a | cluster 8
    run -0 check < <(web null 1 && autoscaler 2)
    same "$(roles)" main=3
    run -0 check < <(web null 1 && autoscaler 4)
    same "$(roles)" main=4
}

@test "a ScaledObject wakes a workload, and prevails over the autoscaler that KEDA made" {
    scaled() { object keda.sh/v1alpha1 ScaledObject web '{scaleTargetRef: {name: "web"}, minReplicaCount: 2}' "$@"; }
    autoscaler 5 '.metadata.name = "keda-hpa-web"' | cluster 8
    run -0 check < <(web 0 1 && scaled)
    same "$(roles)" main=2
    run -0 check < <(web 1 1 && scaled '.metadata.annotations["autoscaling.keda.sh/paused-replicas"] = "4"')
    same "$(roles)" main=4
}

@test "delete, rollback and test hooks do not count" {
    cluster 4 </dev/null
    run -0 check --together < <(
        web 1 4
        for event in test test-success "pre-delete, post-delete" PRE-ROLLBACK; do
            job "j${#event}" 1 9 "$(hook "$event")"
        done
    )
    same "$(field .group)" default/web
    run -1 check --together < <(web 1 4 && job j 1 1 "$(hook test,post-upgrade)")
}

@test "hooks run one after another: before the release's pods, or beside them" {
    cluster 4 </dev/null
    run -0 check --together < <(
        job after 1 1 "$(hook post-install)" && job later 1 1 "$(hook post-install 1)"
        web 1 3
        job first 1 4 "$(hook pre-install)" && job second 1 4 "$(hook pre-install)"
    )
    same "$(field .group)" "default/after default/later default/web default/first default/second"
    run -1 check --together < <(job both 1 2 "$(hook pre-install,post-install)" && web 1 3)
    same "$(field .status)" "unsatisfiable fits"
}

@test "a hook before an upgrade runs beside the old release" {
    web 1 3 | running a | cluster 4
    chart() { web 1 1 '.spec.strategy.type = "Recreate"' && job migrate 1 2 "$(hook "$1")"; }
    run -1 check --together < <(chart pre-upgrade)
    same "$(field .status)" "fits busy"
    run -0 check --together < <(chart post-upgrade)
}

@test "a hook that does not end stays beside those of a higher weight" {
    cluster 4 </dev/null
    chart() { deployment db 1 2 "$(hook pre-install "$1")" && job schema 1 3 "$(hook pre-install 0)"; }
    run -1 check --together < <(chart -1)
    run -0 check --together < <(chart 1)
    run -1 check --together < <(chart 1 && web 1 3)
}

@test "the release is placed so that a hook has room beside it" {
    cluster 4 3 </dev/null
    run -0 check --together < <(web 1 3 && job after 1 4 "$(hook post-install)")
    same "$(where)" "b=1 a=1"
}

@test "rm-match holds nothing for a hook that ends, and nothing at all if it is refused" {
    load_nodes 4
    run -1 rm-match --together < <(web 1 3 && job first 1 5 "$(hook pre-install)")
    same "$(free_cpu)" a=4
    run -0 rm-match --together < <(web 1 3 && job first 1 4 "$(hook pre-install)")
    same "$(field .status) $(free_cpu)" "allocated fits a=1"
}

@test "a test hook's pod is bound like any other" {
    load_nodes 4
    run -0 rm-match -o bindings < <(pod smoke "" 1 "$(hook test) | .spec.schedulerName = \"resmatch\"")
    same "$(field .target.name)" a
}

@test "the pods of a lost node take their room first" {
    web 2 2 | running a b | cluster 2 6
    run -0 check --without a < <(job j 1 2)
    run -1 check --without a < <(job j 1 3)
    same "$(verdict) $(field .stranded)" "busy insufficient:cpu null"
    run -0 check --without a < <(web 2 2)
    same "$(where)" b=2
}

@test "only a pod with a controller is made again, and no DaemonSet's" {
    { pod bare a 2 && service DaemonSet agent 1 2 | running a; } | cluster 8 1
    run -0 check --without a < <(job j 1 1)
    pod made a 2 "$(owned_by example.org/v1 Database main)" | cluster 8 1
    run -1 check --without a < <(job j 1 1)
    same "$(field '.stranded[].pod')" default/made
}

@test "a stranded pod makes every request busy, and says why, on a state too" {
    web 2 1 "$APART" | running a b | cluster 8 8
    rm-load cluster.json
    run -1 rm-grpcheck --without a --together < <(job j 1 1 && job k 1 9)
    same "$(field .status)" "busy unsatisfiable"
    same "$(jq -c '.stranded | map(del(.message))' <<<"$output" | uniq)" \
        '[{"pod":"default/web-5d8f-0","reasons":[{"code":"pod-anti-affinity","key":"kubernetes.io/hostname","nodes":1}]}]'
    run -1 rm-grpcheck --without a < <(job j 1 1)
    same "$(verdict)" "busy stranded:default/web-5d8f-0"
    run -0 rm-grpcheck --without a --eventually < <(job j 1 1)
}

@test "a lost pod keeps its selector, its tolerations and its volume" {
    stranded_by() {
        web 1 1 ".spec.template.spec += $1" | running a | cat - "${2:-/dev/null}" | cluster 8 8
        { check --without a < <(job j 1 1 '.spec.template.spec.tolerations = [{operator: "Exists"}]') || true; } |
            jq -r '.stranded[0].reasons[0].code // .status'
    }
    same "$(stranded_by '{nodeSelector: {"kubernetes.io/hostname": "a"}}')" selector
    node b 8 '.spec.taints = [{key: "gpu", effect: "NoSchedule"}]' >tainted
    same "$(stranded_by '{}' tainted)" taint
    same "$(stranded_by '{tolerations: [{key: "gpu", operator: "Exists"}]}' tainted)" fits
    local mount='{volumes: [{name: "v", persistentVolumeClaim: {claimName: "data"}}]}'
    same "$(stranded_by "$mount")" undecided
    object v1 PersistentVolumeClaim data '{volumeName: "disk"}' >storage
    object v1 PersistentVolume disk '{nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
        [{key: "kubernetes.io/hostname", operator: "In", values: ["a"]}]}]}}}' >>storage
    same "$(stranded_by "$mount" storage)" volume
}

@test "lost pods are placed together where placing them in turn would strand one" {
    {
        web 1 3 | running a
        service Deployment api 2 2 | running a a
    } | cluster 8 4 3
    run -0 check --without a < <(job j 1 0)
}

@test "a hook that runs before an install cannot use what the release brings" {
    urgent='.spec.template.spec.priorityClassName = "own"'
    hooked() { echo ".metadata.annotations[\"helm.sh/hook\"] = \"$1\""; }
    priority() { object scheduling.k8s.io/v1 PriorityClass "$1" null ".value = 1 | ${2:-.}"; }
    priority other | cluster 4
    run -1 check --together < <(priority own && job setup 1 1 "$urgent | $(hooked pre-install)")
    same "$(verdict)" "unsatisfiable admission:PriorityClass own"
    run -0 check --together < <(priority own "$(hooked pre-install)" && job setup 1 1 "$urgent | $(hooked pre-install)")
    run -0 check --together < <(priority own && job setup 1 1 "$urgent | $(hooked post-install)")
    run -0 check --together < <(priority own && job setup 1 1 "$urgent | $(hooked pre-upgrade)")
}
