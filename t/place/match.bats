#!/usr/bin/env bats
# rm-match, rm-grpcheck and rm-cancel on two nodes of 8 cores.

load ../lib/common

two_nodes() {
    { node a 8 && node b 8; } | list | rm-load --now "$T0"
}

@test "the same Job submitted twice is one allocation" {
    two_nodes
    job train 1 8 >train.json
    run -0 rm-match --now "$T0" train.json
    same "$(field '[.group, .status, .id, .existing]')" '["default/train","allocated",1,null]'
    run -0 rm-match --now $((T0 + 60)) train.json
    same "$(field '[.status, .id, .start, .existing]')" "[\"allocated\",1,$T0,true]"
    same "$(free_cpu)" "a=0 b=8"
}

@test "a different request under the same name is a conflict, unless it replaces" {
    two_nodes
    request g 1 8 | rm-match
    run -1 rm-match <(request g 2 8)
    same "$(field .status)" conflict
    run -0 rm-match --replace <(request g 2 8)
    same "$(field '[.status, .id]')" '["allocated",2]'
    same "$(free_cpu)" "a=0 b=0"
}

@test "a failed --replace leaves the old allocation standing" {
    two_nodes
    request g 1 4 | rm-match
    run -1 rm-match --replace <(request g 3 8)
    same "$(field .status)" unsatisfiable
    run -0 rm-list
    same "$(field '[.group, .id]')" '["g",1]'
    same "$(free_cpu)" "a=4 b=8"
}

@test "a request with no name is a new group each time, and ids are never reused" {
    two_nodes
    request x 1 1 'del(.group)' >unnamed.json
    run -0 rm-match unnamed.json unnamed.json
    same "$(field .group)" "@1 @2"
    rm-cancel @2
    run -0 rm-match unnamed.json
    same "$(field .group)" "@3"
}

@test "another kind that holds the name gets its kind added" {
    two_nodes
    job web 1 1 | rm-match
    pod web "" 1 >pod.json
    run -0 rm-match pod.json
    same "$(field .group)" default/web:pod
    rm-cancel default/web
    run -0 rm-match pod.json
    same "$(field '[.group, .existing]')" '["default/web:pod",true]'
}

@test "a gang is placed whole or holds nothing" {
    two_nodes
    request first 1 4 | rm-match
    run -1 rm-match <(request gang 2 6)
    same "$(field .status)" busy
    same "$(free_cpu)" "a=4 b=8"
}

@test "a deadline gives an end, none gives no limit, and time alone frees nothing" {
    two_nodes
    run -0 rm-match --now "$T0" <(job short 1 8 '.spec.activeDeadlineSeconds = 7200' && job long 1 8)
    same "$(field .end)" "$((T0 + 7200)) null"
    run -0 rm-list --now $((T0 + 86400))
    same "$(field .overrun)" "true null"
    run -1 rm-match --now $((T0 + 86400)) <(job third 1 8)
    same "$(field .status)" busy
    run -0 rm-cancel --expired --now $((T0 + 86400))
    same "$(field .group)" default/short
}

@test "--startup lengthens the hold, and --duration replaces the deadline" {
    two_nodes
    run -0 rm-match --now "$T0" --startup 5m <(job a 1 1 '.spec.activeDeadlineSeconds = 600')
    same "$(field '[.end - .start, .suggested_deadline]')" "[900,900]"
    run -0 rm-match --now "$T0" --duration 1h <(job b 1 1 '.spec.activeDeadlineSeconds = 600')
    same "$(field '[.end - .start, .duration_from]')" '[3600,"--duration"]'
}

@test "rm-grpcheck gives the earliest start of what is busy, and changes nothing" {
    two_nodes
    { request one 1 8 '.duration = 100' && request two 1 8 '.duration = 300'; } | rm-match --now "$T0"
    cp "$RM_STATE" before
    run -1 rm-grpcheck --now "$T0" <(request x 1 8 && request y 2 8)
    same "$(field .start)" "$((T0 + 100)) $((T0 + 300))"
    cmp "$RM_STATE" before
}

@test "--dry-run answers as a real run would, and holds nothing" {
    two_nodes
    run -1 rm-match --dry-run <(request x 1 8 && request y 1 8 && request z 1 8)
    same "$(field .status)" "allocated allocated busy"
    same "$(free_cpu)" "a=8 b=8"
}

@test "an invalid request does not stop the others, and sets the exit code" {
    two_nodes
    run -2 --separate-stderr rm-match <(request x 1 1 '.colour = "red"' && request y 1 1 && request z 9 8)
    same "$(field .status)" "invalid allocated unsatisfiable"
}

@test "what came before a syntax error is answered" {
    two_nodes
    run -2 --separate-stderr rm-match <(request x 1 1 && echo '{"group": ')
    same "$(field .status)" allocated
    same "$(free_cpu)" "a=7 b=8"
}

