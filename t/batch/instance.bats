#!/usr/bin/env bats
# A live Flux instance: its jobs, its end, and the job that mirrors it.
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the variables in single quotes are not bash's
load ../lib/common
load ../lib/flux

@test "a job's R is a running job, and redefines no node" {
    rset 0-3 0-7 | at 0 rm-load
    rset 0-2 2-7 0.5 3600 | at 0 rm-load
    same "$(free_cpu)" "n0=2 n1=2 n2=2 n3=8"
    same "$(check 2 8 60), $(check 4 2 60)" "busy 3600, fits"
    run -0 at 5 rm-load <(rset 0-2 2-7 0.5 7200)
    same "$output $(groups) $(check 2 8 60)" " R-$T0-0.2:allocated busy 7200"
    rm-state check
}

@test "a job's R is one in any order, with no limit or no hosts, and on the whole cluster" {
    for job in "0-1 0-7 1 600" "0-1 0-7 1 0" "0-3 0-7 1 600" "0-1 0-7 1 600 del(.execution.nodelist)"; do
        for cluster in "0-3 0-7" "0-3 0-7 0 9000"; do
            # shellcheck disable=SC2086 # they are lists of words
            rset $job >job.json && rset $cluster >R.json
            for loads in 'job.json R.json' 'R.json job.json' 'R.json\njob.json'; do
                rm -f "$RM_STATE"*
                printf '%b\n' "$loads" | xargs -L1 rm-load --now "$T0"
                same "$(check 4 1 60 | cut -c1-4) $(rm-list nodes | jq -s 'map(.capacity.cpu) | add')" "busy 32"
            done
        done
    done
}

@test "a job must end before its instance does" {
    rset 0-1 0-3 0 3600 | at 0 rm-load
    same "$(check 1 1 3590), $(check 1 1 3591) $(why 1 1 3591), $(check 1 1 0)" \
        "fits, unsatisfiable expiration, fits"
    run -1 at 3600 rm-grpcheck <(spec 1 1 0)
    rset 0-1 0-3 1 3000 | at 1 rm-load
    same "$(check 1 1 600), $(check 1 1 601)" "busy 3000, busy"
}

@test "an instance's own R is no job, though it is loaded again, extended or followed by another" {
    rset 0-1 0-3 0.5 3600 | at 0 rm-load - <(rset 0-1 0-3 0.5 3600)
    rset 0-1 0-3 0.5 3600 | at 1 rm-load
    same "$(groups)$(check 2 4 5000)" unsatisfiable
    rset 0-1 0-3 0.5 7200 | at 2 rm-load
    same "$(groups)$(check 2 4 5000)" fits
    rset 0-1 0-3 5 9000 | at 5 rm-load
    same "$(groups)$(check 2 4 8000), $(check 2 4 9000)" "fits, unsatisfiable"
    { rset 0-1 0-3 6 600 && listing </dev/null; } | at 6 rm-reconcile
    same "$(groups)$(check 2 4 1000)" unsatisfiable
    rset 0-1 0-3 | at 7 rm-load
    same "$(check 2 4 99999)" fits
}

@test "a listing's running jobs hold their cores until they expire" {
    { rset 0-2 0-7 && { running 1 0-1 16 3600 && running 2 2 3 600; } | listing; } >cluster.json
    run -0 --separate-stderr at 0 rm-load cluster.json
    same "$stderr$(free_cpu)" "n0=0 n1=0 n2=5"
    same "$(check 1 8 60), $(check 2 1 60)" "busy 600, busy 3600"
    same "$(rm-list | jq -c 'select(.group == "ƒj1") | [.user, .start, .end]')" \
        "[\"ana\",$T0,$((T0 + 3600))]"
    rm-state check
}

@test "cores are dealt evenly around what is known, with a warning" {
    { rset 0-2 0-7 && { running 1 0-2 13 600 && running 2 0 7 600; } | listing; } >cluster.json
    run -0 --separate-stderr at 0 rm-load cluster.json
    same "$(free_cpu)" "n0=0 n1=2 n2=2"
    has "$stderr" "1 of the jobs do not tell their share"
}

