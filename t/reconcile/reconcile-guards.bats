#!/usr/bin/env bats
# rm-reconcile: what it refuses to believe, how far it believes the rest, and in what order.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/snapshots

in_shop='.metadata.namespace = "shop"'

# Two groups that were seen running, default/one and shop/two.
two_running() {
    show 0 >/dev/null < <(job_pod one one-0 a 4; job_pod two two-0 b 4 "$in_shop")
}

# refused CAUSE [FLAG...]: the input on stdin is exit 2, with that cause, and changes nothing.
refused() {
    cp "$RM_STATE" before
    run -2 --separate-stderr at 100 rm-reconcile "${@:2}"
    has "$stderr" "$1"
    same "$output" ""
    cmp before "$RM_STATE"
}

@test "what a failing kubectl leaves is refused with its cause, and no flag overrides that" {
    two_running
    refused "empty" --force --allow-empty </dev/null
    refused "stdin:" --force --allow-empty < <(snapshot </dev/null | head -c 400)
    refused "cut short" --force --allow-empty <<'END'
apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: dns, namespace: kube-system}
  spec: {nodeName: a, containers: [{name: main}]}
END
    refused "is forbidden" --force --allow-empty <<<'{"apiVersion": "v1", "kind": "Status",
        "status": "Failure", "message": "pods is forbidden", "reason": "Forbidden", "code": 403}'
    refused "page" --force --allow-empty < <(snapshot </dev/null | jq '.metadata.continue = "abc"')
}

@test "one empty file among several is refused, since its Jobs may be what keeps a group" {
    two_running
    snapshot </dev/null >pods.json
    : >jobs.json
    gzip <jobs.json >jobs.gz
    refused "jobs.json: empty" --force --allow-empty pods.json jobs.json
    refused "jobs.gz: empty" jobs.gz pods.json
    refused "stdin: empty" pods.json - </dev/null
    list </dev/null >jobs.json
    run -0 at 100 rm-reconcile pods.json jobs.json
    same "$(events)" "purged:default/one:gone purged:shop/two:gone"
}

@test "a refusal creates no state" {
    run -2 rm-reconcile </dev/null
    run -2 rm-reconcile <(two_nodes | list)
    run -2 rm-reconcile <(system_pod)
    same "$(ls)" ""
}

@test "no pods at all needs --allow-empty" {
    two_running
    refused --allow-empty --force < <(two_nodes | list)
    refused --allow-empty < <(list </dev/null)
    run -0 at 100 rm-reconcile --allow-empty <(two_nodes | list)
    same "$(events)" "purged:default/one:gone purged:shop/two:gone"
    same "$(free_cpu)" "a=8 b=8"
}

@test "an empty namespace is believed beside nodes" {
    two_running
    refused --allow-empty --namespace shop < <(list </dev/null)
    run -0 at 100 rm-reconcile --namespace shop <(two_nodes | list)
    same "$(events)" purged:shop/two:gone
    same "$(free_cpu)" "a=4 b=8"
}

@test "no pods from kube-system, where the last snapshot had some, needs --namespace" {
    two_running
    { two_nodes; pod other a 1; } | list >default.json
    refused --namespace <default.json
    run -0 at 100 rm-reconcile --namespace default default.json
    same "$(events)" purged:default/one:gone
    same "$(free_cpu)" "a=7 b=4"
    refused kube-system <default.json
    run -0 at 100 rm-reconcile --force default.json
    run -0 at 110 rm-reconcile default.json
}

@test "--namespace purges no group that is in no namespace" {
    load_nodes
    request plain 1 1 | place
    run -0 show 900 --namespace default </dev/null
    same "$(listed .group)" plain
}

@test "another cluster's nodes need --force" {
    two_running
    { node x 4; system_pod; } | list >other.json
    refused --force <other.json
    at 100 rm-reconcile --force other.json
    same "$(free_cpu)" x=4
}

@test "loose pods need --force, and a closed array does not" {
    two_running
    { two_nodes; system_pod; job_pod one one-0 a 4; } >loose.json
    refused --force <loose.json
    run -0 at 100 rm-reconcile --dry-run <(jq -s . loose.json)
    same "$(events)" purged:shop/two:gone
    run -0 at 100 rm-reconcile --force loose.json
    same "$(events)" purged:shop/two:gone
}

@test "a dump speaks only for the namespaces that it lists" {
    two_running
    typed() {
        jq -s --arg kind "$1" '{apiVersion: "v1", kind: $kind, items: map(del(.kind, .apiVersion))}'
    }
    mkdir -p dump/kube-system dump/default
    two_nodes | typed NodeList >dump/nodes.json
    system_pod | typed PodList >dump/kube-system/pods.json
    typed PodList </dev/null >dump/default/pods.json
    run -0 at 100 rm-reconcile dump
    same "$(events)" purged:default/one:gone
    same "$(free_cpu)" "a=8 b=4"
}

@test "over --max-purge, nodes and pods are updated, no group is purged, and the exit is 1" {
    two_running
    run -1 --separate-stderr show 100 --max-purge 1 < <(node c 2; pod theirs c 1)
    has "$stderr" "2 stale groups, over --max-purge 1"
    same "$(listed .group)" "default/one shop/two"
    has "$(free_cpu)" c=1
    run -0 show 110 --max-purge 2 </dev/null
    same "$(field .event)" "purged purged"
}

@test "--dry-run prints what would happen, and neither changes nor creates a state" {
    run -0 show 0 --dry-run < <(job_pod one one-0 a 4)
    same "$(events)" adopted:default/one
    [ ! -e "$RM_STATE" ]
    two_running
    cp "$RM_STATE" before
    run -0 show 100 --dry-run </dev/null
    cmp before "$RM_STATE"
    same "$(show 100 </dev/null)" "$output"
}

