#!/usr/bin/env bats
# rm-sim: workloads and traces on virtual time.
load ../lib/common
load ../lib/sim

@test "each record adds wait and turnaround, and a summary comes last" {
    simulate 0 < <(timed a 4 10 100 && timed b 2 20 50 && timed c 1 30 5)
    same "$(each '[.status, .submitted, .start, .finish, .wait, .turnaround]')" \
        'a=["allocated",10,10,110,0,100] b=["allocated",20,110,160,90,140] c=["allocated",30,110,115,80,85]'
    same "$(summary '[.event, .jobs, .completed, .makespan, .longest_queue, .never_ran]')" '["summary",3,3,150,2,[]]'
    # 400 + 100 + 5 core-seconds of 600
    same "$(summary .utilisation)" '{"cpu":0.842,"memory":0}'
    same "$(summary '.wait | [.mean, .p50, .p90, .max]')" '[56.667,80,90,90]'
    same "$(summary '.turnaround | [.p50, .p99]')" '[100,140]'
    # 1, 140 / 50, and 85 / 10
    same "$(summary '.bounded_slowdown | [.mean, .p50, .max]')" '[4.1,2.8,8.5]'
}

@test "stdout repeats byte for byte, the rate goes to stderr, and no state is touched" {
    rm-gen cluster 4 >cluster.json
    rm-gen jobs 300 --family-share 0.1 >jobs.json
    echo 'not a state' >"$RM_STATE"
    simulate 0 --queue-policy easy jobs.json
    # shellcheck disable=SC2154 # bats sets it
    has "$stderr" decisions/s
    same "$(RM_PORTABLE=1 rm-sim --cluster cluster.json --queue-policy easy <jobs.json)" "$output"
    same "$(rm-sim --cluster cluster.json --queue-policy easy --summary jobs.json)" "$(tail -n 1 <<<"$output")"
    same "$(cat "$RM_STATE")" 'not a state'
}

@test "input need not be in the order of time, and --now moves the start" {
    simulate 0 --now "$T0" < <(timed late 4 50 10 && timed early 4 0 60)
    same "$(each ".start - $T0")" 'early=0 late=60'
}

@test "at one instant come the ends, then the dispatch, then the submissions in order" {
    simulate 0 --queue-policy easy < <(timed a 4 0 10 && timed b 2 5 10 &&
        timed c 2 10 10 && timed d 2 10 10 '.priority = 9')
    same "$(each .start)" 'a=0 b=10 c=10 d=20'
}

@test "easy protects the head of the queue, and conservative everyone in it" {
    {
        timed a 3 0 100 && timed b 2 1 100 && timed c 4 2 100 && timed d 1 3 250 && timed e 1 4 50
    } >jobs.json
    simulate 0 jobs.json
    same "$(each .start)" 'a=0 b=100 c=200 d=300 e=300'
    simulate 0 --queue-policy easy jobs.json
    same "$(each .start)" 'a=0 b=100 c=253 d=3 e=100'
    simulate 0 --queue-policy conservative jobs.json
    same "$(each .start)" 'a=0 b=100 c=200 d=300 e=4'
}

@test "a job that ends early lets a reserved one start early" {
    for policy in easy conservative; do
        simulate 0 --queue-policy "$policy" < <(timed a 4 0 10 '.duration = 500' && timed b 4 1 10 && timed c 4 2 10)
        same "$(each .start)" 'a=0 b=10 c=20'
    done
}

@test "the configuration applies, and the flags replace its policies in every queue" {
    { node a 4 && node b 4; } >cluster.json
    echo '{match_policy: hinode, default_queue: q, queues: {q: {queue_policy: easy}}}' >config.yaml
    { timed a 3 0 100 && timed b 4 1 100 '.roles[0].count = 2' && timed c 1 2 10; } >jobs.json
    simulate 0 --config config.yaml jobs.json
    same "$(each '[.start, .placement[0].node]' | cut -d' ' -f1,3)" 'a=[0,"b"] c=[2,"b"]'
    simulate 0 --config config.yaml --queue-policy fcfs --match-policy lonode jobs.json
    same "$(each '[.start, .placement[0].node]' | cut -d' ' -f1,3)" 'a=[0,"a"] c=[200,"a"]'
}

