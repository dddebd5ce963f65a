#!/usr/bin/env bats
# Batch scripts as requests.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common
load ../lib/slurm

@test "tasks take as many nodes as they need, within the range of nodes" {
    site >cluster.txt
    ask '-n 5' '-c 2'
    same "$(shares cpu)" "a=8 b=2"
    ask '-n 5' '-c 2' '-N 1'
    same "$(answer)" unsatisfiable
    ask '-N 1-4' '--ntasks-per-node=3'
    same "$(shares cpu)" "a=3 b=3"
    ask '-n 6' '--ntasks-per-node=3'
    same "$(shares cpu)" "a=3 b=3"
    ask '-n 17'
    same "$(field .message)" "16 of 17 tasks fit; 2 nodes short of cpu"
}

@test "a core's threads are given together, and memory is counted for each" {
    site ThreadsPerCore=2 CoresPerSocket=2 >cluster.txt
    ask '-c 3'
    same "$(shares cpu) $(shares memory)" "a=4 a=$((4000 << 20))"
    ask '-c 3' --hint=nomultithread
    same "$(shares cpu) $(shares memory)" "a=6 a=$((3000 << 20))"
}

@test "memory is by node, by CPU, by GPU or all of it" {
    site Gres=gpu:2 >cluster.txt
    ask '-n 9' --mem=2G
    same "$(shares memory)" "a=$((2 << 30)) b=$((2 << 30))"
    ask '-n 4' --mem-per-cpu=5000
    same "$(shares cpu)" "a=3 b=1"
    ask --gpus=3 --mem-per-gpu=1G
    same "$(shares memory)" "a=$((2 << 30)) b=$((1 << 30))"
    ask --mem=0
    same "$(shares memory)" "a=$((16000 << 20))"
}

@test "the default memory is the partition's, else the configuration's, else a whole node's" {
    { snode a && spartition batch Default=YES DefMemPerCPU=10 && sconfig; } >cluster.txt
    ask '-n 2'
    same "$(shares memory)" "a=$((20 << 20))"
    { snode a && spartition batch Default=YES; } >cluster.txt
    ask '-n 2'
    same "$(shares memory)" "a=$((16000 << 20))"
}

@test "MaxMemPerCPU is met with more CPUs, and memory that is not consumable is not held" {
    { site && sconfig MaxMemPerCPU=2000; } >cluster.txt
    ask --mem=6000
    same "$(shares cpu)" a=3
    { site && sconfig SelectTypeParameters=CR_CORE; } >cluster.txt
    ask --mem=16000
    same "$(shares memory)" a=null
    ask --mem=16001
    same "$(answer)" unsatisfiable
}

@test "GPUs are by node, by task or in all, and of a type" {
    { site Gres=gpu:v100:2 && snode c Gres=gpu:a100:4; } >cluster.txt
    ask '-N 2' --gpus-per-node=v100:2
    same "$(shares gpu)" "a=2 b=2"
    ask '-n 3' --gpus-per-task=1
    same "$(shares gpu)" "a=2 b=1"
    ask '-N 2' '-G 6' --cpus-per-gpu=2
    same "$(shares cpu)" "a=4 c=8"
    ask --gres=gpu:h100:1
    same "$(field '[.status, .reasons[0].key]')" '["unsatisfiable","gpu:h100"]'
}

@test "a constraint is read from left to right, and brackets want one feature on all nodes" {
    {
        snode a AvailableFeatures=x,ib && snode b AvailableFeatures=y && snode c AvailableFeatures=y
        spartition batch Default=YES
    } >cluster.txt
    ask '-N 2' '-C "x|y"'
    same "$(shares cpu)" "a=1 b=1"
    ask '-N 2' '-C "[x|y]"'
    same "$(shares cpu)" "b=1 c=1"
    ask '-N 2' '-C "y|x&ib"'
    same "$(answer)" unsatisfiable
    ask '-C "x|z"'
    same "$(field .message)" "the cluster has no node with z"
}

@test "--exclusive waits for a vacant node, and takes all of it" {
    { site && sjob 1 a 0 600 && sjob 2 b 0 300; } >cluster.txt
    ask --exclusive
    same "$(answer)" "busy 300"
    site >cluster.txt
    ask --exclusive
    same "$(shares cpu)" a=8
}

