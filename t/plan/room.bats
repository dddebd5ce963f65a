#!/usr/bin/env bats
# rm-plan room and pending.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube
load ../lib/devices
load ../lib/rollouts
load ../lib/plans
load ../lib/slurm

# native CORES [COUNT] [MORE]: a request.
native() {
    echo "{\"roles\": [{\"count\": ${2:-1}, \"resources\": {\"cpu\": $1}}]${3:+, $3}}"
}

@test "a request that fits needs no option" {
    cluster 4 </dev/null
    run -0 plan room < <(job j 1 4)
    same "$(field '[.plan, .group, .status, .options]')" '["room","default/j","fits",[]]'
}

@test "scattered room is gathered by the fewest moves, or else a node is added" {
    { app small 1 . a a b && app large 2 . c; } | cluster 4 4 4
    run -0 plan room < <(job j 1 4)
    same "$(field .status) $(options)" "busy move add:a*1"
    same "$(field '.options[0].moves | map(.from)')" '["b"]'
    run -0 plan room -o junit < <(job j 1 4)
    has "$output" 'failures="0"'
}

@test "no pod is moved against its budget, or without a controller" {
    { app web 2 . a b && budget web '{minAvailable: 2}'; } | cluster 4 4
    run -0 plan room < <(job j 1 4)
    same "$(options)" "add:a*1"
    { pod one a 2 && pod two b 2; } | cluster 4 4
    run -0 plan room < <(job j 1 4)
    same "$(options)" "add:a*1"
}

@test "each shape that would serve is an option, less its DaemonSet pods" {
    { pod one a 3 && pod two b 7 && service DaemonSet agent 1 1 | running a b c; } | cluster 4 8 2
    run -0 plan room < <(job j 4 2)
    same "$(options)" "add:a*4 add:b*2"
    run -1 plan room < <(job j 1 8)
    same "$(field '[.status, .options]')" '["unsatisfiable",[]]'
    has "$output" "no option can help"
}

@test "a new node has its model's devices" {
    { node a 8 && class && slice a 1 && wants one; } | list >cluster.json
    run -0 plan room < <(job j 3 1 "$(from one)")
    same "$(options)" "add:a*2"
}

@test "preemption is an option for a higher priority" {
    { ranked low a 4 1 && ranked high b 4 9; } | cluster 4 4
    run -0 plan room --priority 5 < <(job j 1 4)
    same "$(field '.options[0]')" '{"action":"preempt","pods":["default/low"]}'
}

@test "under a quota nothing helps" {
    { app web 1 . a && object v1 ResourceQuota team '{hard: {"requests.cpu": "2"}}'; } | cluster 8 8
    run -1 plan room < <(job j 1 2)
    same "$(field '[.status, .reasons[0].code, .options]')" '["busy","quota",[]]'
    has "$output" "it is not room that it lacks"
}

@test "a chart's options make all of it run" {
    app small 1 . a b c | cluster 4 4 4
    run -0 plan room --together < <(job one 1 4 && job two 1 4)
    same "$(field 'select(.status != "fits") | .options | map(.count // (.moves | length))')" "[2,2] [2,2]"
}

@test "a gang that keeps to a rack gets moves in one rack" {
    { node a 4 '.metadata.labels.rack = "1"' && node b 4 '.metadata.labels.rack = "1"' &&
        node c 4 '.metadata.labels.rack = "2"' && node d 4 '.metadata.labels.rack = "2"' &&
        app small 1 . a a b c d; } | list >cluster.json
    run -0 plan room < <(native 4 2 '"within": "rack"')
    same "$(field '.options[0].moves | map(.from) | sort')" '["c","d"]'
}

@test "on a batch cluster the options are to wait, to cancel or to add" {
    rm-gen cluster 3 --cores 4 --format r | rm-load
    rm-match --now "$T0" --group wide --duration 2h < <(native 4 2)
    rm-match --now "$T0" --group thin --duration 1h < <(native 4)
    run -0 rm-plan --now "$T0" room < <(native 4 2)
    same "$(field .options)" "[{\"action\":\"wait\",\"start\":$((T0 + 7200))},{\"action\":\"cancel\",\"groups\":[\"wide\"]},{\"action\":\"add\",\"like\":\"node0\",\"count\":2}]"
    rm-match --now "$T0" --enqueue --group ahead --duration 1h < <(native 4)
    run -0 rm-plan --now "$T0" room < <(native 4 2)
    same "$(field '.options[] | (.groups | length), .count | values | select(. > 0)')" "2 3"
}

@test "a chart waits until enough has ended for all of it" {
    { node a 4 && node b 4; } | list | rm-load
    job short 1 4 | rm-match --now "$T0" --duration 1h
    job long 1 4 | rm-match --now "$T0" --duration 2h
    run -0 rm-plan --now "$T0" room --together < <(job one 1 4 && job two 1 4)
    same "$(field '.options[0].start')" "$((T0 + 7200)) $((T0 + 7200))"
}

