#!/usr/bin/env bats
# kubectl resmatch, with a stand-in for kubectl. t/e2e runs it under the real one.
load ../lib/snapshots

# It serves the file `cluster`, and a file `fails` names the subcommand that fails after printing.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin tmp
    cat >bin/kubectl <<'END'
#!/bin/sh
(printf '[%s]' "$@" && echo) >>asked
cat >/dev/null
case $1 in
api-resources) RM_STATE=none rm-list kinds | tr , '\n' | grep -v ray.io && echo widgets.example.com ;;
get) cat cluster ;;
config) cat namespace ;;
esac
! grep -qsx "$1" fails
END
    chmod +x bin/kubectl
    export PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp RM_STATE=$PWD/state
    pod busy a 6 '.spec.containers[0].env = [{name: "KEY", value: "hunter2"}]' | snapshot >cluster
}

anywhere() {
    job "$@" 'del(.metadata.namespace)'
}

@test "snapshot lists the served kinds in all namespaces, and is slim and whole" {
    run -0 kubectl-resmatch snapshot -n shop --context 'my prod' --kubeconfig=/k
    same "$(field '[(.items | length), .metadata.resmatch.whole]')" '[4,true]'
    [[ $output != *hunter2* ]]
    same "$(cat asked)" "[api-resources][-o][name][--context][my prod][--kubeconfig][/k]
[get][$(rm-slim --kinds | tr , '\n' | grep -v ray.io | paste -sd ,)][-A][-o][json][--context][my prod][--kubeconfig][/k]"
}

@test "check takes manifests from stdin or files, judges them together, and leaves nothing" {
    run -0 kubectl-resmatch check < <(job one 1 8)
    { job one 1 8 && job two 1 8; } >'two jobs'
    run -1 kubectl-resmatch check 'two jobs'
    run -0 kubectl-resmatch check --eventually -o markdown -- 'two jobs'
    has "$output" '### resmatch: yes'
    run -2 kubectl-resmatch check </dev/null
    same "$(ls tmp)" ""
    [ ! -e state ]
}

@test "-n goes to the check in each spelling, and is the context's by default" {
    for flag in '-n shop' -nshop -n=shop '--namespace shop' --namespace=shop; do
        # shellcheck disable=SC2086 # it is one word or two
        run -0 kubectl-resmatch check $flag < <(anywhere web 1 1)
        same "$(field .group)" shop/web
    done
    run -1 grep shop asked
    run -0 kubectl-resmatch check < <(anywhere web 1 1)
    same "$(field .group)" default/web
    echo ml >namespace
    run -0 kubectl-resmatch check < <(anywhere web 1 1)
    same "$(field .group)" ml/web
}

@test "plan takes rm-plan's arguments, and leaves stdin for the requests of room" {
    run -0 kubectl-resmatch plan lose a --max-age 1m
    same "$(field .lost)" '["default/busy","kube-system/dns"]'
    run -0 kubectl-resmatch plan room -n shop < <(anywhere web 2 8)
    same "$(field '[.plan, .group, .status]')" '["room","shop/web","busy"]'
}

@test "nodes takes rm-list's options" {
    run -0 kubectl-resmatch nodes -A --sort-by -.free.cpu -l 'kubernetes.io/hostname in (a, b)'
    same "$(field '[.node, .free.cpu]')" '["b",8] ["a",2]'
}

@test "when kubectl fails, whatever it printed, there is no answer and no snapshot" {
    for step in api-resources get; do
        echo "$step" >fails
        for verb in snapshot check plan nodes; do
            run -3 --separate-stderr kubectl-resmatch "$verb" < <(job one 1 1)
            same "$output" ""
        done
    done
    same "$(ls tmp)" ""
}

@test "the kinds of a user's rows are listed, and read by them" {
    echo '{"kinds": [{"group": "example.com", "kind": "Widget", "roles": [{"name": "w", "count": "spec.size", "template": "spec.pod"}]}]}' >rows
    for flag in --kinds --config; do
        rm -f asked
        run -0 kubectl-resmatch nodes "$flag" rows
        has "$(cat asked)" widgets.example.com
    done
}

@test "help and bad usage ask no cluster" {
    run -0 kubectl-resmatch --help
    has "$output" 'snapshot|check|plan|nodes'
    run -0 kubectl-resmatch check --help
    has "$output" --candidates
    for words in '' bogus 'check --context' 'check --context=' 'nodes --cluster x' 'snapshot file'; do
        # shellcheck disable=SC2086 # several words
        run -2 kubectl-resmatch $words
    done
    [ ! -e asked ]
}

@test "completion offers verbs, each command's options, contexts and files" {
    offers() {
        kubectl_complete-resmatch "$@" | cut -f 1 | paste -sd ' '
    }
    same "$(offers '')" "snapshot check plan nodes :4"
    same "$(offers check --c)" "--config --copies --candidates --context :4"
    same "$(offers --context prod check -n shop -o j)" "json junit :4"
    same "$(offers check '')" ":0"
    same "$(offers plan dr)" "drain :4"
    same "$(offers nodes --so)" "--sort-by :4"
    printf '%s\n' prod test >namespace
    same "$(offers nodes --context p)" "prod :4"
}

@test "the kubectl that is first on PATH runs, and not one beside the plug-in" {
    mkdir installed
    cp "$(command -v kubectl-resmatch)" installed
    printf '#!/bin/sh\nexit 1\n' >installed/kubectl
    chmod +x installed/kubectl
    run -0 installed/kubectl-resmatch nodes
    same "$(field .node)" "a b"
}
