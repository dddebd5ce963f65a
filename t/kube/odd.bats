#!/usr/bin/env bats
# One object that the API server accepts never stops a snapshot, or the binding of other pods.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube

OURS='.spec.schedulerName = "resmatch"'
IN_GANG='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
WRAPPER=workload.codeflare.dev/v1beta2

bound() {
    field .metadata.name
}

survives_restore() {
    rm-state check >/dev/null
    rm-state dump >dump.json
    RM_STATE=$RM_STATE.copy rm-state restore --force dump.json >/dev/null
    RM_STATE=$RM_STATE.copy rm-state dump | cmp - dump.json
}

# counted JQ WARNING: a running pod of 1 core, so changed, is warned of and keeps its room.
counted() {
    rm -f "$RM_STATE"
    run -0 --separate-stderr rm-reconcile < <({ node a 8 && pod odd a 1 "$1" && pod plain a 2; } | list)
    has "$stderr" "$2"
    has "$stderr" "(Pod default/odd)"
    same "$(free_cpu)" a=5
    survives_restore
}

@test "a running pod counts whatever its labels, times and quantities" {
    counted '.metadata.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "1h"' "expected an integer"
    counted '.spec.containers[0].resources |= (.requests.memory = "1" | .limits.memory = "1Ei")' 64Pi
    counted '.status.startTime = "1900-01-01T00:00:00Z"' "from 1970"
    counted '.status.startTime = "10000-01-01T09:59:59Z"' "to 9999"
    counted '.status.containerStatuses = [{name: "main", resources: {requests: {cpu: "-1"}}}]' '"-1"'
    counted '.spec.volumes = [{persistentVolumeClaim: {claimName: "a\u0000b"}}]' NUL
    counted '.status.containerStatuses = [{allocatedResources: {"a\u0000b": "1"}}]' NUL
}

@test "a running pod counts however long its lists and its names" {
    counted '.spec.containers += [range(1100) | {name: "c\(.)"}]' "1024 containers"
    counted '.spec.containers[0].resources.limits = ([range(600) | {"a.io/r\(.)": "1"}] | add)' "512 resource"
    counted '.metadata.annotations["scheduling.k8s.io/group-name"] = "é" * 300' "400 bytes"
    counted "$(owned_by batch/v1 Job j)"' | .metadata.ownerReferences[0].name = "j" * 999' "400 bytes"
}

@test "long names that differ only at their ends stay apart, and the same in each snapshot" {
    local gang='.metadata.annotations["scheduling.k8s.io/group-name"] = "g" * 500 + .metadata.name'
    { node a 8 && pod p a 1 "$gang" && pod q a 1 "$gang" && pod r "$(printf 'n%.0s' {1..500})" 1; } | list >s.json
    at 0 rm-reconcile s.json
    run -0 --separate-stderr at 9000 rm-reconcile s.json
    same "$(field 'select(.event == "purged" or .event == "adopted")')" ""
    same "$(rm-list | jq '.group | length' | paste -sd ' ')" "400 400"
}

@test "any number of pods that ask for too much fill their node, and free it again" {
    {
        node a 8
        pod huge a 1 '.spec.containers[0].resources.requests.cpu = "1e100"' |
            gojq -c 'range(300) as $i | .metadata.name += "\($i)"'
    } | list >s.json
    run -0 --separate-stderr rm-load s.json
    has "$stderr" "and 200 more objects"
    run -0 rm-match -o bindings < <(
        pod huge a 0 | gojq -c 'range(299) as $i | .metadata |= (.name += "\($i)" | .uid = "new")' | list
    )
    same "$(free_cpu)" a=0
    survives_restore
}

@test "of more resource names than the index holds, the rarest are left out" {
    local many='.status.allocatable += ([range(400) as $i | {"a.io/\(.metadata.name)\($i)": "1"}] | add)
                | .status.allocatable["z.io/shared"] = "1"'
    node a 8 "$many" | rm-load
    run -0 --separate-stderr rm-load <(node b 8 "$many"' | .status.allocatable["z.io/gpu"] = "1"')
    has "$stderr" "limit of 512 resource names"
    request g 1 1 '.roles[0].resources += {"z.io/shared": 1, "z.io/gpu": 1, memory: 1}' | rm-match
    run -1 rm-grpcheck <(request h 1 1 '.roles[0].resources["a.io/b99"] = 1')
    survives_restore
}

