#!/usr/bin/env bats
# Through real kubectl pipes, against a real API server whose controllers make the pods.
load lab

# submit MANIFEST: places a Job of one pod, creates it, and runs its pod where it was planned.
submit() {
    local record
    record=$(rm-match <<<"$1")
    create <<<"$1"
    start_pods "job-name=$(jq -r .metadata.name <<<"$1")" "$(jq -r '.placement[0].node' <<<"$record")"
}

bind_waiting_gangs() {
    reconcile >/dev/null
    kubectl get pods,podgroups -A -o json | rm-match --max-age 2m -o bindings >b.json || [ $? -eq 1 ]
    [ ! -s b.json ] || kubectl create -f b.json >/dev/null
}

is_complete() {
    kubectl get job "$1" -o json | jq -e 'any(.status.conditions[]?; .type == "Complete")' >/dev/null
}

@test "a Job that was deleted and never cancelled is purged by name, and the next one fits" {
    kubectl get nodes,pods,jobs -A -o json | rm-load
    submit "$(job one 1 8)"
    submit "$(job two 1 8)"
    run -0 reconcile
    same "$output" ""
    run -1 rm-match <(job three 1 8)
    same "$(field .status)" busy

    kubectl delete job one
    kubectl delete pods -l job-name=one --grace-period=0 --force
    eventually has_pods 0 job-name=one
    run -0 reconcile
    same "$(field '[.event, .group, .reason]')" '["purged","default/one","gone"]'
    run -0 rm-list
    same "$(field .group)" default/two
    run -0 rm-match <(job three 1 8)
}

@test "a lost state is rebuilt by one snapshot, under the same names" {
    kubectl get nodes -o json | rm-load
    gang ring 3 3 | rm-match
    gang ring 3 3 | create
    start_pods job-name=ring a a b
    reconcile
    same "$(free_cpu)" "a=2 b=5"

    rm "$RM_STATE"*
    run -0 reconcile
    same "$(field '[.event, .group]')" '["adopted","default/ring"]'
    same "$(free_cpu)" "a=2 b=5"
    run -0 rm-cancel default/ring
    same "$(field '[.event, .still_running]')" '["cancelled",3]'
}

@test "another scheduler's pod, a finished pod and our own moved pod each count once" {
    kubectl get nodes -o json | rm-load
    run -0 rm-match <(job ours 1 4)
    same "$(field '.placement[0].node')" a
    { pod theirs a 1500m; pod over a 3; job ours 1 4; } | create
    set_phase theirs Running
    set_phase over Succeeded
    start_pods job-name=ours b

    run -0 reconcile
    same "$(field '[.event, .group]')" '["moved","default/ours"]'
    same "$(free_cpu)" "a=6.5 b=4"
}

@test "the manual's line applies suggested_deadline, which then stays as it is" {
    local manifest began name
    manifest=$(job slow 1 1 '.spec.activeDeadlineSeconds = 600')
    kubectl get nodes -o json | rm-load
    rm-match <<<"$manifest"
    create <<<"$manifest"
    eventually has_pods 1 job-name=slow
    eventually bash -c 'kubectl get job slow -o json | jq -e .status.startTime'
    began=$(kubectl get job slow -o json | jq '.status.startTime | fromdate')
    name=$(pods_of job-name=slow)
    bind_pod "$name" a
    set_phase "$name" Running $((began + 400))

    run -0 --separate-stderr reconcile --now $((began + 410))
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" "start-up used 400 s of the 600 s deadline"
    "$SHARE/examples/extend-deadlines"
    same "$(kubectl get job slow -o jsonpath='{.spec.activeDeadlineSeconds}')" 1000

    reconcile --now $((began + 420))
    run -0 --separate-stderr rm-list
    same "$(field '[.waited, .suggested_deadline, .end]')" "[400,1000,$((began + 1000))]"
    run -0 --separate-stderr "$SHARE/examples/extend-deadlines"
    same "$output" ""
}