@test "room agrees with brute force" {
    run -0 python3 "$BATS_TEST_DIRNAME/brute.py" room 0 80
    [[ $output == moves=0:*moves=1:*moves=2:* ]]
}

@test "pending gives each workload's reasons, its wait and its use of its deadline" {
    {
        node a 4 '.spec.taints = [{key: "lab", effect: "NoSchedule"}]'
        job train 2 1 '.spec.activeDeadlineSeconds = 600 | .status.startTime = "2026-01-01T00:00:00Z"' |
            running "" "" | gojq -c '.metadata.creationTimestamp = "2026-01-01T00:01:00Z"'
    } | list >cluster.json
    run -1 plan pending --now $((T0 + 540))
    same "$(field '[.group, .status, .pods, .reasons[0].key, .waited, .deadline, .deadline_used]')" \
        '["default/train","unsatisfiable",2,"lab",480,600,540]'
    run -1 plan pending --now $((T0 + 540)) -o table
    has "$output" "9m of 10m"
}

@test "pending tells a lack of room from a gate, a missing peer and a slow scheduler" {
    gang='.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
    {
        app web 3 . a "" && pod ready "" 1 && pod gated "" 1 '.spec.schedulingGates = [{name: "x"}]'
        pod half "" 1 "$gang" && object scheduling.x-k8s.io/v1alpha1 PodGroup g '{minMember: 2}'
    } | cluster 4
    run -1 plan pending
    same "$(field '"\(.group):\(.reasons[0].code // .status)"')" \
        "default/g:incomplete default/gated:held default/ready:fits default/web:insufficient"
    run -0 plan pending --eventually
    app web 1 . a | cluster 4
    run -0 plan pending
    same "$output" ""
}

@test "pending has the groups of a queue, and no pod waits for its own hold" {
    node a 4 | rm-load
    job train 1 4 | rm-match --now "$T0" --duration 1h
    { node a 4 && job train 1 4 | running ""; } | list | rm-load --whole --now "$T0"
    rm-match --now "$T0" --enqueue --group next < <(native 4)
    run -1 rm-plan pending --now $((T0 + 60))
    same "$(field '[.group, .status, .waited]')" '["default/train","fits",60] ["next","busy",60]'
}

@test "a pod that waits keeps to its DaemonSet's node, and to its own ephemeral volume's" {
    { service DaemonSet agent 1 2 '.spec.template.spec.nodeSelector["kubernetes.io/hostname"] = "a"' | running "" &&
        pod other a 3; } | cluster 4 4
    run -1 plan pending
    same "$(field .status)" busy
    {
        app web 2 '.spec.template.spec.volumes = [{name: "s", ephemeral: {volumeClaimTemplate: {spec:
            {storageClassName: "local", accessModes: ["ReadWriteOnce"], resources: {requests: {storage: "1Gi"}}}}}}]' ""
        object v1 PersistentVolumeClaim web-5d8f-0-s '{volumeName: "own"}' '.status.phase = "Bound"'
        local_class && local_volume own a Bound && local_volume spare b Available && pod other a 3
    } | cluster 4 4
    run -1 plan pending
    same "$(field '[.status, .reasons[].code]')" '["busy","volume","insufficient"]'
}

@test "a gang that has room for its minimum is not beyond hope" {
    gang() {
        for name in x y z; do
            pod "$name" "" 3 '.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
        done
        object scheduling.x-k8s.io/v1alpha1 PodGroup g "{minMember: $1}"
    }
    gang 2 | cluster 4 4
    run -1 plan pending
    same "$(field .status)" busy
    gang 3 | cluster 4 4
    run -1 plan pending
    same "$(field .status)" unsatisfiable
}

@test "thousands of pods that differ by their index are judged as one workload" {
    job_pod train p "" 1 | gojq -c 'range(2000) as $i | .metadata |= (.name += "-\($i)" | .uid = .name
        | .labels["batch.kubernetes.io/job-completion-index"] = "\($i)")' | cluster 4
    run -1 plan pending
    same "$(field '[.status, .pods, .reasons[0].key]')" '["unsatisfiable",2000,"cpu"]'
}

@test "a script that counts tasks gets as many new nodes as those need" {
    site >cluster.txt
    sbatch_script '-n 64' '-t 10' >job.sh
    run -0 at 0 rm-plan --cluster cluster.txt room --user ann job.sh
    same "$(options)" "add:a*6"
}

@test "behind Slurm's waiting jobs, new nodes are an option too" {
    { site && sjob 1 a 0-7 3600 && sjob 2 b 0-7 7200 && swaiting 3 NumNodes=2 NumTasks=16; } >cluster.txt
    sbatch_script '-N 2' '-n 16' '-t 10' >job.sh
    run -0 at 0 rm-plan --cluster cluster.txt room --user ann job.sh
    same "$(options)" "wait cancel add:a*4"
}
