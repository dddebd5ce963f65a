#!/usr/bin/env bats
# rm-gen: synthetic clusters and workloads.
load ../lib/common

# near GOT WANT PERCENT
near() {
    jq -en "$1 - $2 | fabs <= $2 * $3 / 100" >/dev/null || same "$1" "$2, within $3%"
}

# The size of each node, as the commands see it.
sizes() {
    RM_STATE=$1 rm-list nodes | jq -c '[.node, .capacity.cpu, .capacity.gpu // .capacity["nvidia.com/gpu"] // 0]'
}

@test "a count is all that either verb needs, and the jobs run on the cluster" {
    rm-gen cluster --nodes 3 >cluster.json
    same "$(jq -c '[.kind, .items[].metadata.name]' cluster.json)" '["List","node0","node1","node2"]'
    rm-gen jobs 50 >jobs.json
    same "$(rm-sim --cluster cluster.json --summary jobs.json | jq .completed)" 50
    rm-gen cluster 3 | cmp - cluster.json
    rm-gen jobs --count 50 | cmp - jobs.json
    rm-gen jobs --jobs 50 | cmp - jobs.json
    [ ! -e "$RM_STATE" ]
}

@test "a seed gives the same bytes, and another seed gives others" {
    for what in 'cluster 20 --pods 50' 'jobs 50'; do
        read -ra words <<<"$what"
        same "$(rm-gen "${words[@]}" --seed 7)" "$(rm-gen "${words[@]}" --seed 7 --now 5)"
        [ "$(rm-gen "${words[@]}" --seed 7)" != "$(rm-gen "${words[@]}" --seed 8)" ]
    done
}

@test "a seed's numbers are the same on every machine" {
    run -0 rm-gen jobs 4 --seed 42 --rate 0.01 --cores log:1-64
    same "$(field '[.submit, .runtime, .duration, .roles[0].resources.cpu]')" \
        '[0,1020,1255,37] [43,437,451,9] [327,439,558,1] [379,218,426,56]'
}

@test "every cluster format describes the same nodes" {
    for format in kube kwok r jgf; do
        rm-gen cluster 12 --racks 4 --shape cores=4 --shape cores=2,gpus=1 --memory 6Gi --format "$format" |
            rm-load -s "$format"
        same "$(sizes "$format")" "$(sizes kube)"
    done
    same "$(sizes kube | jq -sc 'map(.[1:]) | unique')" '[[2,1],[4,0]]'
    same "$(rm-list nodes -s jgf | jq -sc 'map(.capacity.memory) | unique')" "[$((6 << 30))]"
}

@test "one node of one core is a valid R" {
    rm-gen cluster 1 --cores 1 --format r | rm-load
    same "$(free_cpu)" node0=1
}

@test "shapes are mixed by weight, and taints fall on their share of the nodes" {
    rm-gen cluster 2000 --shape weight=3 --shape gpus=8 --taint team=ml --taint spot:NoExecute \
        --taint-share 0.4 >cluster.json
    near "$(jq '[.items[] | select(.status.capacity["nvidia.com/gpu"] == "8")] | length' cluster.json)" 500 12
    near "$(jq '[.items[] | select(.spec.taints)] | length' cluster.json)" 800 10
    same "$(jq -c '[.items[].spec.taints | values] | unique[]' cluster.json)" \
        '[{"key":"team","value":"ml","effect":"NoSchedule"},{"key":"spot","effect":"NoExecute"}]'
}

@test "no rack spans two zones, in labels or in properties" {
    run -0 rm-gen cluster 10 --zones 2 --racks 5
    same "$(field '.items[].metadata.labels | .["topology.kubernetes.io/zone"][4:] + .rack[4:]')" \
        '00 00 01 01 02 02 13 13 14 14'
    run -0 rm-gen cluster 10 --zones 2 --racks 5 --format r
    same "$(field '.execution.properties | [.zone0, .zone1, .rack3]')" '["0-5","6-9","6-7"]'
}

@test "KWOK's nodes have its annotation and its taint, which jobs can tolerate" {
    rm-gen cluster 2 --format kwok >cluster.json
    same "$(jq -r '.items[1].metadata.annotations["kwok.x-k8s.io/node"]' cluster.json)" fake
    for format in native job appwrapper; do
        run -1 rm-grpcheck --cluster cluster.json < <(rm-gen jobs 1 --format "$format")
        run -0 rm-grpcheck --cluster cluster.json < <(rm-gen jobs 1 --format "$format" --tolerate kwok.x-k8s.io/node)
    done
}

@test "background pods take their share of the cluster, and rm-reconcile accepts the list" {
    run -0 rm-reconcile < <(rm-gen cluster 20 --cores 10 --gpus 2 --pods 410 --pod-load 0.5 --gpu-share 1)
    same "$output" ''
    rm-list nodes >nodes.json
    near "$(jq -s 'map(.free.cpu) | add' nodes.json)" 100 8
    same "$(jq -sc '[(map(110 - .free.pods) | add), (map(.free["nvidia.com/gpu"]) | add)]' nodes.json)" '[410,0]'
}