@test "the cron pipeline binds whole gangs, and purges them once they finish" {
    local name
    gang first 4 3 | create
    eventually has_pods 4 job-name=first
    bind_waiting_gangs
    same "$(nodes_of job-name=first)" "a a b b"

    # Two of these three would fit.
    gang second 3 2 | create
    eventually has_pods 3 job-name=second
    bind_waiting_gangs
    same "$(nodes_of job-name=second)" "- - -"
    same "$(free_cpu)" "a=2 b=2"

    for name in $(pods_of job-name=first); do
        set_phase "$name" Succeeded
    done
    eventually is_complete first
    run -0 reconcile
    same "$(field '[.event, .group, .reason, .outcome]')" \
        '["purged","default/first","finished","completed"]'
    bind_waiting_gangs
    same "$(nodes_of job-name=second)" "a a a"
}

@test "a gang that a dead run left half bound is finished, and no pod moves" {
    local name
    gang half 4 2 | create
    eventually has_pods 4 job-name=half
    for name in $(pods_of job-name=half | head -n 2); do
        bind_pod "$name" b
    done
    bind_waiting_gangs
    same "$(jq -s length b.json)" 2
    same "$(nodes_of job-name=half)" "a a b b"
}

@test "kubectl's YAML and its cluster-info dump, as a stream or a folder, give the same cluster" {
    local form
    job dumped 2 3 | create
    start_pods job-name=dumped a b
    kubectl get nodes,pods,jobs -A -o yaml >list.yaml
    # With no kubelet there are no logs to fetch; the dump says so between its markers.
    kubectl cluster-info dump -A >dump.txt
    kubectl cluster-info dump -A --output-directory json
    kubectl cluster-info dump -A --output-directory yaml -o yaml
    grep -q '==== START logs' dump.txt
    for form in list.yaml dump.txt json yaml; do
        rm -f "$RM_STATE"*
        run -0 --separate-stderr rm-reconcile "$form"
        same "$(field '[.event, .group]')" '["adopted","default/dumped"]'
        same "$(free_cpu)" "a=5 b=5"
    done
    kubectl cluster-info dump --output-directory partial
    for form in dump.txt json yaml; do
        run -0 rm-grpcheck --cluster "$form" <(job next 1 1)
    done
    run -4 rm-grpcheck --cluster partial <(job next 1 1)
    run -4 rm-grpcheck --cluster <(kubectl cluster-info dump) <(job next 1 1)
}

@test "what kubectl prints when it is refused, or asked for one page, purges nothing" {
    job kept 2 1 | create
    start_pods job-name=kept a b
    reconcile
    run -2 bash -c 'kubectl --as nobody get nodes,pods,jobs -A -o json | rm-reconcile'
    run -2 bash -c 'kubectl get --raw "/api/v1/pods?limit=1" | rm-reconcile'
    has "$output" "page"
    run -2 bash -c 'kubectl get nodes,pods -A | rm-reconcile'
    same "$(free_cpu)" "a=7 b=7"
}

@test "a chart rendered by helm is judged as its own replacement" {
    local chart=$BATS_TEST_DIRNAME/chart
    helm template "$chart" | kubectl create -f -
    eventually has_pods 4 app=web
    local name nodes=(a a b b)
    for name in $(pods_of app=web); do
        bind_pod "$name" "${nodes[0]}"
        nodes=("${nodes[@]:1}")
    done
    kubectl get nodes,pods,deployments -A -o json | gzip >prod.json.gz

    run -0 rm-grpcheck --cluster prod.json.gz --whole --together <(helm template "$chart")
    same "$(field .replaces)" default/web
    run -1 rm-grpcheck --cluster prod.json.gz --whole --together <(helm template "$chart" --set replicas=5)
    run -1 rm-grpcheck --cluster prod.json.gz --whole --together --additional <(helm template "$chart")
    [ ! -e "$RM_STATE" ]
}
