#!/usr/bin/env bats
# rm-slim: nothing that is not read gets out, and nothing that is read gets lost.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/snapshots
load ../lib/kube

# state_of FILE...: all that a state makes of them.
state_of() {
    rm -f made*
    at 0 rm-load -s made "$@" 2>/dev/null
    # Of such a template a state has more than is read, so its answers are compared instead.
    rm-state dump -s made | grep -v '"WorkflowTemplate"'
}

# alike FILE...: their slim snapshot, and that slimmed again, make the same state.
alike() {
    at 0 rm-slim "$@" >slim.json
    state_of "$@" >whole.dump
    diff whole.dump <(state_of slim.json)
    diff whole.dump <(at 0 rm-slim slim.json | state_of)
}

@test "a marker in every string that is not read is nowhere in the output" {
    cp "$BATS_TEST_DIRNAME/marked.yaml" .
    gojq -c --yaml-input . marked.yaml >marked.json
    for file in marked.yaml marked.json; do
        alike "$file"
        run -1 grep -o '.\{0,80\}MARK' slim.json
        same "$(jq '.items | length' slim.json)" 20
    done
    has "$(cat whole.dump)" '"name":"ml/spark"'
    same "$(jq -c '.items[] | select(.kind == "Secret")' slim.json)" \
        '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"key","namespace":"ml"}}'
    for file in marked.json slim.json; do
        at 0 rm-match -s made -o bindings --dry-run "$file" >"$file.bound"
    done
    has "$(cat slim.json.bound)" '"name":"waits"'
    diff {marked,slim}.json.bound
    object argoproj.io/v1alpha1 Workflow w '{entrypoint: "make", workflowTemplateRef: {name: "flow"}}' >flow.json
    sed -i 's/"default"/"ml"/' flow.json
    run -0 at 0 rm-grpcheck --whole --cluster slim.json flow.json
    same "$output" "$(at 0 rm-grpcheck --whole --cluster marked.json flow.json)"
    has "$output" '"cpu":3'
}

@test "any string of kubectl's pods that can change and leave the state as it is, is left out" {
    rm-gen cluster --nodes 1 --pods 1 --full-pods >pod.json
    at 0 rm-slim pod.json >slim.json
    state_of slim.json >want
    # These are read, though no change to them alone shows in a state of one pod.
    known='^(kind|apiVersion|uid|name|schedulerName|startedAt|startTime|phase|type)$'
    paths=$(jq -c --arg known "$known" '.items[1] | paths(strings) | select(.[-1] | test($known) | not)' slim.json)
    has "$paths" '"requests","cpu"'
    for path in $paths; do
        gojq -c --argjson path "$path" '.items[1] |= setpath($path; "7")' slim.json >changed.json
        run ! cmp -s want <(state_of changed.json)
    done
    run -1 grep -E 'image|env|args|Probe|managedFields|podIP|mountPath|serviceAccount|annotations' slim.json
}

@test "the pods of a real listing take at most a tenth of the room" {
    rm-gen cluster --nodes 10 --pods 300 --full-pods >whole.json
    alike whole.json
    (($(wc -c <slim.json) * 10 <= $(wc -c <whole.json)))
}

@test "a template's digest tells an unchanged workload from one with a new image" {
    web() {
        deployment web 2 8 ".spec.template.spec.containers[0].image = \"$1\""
    }
    { web web:1 && for name in a b; do pod "web-$name" "$name" 8 "$(owned_by apps/v1 Deployment web)"; done; } |
        snapshot | rm-slim | rm-slim >slim.json
    run -0 rm-grpcheck --cluster slim.json < <(web web:1)
    run -1 rm-grpcheck --cluster slim.json < <(web web:2)
    has "$(field '.reasons[].code')" rollout
}

@test "YAML's spellings of numbers and booleans mean what they meant" {
    cat >node.yaml <<'END'
apiVersion: v1
kind: Node
metadata: {name: 007, labels: {version: 1.10, rack: 010, ssd: yes}}
spec: {unschedulable: yes}
status: {allocatable: {cpu: 0x10, memory: 1e9, pods: 110}}
END
    alike node.yaml
    has "$(rm-list nodes --cluster slim.json)" '"rack":"010","ssd":"yes","version":"1.10"'
}

