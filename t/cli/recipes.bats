#!/usr/bin/env bats
# The shipped jobs, with stand-ins for kubectl and squeue. t/e2e runs them with the real kubectl.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/snapshots
load ../lib/recipes

JOBS=(crontab_job systemd_job readme_job manual_job)

# stand_in PROGRAM STATUS: it prints what is on stdin now, and exits so.
stand_in() {
    mkdir -p bin tmp
    cat >"$1.out"
    cat >"bin/$1" <<END
#!/bin/sh
if [ "\$1" = resmatch ]; then shift; exec kubectl-resmatch "\$@"; fi
if [ "\$1" = api-resources ]; then rm-list kinds | tr , '\n'; exit; fi
echo "\$*" >$1.asked
cat $1.out
exit $2
END
    chmod +x "bin/$1"
    export PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp
}

# A Job that has run on both nodes, long ago, and a request that waits for them.
one_runs_and_one_waits() {
    rm -f "$RM_STATE"*
    { job_pod old p0 a 8 && job_pod old p1 b 8; } | snapshot | rm-load --now 1000 >/dev/null
    request next 2 8 | rm-match --now 1000 --enqueue >/dev/null
}

@test "when kubectl fails, a job changes nothing, whatever kubectl printed" {
    stand_in kubectl 1 < <(snapshot </dev/null)
    one_runs_and_one_waits
    for job in "${JOBS[@]}"; do
        run -1 "$job"
        same "$job: $(listed .status)" "$job: allocated pending"
    done
}

@test "when kubectl succeeds, a job purges what has gone and starts what waited, on an idle cluster too" {
    stand_in kubectl 0 < <(two_nodes | list)
    for job in "${JOBS[@]}"; do
        one_runs_and_one_waits
        run -0 "$job"
        same "$job: $(listed '[.group, .status]')" "$job: "'["next","allocated"]'
        has "$(cat kubectl.asked)" "$(rm-list kinds) -A"
    done
}

@test "a job starts nothing on a snapshot that is refused, and leaves no file behind" {
    stand_in kubectl 0 <<<'{"kind": "List", "items": ['
    one_runs_and_one_waits
    rm-cancel --force default/old
    for job in crontab_job systemd_job; do
        run -2 "$job"
        same "$(listed .status) $(ls tmp)" "pending "
    done
}

@test "a job that keeps groups back fails, and still starts what has room" {
    stand_in kubectl 0 < <(snapshot </dev/null)
    for job in crontab_job systemd_job; do
        rm -f "$RM_STATE"*
        load_nodes
        request old 1 0 'range(101) as $i | .group = "old\($i)"' | rm-match --now 1000 >/dev/null
        request first 2 8 | rm-match >/dev/null
        request next 2 8 | rm-match --enqueue >/dev/null
        rm-cancel first
        run -1 "$job"
        same "$(rm-list | jq -r .status | uniq -c | xargs)" "102 allocated"
    done
}

@test "an idle squeue is believed, and one that fails is not" {
    flux_nodes h0 0 | rm-load --now 1000
    request old 1 8 | rm-match --now 1000
    request next 1 8 | rm-match --now 1000 --enqueue
    stand_in squeue 1 </dev/null
    run -1 squeue_job
    stand_in squeue 0 <<<old
    run -0 squeue_job
    same "$(listed .status)" "allocated pending"
    stand_in squeue 0 </dev/null
    run -0 squeue_job
    same "$(listed '[.group, .status]')" '["next","allocated"]'
}

@test "the CI jobs give the check's verdict, stop when kubectl fails, and leave no snapshot" {
    export KUBECONFIG_TEXT=none RUNNER_TEMP=$PWD/tmp GITHUB_STEP_SUMMARY=summary.md
    pod secret a 1 '.spec.containers[0].env = [{name: "KEY", value: "hunter2"}]' | snapshot >cluster
    for job in gitlab_job github_job; do
        stand_in kubectl 0 <cluster
        stand_in helm 0 < <(job web 1 8)
        run -0 "$job"
        stand_in helm 0 < <(job web 2 8)
        run -1 "$job"
    done
    grep -q '<failure' fit.xml
    stand_in kubectl 7 <cluster
    run -3 gitlab_job
    run -3 github_job
    same "$(grep -rl hunter2 . | sort | xargs) $(ls tmp)" "./cluster ./kubectl.out "
    same "$(grep '^#' summary.md | xargs)" "### resmatch: yes ### resmatch: no"
}
