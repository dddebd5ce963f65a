#!/usr/bin/env bats
# rm-grpcheck as a gate on a chart.

load ../lib/common
load ../lib/kube

# web_pod NAME NODE: a four-core pod of the Deployment web.
web_pod() {
    pod "web-5d8f-$1" "$2" 4 "$(owned_by apps/v1 ReplicaSet web-5d8f)
        | .metadata.labels[\"pod-template-hash\"] = \"5d8f\""
}

# Two nodes that the Deployment web fills, and any other objects on stdin.
full_cluster() {
    { node a 8 && node b 8 && web_pod 1 a && web_pod 2 a && web_pod 3 b && web_pod 4 b && cat; } |
        list | gzip >prod.json.gz
}

gate() {
    rm-grpcheck --cluster prod.json.gz --whole --together "$@"
}

@test "a chart that fills the cluster passes again, but not larger or as one more" {
    full_cluster </dev/null
    run -0 gate < <(object v1 Service web '{}' && deployment web 4 4)
    same "$(field 'has("replaces")')" true
    run -1 gate < <(deployment web 5 4)
    run -1 gate --additional < <(deployment web 4 4)
    [ ! -e "$RM_STATE" ]
}

@test "an omitted replicas keeps the live count, from the object or from its pods" {
    deployment web 3 4 | full_cluster
    run -0 gate < <(deployment web null 4)
    same "$(roles)" "main=3"
    full_cluster </dev/null
    run -0 gate < <(deployment web null 4)
    same "$(roles)" "main=4"
}

@test "a LeaderWorkerSet that scales down gives up its surplus groups" {
    local index api=leaderworkerset.x-k8s.io/v1
    for index in 0 1 2 3; do
        pod "llm-$index" a 2 "$(owned_by apps/v1 StatefulSet llm) | .metadata.labels = {
            \"leaderworkerset.sigs.k8s.io/name\": \"llm\",
            \"leaderworkerset.sigs.k8s.io/group-index\": \"$index\"}"
    done | cat <(node a 8) - | list >prod.json.gz
    object $api LeaderWorkerSet llm \
        '{replicas: 2, leaderWorkerTemplate: {workerTemplate: t(4)}}' >chart.json
    run -0 gate chart.json
    run -1 gate --additional chart.json
    run -1 gate < <(jq '.spec.replicas = 3' chart.json)
    run -1 gate < <(jq 'del(.spec.replicas)' chart.json)
    run -0 gate < <(jq '.spec.replicas = 0' chart.json && deployment web 1 8)
}

@test "only the same kind, namespace and name is a replacement" {
    full_cluster </dev/null
    run -1 gate < <(job web 1 4)
    run -1 gate -n shop < <(deployment web 1 4 'del(.metadata.namespace)')
    run -0 gate -n shop < <(deployment web 1 4)
}

@test "a queue's name refuses nothing without a configuration" {
    node a 8 >prod.json.gz
    run -0 gate < <(
        object batch.volcano.sh/v1alpha1 Job v \
            '{queue: "research", tasks: [{name: "t", replicas: 2, template: t(2)}]}'
        job k 2 2 '.metadata.labels["kueue.x-k8s.io/queue-name"] = "team" | .spec.suspend = true'
    )
    same "$(field .status)" "fits fits"
}

@test "workloads that fit alone may not fit together" {
    node a 8 >prod.json.gz
    { deployment one 1 5 && deployment two 1 5; } >chart.json
    run -0 rm-grpcheck --cluster prod.json.gz chart.json
    run -1 gate chart.json
}

@test "several snapshots merge, and --without takes nodes away" {
    node a 8 >a.json
    node b 8 >b.json
    deployment web 2 8 >chart.json
    run -0 rm-grpcheck --cluster a.json --cluster b.json chart.json
    run -1 rm-grpcheck --cluster a.json --cluster b.json --without b chart.json
}

@test "--eventually passes what only waits, and DaemonSet pods never leave" {
    { node a 8 && pod passing a 4 && pod agent a 2 "$(owned_by apps/v1 DaemonSet agent)"; } |
        list >prod.json.gz
    run -0 gate --eventually < <(job j 1 6)
    same "$(field .status)" busy
    run -1 gate --eventually < <(job j 1 7)
    same "$(field .status)" unsatisfiable
}

@test "a chart as helm prints it, with comments and empty documents" {
    node a 8 >prod.json.gz
    run -0 gate -n shop -o junit <<'YAML'
---
# Source: shop/templates/empty.yaml
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {containers: "3"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
spec:
  replicas: "2"
  template:
    spec:
      nodeSelector: {}
      tolerations:
      containers:
        - name: web
          resources: {limits: {cpu: 0.5, memory: 1Gi}}
YAML
    has "$output" 'shop/web"'
    has "$output" 'failures="0"'
}

@test "with no object in the snapshot, omitted replicas count the pods that wait too" {
    owned=$(owned_by apps/v1 StatefulSet db)
    object apps/v1 StatefulSet db '{template: t(4)}' >db.json
    { node a 8 && pod db-0 a 4 "$owned" && pod db-1 a 4 "$owned"; } >running
    { cat running && pod db-2 "" 4 "$owned"; } | list | rm-load
    run -1 rm-grpcheck db.json
    has "$output" "2 of 3 fit"
    list <running | rm-load
    run -0 rm-grpcheck db.json
}