# doubts FILE...: what a reconcile and a check make of them, beside a group that they lack.
doubts() {
    rm -f "$RM_STATE"*
    job_pod old p b 1 '.metadata.namespace = "zoo"' | snapshot | at 0 rm-load >/dev/null
    local status=0
    at 900 rm-reconcile "$@" 2>/dev/null || status=$?
    echo "exit $status"
    job probe 1 1 | at 900 rm-grpcheck "${@/#/--cluster=}" 2>/dev/null | jq -c '[.status, .unchecked]'
}

# same_doubts SIGN FILE...
same_doubts() {
    at 900 rm-slim "${@:2}" >slim.json
    at 900 rm-slim slim.json >again.json
    want=$(doubts "${@:2}")
    has "$want" "$1"
    same "$(doubts slim.json)" "$want"
    same "$(doubts again.json)" "$want"
}

idle_pods() {
    pod idle a 0 ".metadata = {name: \"$1-\\(range($2))\", namespace: \"kube-system\"}"
}

@test "whole pages stay doubtful, and two lists that add up to a page do not become so" {
    { two_nodes && idle_pods x 500; } | list >page.json
    idle_pods y 3 | list >few.json
    same_doubts '"reason":"pages"' page.json
    same_doubts '"reason":"pages"' page.json few.json
    { two_nodes && idle_pods x 497; } | list >most.json
    same_doubts purged most.json few.json
}

@test "one namespace, one object, a loose pod, a page and an empty file stay doubtful" {
    { two_nodes && pod p a 1; } | list >one.json
    pod q a 1 '.metadata.namespace = "shop"' | list >other.json
    same_doubts 'without -A' one.json other.json
    { two_nodes && pod p a 1 && object v1 Event e {} '.metadata.namespace = "shop"'; } | list >spans.json
    same_doubts '["fits",null]' spans.json
    snapshot </dev/null >all.json
    pod loose a 1 >loose.json
    same_doubts '"reason":"partial"' all.json loose.json
    { two_nodes && system_pod; } >stream.json
    same_doubts 'exit 2' stream.json
    gojq -c '.metadata.continue = "MARK"' all.json >page.json
    same_doubts 'did not finish' page.json
    touch empty.json
    same_doubts 'exit 2' all.json empty.json
}

@test "a dump speaks only for its namespaces, and for those with no pods" {
    mkdir -p dump/kube-system dump/zoo
    two_nodes | list | gojq -c '.kind = "NodeList"' >dump/nodes.json
    system_pod | list | gojq -c '.kind = "PodList"' >dump/kube-system/pods.json
    echo MARK >dump/kube-system/logs.txt
    same_doubts 'only some namespaces' dump
    echo '{"kind": "PodList", "apiVersion": "v1", "items": []}' >dump/zoo/pods.json
    same_doubts purged dump
}

@test "--whole is recorded, and speaks for no other input" {
    { two_nodes && idle_pods x 500; } | list >page.json
    at 900 rm-slim --whole page.json | at 900 rm-slim >slim.json
    has "$(doubts slim.json)" purged
    idle_pods y 500 | list >more.json
    has "$(doubts slim.json more.json)" '"reason":"pages"'
}

@test "--max-age goes by the time of the snapshot, not by that of its copy" {
    snapshot </dev/null >whole.json
    job one 1 1 >job.json
    touch -d '2 hours ago' whole.json
    rm-slim whole.json | rm-slim | gzip >slim.json.gz
    for file in whole.json slim.json.gz; do
        run -3 rm-grpcheck --cluster "$file" --max-age 1h job.json
        has "$output" 'more than --max-age'
        run -0 rm-grpcheck --cluster "$file" --max-age 3h job.json
    done
    rm-slim --as-of "$T0" whole.json >slim.json
    touch -d @1000 slim.json
    run -0 at 60 rm-grpcheck --cluster - --max-age 60 job.json <slim.json
    run -3 at 61 rm-grpcheck --cluster slim.json --max-age 60 job.json
    at 30 rm-reconcile slim.json
    run -0 at 60 rm-grpcheck --max-age 60 job.json
    run -3 at 61 rm-grpcheck --max-age 60 job.json
    for cluster in --cluster=slim.json --state="$RM_STATE"; do
        run -0 at 60 rm-plan lose b "$cluster" --max-age 60
        run -3 at 61 rm-plan lose b "$cluster" --max-age 60
    done
}

