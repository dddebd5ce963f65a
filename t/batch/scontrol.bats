#!/usr/bin/env bats
# scontrol's listings as a cluster.
# shellcheck disable=SC2154,SC2016 # bats sets stderr, and messages have backquotes
load ../lib/common
load ../lib/slurm

groups() {
    at 0 rm-list | jq -r '"\(.group):\(.status)"' | sort | paste -sd ' '
}

@test "a node has its usable CPUs and memory, its GRES by type, and its features" {
    snode a CPUEfctv=6 MemSpecLimit=1000 'Gres=gpu:a100:2(S:0-1),gpu:v100:1,nic' \
        AvailableFeatures=ib,amd | at 0 rm-load
    run rm-list nodes
    same "$(field '.capacity | [.cpu, .memory / 1048576, .gpu, .["gpu:a100"], .nic]')" '[6,15000,3,2,1]'
    sbatch_script '-C "ib&amd"' | at 0 rm-grpcheck --assume partition
}

@test "layout, order, line ends, a prompt and compression change nothing" {
    { site CPUAlloc=4 && sjob 7 'a,b' 0-3 3600 && sreservation r b 7200 9000; } >cluster.txt
    ask '-n 9' '-t 10'
    same "$(answer)" "busy 3600"
    want=$output
    {
        printf '\xef\xbb\xbf[ann@login ~]$ scontrol show everything\n\n'
        sjob 7 'a,b' 0-3 3600 && sreservation r b 7200 9000 && site CPUAlloc=4
    } | sed -E 's/ (CPUAlloc|State|Nodes|UserId|RealMemory|MinCPUsNode)=/\n   \1=/g' |
        sed 's/$/\r/' | gzip >cluster.txt
    ask '-n 9' '-t 10'
    same "$output" "$want"
}

@test "listings may be loaded one at a time, jobs before nodes or after them" {
    site CPUAlloc=4 >site.txt
    sjob 7 a,b 0-3 3600 >jobs.txt
    for order in "site.txt jobs.txt" "jobs.txt site.txt"; do
        rm -f "$RM_STATE"*
        for file in $order; do at 0 rm-load "$file"; done
        same "$(groups) $(free_cpu)" "7:allocated a=4 b=4"
        rm-state check
    done
}

@test "times are in TZ" {
    { site && sjob 7 a,b 0-7 3600; } >cluster.txt
    TZ=XYZ+2 ask '-n 1'
    same "$(answer)" "busy 10800"
}

@test "a drained or down node makes a job busy, and not unsatisfiable" {
    for state in IDLE+DRAIN:drained 'DOWN*:unready' IDLE+NOT_RESPONDING:unready MAINT:reserved; do
        { snode a "State=${state%:*}" && spartition batch Default=YES; } >cluster.txt
        ask '-n 1'
        same "$(field '[.status, .reasons[0].code]')" "[\"busy\",\"${state#*:}\"]"
    done
}

@test "use that no job explains is held, with the GPUs that it may have" {
    site CPUAlloc=6 Gres=gpu:2 >cluster.txt
    ask '-n 4'
    same "$(answer)" fits
    has "$stderr" "more than the listed jobs account for"
    ask '-n 5'
    same "$(answer)" busy
    ask '--gpus=1'
    same "$(answer)" busy
    site CPUAlloc=6 Gres=gpu:2 'GresUsed=gpu:(null):1(IDX:0)' >cluster.txt
    ask '--gpus=2'
    same "$(answer)" fits
}

@test "a running job holds the GPUs of its details" {
    {
        site Gres=gpu:a100:2,gpu:v100:2
        GRES='gpu:a100:2(IDX:0-1)' sjob 7 a,b 0 600
    } >cluster.txt
    ask --gres=gpu:v100:2
    same "$(answer)" fits
    ask --gres=gpu:a100:1
    same "$(answer)" "busy 600"
    ask --gres=gpu:3
    same "$(answer)" "busy 600"
}

@test "a job's name cannot pass for its fields" {
    { site && sjob 7 a,b 0-7 600 | sed 's/JobName=run/JobName=x JobState=COMPLETED y/'; } >cluster.txt
    ask '-n 1'
    same "$(answer)" "busy 600"
}

@test "a job that waits goes first, and a short one runs before it" {
    { site && sjob 7 a 0-7 3600 && swaiting 8 NumNodes=2-2 NumTasks=16; } >cluster.txt
    ask '-t 30'
    same "$(answer)" fits
    ask '-t 90'
    same "$(answer)" "busy 7200"
}

