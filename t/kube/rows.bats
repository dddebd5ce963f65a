#!/usr/bin/env bats
# Kinds as data: the rows that users write, and the kinds that have none.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube

# database NAME INSTANCES CORES [JQ]
database() {
    object example.com/v1 Database "$1" "{instances: $2, resources: {requests: {cpu: $3}}}" "${4:-.}"
}

ROW='{group: example.com, kind: Database, roles: [{name: db, count: spec.instances, resources: spec.resources}]}'

@test "an unknown kind that speaks of pods is undecided, and any other is passed over" {
    load_nodes 8
    local spec
    for spec in '{template: t(1)}' '{a: [{b: {limits: {cpu: 1}}}]}' '{containers: [{image: "x"}]}' \
        '{podTemplate: {}}' '{steps: [{image: "x"}]}'; do
        run -4 rm-grpcheck < <(object example.com/v1 Thing t "$spec")
        same "$(field '.group, .status, .unchecked[]')" "default/t undecided kind example.com/Thing"
    done
    has "$(field .message)" "--kinds"
    run -4 rm-match --together < <(job j 1 1 && database d 1 1)
    same "$(free_cpu)" a=8
    run -0 rm-grpcheck --assume kind < <(database d 1 100)
    run -0 rm-grpcheck < <(job j 1 1 && object example.com/v1 Thing t '{size: 3}' '.metadata.labels.limits = "none"')
    same "$(field .group)" default/j
}

@test "kinds that hold such words and make no pods are passed over" {
    load_nodes 8
    run -0 rm-grpcheck < <(
        object apiextensions.k8s.io/v1 CustomResourceDefinition c '{schema: {containers: {}, limits: {}}}'
        object autoscaling.k8s.io/v1 VerticalPodAutoscaler v '{resourcePolicy: {limits: {}}}'
        object karpenter.sh/v1 NodePool n '{limits: {cpu: 1000}}'
        object monitoring.coreos.com/v1 ServiceMonitor s '{limits: {}}'
        object v1 ConfigMap m '{}' '.data.limits = "none"'
        object v1 PodTemplate p '{}' '.template = t(100)'
        object argoproj.io/v1alpha1 WorkflowTemplate w '{templates: [{name: "a", container: {image: "x"}}]}'
        job j 1 1
    )
    same "$(field .group)" default/j
}

@test "a row gives a role's count and its bare fields" {
    { node a 8 '.metadata.labels.disk = "ssd" | .spec.taints = [{key: "db", effect: "NoSchedule"}]' && node b 8; } | list | rm-load
    cat >kinds.yaml <<'ROWS'
kinds:
- apiVersion: example.com/v1
  kind: Database
  label: example.com/db
  roles:
  - {name: db, count: spec.instances, times: "metadata.annotations[example.com/shards]", resources: spec.resources,
     nodeSelector: spec.on, tolerations: spec.bear, affinity: spec.affinity, claims: [spec.disk], statefulSet: "{name}-{role}"}
  - {name: proxy, when: spec.proxy, count: 2, template: spec.proxy.pod}
ROWS
    same "$(database d 3 2 | asked --kinds kinds.yaml)" "db=3x2"
    same "$(database d 1 2 '.metadata.annotations["example.com/shards"] = "2" | .spec.proxy.pod = t(1)' |
        asked --kinds kinds.yaml)" "db=2x2 proxy=2x1"
    run -1 rm-grpcheck --kinds kinds.yaml < <(database d 3 2 '.spec.on.disk = "ssd"')
    run -0 rm-grpcheck --kinds kinds.yaml < <(database d 3 2 '.spec += {on: {disk: "ssd"}, bear: [{operator: "Exists"}]}')
    same "$(field '.placement[].node')" a
    run -1 rm-grpcheck --kinds kinds.yaml < <(database d 2 1 '.spec.affinity.podAntiAffinity
        .requiredDuringSchedulingIgnoredDuringExecution = [{topologyKey: "kubernetes.io/hostname",
            labelSelector: {matchLabels: {"example.com/db": "d"}}}]')
    run -4 rm-grpcheck --kinds kinds.yaml < <(database d 1 1 '.spec.disk.resources.requests.storage = "1Gi"')
    has "$(field '.unchecked[]')" "volume default/data-d-db-0"
    run -4 rm-grpcheck --kinds kinds.yaml < <(database d 1 1 '.apiVersion = "example.com/v2"')
    run -2 rm-grpcheck --kinds kinds.yaml < <(database d 1 '"lots"')
    has "$(field .error)" "spec.resources.requests.cpu"
}

