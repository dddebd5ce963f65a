#!/usr/bin/env bats
# rm-sim: what a trace records beside its jobs, and the logs of sacct.
# shellcheck disable=SC2154 # bats sets stderr
load ../lib/common
load ../lib/sim

# swf JOB SUBMIT WAIT RUNTIME PROCESSORS LIMIT [QUEUE PARTITION PRECEDING]
swf() {
    echo "$1 $2 $3 $4 $5 -1 -1 $5 $6 -1 1 1 -1 -1 ${7:--1} ${8:--1} ${9:--1} -1"
}

@test "a trace's jobs are killed at their limit, and those that follow them still run" {
    { swf 1 0 -1 1000 4 100 && swf 2 1 -1 10 4 10 -1 -1 1; } >trace.swf
    simulate 0 trace.swf
    same "$(each '[.wait, .killed]') $(summary '[.killed, .recorded]')" 'job-1=[0,true] job-2=[99,null] [1,null]'
    simulate 0 --no-kill trace.swf
    same "$(each '[.wait, .overrun]')" 'job-1=[0,true] job-2=[999,null]'
    simulate 2 --kill --no-kill trace.swf
}

@test "an SWF job goes to the queue that its partition or its queue names" {
    { node a 4 && node b 4 && node c 4 && node d 4; } >cluster.json
    { swf 1 0 0 9 1 9 7 1 && swf 2 0 0 9 1 9 7 2 && swf 3 0 0 9 1 9 7 3 && swf 4 0 0 9 1 9 8 3; } >trace.swf
    cat >config.yaml <<'YAML'
default_queue: rest
queues:
  partition-1: {requires: kubernetes.io/hostname=d}
  "2": {requires: kubernetes.io/hostname=c}
  queue-7: {requires: kubernetes.io/hostname=b}
  rest: {}
YAML
    simulate 0 --config config.yaml trace.swf
    same "$(each '.queue + "@" + .placement[0].node')" 'job-1=partition-1@d job-2=2@c job-3=queue-7@b job-4=rest@a'
    has "$stderr" 'no queue partition-3; its jobs go to the default queue'
    simulate 0 trace.swf
    same "$(each .queue)" 'job-1=partition-1 job-2=partition-2 job-3=partition-3 job-4=partition-3'
}

@test "each policy is compared with the waits that the trace recorded" {
    { swf 1 0 0 100 3 100 && swf 2 0 130 100 4 100 && swf 3 0 20 50 1 50 && swf 4 400 -1 10 1 10; } >trace.swf
    simulate 0 --queue-policy fcfs,easy --summary trace.swf
    same "$(field '[.queue_policy, .wait.max, (.recorded | .jobs, .wait.mean, .error.mean, .bounded_slowdown.max)]')" \
        '["fcfs",200,3,50,70,2.3] ["easy",100,3,50,16.667,2.3]'
    simulate 0 --queue-policy fcfs,easy --summary -o table trace.swf
    same "$(awk 'NR > 1 { print $1, $2, $NF }' <<<"$output" | paste -sd ,)" 'fcfs 4 1m10s,easy 4 16s,recorded 3 -'
    [[ $output =~ recorded[\ 3-]+50s\ +20s\ +2m10s ]]
    simulate 0 trace.swf
    same "$(each .recorded_wait)" 'job-1=0 job-2=130 job-3=20 job-4=null'
}

site() {
    cat >cluster.json <<'TEXT'
NodeName=c1 CPUTot=8 CPUAlloc=8 RealMemory=16384 State=ALLOCATED
NodeName=c2 CPUTot=4 RealMemory=16384 State=IDLE
NodeName=g1 CPUTot=8 RealMemory=16384 Gres=gpu:v100:2 State=IDLE
NodeName=g2 CPUTot=8 RealMemory=16384 Gres=gpu:a100:2 State=IDLE
PartitionName=cpu Default=YES Nodes=c[1-2] MaxTime=02:00:00 DefaultTime=00:01:00 State=UP
PartitionName=gpu Nodes=g[1-2] MaxTime=UNLIMITED State=UP
TEXT
}

