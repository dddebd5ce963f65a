#!/usr/bin/env bats
# What a Flux instance's configuration says of jobs and nodes.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's
load ../lib/common
load ../lib/flux

# configure JQ: four nodes of eight cores and two GPUs. The default queue is batch, if there is one.
configure() {
    gojq -nc "$1"' | if .queues.batch then .policy.jobspec.defaults.system.queue = "batch" end' >config.json
    rset 0-3 0-7 null 0 'gpus("0-1")' | at 0 rm-load --config config.json -
}

@test "job-size bounds what is asked for, and a queue replaces the limits that it names" {
    configure '.policy.limits["job-size"] = {max: {nnodes: 2, ncores: 8, ngpus: 1}, min: {ncores: 2}}
        | .queues = {batch: {}, big: {policy: {limits: {"job-size": {max: {nnodes: -1, ngpus: 0}}}}}}'
    same "$(check 2 4 60) $(check 3 1 60) $(check 2 5 60) $(check 1 1 60) $(check 2 1 60 'gpus(1)')" \
        "fits denied denied denied denied"
    same "$(check 4 2 60 'queue("big")') $(check 4 3 60 'queue("big")')" "fits denied"
    run -1 rm-grpcheck <(spec 1 2 60 'queue("big") | gpus(1)')
    same "$(field '.reasons[0] | [.code, .key, .queue]')" '["job-size","job-size.max.ngpus","big"]'
    run -1 rm-grpcheck <(request native 3 3)
    same "$(field '.reasons[0].key')" job-size.max.ncores
    rm-state dump | rm-state -s other restore
    same "$(RM_STATE=other why 3 1 60)" job-size
}

@test "a virtual queue waits in its parent's line, under its own limits" {
    configure '.queues = {batch: {hosts: "n[0-2]", policy: {limits: {"job-size": {max: {nnodes: 3}}}}},
                          rush: {parent: "batch", policy: {limits: {duration: "10m"}}}}'
    same "$(check 4 1 60 'queue("rush")') $(check 1 1 601 'queue("rush")')" "denied denied"
    spec 2 8 100 | at 0 rm-match
    spec 3 8 100 | at 0 rm-match --enqueue
    same "$(check 1 1 60 'queue("rush")') $(why 1 1 60 'queue("rush")')" "busy 200 queued"
    run -0 at 10 rm-match --priority 1 <(spec 1 1 60 'queue("rush")')
    same "$(field '[.queue, .placement[0].node]')" '["rush","n2"]'
    rm-state check
}

@test "a queue's hosts are all that it has" {
    configure '.queues = {batch: {hosts: "all"}, debug: {hosts: "n3"}}'
    same "$(check 4 1 60) $(check 1 1 60 'queue("debug")') $(check 2 1 60 'queue("debug")')" \
        "fits fits unsatisfiable"
}

@test "only a default stands in for a duration or a queue" {
    configure '.policy.limits.duration = "1h"'
    same "$(check 1 1 0) $(why 1 1 0)" "denied duration"
    configure '.policy.limits.duration = "1h" | .policy.jobspec.defaults.system.duration = "5m"'
    same "$(check 1 1 0)" fits
    configure '.queues.debug = {hosts: "n3"}'
    same "$(why 1 1 60)" unknown-queue
}

@test "begin-time is a start no earlier than that" {
    configure '{}'
    begin=".attributes.system.dependencies = [{scheme: \"begin-time\", value: \"$((T0 + 500)).0\"}]"
    same "$(check 1 1 60 "$begin") $(why 1 1 60 "$begin")" "busy 500 begin"
    spec 1 1 60 "$begin" | at 0 rm-match --enqueue
    same "$(at 499 rm-dispatch)$(at 500 rm-dispatch | jq -r .status)" allocated
    run -2 rm-grpcheck <(spec 1 1 60 "${begin/$((T0 + 500))/soon}")
}

described() {
    gojq -nc '{resource: {config: [{hosts: "b[1-2],a", cores: "0-3"}, {hosts: "a", cores: "2-5", gpus: "0"},
                                   {hosts: "b2", properties: ["big"]}]},
               queues: {big: {requires: ["big"]}, all: {}}} | '"${1:-.}"
}

nodes() {
    rm-list nodes | jq -r '"\(.rank):\(.node):\(.capacity.cpu):\(.capacity.gpu // 0)"' | paste -sd ' '
}

@test "resource.config describes nodes, unless an R has" {
    described | rm-load --config -
    same "$(nodes)" "0:b1:4:0 1:b2:4:0 2:a:6:1"
    same "$(check 1 4 60 'queue("big")') $(check 2 1 60 'queue("big")')" "fits unsatisfiable"
    described '.resource.config += [{hosts: "c", cores: "0"}]' | rm-load --config -
    has "$(nodes)" 3:c:1:0
    rm -f "$RM_STATE"*
    rset 0 0-7 | rm-load --config <(described) -
    described | rm-load --config -
    same "$(nodes)" 0:n0:8:0
}

@test "a configuration is a cluster too, with the ranks of bootstrap.hosts" {
    described '.bootstrap.hosts = [{host: "login"}, {host: "a,b[1-2]"}]' >config.json
    rm-load config.json
    same "$(nodes)" "1:a:6:1 2:b1:4:0 3:b2:4:0"
    run -1 rm-grpcheck --cluster config.json <(spec 2 1 60 'queue("big")')
    same "$(field '.reasons[0].code')" queue
}

@test "a faulty configuration is refused by its key, and TOML with the cure" {
    for row in '.resource.config[0].cores = "x";config[0].cores' '.resource.config[1].core = "1";core' \
        '.resource.config += [{hosts: "z"}];host z has no cores' '.queues.all.parent = "none";no queue none' \
        '.resource.config[2].properties = ["a|b"];properties' '.queues.big.hosts = "a";not both' \
        '.policy.limits["job-size"].max.nnodes = -2;nnodes'; do
        run -2 rm-load --config <(described "${row%;*}")
        has "$output" "${row#*;}"
    done
    printf '# site\n[[resource.config]]\nhosts = "n[0-3]"\n' >system.conf
    run -2 rm-load --config system.conf
    has "$output" 'give the JSON that `flux config get` prints'
    run -2 rm-load system.conf
    has "$output" "system.conf:2: this is TOML"
    for first in '[queues.batch]' '[[resource.config]]' '[site]' 'resource.exclude = "0"'; do
        run -2 rm-load --config - < <(printf '\xef\xbb\xbf# site\r\n\r\n%s\r\n' "$first")
        has "$output" 'stdin:3: this is TOML, which is not read; give the JSON that `flux config get` prints'
    done
    run -2 rm-load < <(gzip <system.conf)
    has "$output" "this is TOML"
    run -2 rm-load <<<'[true]'
    has "$output" "expected an object"
}
