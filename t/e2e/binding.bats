#!/usr/bin/env bats
# Binding: the CronJob, which runs with the token of its own service account.
load lab

ACCOUNT=system:serviceaccount:resmatch:resmatch

install_cronjob() {
    kubectl apply -f "$SHARE/deploy/cronjob.yaml" >/dev/null
    kubectl get cronjob resmatch -n resmatch -o json |
        jq -r '.spec.jobTemplate.spec.template.spec.containers[0].command[2]' >script
    kubectl config view --raw -o json |
        jq --arg token "$(kubectl create token resmatch -n resmatch)" \
            '.users[0].user = {token: $token}' >account.json
    eventually may yes create bindings
}

# may ANSWER VERB RESOURCE
may() {
    [ "$(kubectl auth can-i --as "$ACCOUNT" -A "$2" "$3" 2>/dev/null)" = "$1" ]
}

run_cronjob() {
    rm -f "$RM_STATE"*
    KUBECONFIG=$PWD/account.json bash script
}

@test "the CronJob binds a gang that fits, and succeeds although another must wait" {
    install_cronjob
    { gang small 2 5; gang vast 3 8; } | create
    eventually has_pods 5 job-name
    run -0 run_cronjob
    same "$(nodes_of job-name=small)" "a b"
    same "$(nodes_of job-name=vast)" "- - -"
}

@test "the CronJob needs every permission of its role" {
    local verb resource tried=0
    install_cronjob
    gang waits 1 1 | create
    eventually has_pods 1 job-name=waits
    kubectl get clusterrole resmatch -o json | jq '{apiVersion, kind, metadata: {name: "resmatch"}, rules}' >role.json
    while read -r verb resource; do
        jq --arg resource "$resource" '.rules[].resources -= [$resource]
            | .rules |= map(select(.resources != []))' role.json | kubectl replace -f -
        eventually may no "$verb" "$resource"
        run ! run_cronjob
        has "$output" "cannot $verb resource \"$resource\""
        kubectl replace -f role.json
        eventually may yes "$verb" "$resource"
        tried=$((tried + 1))
    done < <(jq -r '.rules[] | "\(.verbs[]) \(.resources[])"' role.json)
    same "$tried" 8
}
