#!/usr/bin/env bats
# The files of share/deploy. The CronJob's tests are in binding.bats.
load lab

@test "the crontab's and the service's commands adopt a running Job" {
    job running 1 3 | create
    start_pods job-name=running a
    # The system log is not the tests' to write to.
    run -0 sh -c "$(sed -n 's/^\* \* \* \* \* \(.*\) | logger .*/\1/p' "$SHARE/deploy/crontab")"
    same "$(field '[.event, .group]')" '["adopted","default/running"]'
    rm "$RM_STATE"*
    run -0 sh -c "$(sed -n 's/^ExecStart=//p' "$SHARE/deploy/resmatch-reconcile.service")"
    same "$(field '[.event, .group]')" '["adopted","default/running"]'
}

@test "the CI job passes a chart that fits, and fails one that does not" {
    cp -r "$BATS_TEST_DIRNAME/chart/." .
    printf '%s\n' '*.gz' '*.xml' rendered.yaml script >.helmignore
    sed -n 's/^#   \(kubectl .*\)/\1/p; s/^    - //p' "$SHARE/deploy/gitlab-ci.yml" >script
    run -0 sh -e script
    grep -q 'failures="0"' fit.xml
    sed -i 's/^replicas: 4/replicas: 5/' values.yaml
    run -1 sh -e script
    grep -q '<failure' fit.xml
}