@test "a snapshot older than the last applied is skipped" {
    show 100 < <(job_pod one one-0 a 4)
    run -0 show 200 --as-of $((T0 + 99)) </dev/null
    same "$(field .event)" skipped
    same "$(free_cpu)" "a=4 b=8"
    run -0 show 200 --as-of $((T0 + 100)) </dev/null
    same "$(field .event)" purged
}

@test "a file's time is its mtime, unless --now is given" {
    two_nodes | list | rm-load --now 1000
    job one 1 4 | rm-match --now 2000
    snapshot </dev/null >old.json
    touch -d @999 old.json
    run -0 rm-reconcile old.json
    same "$(field .event)" skipped
    touch -d @2300 old.json
    run -0 rm-reconcile old.json
    same "$output" ""
    run -0 rm-reconcile --now 2301 old.json
    same "$(events)" purged:default/one:never-started
}

@test "a file dated in the future ages no group" {
    two_nodes | list | rm-load
    job one 1 4 | rm-match
    snapshot </dev/null >ahead.json
    touch -d tomorrow ahead.json
    run -0 rm-reconcile ahead.json
    same "$output" ""
}

@test "loading an old file lets no older snapshot purge" {
    job_pod one one-0 a 4 | snapshot | rm-reconcile --now 3000
    snapshot </dev/null >old.json
    two_nodes | list >nodes.json
    touch -d @1000 nodes.json
    touch -d @2000 old.json
    rm-load nodes.json
    run -0 rm-reconcile old.json
    same "$(field .event)" skipped
}

@test "when the clock steps back, snapshots still apply, and no later group is purged" {
    show 5000 </dev/null
    job late 1 4 | at 5000 rm-match
    run -0 show 1000 --grace 0 < <(pod theirs b 1)
    same "$output" ""
    same "$(free_cpu)" "a=4 b=7"
}

@test "a slow run that another overtakes purges nothing that began meanwhile" {
    load_nodes
    mkfifo slow
    rm-reconcile --grace 0 slow >slow.out 3>&- &
    # This opens once the slow run has begun to read.
    exec 5>slow
    job one 1 4 | rm-match
    job_pod one one-0 a 4 | snapshot | rm-reconcile
    snapshot </dev/null >&5
    exec 5>&-
    wait $!
    same "$(jq -r .event slow.out)" skipped
    same "$(free_cpu)" "a=4 b=8"
}

flux_jobs() {
    flux_nodes 'n[0-1]' 0-1 | at 0 rm-load
    { request one 1 4; request two 1 4; request three 1 4; } | place
}

@test "--live purges the groups that it lacks, under the same grace" {
    flux_jobs
    run -0 at 10 rm-reconcile --live <(printf '%s\n' one two stranger) </dev/null
    same "$output" ""
    run -0 at 20 rm-reconcile --live - <<<one
    same "$(events)" purged:two:gone
    run -0 at 301 rm-reconcile --live - <<<one
    same "$(events)" purged:three:never-started
    same "$(free_cpu)" "n0=4 n1=8"
}

@test "--live takes a byte order mark, CRLF, blanks, comments and a last line with no end" {
    flux_jobs
    printf '\xef\xbb\xbfone\r\n\r\n# running\r\n  two  # since noon\r\n\tthree' >live.txt
    run -0 at 900 rm-reconcile --live live.txt
    same "$output" ""
}

@test "--live refuses a list that is empty, missing, UTF-16 or compressed" {
    flux_jobs
    refused --allow-empty --live - <<<'# nothing'
    refused "absent.txt: No such file" --live absent.txt
    refused UTF-16 --live - < <(echo one | iconv -t UTF-16)
    refused compressed --live - < <(echo one | gzip)
    refused "cannot both be stdin" --live - - <<<one
    run -0 at 900 rm-reconcile --live /dev/null --allow-empty
    same "$(field .event)" "purged purged purged"
}

@test "--live keeps pending groups, and leaves pods alone" {
    show 0 < <(pod theirs a 8)
    request one 1 8 | place
    request waits 1 8 | place --enqueue
    run -0 at 900 rm-reconcile --live - <<<one
    same "$output" ""
    same "$(free_cpu)" "a=0 b=0"
}

@test "an R alone purges nothing, and beside --live it removes the nodes that it lacks" {
    flux_jobs
    flux_nodes n0 0 >R.json
    touch -d @1 R.json
    refused --live R.json
    run -0 rm-reconcile --live <(printf '%s\n' one two three) R.json
    same "$(events)" degraded:three
    same "$(free_cpu)" n0=0
}

@test "records purge the groups that they lack only with --force, and may take their cores" {
    flux_jobs
    run -0 --separate-stderr at 900 rm-reconcile <(flux_record extra n1 1 6-7)
    same "$(events)" adopted:extra
    has "$stderr" "no group is purged"
    run -0 at 910 rm-reconcile --force <(flux_record new n0 0 0-7; flux_record extra n1 1 6-7)
    same "$(listed .group)" "extra new"
    same "$(free_cpu)" "n0=0 n1=6"
}

@test "--live keeps quoted names and names like comments, and refuses records" {
    flux_nodes n0 0 | at 0 rm-load
    { request one 1 1 && request '#42' 1 1 && request gone 1 1; } | place
    run -2 at 900 rm-reconcile --live <(rm-list)
    has "$output" "this is JSON"
    run -2 at 900 rm-reconcile --live <(echo '# only a comment')
    run -0 at 900 rm-reconcile --live <(printf '"one"\n#42\n')
    same "$(events)" "purged:gone:never-started"
}