@test "GPUs that a listed job may have are held until the last on that node ends" {
    rset 0 0-7 null 0 'gpus("0-1")' >R.json
    { running 1 0 1 600 && running 2 0 1 1200; } | listing >jobs.json
    at 0 rm-load R.json jobs.json
    same "$(check 1 1 60 'gpus(1)'), $(check 1 6 60)" "busy 1200, fits"
    { rset 0 6 0 600 'gpus("1")' && rset 0 7 0 1200; } | at 1 rm-reconcile R.json - jobs.json
    same "$(groups)" "ƒj1:allocated ƒj2:allocated"
    same "$(check 1 1 60 'gpus(1)'), $(check 1 1 60 'gpus(2)')" "fits, busy 600"
    rm-state check
}

@test "a job that comes as its R and in a listing counts once, whichever is first" {
    rset 0-1 4-7 0 600 >job.json
    running 1 0-1 8 600 | listing >jobs.json
    for order in "job.json jobs.json" "jobs.json job.json"; do
        rm -f "$RM_STATE"*
        rset 0-1 0-7 | at 0 rm-load
        for file in $order; do at 0 rm-load "$file"; done
        same "$(groups) $(free_cpu)" "ƒj1:allocated n0=4 n1=4"
        rm-state check
    done
}

@test "a job on cores that are held here, or on a lost node, stops no snapshot" {
    rset 0-1 0-7 | at 0 rm-load
    spec 1 6 60 | at 0 rm-match --group mine
    run -0 --separate-stderr at 1 rm-reconcile <(running 1 0,5 8 600 | listing)
    has "$stderr" "the cluster lacks 1 of its nodes"
    has "$stderr" "2 of its cores and GPUs are not free"
    rm-state check
    running 1 0,5 8 600 | listing | at 400 rm-reconcile
    same "$(groups) $(free_cpu)" "ƒj1:allocated n0=4 n1=8"
}

@test "waiting jobs go first, by priority and then by age" {
    rset 0-1 0-7 | at 0 rm-load
    { waiting 3 600 'whole(2)' && waiting 2 300 '.ntasks = 4 | .ncores = 16' && running 1 0 1 3600; } |
        listing | at 0 rm-load
    same "$(groups)" "ƒj1:allocated ƒj2:pending ƒj3:pending"
    same "$(check 1 1 60) $(why 1 1 60)" "busy 4500 queued"
    run at 10 rm-grpcheck <(spec 1 1 60)
    same "$(field '.reasons[0].key')" ƒj2
    run -0 at 10 rm-grpcheck --priority 17 <(spec 1 1 60)
}

@test "a job that is held, or waits for a time or a job, is out of line until then" {
    export TZ=XYZ-1
    rset 0 0-7 | at 0 rm-load
    for row in '.urgency = 0,fits' '.dependencies = ["singleton"],fits' \
        '.dependencies = ["after-failure=1"],fits' '.dependencies = ["begin@01:00"],busy 4200' \
        '.dependencies = ["begin@01:00:11"],fits' '.dependencies = ["begin@Jan02-01:00"],fits'; do
        { waiting 2 600 "whole(1) | ${row%,*}" && running 1 0 1 3600; } | listing | at 10 rm-reconcile
        same "$(check 1 1 60)" "${row##*,}"
    done
    same "$(rm-list | jq '.begin // empty')" $((T0 + 86400))
    for id in 1 fj1 ƒj1; do
        { waiting 2 600 "whole(1) | .dependencies = [\"after-success=$id\"]" && running 1 0 1 3600; } |
            listing | at 10 rm-reconcile
        same "$(check 1 7 60), $(check 1 8 60)" "fits, busy 4200"
    done
}

@test "rm-reconcile follows starts, ends, outcomes and new limits, and moves nothing else" {
    rset 0 0-7 | at 0 rm-load
    { running 1 0 4 600 && running 2 0 4 600 && waiting 3 60 && waiting 4 60; } | listing | at 0 rm-reconcile
    { running 2 0 4 900 && running 3 0 3 600 && waiting 1 60 '.state = "INACTIVE" | .result = "TIMEOUT"'; } |
        listing >jobs.json
    run -0 at 5 rm-reconcile jobs.json
    same "$(field '"\(.event):\(.group)"')" "purged:ƒj1 purged:ƒj4 moved:ƒj3"
    same "$(free_cpu) $(check 1 8 60)" "n0=1 busy 900"
    same "$(rm-list history | jq -r 'select(.group == "ƒj1").outcome')" failed
    run -0 at 6 rm-reconcile jobs.json
    same "$output" ""
    rm-state check
    listing </dev/null | at 7 rm-reconcile
    same "$(groups)$(free_cpu)" n0=8
}