@test "-w names nodes that it must have, and -x ones that it must not" {
    { site && sjob 1 b 0-3 600; } >cluster.txt
    ask '-w b' '-n 8'
    same "$(answer)" "busy 600"
    ask '-w b' '-n 9'
    same "$(shares cpu)" "a=5 b=4"
    ask '-x a'
    same "$(shares cpu)" b=1
    ask '-x c'
    same "$(field .message)" "the cluster has no node c"
}

@test "a partition refuses what is over its limits, or not meant for it" {
    for row in 'MaxTime=10:00 duration' 'MaxNodes=1 limit' 'MinNodes=3 limit' 'State=DRAIN access' \
        'RootOnly=YES access' 'MaxMemPerNode=10 limit' 'DenyAccounts=lab access' 'ReqResv=YES access'; do
        { site && spartition batch "${row% *}"; } >cluster.txt
        ask '-p batch' '-N 2' '-t 11' '-A lab' --mem=11
        same "$(field '"\(.status) \(.reasons[0].code)"')" "denied ${row#* }"
    done
    ask '-p none'
    same "$(field '.reasons[0].code')" unknown-queue
}

@test "of several partitions, the one that starts first is taken" {
    {
        site && snode c Partitions=spare && spartition spare MaxTime=1:00:00
        sjob 1 a,b 0-7 600 && sjob 2 c 0-3 300
    } >cluster.txt
    ask '-p batch,spare' '-n 4'
    same "$(field '[.status, .queue, .duration]')" '["fits","spare",3600]'
    ask '-p batch,spare' '-n 8'
    same "$(answer)" "busy 300"
    ask '-p batch,spare' '-t 61'
    same "$(answer)" "busy 600"
    sconfig EnforcePartLimits=ALL >>cluster.txt
    ask '-p batch,spare' '-t 61'
    same "$(answer)" denied
}

@test "a reservation is for its users, who may outlast it, and others end before it" {
    { site && sreservation class a,b 1800 3600; } >cluster.txt
    ask '-t 30'
    same "$(answer)" fits
    ask '-t 31'
    same "$(answer)" "busy 3600"
    ask --reservation=class '-t 600'
    same "$(answer)" "busy 1800"
    run -1 at 0 rm-grpcheck --user bob --cluster cluster.txt job.sh
    same "$(field '.reasons[0].code')" access
    ask --reservation=other
    same "$(answer)" denied
}

@test "a start is the one that sbatch --test-only names, and a booking is the true one" {
    { site && sreservation class a 0 600 && sjob 1 b 0-7 1200; } >cluster.txt
    ask '-t 5'
    same "$(answer)" "busy 1200"
    at 0 rm-load cluster.txt
    run at 0 rm-match --reserve job.sh
    same "$(field .start)" $((T0 + 600))
}

@test "each task of an array is a request, and % bounds those that run at once" {
    site | at 0 rm-load
    run at 0 rm-match --enqueue <(sbatch_script '-J sweep' --array=1-7:2%2)
    same "$(field '"\(.group):\(.status)"')" \
        "sweep_1:allocated sweep_3:allocated sweep_5:pending sweep_7:pending"
    rm-state check
    run -1 at 0 rm-grpcheck --together <(sbatch_script --array=1-3 '-n 7' --mem=1)
    sconfig MaxArraySize=10 | at 0 rm-load
    run -1 at 0 rm-grpcheck <(sbatch_script --array=10)
    same "$(field '.reasons[0].key')" MaxArraySize
}

@test "what could change the answer and is not evaluated is unchecked" {
    site >cluster.txt
    for option in --licenses=matlab --contiguous --frobnicate=3 --dependency=singleton \
        --switches=1 hetjob; do
        ask "$option"
        same "$status $(answer)" "4 undecided"
    done
    ask --qos=high --mail-type=END '-o out.%j' '-A lab'
    same "$(answer)" fits
    sconfig AccountingStorageEnforce=associations,limits,qos >>cluster.txt
    ask '-n 1'
    same "$(answer)" undecided
    at 0 rm-grpcheck --assume qos --cluster cluster.txt job.sh
}

@test "directives are read as sbatch reads them" {
    site >cluster.txt
    printf '%s\r\n' '#!/bin/bash' '# note' '' '#SBATCH -n1 --time 1-2 # two' '##SBATCH -n 99' \
        "#SBATCH --job-n='a b' --ntasks 3" 'date' '#SBATCH -n 99' >job.sh
    run --separate-stderr at 0 rm-grpcheck --cluster cluster.txt --duration 2h job.sh
    same "$(field '[.group, .duration]') $(shares cpu)" '["a b",7200] a=3'
    has "$stderr" "job.sh:8: sbatch ignores"
}