@test "an old slim snapshot purges nothing that is newer" {
    snapshot </dev/null | at 0 rm-slim --whole >old.json
    job_pod new p a 1 | snapshot | at 1000 rm-reconcile
    run -0 at 2000 rm-reconcile old.json
    same "$(events)" skipped:older
}

@test "an unknown kind stays undecided, and an operator's object is no manifest" {
    { object example.com/v1 Widget w '{pod: t(1)}' && object example.com/v1 Note n '{text: "x"}'; } | list | rm-slim >slim.json
    load_nodes 8
    run -4 rm-grpcheck slim.json
    same "$(field .unchecked)" '["kind example.com/Widget"]'
    run -4 rm-grpcheck <(object kubeflow.org/v1 PyTorchJob t '{pytorchReplicaSpecs: {Master: {template: t(1)}}}' | rm-slim)
    has "$(field '.unchecked[]')" 'manifest: '
}

@test "a user's row decides what stays, and one that rm-slim lacked is told of" {
    echo '{"kinds": [{"group": "example.com", "kind": "Widget", "roles": [{"name": "w", "count": "spec.size", "template": "spec.pod"}]}]}' >rows
    object example.com/v1 Widget w '{size: 3, pod: t(1), token: "MARK"}' | snapshot >whole.json
    for flag in --rows --config; do
        at 0 rm-slim "$flag" rows whole.json >slim.json
        diff <(state_of --kinds rows whole.json) <(state_of --kinds rows slim.json)
        run -1 grep MARK slim.json
    done
    run -0 rm-load --kinds rows <(rm-slim whole.json)
    has "$output" 'rm-slim did not have this row of Widget'
}

@test "--kinds is the list of rm-list kinds, and - narrows it" {
    same "$(rm-slim --kinds)" "$(rm-list kinds)"
    served=$(rm-slim --kinds | tr , '\n' | grep -v ray.io)
    same "$(rm-slim --kinds - <<<"$served")" "$(paste -sd , <<<"$served")"
}

@test "bad input is refused, and what was written before is no snapshot" {
    run -2 rm-slim </dev/null
    run -2 rm-slim <(flux_nodes h0 0)
    has "$output" 'not a Kubernetes object'
    run -2 rm-slim <(pod p a lots)
    has "$output" 'spec.containers[0].resources.requests.cpu'
    idle_pods x 900 | list | head -c -99 >cut.json
    run -2 --separate-stderr rm-slim cut.json
    has "$output" '"name":"x-1"'
    run -2 rm-load <<<"$output"
    run -2 rm-load <(node a 8 | rm-slim | gojq '.metadata.resmatch.slim = 2')
    has "$output" 'newer rm-slim'
}

@test "--cluster takes a state's dump, with its holds and its age" {
    snapshot </dev/null | at 0 rm-reconcile
    job held 2 6 | at 0 rm-match
    rm-state dump | gzip >dump.gz
    job next 1 4 >job.json
    run -1 at 60 rm-grpcheck job.json
    want=$output
    export RM_STATE=$PWD/none
    run -1 at 60 rm-grpcheck --cluster - --max-age 60 job.json <dump.gz
    same "$output" "$want"
    run -3 at 61 rm-grpcheck --cluster dump.gz --max-age 60 job.json
    same "$(rm-list --cluster dump.gz | jq -r .group)" default/held
    echo '{"queues": {"windom": {}}}' >config.json
    has "$(rm-list queues --cluster dump.gz --config config.json)" windom
    run -2 rm-grpcheck --cluster <(zcat dump.gz | head -n -1) job.json
    has "$output" 'cut short'
    run -2 rm-grpcheck --cluster <(node c 8) --cluster dump.gz job.json
    has "$output" 'does not merge'
    [ ! -e none ]
}
