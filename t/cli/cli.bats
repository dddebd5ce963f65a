#!/usr/bin/env bats
# What all commands share: options, exit codes, records, tables and JUnit.
# shellcheck disable=SC2154 # bats sets $stderr
load ../lib/common

load_two_nodes() {
    { node a 8 && node b 8; } | list | rm-load --now "$T0"
}

# refused CAUSE COMMAND...
refused() {
    run -2 --separate-stderr "${@:2}" </dev/null
    same "$output" ""
    has "$stderr" "$2: $1"
}

xpath() {
    xmllint --xpath "$1" - <<<"$output"
}

@test "every command has --help and --version, and neither makes a state" {
    for name in $(command_names); do
        run -0 "$name" --help
        has "$output" "Usage: $name "
        for flag in '-s, --state' --now '-o, --output'; do
            has "$output" "$flag"
        done
        run -0 "$name" --version
        same "$output" "$name (resmatch) 0.1.0"
    done
    [ ! -e "$RM_STATE" ]
}

@test "an unknown, abbreviated or malformed option is exit 2, and is named" {
    refused "unknown option '--bogus'" rm-match --bogus=1
    refused "unknown option '--dry'" rm-match --dry
    refused "unknown option '--re'" rm-match --re
    refused "unknown option '-x'" rm-list -x
    refused "--group needs a value" rm-match --group
    refused "--state needs a value" rm-list -s
    refused "--strict takes no value" rm-match --strict=yes
    refused "unexpected argument 'now'" rm-dispatch now
    refused "expected groups, nodes, queues, summary, history, windows or kinds, not 'pods'" rm-list pods
    refused "expected check, dump or restore" rm-state
    refused "unexpected argument 'file'" rm-state check file
}

@test "a bad value is exit 2, with what was expected" {
    refused "--duration: expected a duration" rm-match --duration soon
    refused "--now: expected epoch seconds" rm-list --now yesterday
    refused "--priority: expected an integer" rm-match --priority 99999999999999999999
    refused "--priority: expected an integer" rm-match --priority ''
    refused "--max-purge: expected a whole number" rm-reconcile --max-purge -1
    refused "--outcome: expected completed, failed or cancelled" rm-cancel --outcome unknown x
    refused "--output: expected json, table, markdown or prometheus, not 'junit'" rm-list -o junit
    refused "--output: expected json, table, junit or markdown, not 'bindings'" rm-grpcheck -o bindings
    refused "--user: expected a name" rm-match --user ''
    refused "--group: expected a name" rm-match --group $'\xff'
}

@test "options that contradict each other, or would be ignored, are exit 2" {
    refused "--reserve does not go with --enqueue" rm-match --enqueue --reserve
    refused "--enqueue does not go with --output=bindings" rm-match --enqueue -o bindings
    refused "--scheduler-name needs --output=bindings" rm-match --scheduler-name x
    refused "--config needs --cluster" rm-grpcheck --config x
    refused "--deadlocks does not go with FILE" rm-grpcheck --deadlocks job.yaml
    refused "--deadlocks does not go with --user" rm-grpcheck --deadlocks --user ana
    refused "--reason does not go with --undo" rm-drain --undo --reason x a
    refused "--tree goes only with groups" rm-list nodes --tree
    refused "--force goes only with restore" rm-state check --force
    refused "--user is given twice" rm-cancel --user ana --user bo
    refused "expected GROUP, --id, --user or --expired" rm-cancel --force
    refused "expected NODES, --selector or --name" rm-drain --undo
    refused "only one of --cluster, --config and the requests" rm-grpcheck --cluster -
    refused "a dump is JSON lines" rm-state dump -o table
}

@test "options may follow operands, and -- ends them" {
    load_two_nodes
    request --force 1 1 >job.json
    rm-match job.json --priority -3 -ojson --now=2026-01-01T01:00:00+01:00
    run -0 rm-list
    same "$(field '[.priority, .start]')" "[-3,$T0]"
    run -0 rm-cancel -- --force
    same "$(field '[.event, .group]')" '["cancelled","--force"]'
}

@test "the state is -s, else RM_STATE, else under XDG_STATE_HOME, else under HOME" {
    node a 8 | list >nodes
    RM_STATE=second XDG_STATE_HOME=$PWD/xdg rm-load -s first nodes
    same "$(ls -d first second xdg 2>/dev/null)" first
    RM_STATE=second XDG_STATE_HOME=$PWD/xdg rm-load nodes
    same "$(ls -d second xdg 2>/dev/null)" second
    RM_STATE='' XDG_STATE_HOME=$PWD/xdg rm-load nodes
    [ -f xdg/resmatch/state ]
    RM_STATE='' XDG_STATE_HOME=relative HOME=$PWD/home rm-load nodes
    [ -f home/.local/state/resmatch/state ]
}