@test "a row can be a role for each element of a list or a map" {
    load_nodes 64
    echo '{group: example.com, kind: Search, roles: [{each: spec.pools, nameFrom: "@.name", count: "@.size",
        default: 2, template: "@.pod", resources: spec.resources}]}' >kinds.yaml
    same "$(object example.com/v1 Search s '{resources: {limits: {cpu: 3}},
        pools: [{name: "hot", size: 4, pod: t(1)}, {name: "cold"}]}' | asked --kinds kinds.yaml)" "hot=4x1 cold=2x3"
    same "$(object example.com/v1 Search s '{pools: {warm: {pod: t(5)}}}' | asked --kinds kinds.yaml)" "warm=2x5"
}

@test "the configuration keeps rows, a file prevails over it, and both over the shipped ones" {
    load_nodes 8
    rm-load --config - <<<"kinds: [$ROW, {group: monitoring.coreos.com, kind: Prometheus, pods: false}]"
    object monitoring.coreos.com/v1 Prometheus p '{resources: {requests: {cpu: 100}}, small: {requests: {cpu: 1}}}' >p.json
    same "$({ database d 3 2 && cat p.json; } | asked)" "db=3x2"
    printf '%s\n' '- {group: example.com, kind: Database, pods: false}' \
        '- {group: monitoring.coreos.com, kind: Prometheus, roles: [{resources: spec.small}]}' >kinds.yaml
    same "$({ database d 3 2 && cat p.json; } | asked --kinds kinds.yaml)" "main=1x1"
    has "$(rm-list kinds)" databases.example.com
    rm-state dump >dump.json
    rm-state restore --force dump.json
    same "$(database d 3 2 | asked)" "db=3x2"
    node a 4 | list >cluster.json
    run -1 rm-grpcheck --cluster cluster.json --config <(echo "kinds: [$ROW]") < <(database d 3 2)
}

@test "the pods of a user's kind are its own, directly or through a StatefulSet" {
    load_nodes 8
    rm-load --config - <<<"kinds: [$ROW]"
    rm-match --now "$T0" < <(database d 3 2)
    {
        node a 8
        pod dns a 0 '.metadata.namespace = "kube-system"'
        database d 3 2
        object apps/v1 StatefulSet inner '{replicas: 1, template: t(2)}' "$(owned_by example.com/v1 Database d)"
        pod one a 2 "$(owned_by example.com/v1 Database d)"
        pod two a 2 "$(owned_by apps/v1 StatefulSet inner)"
    } | list | rm-reconcile --now $((T0 + 9000))
    same "$(free_cpu)" a=2
    run -0 rm-grpcheck < <(database d 4 2)
    same "$(field .replaces)" default/d
    rm-state check
}

@test "a faulty row is refused with its place" {
    load_nodes 8
    refused() {
        echo "$1" >kinds.yaml
        run -2 rm-grpcheck --kinds kinds.yaml < <(job j 1 1)
        has "$output" "kinds.yaml:1: $2"
        run -2 rm-load --config <(echo "kinds: [$1]")
        has "$output" "kinds[0].$2"
    }
    refused '{group: apps, kind: Deployment, pods: false}' "group: expected the group of a custom resource"
    refused '{group: a.b, kind: K}' "roles: expected at least one role"
    refused '{group: a.b, kind: K, roles: [{count: spec..n}]}' "roles[0].count: expected a path"
    refused '{group: a.b, kind: K, roles: [{count: "@.n"}]}' "roles[0].count: a path can begin with @ only"
    refused '{group: a.b, kind: K, roles: [{replicas: spec.n}]}' "roles[0].replicas"
}