@test "odd facts are clamped or passed over" {
    run -0 --separate-stderr rm-load < <({
        node a 8
        object v1 LimitRange l '{limits: [{type: "Container", min: {cpu: "-1"}, max: {memory: "7Ei"},
                                           defaultRequest: {cpu: "3", memory: "1"}}]}'
        object scheduling.volcano.sh/v1beta1 PodGroup g '{minMember: -1}'
        object example.com/v1 Status s {}
    } | list)
    has "$stderr" "(PodGroup default/g)"
    same "$(pod p "" 0 'del(.metadata.uid, .spec.containers[0].resources)' | copies)" 2
    survives_restore
}

@test "a workload that cannot be read keeps its group, until it ends" {
    load_nodes 8
    object $WRAPPER AppWrapper w "{components: [{template: $(job j 1 2)}]}" >w.json
    at 0 rm-match w.json
    { node a 8 && pod other a 1 && gojq -c '.spec = "anything"' w.json; } >s.json
    list <s.json | at 9000 rm-reconcile
    same "$(free_cpu)" a=5
    gojq -c 'if .spec == "anything" then .status.phase = "Succeeded" end' s.json | list | at 9060 rm-reconcile
    same "$(free_cpu)" a=7
}

# deep LEVELS INDENT: the JSON on stdin, with "HERE" nested that deep, on indented lines.
deep() {
    awk -v levels="$1" -v indent="$2" '
        function bracket(text) { printf "\n%" indent "s%s", "", text }
        !match($0, /"HERE"/) { print; next }
        {
            printf "%s", substr($0, 1, RSTART - 1)
            for (i = 0; i < levels; i++) bracket("[")
            for (i = 0; i < levels; i++) bracket("]")
            print substr($0, RSTART + RLENGTH)
        }'
}

@test "an object may nest as deep as the server allows, however large indentation makes it" {
    load_nodes 8
    object $WRAPPER AppWrapper w "{components: [{template: $(job j 1 2 '.extra = "HERE"')}]}" >w.json
    { cat w.json && pod p a 1 '.metadata.managedFields = [{fieldsV1: "HERE"}]' && pod q a 2; } |
        list | sed 's/"HERE"/\n&/g' >s.json
    for size in '200 1' '9990 4000'; do
        # shellcheck disable=SC2086 # two arguments
        run -0 --separate-stderr rm-reconcile < <(deep $size <s.json)
        has "$stderr" "nesting is deeper than the limit (AppWrapper default/w)"
        same "$(free_cpu)" a=5
    done
    run -0 rm-match -o bindings < <(deep 200 1 <s.json)
    run -0 --separate-stderr rm-load < <(deep 200 1 <s.json | sed '1s/"apiVersion":/apiVersion: /')
    has "$stderr" "(Pod default/p)"
    run -2 rm-load < <(deep 20000 1 <s.json)
    has "$output" nesting
    run -2 rm-load < <(deep 200 1 <s.json | sed '150s/\[/{/')
    run -2 rm-grpcheck < <(deep 200 1 <w.json)
}

@test "kubectl's YAML may have << as a plain key, and a NUL in another" {
    load_nodes 8
    run -0 --separate-stderr rm-load <<'YAML'
apiVersion: v1
kind: Pod
metadata: {name: p}
spec:
  containers: [{name: c, resources: {requests: {cpu: 3}}}]
  nodeName: a
  volumes:
  - flexVolume:
      options:
        <<: "1"
        "a\0b": "2"
YAML
    same "$(free_cpu)" a=5
}

# unbound JQ MESSAGE: a waiting pod, so changed, is refused, and another is bound.
unbound() {
    run -1 --separate-stderr rm-match -o bindings --dry-run < <(
        { pod odd "" 1 "$OURS | $1" && pod plain "" 1 "$OURS"; } | list
    )
    has "$stderr" "denied: "
    has "$stderr" "$2"
    same "$(bound)" plain
}