@test "with several requests, invalid outranks no, and no outranks undecided and yes" {
    load_two_nodes
    request yes 1 1 >yes.json
    request no 1 9 >no.json
    request bad 1 1 '.colour = 1' >bad.json
    job unsure 1 1 '.spec.template.spec.resourceClaims = [{name: "x", resourceClaimName: "x"}]' >unsure.json
    run -0 rm-grpcheck --strict yes.json
    run -4 rm-grpcheck --strict unsure.json yes.json
    run -1 rm-grpcheck --strict no.json unsure.json yes.json
    run -2 --separate-stderr rm-grpcheck --strict bad.json no.json unsure.json yes.json
    same "$(field .status)" "invalid unsatisfiable undecided fits"
    same "$stderr" "rm-grpcheck: $(field '.error // empty')"
    has "$stderr" "bad.json:1: colour"
    run -3 rm-grpcheck -s missing --strict bad.json no.json
}

@test "--eventually makes busy a yes, and leaves unsatisfiable a no" {
    load_two_nodes
    request full 2 8 | rm-match --duration 1h --now "$T0"
    run -1 rm-grpcheck --now "$T0" <(request next 1 8)
    run -0 rm-grpcheck --now "$T0" --eventually <(request next 1 8)
    same "$(field '[.status, .start]')" "[\"busy\",$((T0 + 3600))]"
    run -1 rm-grpcheck --eventually <(request never 1 9)
}

@test "a placed record opens with its group and status, with one entry for a role on a node" {
    load_two_nodes
    run -0 rm-match --now "$T0" --duration 2h <(request ml/train 3 3.5)
    has "$output" '{"group":"ml/train","status":"allocated","id":1,"start":1767225600,"end":1767232800,"placement":[{"role":"worker","node":"a","count":2},{"role":"worker","node":"b","count":1}],'
    same "$(field .roles)" '[{"name":"worker","count":3,"resources":{"cpu":3.5},"exclusive":false}]'
    same "$(rm-list --now "$T0")" "$output"
}

@test "what rm-list prints, rm-load adopts with the same free amounts" {
    load_two_nodes
    request whole 1 1 '.roles[0].exclusive = true' | rm-match --user ana --duration 1h --now "$T0"
    job train 3 1500m | rm-match --now "$T0"
    request waits 2 8 | rm-match --enqueue --now "$T0"
    rm-list --now "$T0" >records
    kept='select(.status == "allocated") | {group, start, "end": .end, placement, user, workloads}'
    rm "$RM_STATE"*
    load_two_nodes
    rm-load --now "$T0" records
    same "$(free_cpu)" "a=0 b=3.5"
    same "$(rm-list | jq -c "$kept")" "$(jq -c "$kept" records)"
}

@test "--cluster merges snapshots, takes a configuration, prints no events and makes no state" {
    node a 8 | list >first
    { node b 8 && job_pod old old-0 b 4; } | list >second
    run -0 rm-grpcheck --whole --cluster first --cluster second <(request wide 3 4)
    same "$(field '[.status, [.placement[].node]]')" '["fits",["a","b"]]'
    echo 'exclude: a' >config
    run -1 rm-grpcheck --cluster first --cluster second --config config <(request wide 3 4)
    same "$(field .status)" unsatisfiable
    [ ! -e "$RM_STATE" ]
}

@test "a terminal gets an aligned table, in which a refusal is a sentence" {
    load_two_nodes
    { request small 2 8 && request a-longer-name 3 8; } >requests
    run -1 on_terminal "rm-match --now $T0 requests"
    same "$(tr -s ' ' <<<"${lines[0]}")" "GROUP STATUS ID START DETAIL"
    same "${lines[1]}" "small         allocated      1 2026-01-01T00:00:00Z worker: 1 on each of a,b"
    has "${lines[2]}" "a-longer-name unsatisfiable  - -                    worker: 2 of 3 fit"
    run -0 on_terminal "rm-list -o json"
    same "$(field .group)" small
}