@test "a job runs for its duration by default, and one that outruns it keeps its resources" {
    echo 'limits: {duration: 70}' >config.yaml
    simulate 0 --config config.yaml --queue-policy easy < <(timed a 4 0 50 '.duration = 20' &&
        timed b 4 0 30 'del(.runtime)' && request c 1 4)
    same "$(each '[.end, .finish, .overrun]')" 'a=[20,50,true] b=[80,80,null] c=[150,150,null]'
    same "$(summary .overran)" 1
}

@test "--kill ends a job at its limit, as a failure, and a parent whatever its children do" {
    simulate 1 --kill < <(timed a 4 0 50 '.duration = 20' && timed b 4 0 30 && timed c 1 0 5 '.after = "a"')
    same "$(each '[.finish, .killed, .overrun, .why]')" \
        'a=[20,true,null,null] b=[50,null,null,null] c=[null,null,null,"dependency"]'
    same "$(summary '[.killed, .overran]')" '[1,0]'
    simulate 1 --kill < <(timed boss 1 0 5 '.duration = 30' && timed one 3 0 40 '.parent = "boss"' &&
        timed two 3 0 40 '.parent = "boss"' && timed late 1 35 5 '.parent = "boss"' &&
        timed calm 1 100 5 '.duration = 30' && timed quick 1 100 10 '.parent = "calm"' && timed last 1 200 1)
    same "$(each '[.finish, .killed // .why]')" "boss=[30,true] calm=[110,null] last=[201,null] \
late=[null,\"parent\"] one=[40,null] quick=[110,null] two=[null,\"parent\"]"
}

@test "several policies are each played from the start, as if alone" {
    rm-gen cluster 4 >cluster.json
    rm-gen jobs 200 --rate 2 --family-share 0.1 --cores 4,16,32 >jobs.json
    rm-sim --cluster - --queue-policy fcfs,easy,fcfs --match-policy pack,spread jobs.json <cluster.json >all
    same "$(tail -n 4 all | jq -r '"\(.event):\(.queue_policy):\(.match_policy)"' | paste -sd ' ')" \
        'summary:fcfs:pack summary:fcfs:spread summary:easy:pack summary:easy:spread'
    same "$(tail -n 4 all | jq -s 'map(.wait.mean) | unique | length')" 4
    for queue in fcfs easy; do
        for match in pack spread; do
            rm-sim --cluster cluster.json --queue-policy "$queue" --match-policy "$match" <jobs.json |
                jq -c 'del(.queue_policy, .match_policy)' >alone
            jq -c --arg run "$queue $match" 'select("\(.queue_policy) \(.match_policy)" == $run)
                | del(.queue_policy, .match_policy)' all | diff alone -
        done
    done
    simulate 2 --queue-policy easy,,fcfs jobs.json
    has "$stderr" 'expected fcfs, easy or conservative'
}

@test "a terminal is shown the progress of a long run, and is left clean" {
    node a 4 >cluster.json
    # Progress shows after a second, which is here spent in waiting for the input.
    mkfifo input
    { sleep 1.2 && timed a 1 0 10; } >input 3>&- &
    run -0 script -qec 'rm-sim --cluster cluster.json --queue-policy fcfs,easy --summary input >out' /dev/null
    has "$output" $'rm-sim: fcfs (1/2): 0 of 1 jobs (0%), at 0s\e[K\r\e[K'
    same "$(jq -r .event out | paste -sd ' ')" 'summary summary'
}

@test "with --now, jobs start when a window closes, and those that the snapshot has waiting take their turn" {
    echo 'NodeName=n1 CPUTot=4 RealMemory=1000 State=IDLE' >cluster.json
    echo "ReservationName=r StartTime=$((T0 + 10)) EndTime=$((T0 + 100)) Nodes=n1 Flags=MAINT" >window.txt
    echo "JobId=7 JobState=PENDING Priority=9 TimeLimit=00:01:00 NumNodes=1-1 NumTasks=4 SubmitTime=$T0" >job.txt
    simulate 0 --now "$T0" --cluster window.txt < <(timed a 4 0 20)
    same "$(each .wait)" a=100
    simulate 0 --now "$T0" --cluster window.txt --cluster job.txt < <(timed a 4 0 20)
    same "$(each .wait)" a=160
}