@test "a job that is held, or over a limit, keeps nothing from others" {
    for reason in JobHeldUser QOSMaxJobsPerUserLimit; do
        { site && swaiting 8 NumTasks=16 Reason=$reason; } >cluster.txt
        ask '-n 16'
        same "$(answer)" fits
    done
}

@test "an array's tasks are groups, and afterok waits for them all" {
    {
        site
        sjob 11 a 0 600 ArrayJobId=10 ArrayTaskId=1
        swaiting 10 ArrayJobId=10 ArrayTaskId=2-3 Reason=JobArrayTaskLimit
    } | at 0 rm-load
    same "$(groups)" "10_1:allocated 10_2:pending 10_3:pending"
    run at 0 rm-grpcheck <(sbatch_script '-d afterok:10')
    same "$(field '.reasons[0].groups')" '["10_1","10_2","10_3"]'
}

@test "afterok goes by how a listed job has ended" {
    { site && sjob 1 a 0 0 JobState=COMPLETED && sjob 2 a 0 0 JobState=TIMEOUT; } >cluster.txt
    ask '-d afterok:1'
    same "$(answer)" fits
    ask '-d afterok:1:2'
    same "$(field '.reasons[0].code')" dependency
    ask '-d afterok:3'
    same "$(field '.reasons[0].code')" unknown-dependency
}

@test "rm-reconcile follows ends, starts, new limits and lost reservations" {
    {
        site && sjob 1 a 0-7 600 && sjob 2 b 0-7 600 && swaiting 3
        sreservation r a 7200 9000
    } | at 0 rm-reconcile
    {
        site && sjob 2 b 0-7 1200 && sjob 3 a 0 3600
        echo 'No reservations in the system'
    } | at 10 rm-reconcile
    same "$(groups) $(free_cpu)" "2:allocated 3:allocated a=7 b=0"
    same "$(rm-list | jq 'select(.group == "2") | .end')" $((T0 + 1200))
    same "$(at 10 rm-list windows)" ""
    rm-state check
    echo 'No jobs in the system' | at 20 rm-reconcile
    same "$(free_cpu)" "a=8 b=8"
}

@test "rm-reconcile purges nothing by a listing that failed, was cut short or has no jobs" {
    { site && sjob 1 a 0-7 600; } | at 0 rm-load
    run -2 at 10 rm-reconcile <(site && echo 'slurm_load_jobs error: Socket timed out')
    run -2 at 10 rm-reconcile <(site && echo 'JobId=2 JobName=x')
    run -2 at 10 rm-reconcile <(site)
    same "$(groups)" 1:allocated
}

@test "one odd node is passed over with a warning" {
    { site && snode c CPUTot=many; } >cluster.txt
    ask '-N 2'
    same "$(answer)" fits
    has "$stderr" "cluster.txt:7: NodeName=c: CPUTot: many is not a number"
}

@test "slurm.conf is refused" {
    run -2 rm-load <(echo 'NodeName=cn[01-04] CPUs=8 State=UNKNOWN')
    has "$output" 'this is slurm.conf; give what `scontrol show nodes` prints'
}

@test "partitions are queues for every request, beside the operator's limits" {
    echo '{"queues": {"big": {"limits": {"user_running": 1}}}}' >config.json
    { site && snode c Partitions=big && spartition big MaxTime=2:00:00; } |
        at 0 rm-load --config config.json -
    run -0 at 0 rm-match --queue big <(request one 1 1)
    same "$(field '[.placement[0].node, .duration]')" '["c",7200]'
    run -1 at 0 rm-match --queue big <(request two 1 1)
    same "$(field '.reasons[0].key')" user_running
}

@test "a reservation that repeats is planned around each time" {
    { site && sreservation night a,b 3600 7200 Flags=DAILY,MAINT; } >cluster.txt
    ask "--begin=$(stamp 86400)" '-t 2:00:00'
    same "$(answer)" "busy 93600"
}

@test "a state survives a dump, and its records can be adopted" {
    { site && sjob 1 a 0-2 600 && swaiting 2 NumTasks=16; } | at 0 rm-load
    sbatch_script '-J mine' '-n 9' '-t 5' | at 0 rm-match
    at 0 rm-list >records.json
    rm-state dump | rm-state -s other restore
    same "$(at 0 rm-list -s other)" "$(cat records.json)"
    want=$(free_cpu)
    export RM_STATE=third
    site | at 0 rm-load - records.json
    same "$(free_cpu)" "$want"
}

@test "Slurm's nodes do not mix with Kubernetes'" {
    node k 4 | rm-load
    run -2 rm-load <(site)
    run -2 rm-load <(sjob 1 a 0 600)
}