@test "a listing of just 1000 jobs may be cut, and one job alone is no listing" {
    { rset 0 0-7 && running 1 0 4 600; } | at 0 rm-load
    waiting 2 60 '.urgency = 0 | range(1000) as $n | .jobid = "w\($n)"' | listing >jobs.json
    run -0 at 5 rm-reconcile <(running 2 0 1 600)
    run -0 --separate-stderr at 6 rm-reconcile jobs.json
    has "$stderr" "--count=0"
    same "$(free_cpu)" n0=3
    run -4 at 6 rm-grpcheck --cluster <(rset 0 0-7) --cluster jobs.json <(spec 1 1 60)
    at 7 rm-reconcile --whole jobs.json
    same "$(free_cpu)" n0=8
}

@test "a faulty listing is refused by its field, and so are jobs with no cluster" {
    run -2 rm-load <(running 1 0 1 600 | listing)
    has "$output" "load the nodes first"
    rset 0-1 0-7 | at 0 rm-load
    for row in '.ranks = "x",ranks' '.nodelist = "n[0-1]",nodelist' 'del(.ncores),ncores' \
        '.state = "UP",state' '.expiration = "soon",expiration'; do
        run -2 rm-load <(running 1 0 1 600 "${row%,*}" | listing)
        has "$output" "jobs[0].${row##*,}"
    done
}

# It prints the files of this folder, and fails where one is missing.
flux_stand_in() {
    mkdir -p bin
    cat >bin/flux <<'END'
#!/bin/sh
case "$*" in
'config get') cat config.json ;;
'resource R') cat R.json ;;
'resource list --states=down '*) cat down.txt ;;
'jobs -A --count=0 --filter=running '*) jq -r '.jobs[] | select(.state == "RUN").jobid' jobs.json ;;
'job info '*' R') cat "$3.json" ;;
'jobs -A --count=0 --json') cat jobs.json && test ! -e broken ;;
*) exit 1 ;;
esac
END
    chmod +x bin/flux
    PATH=$PWD/bin:$PATH
}

@test "the shipped mirror keeps a state true, and changes nothing if a listing fails" {
    flux_stand_in
    T0=$(date +%s)
    echo '{"resource": {"config": [{"hosts": "n[3,2,1,0]", "cores": "0"}]},
           "policy": {"limits": {"duration": "2h"}}, "sched-fluxion-qmanager": {"queue-policy": "easy"}}' >config.json
    rset 0-3 0-7 -50 86400 >R.json
    printf 'n2\nn3\n' >down.txt
    rset 0 4-7 0 3600 >ƒj1.json
    { waiting 3 600 'whole(2)' && running 1 0 4 3600 && running 2 1 2 1800; } | listing >jobs.json
    "$ROOT/share/deploy/flux-mirror"
    same "$(groups)" "ƒj1:allocated ƒj2:allocated ƒj3:pending"
    same "$(rm-list | jq -r 'select(.group == "ƒj1").R.execution.R_lite[0].children.core')" 4-7
    same "$(check 1 6 600), $(check 1 6 7000), $(check 3 1 60), $(check 1 1 9000)" \
        "fits, busy 4200, busy, denied"

    running 3 0-1 16 600 | listing >jobs.json
    : >down.txt
    touch broken
    run -1 "$ROOT/share/deploy/flux-mirror"
    same "$(groups)" "ƒj1:allocated ƒj2:allocated ƒj3:pending"
    rm broken
    echo '{}' >config.json
    "$ROOT/share/deploy/flux-mirror"
    same "$(groups) $(check 2 8 600), $(check 4 8 600)" "ƒj3:allocated fits, busy 600"
    rm-state check
}