@test "input with no request is exit 2" {
    two_nodes
    run -2 rm-match </dev/null
    run -2 rm-match <<<'{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s"}}'
    has "$output" "no request"
}

@test "--group names one request only" {
    two_nodes
    run -2 rm-match --group g <(request x 1 1 && request y 1 1)
    has "$output" "--group"
    same "$(free_cpu)" "a=8 b=8"
}

@test "a client that writes one request and waits gets its answer" {
    two_nodes
    mkfifo in out
    rm-match <in >out 3>&- &
    exec 7>in 8<out
    request x 1 1 >&7
    read -r -t 30 line <&8
    same "$(jq -r .status <<<"$line")" allocated
    run -0 rm-cancel x
    exec 7>&- 8<&-
    wait $!
}

@test "--together grants all requests or none" {
    two_nodes
    request held 1 8 | rm-match
    run -1 rm-match --together <(request x 1 4 && request y 1 8)
    same "$(field .status)" "busy busy"
    same "$(free_cpu)" "a=0 b=8"
    run -0 rm-match --together <(request x 1 4 && request y 1 4)
    same "$(free_cpu)" "a=0 b=0"
}

@test "--together finds a placement that one request at a time would miss" {
    two_nodes
    { request p 1 3 && request q 1 3 && request r 1 5 && request s 1 5; } >set.json
    run -0 rm-grpcheck --together set.json
    run -0 rm-match --together set.json
    same "$(free_cpu)" "a=0 b=0"
    rm-cancel p r q
    rm-state check
}

@test "requests that can never fit together are not merely busy" {
    two_nodes
    run -1 rm-grpcheck --together --eventually <(request x 1 8 && request y 2 8)
    same "$(field .status)" "fits unsatisfiable"
}

@test "pods that run already are members of their Job's allocation, and count once" {
    { node a 8 && node b 8 && job_pod train train-0 b 4; } | list | rm-load --now "$T0"
    run -0 rm-match --now "$T0" <(job train 2 4)
    same "$(field '[.placement[] | [.node, .count]] | sort')" '[["a",1],["b",1]]'
    same "$(free_cpu)" "a=4 b=4"
    run -0 rm-match --now "$T0" <(job train 2 4)
    same "$(field .existing)" true
    rm-state check
}

@test "cancelling leaves running pods counted, unless forced" {
    { node a 8 && node b 8 && job_pod one one-0 a 4 && job_pod two two-0 b 4; } | list | rm-load
    run -0 rm-cancel default/one
    same "$(field .still_running)" 1
    run -0 rm-cancel --force default/two
    same "$(field .still_running)" 0
    same "$(free_cpu)" "a=4 b=8"
    rm-state check
}

@test "cancel's selectors combine with AND, and what is gone is not-found" {
    two_nodes
    { request x 1 1 '.user = "ana"' && request y 1 1 '.user = "bo"'; } | rm-match
    run -0 rm-cancel --user ana y
    same "$output" ""
    run -0 rm-cancel --id 1 y
    same "$(field .event)" not-found
    run -0 rm-cancel --user ana
    same "$(field '[.event, .group]')" '["cancelled","x"]'
    run -0 rm-cancel x
    same "$(field .event)" not-found
    run -2 rm-cancel
}

@test "a record on stdin must match in group and id, and refusals are passed over" {
    two_nodes
    { request x 1 1 && request big 9 8; } | rm-match >old.json || true
    rm-cancel x
    request x 1 1 | rm-match
    run -0 rm-cancel - <old.json
    same "$(field '[.event, .group]')" '["not-found","x"]'
    run -2 rm-cancel - <<<'{"group": "x"}'
    same "$(free_cpu)" "a=7 b=8"
}

@test "rm-list | rm-cancel - over 10,000 groups on 100 nodes frees every node" {
    node n 100 | jq -c 'range(100) as $i | .metadata.name = "n\($i)"' | list | rm-load
    request g 1 1 | jq -c 'range(10000) as $i | .group = "g\($i)"' | rm-match >/dev/null
    same "$(rm-list nodes | jq -sc 'map(.free.cpu) | unique')" "[0]"
    same "$(rm-list | timeout 120 rm-cancel - | grep -c '"cancelled"')" 10000
    same "$(rm-list nodes | jq -sc 'map(.free.cpu) | unique')" "[100]"
    same "$(rm-list)" ""
}

@test "--max-age refuses a state whose snapshot is older" {
    two_nodes
    run -3 rm-match --max-age 2m --now $((T0 + 121)) <(request x 1 1)
    run -0 rm-match --max-age 2m --now $((T0 + 120)) <(request x 1 1)
}