@test "background pods never overfill a node" {
    run -0 rm-reconcile < <(rm-gen cluster 5 --cores 2 --pods 550 --pod-load 1)
    same "$output" ''
}

@test "full pods are about 10 KB each, and use what brief ones use" {
    rm-gen cluster 4 --gpus 2 --pods 40 --gpu-share 0.1 --full-pods >full.json
    near "$(wc -c <full.json)" 400000 8
    rm-load -s full full.json
    rm-gen cluster 4 --gpus 2 --pods 40 --gpu-share 0.1 | rm-load -s brief
    same "$(rm-list nodes -s full)" "$(rm-list nodes -s brief)"
}

@test "arrivals, sizes, run times and shares follow their flags" {
    rm-gen jobs 8000 --rate 4 --cores 1-3 --runtime exp:100 --estimate 150 --users 5 \
        --gpu-share 0.25 --gpus 2,4 --gang-share 0.5 --gang-size 6 | jq -s . >jobs.json
    of() {
        jq -c "$1" jobs.json
    }
    same "$(of 'map(.submit) | . == sort')" true
    near "$(of '.[-1].submit')" 2000 5
    near "$(of 'map(.runtime) | add / length')" 100 5
    near "$(of 'map(select(.runtime > 200)) | length')" 1083 10
    same "$(of 'all(.duration == (.runtime * 1.5 | ceil))')" true
    same "$(of 'map(.roles[0].resources | [.cpu, .memory]) | unique')" '[[1,"2Gi"],[2,"4Gi"],[3,"6Gi"]]'
    near "$(of 'map(.roles[0].resources["nvidia.com/gpu"] // 0) | add')" 6000 8
    near "$(of 'map(select(.roles[0].count == 6)) | length')" 4000 5
    same "$(of 'map(.user) | unique | length')" 5
}

@test "in a log-uniform range each doubling is equally likely" {
    rm-gen jobs 6000 --runtime log:1000-7999 | jq '.runtime / 1000 | log2 | floor' | sort | uniq -c >counts
    same "$(wc -l <counts)" 3
    while read -r count _; do near "$count" 2000 7; done <counts
}

@test "a rate of 0 submits all at once, and an estimate of 0 sets no limit" {
    run -0 rm-gen jobs 3 --rate 0 --estimate 0
    same "$(field '[.submit, .duration]')" '[0,null] [0,null] [0,null]'
}

@test "a family is a manager, its workers and a job that gathers, and the count stays exact" {
    run -0 rm-gen jobs 8 --family-share 1 --children 2 --runtime 5 --rate 0
    same "$(field '[.submit, .parent, .after, .children != null]' | cut -d' ' -f1-4)" \
        '[0,null,null,true] [5,"job-1",null,false] [5,"job-1",null,false] [5,"job-1",["job-2","job-3"],false]'
    for count in 1 2 3 5 7; do
        same "$(rm-gen jobs "$count" --family-share 1 --children 3 | wc -l)" "$count"
    done
    run -0 rm-gen jobs 8 --family-share 1 --undeclared
    same "$(field 'select(.children)')" ''
}

@test "every format of jobs gives the same schedule" {
    rm-gen cluster 2 --cores 16 --gpus 8 >cluster.json
    echo 'limits: {user_running: 3}' >config.yaml
    for format in native job appwrapper jobspec; do
        rm-gen jobs 60 --format "$format" --users 2 --cores 1-3 --gpu-share 0.3 --gpus 1 --gang-share 0.3 \
            --family-share 0.3 | rm-sim --cluster cluster.json --config config.yaml --queue-policy easy |
            jq -c 'select(.group) | [(.group | ltrimstr("default/")), .user, .start, .end, .finish]' >"$format.json"
        diff native.json "$format.json"
    done
    same "$(jq -s 'map(select(.[4])) | length' native.json)" 60
}

@test "output streams, and ends quietly when its reader does" {
    same "$( (rm-gen jobs 999999999999 2>errors || true) | head -n 2 | wc -l)" 2
    [ ! -s errors ]
}

@test "what cannot be made is refused, with the cause" {
    while IFS='|' read -r arguments cause; do
        read -ra words <<<"$arguments"
        run -2 rm-gen "${words[@]}"
        has "$output" "$cause"
    done <<'CASES'
cluster|--nodes
jobs|--count
cluster 0|at least one node
cluster 300000|limit
cluster 2 --racks 3|more racks than nodes
cluster 2 --pods 221|room for 220 pods
cluster 2 --format r --pods 1|no place for pods
cluster 2 --format job|--format
cluster 2 --cores 1-4|--cores
cluster 2 --shape cpus=4|--shape
cluster 2 --taint a:Never|--taint
cluster 2 --rate 1|--rate
jobs 2 --format jgf|--format
jobs 2 --cores 4-1|--cores
jobs 2 --cores 0|--cores
jobs 2 --runtime log:0-5|--runtime
jobs 2 --gpu-share 20|--gpu-share
jobs 2 --users 0|--users
jobs 2 --gpus 4|--gpu-share
jobs 2 --format jobspec --memory 1Gi|--memory
CASES
}
