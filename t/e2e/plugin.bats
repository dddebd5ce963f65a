#!/usr/bin/env bats
# kubectl resmatch under the real kubectl, as an account that has only the shipped role.
load lab

# reader ARGUMENT...: the plug-in, with a kubeconfig whose current context has no rights.
reader() {
    kubectl resmatch "$@" --kubeconfig "$BATS_FILE_TMPDIR/reader.json" --context reader
}

make_reader() {
    [ ! -e "$BATS_FILE_TMPDIR/reader.json" ] || return 0
    kubectl apply -f "$SHARE/deploy/reader-role.yaml"
    kubectl create serviceaccount reader
    kubectl create serviceaccount nobody
    kubectl create clusterrolebinding resmatch-reader --clusterrole resmatch-reader --serviceaccount default:reader
    kubectl config view --raw -o json |
        jq --arg reader "$(kubectl create token reader)" --arg lab "$(kubectl create token nobody)" '
            .users = [{name: "lab", user: {token: $lab}}, {name: "reader", user: {token: $reader}}]
            | .contexts += [{name: "reader", context: {cluster: "lab", user: "reader", namespace: "kube-public"}}]' \
            >"$BATS_FILE_TMPDIR/reader.json"
    eventually kubectl auth can-i -q --as system:serviceaccount:default:reader -A list pods
}

one_runs() {
    make_reader >/dev/null
    job running 1 6 '.spec.template.spec.containers[0].env = [{name: "KEY", value: "hunter2"}]' | create
    start_pods job-name=running a
}

@test "snapshot has no environment, and makes the state that kubectl's own listing does" {
    one_runs
    reader snapshot >slim.json
    kubectl get "$(kubectl api-resources -o name | rm-slim --kinds -)" -A -o json >whole.json
    grep -q hunter2 whole.json
    run -1 grep hunter2 slim.json
    rm-load --now "$T0" -s whole --whole whole.json
    rm-load --now "$T0" -s slim slim.json
    diff <(rm-state dump -s whole) <(rm-state dump -s slim)
    same "$(rm-list -s slim | jq -r .group)" default/running
}

@test "check is the whole gate, before a chart is installed and after" {
    make_reader >/dev/null
    gate() {
        helm template prod "$BATS_TEST_DIRNAME/chart" "$@" | reader check -n default
    }
    run -0 gate
    run -1 gate --set replicas=5
    helm template prod "$BATS_TEST_DIRNAME/chart" | kubectl apply -f -
    start_pods '' a a b b
    run -0 gate
    has "$output" '"replaces"'
    run -1 gate --set replicas=5
    run -0 reader check < <(job small 1 0 'del(.metadata.namespace)')
    same "$(field .group)" kube-public/small
}

@test "plan tells whether a node can go, and what would make a request run" {
    one_runs
    run -0 reader plan drain a
    same "$(field '[.plan, .moves[].to]')" '["drain","b"]'
    kubectl create poddisruptionbudget keep --selector job-name=running --min-available 1
    run reader plan drain a
    kubectl delete poddisruptionbudget keep
    same "$status $(field '.blocked[].budget')" "1 default/keep"
    run -0 reader plan room < <(job wide 2 8)
    has "$(field '.options[].action')" add
}

@test "nodes shows what is free" {
    one_runs
    run -0 reader nodes -l 'kubernetes.io/hostname in (a,b)'
    same "$(field '[.node, .free.cpu]')" '["a",2] ["b",8]'
}

@test "an account without the role gets no answer, and the role may not write or read Secrets" {
    make_reader >/dev/null
    run -3 --separate-stderr kubectl resmatch snapshot --kubeconfig "$BATS_FILE_TMPDIR/reader.json"
    same "$output" ""
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" forbidden
    run -1 kubectl auth can-i --as system:serviceaccount:default:reader -A list secrets
    run -1 kubectl auth can-i --as system:serviceaccount:default:reader -A delete pods
}

@test "kubectl completes the plug-in's words" {
    run -0 --separate-stderr kubectl __complete resmatch ch
    same "$output" $'check\n:4'
    run -0 --separate-stderr kubectl __complete resmatch check --context ''
    same "$output" $'lab\n:4'
}