@test "--without leaves nodes out, and refuses a name that the cluster lacks" {
    two_nodes
    run -1 rm-grpcheck --without b <(request x 2 8)
    same "$(field .status)" unsatisfiable
    run -2 rm-grpcheck --without c <(request x 2 8)
    has "$output" "no node c"
}

@test "--replace never trades a running allocation for a place in the queue" {
    two_nodes
    { request g 1 4 && request other 1 8 '.duration = 60'; } | rm-match
    for flag in --enqueue --reserve; do
        run -1 rm-match --replace "$flag" <(request g 2 8)
        same "$(field .status)" busy
    done
    same "$(free_cpu)" "a=4 b=0"
}

@test "a refused --together prints standing groups as they still are" {
    two_nodes
    request first 2 8 '.duration = 60' | rm-match --now "$T0"
    request next 2 8 | rm-match --reserve --now "$T0"
    rm-cancel first
    run -1 rm-match --together --now "$T0" <(request next 2 8 && request huge 1 99)
    same "$(field .status)" "reserved unsatisfiable"
}

@test "checking one workload of a gang leaves the other's holds in place" {
    node a 8 | rm-load
    gang='.spec.template.metadata.labels["scheduling.x-k8s.io/pod-group"] = "g"'
    { job leader 1 4 "$gang" && job worker 1 4 "$gang"; } | rm-match
    run -1 rm-grpcheck <(job worker 1 8 "$gang")
    run -0 rm-grpcheck <(job leader 1 2 "$gang" && job worker 1 6 "$gang")
}

@test "the first request for an adopted group is vetted, and joins its family" {
    { node a 8 && job_pod train train-0 a 2; } | list | rm-load
    request boss 1 1 | rm-match
    run -1 rm-match --parent nobody <(job train 1 2)
    same "$(field .status)" denied
    run -1 rm-match <(request default/train 3 2)
    same "$(field .status)" conflict
    run -0 rm-match --parent boss <(job train 1 2)
    same "$(field .existing)" true
    run -0 rm-cancel boss
    same "$(field .group)" "boss default/train"
}

@test "--force forgets the pods of a group that was cancelled before" {
    { node a 8 && job_pod train train-0 a 2; } | list | rm-load
    rm-cancel default/train
    run -0 rm-cancel --force default/train
    same "$(field '[.event, .still_running]')" '["cancelled",0]'
    same "$(free_cpu)" "a=8"
    run -0 rm-cancel --force default/train
    same "$(field .event)" not-found
}

@test "a manifest whose deadline was edited is a retry once a snapshot has shown the edit" {
    two_nodes
    job train 1 2 '.spec.activeDeadlineSeconds = 600' | rm-match --now "$T0"
    job train 1 2 '.spec.activeDeadlineSeconds = 1000' >edited.json
    run -1 rm-match --now "$T0" edited.json
    { cat edited.json && job_pod train train-0 a 2; } | list | rm-reconcile --now "$T0"
    run -0 rm-match --now "$T0" edited.json
    same "$(field '[.existing, .end - .start]')" '[true,1000]'
}

@test "--force forgets pods that are stored under an outer workload" {
    node a 8 | rm-load
    job inner 1 2 | rm-match
    job_pod inner inner-0 a 2 '.metadata.labels["jobset.sigs.k8s.io/jobset-name"] = "outer"' | list | rm-load
    run -0 rm-cancel default/inner --dry-run
    same "$(field .still_running)" 1
    rm-cancel --force default/inner
    same "$(free_cpu)" "a=8"
}

@test "an incomplete gang whose pods can never fit is unsatisfiable, and none is queued" {
    two_nodes
    gang='.metadata.labels = {"scheduling.x-k8s.io/pod-group": "g", "fluence.group-size": "3"}'
    run -1 rm-grpcheck --eventually <(pod p "" 9 "$gang")
    same "$(field .status)" unsatisfiable
    run -1 rm-match --enqueue <(pod p "" 1 "$gang")
    same "$(field '[.status, .reasons[0].code]')" '["busy","incomplete"]'
}

@test "--together --replace lets one request grow into what a later one frees" {
    { node a 8 && node b 8; } | list | rm-load
    { job x 2 4 && job y 2 4; } | rm-match
    rm-list >before
    run -1 rm-match --together --replace <(job x 4 4 && job y 1 4)
    rm-list | cmp - before
    run -0 rm-match --together --replace <(job x 3 4 && job y 1 4)
    same "$(field '[.placement[].count] | add') $(free_cpu)" "3 1 a=0 b=0"
    rm-state check
}

@test "--together --replace searches for a placement of all the requests" {
    { node a 8 && node b 4; } | list | rm-load
    { request x 1 1 && request y 1 1; } | rm-match
    run -0 rm-match --together --replace <(request x 1 4 && request y 1 8)
    same "$(field '.placement[].node')" "b a"
}