@test "a job with no runtime and no duration never ends, and what waits for it is stuck" {
    simulate 1 < <(request service 1 3 && timed small 1 0 10 && timed large 2 5 10)
    same "$(each '[.status, .wait, .turnaround, .why]')" \
        'large=["pending",null,null,"stuck"] service=["allocated",0,null,null] small=["allocated",0,10,null]'
    has "$(summary '.never_ran[0].message')" cpu
    has "$stderr" 'never end'
}

@test "jobs that never ran are reported with why, and hold no one back" {
    echo 'limits: {duration: 1h}' >config.yaml
    simulate 1 --config config.yaml < <(timed huge 5 0 10 && timed long 1 0 7200 && timed fine 1 0 10 &&
        timed fine 1 0 10 && timed orphan 1 0 10 '.parent = "huge"' && timed next 1 0 10 '.after = "huge"')
    same "$(summary '.never_ran | map([.why, .count, .groups])')" \
        '[["unsatisfiable",1,["huge"]],["denied",1,["long"]],["conflict",1,["fine"]],["parent",1,["orphan"]],["dependency",1,["next"]]]'
    same "$(summary '[.jobs, .ran]')" '[6,1]'
}

@test "an invalid request is exit 2, and the others are still played" {
    simulate 2 < <(timed a 1 0 10 && timed b 1 0 10 '.runtime = "long"')
    same "$(each '[.status, .turnaround]')" 'a=["allocated",10] b=["invalid",null]'
    has "$stderr" 'stdin:2: runtime'
}

@test "no cluster, no nodes, no request, and two readers of stdin are each exit 2" {
    run -2 rm-sim </dev/null
    has "$output" --cluster
    simulate 2 </dev/null
    has "$stderr" 'no request'
    run -2 rm-sim --cluster - <cluster.json
    has "$output" stdin
    pod p '' 1 | list >cluster.json
    simulate 2 < <(timed a 1 0 10)
    has "$stderr" 'no nodes'
}

@test "the snapshot's pods stay and count as use, and with --now its groups end" {
    { node a 4 && pod web a 1; } | list >cluster.json
    jq -nc --argjson now "$T0" '{group: "old", start: $now, end: ($now + 30),
        roles: [{name: "w", resources: {cpu: 2}}], placement: [{role: "w", node: "a", count: 1}]}' >old.json
    simulate 0 --cluster old.json --now "$T0" < <(timed a 3 0 10)
    same "$(each .wait)" a=30
    # 3 cores for 30 s and 4 for 10 s
    same "$(summary .utilisation.cpu)" 0.813
    simulate 1 --cluster old.json < <(timed a 3 0 10)
    same "$(each .why)" a=stuck
}

@test "a node that one job has to itself is wholly in use" {
    rm-gen cluster 2 --cores 4 --gpus 1 --format r >cluster.json
    simulate 0 --match-policy lonodex < <(timed a 1 0 10)
    same "$(summary .utilisation)" '{"cpu":0.5,"gpu":0.5}'
}

@test "a child is submitted once its parent runs, and the parent ends after its children" {
    simulate 0 < <(timed first 4 0 100 && timed boss 1 0 5 '.duration = 0' &&
        timed one 3 0 20 '.parent = "boss"' && timed two 3 0 20 '.parent = "boss"' &&
        timed gather 1 0 7 '.parent = "boss" | .after = ["one", "two"]')
    same "$(each '[.submitted, .start, .finish]')" \
        'boss=[0,100,147] first=[0,0,100] gather=[100,140,147] one=[100,100,120] two=[100,120,140]'
}