log() {
    sed 's/@/2026-03-01T08:/g' <<'LOG'
JobID|JobName|User|Partition|Submit|Start|End|Timelimit|State|AllocTRES|ReqTRES
10|wide|ana|cpu|@00:00|@00:05|@10:05|00:20:00|COMPLETED|billing=12,cpu=12,mem=12G,node=2|cpu=12
10.batch|batch|||@00:05|@00:05|@10:05||COMPLETED|cpu=8,mem=8G,node=1|
11_1|task|bo|cpu|@01:00|@10:05|@15:35|00:05:00|TIMEOUT|cpu=2,mem=1.50G,node=1|cpu=2
11_[2-9]|task|bo|cpu|@01:00|None|@02:00|00:05:00|CANCELLED by 7||cpu=2,node=1
12|typed|bo|gpu|@02:00|@02:00|@04:00|UNLIMITED|FAILED|cpu=1,gres/gpu:a100=1,gres/gpu=1,node=1|gres/gpu:a100=1
13|uneven|ana|gpu|@02:30|@03:00|@05:00|1-00:00:00|COMPLETED|cpu=4,gres/gpu:a100=1,gres/gpu:v100=2,gres/gpu=3,node=2|
14|open|ana|cpu|@20:00|@20:00|@50:00|Partition_Limit|COMPLETED|cpu=1,node=1|
LOG
}

@test "a log of sacct is replayed in its partitions, on the cluster as if it were empty" {
    site
    simulate 0 < <(log)
    same "$(each '[.user, .queue, .submitted, .start, .finish, .duration, .recorded_wait, .killed // .why]')" \
        "$(paste -sd ' ' <<'WANT'
10=["ana","cpu",0,0,600,1200,5,null]
11_1=["bo","cpu",60,600,900,300,545,true]
11_[2-9]=[null,null,null,null,null,null,null,"incomplete"]
12=["bo","gpu",120,120,240,31536000,0,null]
13=["ana","gpu",150,150,270,86400,30,null]
14=["ana","cpu",1200,1200,3000,7200,0,null]
WANT
        )"
    same "$(each '[.placement[]?.node] | join("+")')" '10=c1+c2 11_1=c1 11_[2-9]= 12=g2 13=g1+g2 14=c1'
    # Of 4 GPUs for 3000 s, one was held for 120 s, and three for 120 s.
    same "$(summary .utilisation.gpu)" 0.04
    same "$(field 'select(.group == "11_1") | .roles[0].resources')" '{"cpu":2,"memory":1610612736}'
}

@test "a job that its count of nodes cannot hold is refused, and blocks no one" {
    site
    simulate 1 < <(log | sed '2s/cpu=12,/cpu=13,/')
    same "$(each '.why // .wait' | cut -d' ' -f1,2)" '10=unsatisfiable 11_1=0'
}

@test "a log gives the same result however it was printed or saved" {
    site
    simulate 0 < <(log)
    local clean=$output
    forms=(
        "sed 's/\$/|/'"
        "sed '1s/.*/\\L&/; s/|/\t/g'"
        "sed '1s/^/\xef\xbb\xbf/; s/|/;/g; s/\$/\r/; s/T08/ 08/g'"
        "sed 's/|/\",\"/g; s/.*/\"&\"/; \$a,,,,,,,,,,'"
        "sed 's/|/^|^/g'"
        "sed 's/|wide|/|a|b|/'"
        "sed '1i\$ sacct -P -o User,JobID,End\nsacct: warning: slow\n'"
        'gzip'
        '{ cat && log; }'
    )
    for form in "${forms[@]}"; do
        log | eval "$form" >log.txt
        simulate 0 log.txt
        same "$form: $output" "$form: $clean"
    done
}

@test "a log may have other columns for the same facts, and a job may run twice" {
    simulate 0 <<'LOG'
JobIDRaw|Submit|Eligible|ElapsedRaw|TimelimitRaw|NCPUS|NNodes|ReqMem
1|1000|1000|70|2|2|1|100Mc
1|1010|1030|10|1|1|1|1Gn
2|1040|Unknown|0|1|0|1|0?
LOG
    same "$(each '[.submitted, .finish, .duration, .roles[0].resources.memory, .why]')" \
        '1#2=[30,40,60,1073741824,null] 1=[0,70,120,209715200,null] 2=[null,null,null,null,"incomplete"]'
}

@test "a log that cannot be replayed is refused with the cause and the cure" {
    refused() {
        simulate 2
        has "$stderr" "$1"
    }
    log | sed 1d | refused 'stdin:1: the log has no header; run sacct --parsable2'
    log | cut -d'|' -f1-4,6- | refused 'stdin:1: the log has none of the columns Submit,Eligible'
    log | cut -d'|' -f1-9 | refused 'none of the columns AllocTRES'
    printf 'JobID    JobName  Partition \n-------- -------- --------- \n' | refused "this is sacct's table"
    log | sed '2s/00:20:00/soon/' | refused 'stdin:2: Timelimit: soon is not a duration'
    log | sed '2s/2026-03-01T08:00:00/Ystday 08:00/' | refused 'stdin:2: Submit: not a time'
    log | sed '2s/cpu=12,/cpu=many,/' | refused 'stdin:2: AllocTRES: not a list'
    log | sed '2s/|ana|/|/' | refused 'stdin:2: expected 11 fields, and found 10'
}