@test "control characters reach no table, record or diagnostic raw" {
    load_two_nodes
    name=$'x\e[2J\a\xc2\x9b\ry'
    request job 1 1 | rm-match --group "$name" --user "$name"
    rm-drain --reason "$name" a
    {
        for locale in C C.UTF-8; do
            LC_ALL=$locale rm-list -o table
            LC_ALL=$locale rm-list -o table nodes
        done
        rm-list -o json
        rm-match "$name" || true
        rm-match "--$name" || true
        jq -nc --arg key "$name" '{($key): 1, roles: [{}]}' | rm-match -o table || true
    } >shown 2>&1
    same "$(grep -c 'x.*\[2J' shown)" 9
    run -1 env LC_ALL=C grep -P '[\x00-\x1f\x7f]|\xc2\x9b' shown
}

@test "an error that names a file of bytes that are not UTF-8 is still valid JSON" {
    load_two_nodes
    request bad 1 1 '.colour = 1' >$'caf\xe9'
    run -2 --separate-stderr rm-match $'caf\xe9'
    has "$(field .error)" 'caf\xe9:1'
}

@test "-o junit has a case for each request, and users' text stays text" {
    load_two_nodes
    request 'a<b>&"c' 1 1 >requests
    request $'big\e\xef\xbf\xbf' 1 9 >>requests
    request bad 1 1 '.["]]>"] = 1' >>requests
    run -2 --separate-stderr rm-grpcheck -o junit requests
    same "$(xpath 'concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)')" 311
    same "$(xpath 'string(//testcase[not(failure|error)]/@name)')" 'a<b>&"c'
    same "$(xpath 'string(//failure/@type)')" unsatisfiable
    has "$(xpath 'string(//failure/@message)')" cpu
    has "$(xpath 'string(//error)')" ']]>'
}

@test "a JUnit report agrees with the exit code, under --eventually and on unreadable input" {
    load_two_nodes
    request full 2 8 | rm-match
    run -0 rm-grpcheck -o junit --eventually <(request next 1 8)
    same "$(xpath 'count(//testcase) - count(//failure)')" 1
    run -2 --separate-stderr rm-grpcheck -o junit missing.yaml
    has "$(xpath 'string(//error/@message)')" missing.yaml
}

@test "-o bindings puts Bindings on stdout and refusals on stderr; no pod is exit 0" {
    load_two_nodes
    ours='.spec.schedulerName = "resmatch"'
    { pod small "" 1 "$ours" && pod big "" 9 "$ours"; } | list >pods
    run -1 --separate-stderr rm-match -o bindings pods
    same "$(field '[.kind, .metadata.namespace, .metadata.name, .target.name]')" \
        '["Binding","default","small","a"]'
    has "$stderr" "rm-match: default/big: unsatisfiable: "
    run -0 rm-match -o bindings <(pod theirs "" 1 | list)
    same "$output" ""
}

@test "a closed stdout is exit 3 before anything changes" {
    load_two_nodes
    request job 1 1 >job.json
    run -3 sh -c 'rm-match job.json >&-'
    has "$output" "standard output is closed"
    same "$(rm-list)" ""
}

@test "a full stdout is exit 3, in every format" {
    load_two_nodes
    request job 1 1 >job.json
    for command in 'rm-match job.json' 'rm-list -o table' 'rm-grpcheck -o junit job.json' 'rm-state dump' \
        'rm-load --help'; do
        run -3 sh -c "$command >/dev/full"
        has "$output" "No space left on device"
    done
}

@test "a pipe with no reader is exit 3 and not a signal; a listing is quiet about it" {
    load_two_nodes
    request job 1 1 >job.json
    exec {gone}> >(:)
    wait $!
    run -3 bash -c "rm-match job.json >&$gone"
    has "$output" "Broken pipe"
    run -3 bash -c "rm-list >&$gone"
    same "$output" ""
}

@test "with stdin and stderr closed, a diagnostic does not land in the state" {
    load_two_nodes
    request bad 1 1 '.colour = 1' >bad.json
    run -2 sh -c 'rm-match bad.json <&- 2>&-'
    run -0 rm-state check
}

@test "exhaustion of memory is exit 3" {
    (ulimit -v 40000 && rm-load --version) >/dev/null 2>&1 || skip "this build cannot start in 40 MB"
    echo '{"version":1,"execution":{"R_lite":[{"rank":"0-249999","children":{"core":"0-7"}}],
           "nodelist":["n[0-249999]"]}}' >R
    run -3 bash -c 'ulimit -v 40000 && rm-load R'
    same "$output" "rm-load: out of memory"
}

@test "the demo runs to its end" {
    run -0 "$ROOT/share/examples/demo"
    has "$output" never-started
    has "$output" shop/db
}