@test "a job is held back until those that it comes after are submitted" {
    simulate 1 < <(timed second 1 0 10 '.after = "first"' && timed first 1 50 10 &&
        timed hen 1 0 10 '.after = "egg"' && timed egg 1 0 10 '.after = "hen"')
    same "$(each '[.start, .why]')" 'egg=[null,"dependency"] first=[50,null] hen=[null,"dependency"] second=[60,null]'
}

@test "undeclared managers deadlock, and the summary names them; declared ones all finish" {
    echo 'limits: {user_running: 2}' >config.yaml
    families() {
        for boss in m1 m2; do
            timed "$boss" 1 0 5 ".user = \"ana\" | $1"
            timed "$boss-child" 1 5 5 ".user = \"ana\" | .parent = \"$boss\""
        done
    }
    simulate 1 --config config.yaml < <(families .)
    same "$(each .why)" 'm1-child=deadlock m1=null m2-child=deadlock m2=null'
    same "$(summary '.deadlocks | map(.groups | sort)')" '[["m1","m2"]]'
    simulate 0 --config config.yaml < <(families '.children = {roles}')
    same "$(summary .completed)" 4
}

trace() {
    cat <<'SWF'
; Version: 2.2
; MaxProcs: 4
;
  1   0  5  100   4 -1 -1   4 200 -1 1  7 -1 -1 -1 -1 -1 -1
  2  10 -1   50   2 -1 -1  -1  -1 -1 1 -1 -1 -1 -1 -1 -1 -1

  3  20 -1 9.5   -1 3.25 -1 1  60 1024 0 7 -1 -1 -1 -1 2 0
  3  20 -1    4   1 -1 -1   1  60 -1 2  7 -1 -1 -1 -1 -1 -1
  4  30 -1   -1  -1 -1 -1   2  60 -1 5  7 -1 -1 -1 -1 -1 -1
  5  30 -1   10  -1 -1 -1  -1  60 -1 1  7 -1 -1 -1 -1 -1 -1
  6 500 -1    0   1 -1 -1   1  60 -1 1  7 -1 -1 -1 -1 -1 -1
SWF
}

@test "an SWF trace is read with its comment header and its -1 fields" {
    simulate 0 < <(trace)
    same "$(each '[.user, .duration, .start, .finish, .why]')" "$(paste -sd ' ' <<'WANT'
job-1=["user-7",200,0,100,null]
job-2=[null,50,100,150,null]
job-3=["user-7",60,150,160,null]
job-4=[null,null,null,null,"incomplete"]
job-5=[null,null,null,null,"incomplete"]
job-6=["user-7",60,500,501,null]
WANT
    )"
    same "$(field 'select(.group == "job-3") | .roles[0] | [.count, .resources]')" '[1,{"cpu":1,"memory":1048576}]'
}

@test "a trace gives the same result compressed, with CRLF and a BOM, or with no header" {
    simulate 0 < <(trace)
    local clean=$output
    trace | gzip >trace.gz
    simulate 0 trace.gz
    same "$output" "$clean"
    simulate 0 <trace.gz
    same "$output" "$clean"
    simulate 0 < <(printf '\xef\xbb\xbf' && trace | sed 's/$/\r/')
    same "$output" "$clean"
    simulate 0 < <(trace | grep -v ';' | head -c -1)
    same "$output" "$clean"
}

@test "a faulty line of a trace is named, with its field" {
    { trace && echo '7 0 1' && echo '8 0 -1 x 1 -1 -1 1 60 -1 1 7 -1 -1 -1 -1 -1 -1' &&
        echo '9 0 -1 1 1 -1 -1 9999999 60 -1 1 7 -1 -1 -1 -1 -1 -1'; } >bad.swf
    simulate 2 bad.swf
    has "$stderr" 'bad.swf:12: expected 18 fields, and found 3'
    has "$stderr" 'bad.swf:13: run time: expected a number'
    has "$stderr" 'bad.swf:14: requested processors: over the limit'
}

@test "a trace with CR line ends gives the same result" {
    simulate 0 < <(trace)
    clean=$output
    simulate 0 < <(trace | tr '\n' '\r')
    same "$output" "$clean"
}