@test "a bad option is named with its line" {
    site >cluster.txt
    for option in '-t soon' '--mem=1.5G' '-N 3-2' '-C "a&"' '--array=5-1' '-n 0' '-Z' 'word' \
        '--gpus=a100' '--mem=1 --mem-per-cpu=1' '-J "open'; do
        ask '-c 1' "$option"
        same "$status" 2
        has "$output$stderr" "job.sh:3: "
    done
}

@test "a script keeps its place among other requests, and YAML with #! is still YAML" {
    site | at 0 rm-load
    printf '#! values\ngroup: last\nroles: [{resources: {cpu: 1}}]\n' >last.yaml
    run -0 at 0 rm-match <(request first 1 1) <(sbatch_script '-J mid') last.yaml
    same "$(field .group)" "first mid last"
}

@test "a script that waits starts when its room is free, with all that it needs" {
    { site && sjob 1 a,b 0-5 600; } | at 0 rm-load
    sbatch_script '-J big' '-n 12' | at 0 rm-match --enqueue || true
    at 600 rm-cancel 1
    at 600 rm-dispatch
    same "$(free_cpu)" "a=0 b=4"
    rm-state check
}

@test "--copies counts whole jobs" {
    site >cluster.txt
    run at 0 rm-grpcheck --copies --cluster cluster.txt <(sbatch_script '-n 5')
    same "$(field .copies)" 3
}

@test "a script runs on other clusters, and in a simulation" {
    { node a 4 && node b 4; } | rm-load
    run -0 rm-match <(sbatch_script '-n 6')
    same "$(shares cpu)" "a=4 b=2"
    site >cluster.txt
    run -0 rm-sim --summary --cluster cluster.txt <(sbatch_script --array=1-4 '-n 8' '-t 10')
    same "$(field .makespan)" 1200
}

# threaded VERSION: four idle nodes of 8 cores with two threads, and 4 GPUs.
threaded() {
    for node in a b c d; do
        snode "$node" CPUTot=16 ThreadsPerCore=2 Gres=gpu:4 RealMemory=64000 "Version=$1"
    done
    spartition batch Default=YES
    sconfig "${@:2}"
}

# nodes_for OPTIONS: how many the script gets, or its status.
nodes_for() {
    ask "$1"
    field 'if .status == "fits" then .placement | length else .status end'
}

@test "before 23.02.5, a GPU job with an odd -c can be left a CPU short on each node" {
    threaded 22.05.8 >cluster.txt
    # As sbatch --test-only of that version answers.
    for row in '-N1 -n2 -c3;unsatisfiable' '-N1 -n4 -c3;unsatisfiable' '-N1 -n2 -c5;unsatisfiable' \
        '-N1 -n2 -c3 --exclusive;unsatisfiable' '-N2 --ntasks-per-node=2 -c3;unsatisfiable' \
        '-n2 --ntasks-per-node=2 -c3;2' '-n4 --ntasks-per-node=2 -c3;3' \
        '-N2 -n3 --ntasks-per-node=2 -c3;2' '-N1 -n3 -c3;1' '-N1 -n2 -c7;1' '-n2 -c3;1' \
        '-N1 -n2 -c3 --mem=1G;1'; do
        same "${row%;*};$(nodes_for "--gres=gpu:1 ${row%;*}")" "$row"
    done
    same "$(nodes_for '-N1 -n2 -c3')" 1
    ask '-N1 -n2 -c3 --gpus=1'
    has "$(field .message)" "as Slurm before 23.02.5 counts"
}

@test "a job that idle nodes would leave short is refused, though a busy one would not" {
    {
        threaded 22.05.8
        sjob 1 a 0-1 3600
    } >cluster.txt
    same "$(nodes_for '-N1 -n2 -c3 --gpus=1')" unsatisfiable
}

@test "the controller's version, or else a node's, tells whether CPUs are miscounted" {
    for row in '23.02.4;unsatisfiable' '23.02.5;1' '23.02.10;1' '24.05.1;1' \
        '22.05.8 SLURM_VERSION=23.11.1;1' '23.11.1 SLURM_VERSION=22.05.11;unsatisfiable'; do
        # shellcheck disable=SC2086 # a version and a setting
        threaded ${row%;*} >cluster.txt
        same "${row%;*};$(nodes_for '-N1 -n2 -c3 --gpus=1')" "$row"
    done
}