@test "a waiting pod that cannot be read is refused alone" {
    load_nodes 8
    unbound "$IN_GANG"' | .metadata.labels["fluence.group-size"] = "two"' "expected an integer"
    unbound "$IN_GANG"' | .metadata.annotations["yunikorn.apache.org/task-groups"] = "["' "JSON array"
    unbound '.metadata.annotations["resmatch/after"] = "[1"' "expected JSON"
    unbound '.metadata.annotations["resmatch/children"] = "{\"roles\":7}"' "resmatch/children"
    unbound '.metadata.annotations["resmatch/parent"] = "p" * 500' "400 bytes"
    unbound '.metadata.annotations += {"kueue.x-k8s.io/podset-required-topology": "a",
                                       "kueue.x-k8s.io/podset-preferred-topology": "b"}' "cannot stand"
    unbound '.spec.tolerations = [range(1100) | {key: "k\(.)"}]' "1024 entries"
}

@test "a waiting pod whose odd part changes no placement is bound" {
    load_nodes 8
    run -0 --separate-stderr rm-match -o bindings < <({
        pod p "" 1 "$OURS"' | .metadata.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "1h"'
        pod q "" 1 "$OURS"' | .spec.containers[0].resources.limits.cpu = "1E"'
        pod r "" 1 "$OURS"' | .metadata.annotations = {"resmatch/runtime": "soon", "resmatch/user": ("u" * 500)}'
        job big 2147483647 1 && job_pod big s "" 1 "$OURS"
    } | list)
    same "$(bound | tr ' ' '\n' | sort | paste -sd ' ')" "p q r s"
    survives_restore
}

@test "an unreadable pod holds back only the pods that need it" {
    load_nodes 8
    local odd='.metadata.annotations["resmatch/after"] = "[1"'
    run -1 --separate-stderr rm-match -o bindings < <({
        job_pod j j0 "" 1 "$OURS | $odd" && job_pod j j1 "" 1 "$OURS"
        pod g0 "" 1 "$OURS | $IN_GANG | $odd" && pod g1 "" 1 "$OURS | $IN_GANG"
        job k 1 1 "$odd" && job_pod k k0 "" 1 "$OURS"
    } | list)
    same "$(bound)" j1
    has "$stderr" "default/g: busy"
    has "$stderr" "default/k0: denied"
}

@test "what the server would refuse is still an error, and so is an odd manifest" {
    load_nodes 8
    for damage in '.spec.containers[0].resources.requests.cpu = ("-1", "lots")' '.spec.containers = 7' \
        '.status.startTime = "yesterday"' '.metadata.name = "a\u0000"' '.metadata.labels["a\u0000"] = "b"'; do
        while read -r damaged; do
            run -2 rm-load <<<"$damaged"
        done < <(pod p a 1 "$damage")
    done
    run -2 rm-match -o bindings < <(pod p "" 1 "$OURS"' | .spec.tolerations = [{operator: "Maybe"}]')
    run -2 rm-grpcheck < <(pod p "" 1 '.metadata.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "1h"')
    run -2 rm-grpcheck < <(pod p "" 1e100)
}

@test "an odd pod in a file of its own, beside a list, stops nothing and purges nothing" {
    { node a 8; job_pod j j-0 a 3; } | list | at 0 rm-reconcile
    pod typo a 1 '.metadata.labels["kueue.x-k8s.io/max-exec-time-seconds"] = "1h"' >pod.json
    run -0 at 9000 rm-reconcile <(node a 8 | list) pod.json
    has "$output" max-exec-time-seconds
    same "$(rm-list | jq -r .group) $(free_cpu)" "default/j a=4"
    at 9060 rm-reconcile <({ node a 8; pod web a 2; } | list) pod.json
    same "$(rm-list | jq -r .group) $(free_cpu)" "default/j a=2"
    run -2 at 9000 rm-reconcile <(node a 8; cat pod.json)
    run -2 at 9000 rm-reconcile <(node a 8 | list) pod.json <(pod other a 1)
}