@test "on a terminal the jobs are a table, and the summary follows" {
    simulate 0 -o table < <(timed a 4 0 90 && timed b 4 0 3600)
    [[ $output =~ b\ +allocated\ +0\ +1m30s\ +1h1m30s ]]
    has "$output" makespan
}

# Plays jobs.json through the real commands, and prints where and when each job started.
by_commands() {
    local -A runtimes=() due=() ending=()
    local group submit runtime now start nodes
    while read -r group submit runtime; do
        runtimes[$group]=$runtime
        due[$submit]=1
    done < <(jq -r '"\(.group) \(.submit) \(.runtime)"' jobs.json)
    jq -r '"\(.submit) \(tojson)"' jobs.json | while read -r submit group; do
        echo "$group" >>"at-$submit"
    done
    while [ ${#due[@]} -gt 0 ]; do
        now=$(printf '%s\n' "${!due[@]}" | sort -n | sed -n 1p)
        unset "due[$now]"
        {
            # shellcheck disable=SC2086 # a list of names
            [ -z "${ending[$now]}" ] || { rm-cancel --now "$now" --outcome completed ${ending[$now]} &&
                rm-dispatch --now "$now"; }
            [ -n "${ending[$now]}" ] || ! grep -q fair_share config.yaml || rm-dispatch --now "$now"
            [ ! -e "at-$now" ] || rm-match --now "$now" --enqueue "at-$now"
        } >records
        grep -q allocated records || continue
        while read -r group start nodes; do
            echo "$group $start $nodes"
            ending[$((start + runtimes[$group]))]+=" $group"
            due[$((start + runtimes[$group]))]=1
        done < <(jq -r "$STARTED" records)
    done
}

STARTED='select(.status == "allocated") | "\(.group) \(.start) \(.placement | tojson)"'

# agree POLICY SEED FORMAT [WEIGHTS]
agree() {
    rm-gen cluster 3 --cores 8 --gpus 2 --format "$3" >cluster.json
    echo "{queue_policy: $1, limits: {user_running: 4}, priority: {$4}}" >config.yaml
    rm-gen jobs 40 --seed "$2" --rate 0.4 --users 3 --cores 1-4 --memory 0 --gpu-share 0.2 --gpus 1 \
        --gang-share 0.3 --gang-size 2-5 --runtime 10,20,30,60 --estimate 80-300 |
        jq -c '(.group[4:] | tonumber) as $n | .priority = (if $n % 7 == 0 then 1 else 0 end)
            | if $n % 9 == 0 then .after = "job-\($n - 4)" else . end' >jobs.json
    rm-load --now 0 --config config.yaml cluster.json
    by_commands | sort >real
    rm-sim --cluster cluster.json --config config.yaml jobs.json >simulated
    jq -r "$STARTED" simulated | sort | diff real -
    same "$(wc -l <real) $(jq -s '.[-1].longest_queue > 5' simulated)" '40 true'
}

@test "under fcfs, rm-sim and the real commands give the same schedule" {
    agree fcfs 1 kube
}

@test "under easy, rm-sim and the real commands give the same schedule" {
    agree easy 2 kube
}

@test "under conservative, rm-sim and the real commands give the same schedule" {
    agree conservative 3 r
}

@test "with weights of priority too, rm-sim and the real commands give the same schedule" {
    agree easy 4 r 'age: 9000, size: 2, fair_share: 5, half_life: 1m'
    rm-state check
}

@test "the worked experiments show what the manual says of them" {
    run -0 "$ROOT/share/examples/experiments/run" results
    result() {
        jq -s "$1" "${@:2}"
    }
    cd results
    same "$(result 'map(.wait.max > 0)' small-jobs-{50,120}-a-second.json | jq -c .)" '[false,true]'
    same "$(result '.[0].wait.mean < .[1].wait.mean' fragmented-{pack,spread}.json)" true
    same "$(result 'map(.wait.mean) | .[0] > (.[1:] | max)' policies-{fcfs,easy,conservative}.json)" true
    same "$(result '.[0].completed == 600 and .[1].deadlocks != null' managers-{declared,undeclared}.json)" true
    [ -s policies-easy.html ]
}
