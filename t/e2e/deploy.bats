#!/usr/bin/env bats
# The files of share/deploy. The CronJob's tests are in binding.bats.
load lab
load ../lib/recipes

@test "each shipped job adopts a running Job" {
    job running 1 3 | create
    start_pods job-name=running a
    for job in crontab_job systemd_job readme_job readme_pipe; do
        rm -f "$RM_STATE"*
        run -0 --separate-stderr "$job"
        same "$(field '[.event, .group]')" '["adopted","default/running"]'
    done
}

# through_proxy COMMAND...: with a kubectl whose second page of any list fails.
through_proxy() {
    local lab url proxy status=0
    lab=$(kubectl config view --raw -o json)
    mkfifo address
    python3 "$BATS_TEST_DIRNAME/proxy.py" "$(jq -r '.clusters[0].cluster.server' <<<"$lab")" \
        "$E2E_LAB/apiserver.crt" "$(jq -r '.users[0].user.token' <<<"$lab")" >address 2>/dev/null 3>&- &
    proxy=$!
    read -r url <address
    rm address
    jq --arg address "$url" '.clusters[0].cluster = {server: $address}' <<<"$lab" >proxied
    KUBECONFIG=$PWD/proxied "$@" || status=$?
    kill "$proxy"
    return "$status"
}

@test "when the second page of pods fails, nothing is purged, by a bare pipe or by a shipped job" {
    pod idle "" 0 '.metadata = {name: "idle-\(range(500))"} | del(.status)' | create
    job running 2 8 | create
    start_pods job-name=running a b
    run -0 crontab_job

    for job in crontab_job systemd_job readme_job manual_job; do
        run -1 through_proxy "$job"
        has "$output" "request timed out"
    done
    run -0 --separate-stderr through_proxy readme_pipe
    same "$(field 'select(.kind == "Pod") | [.event, .reason, .count]')" '["doubted","pages",2]'
    same "$(rm-list | jq -r .group) $(free_cpu)" "default/running a=0 b=0"
    # Without the Job's object, only its pods speak for it.
    run -0 --separate-stderr through_proxy sh -c 'kubectl get nodes,pods -A -o json | rm-reconcile --grace 0'
    same "$(field 'select(.group) | [.event, .group, .reason]')" '["doubted","default/running","pages"]'
    run -1 rm-match <(job next 1 8)
    kubectl delete --raw '/api/v1/namespaces/default/pods?labelSelector=!job-name' >/dev/null
}

@test "the CI jobs pass a chart that fits, and fail one that does not" {
    cp -r "$BATS_TEST_DIRNAME/chart/." .
    printf '%s\n' '*.xml' '*.md' rendered.yaml >.helmignore
    KUBECONFIG_TEXT=$(kubectl config view --raw --flatten)
    export KUBECONFIG_TEXT RUNNER_TEMP=$BATS_FILE_TMPDIR GITHUB_STEP_SUMMARY=summary.md
    run -0 gitlab_job
    grep -q 'failures="0"' fit.xml
    run -0 github_job
    grep -q 'resmatch: yes' summary.md
    sed -i 's/^replicas: 4/replicas: 5/' values.yaml
    run -1 gitlab_job
    grep -q '<failure' fit.xml
    run -1 github_job
    grep -q 'resmatch: no' summary.md
}
