#!/usr/bin/env bats
# Crowds, kills, full disks, stalled pipes and damage. RM_STRESS=1 (make stress) gives the long form.
# shellcheck disable=SC2154,SC2086 # bats sets $stderr; a $command has its arguments
load ../lib/common

# size SHORT LONG
size() {
    if [ -n "${RM_STRESS:-}" ]; then echo "$2"; else echo "$1"; fi
}

# figure TEXT: shown by the long form.
figure() {
    [ -z "${RM_STRESS:-}" ] || echo "# $*" >&3
}

# nodes COUNT CORES
nodes() {
    node n "$2" | jq -c --argjson count "$1" '. as $node | range($count) as $i
        | $node | .metadata = {name: "n\($i)"}' | list
}

# requests PREFIX COUNT: one core each.
requests() {
    seq -f "{\"group\":\"$1%.0f\",\"roles\":[{\"count\":1,\"resources\":{\"cpu\":1}}]}" "$2"
}

# A state with one group, and its dump in `before`.
small_state() {
    nodes 2 8 | rm-load
    request keep 1 2 | rm-match >/dev/null
    rm-state dump >before
}

unchanged() {
    rm-state check
    rm-state dump | cmp - before
}

# await FILE: until it has a line.
await() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        [ ! -s "$1" ] || return 0
        sleep 0.05
    done
    return 1
}

# inject SPEC COMMAND...: strace makes system calls fail. LeakSanitizer cannot run under it.
inject() {
    ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e "inject=$1" "${@:2}"
}

need_strace() {
    strace -o /dev/null true || skip "strace cannot trace here"
}

# Root may write anything, unless it gives up that right.
unprivileged() {
    if [ "$(id -u)" = 0 ]; then
        setpriv --bounding-set=-dac_override,-dac_read_search,-fowner,-chown "$@"
    else
        "$@"
    fi
}

# flip FILE OFFSET
flip() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    byte=$((byte ^ 1 << RANDOM % 8))
    printf '%b' "\\0$(printf %03o "$byte")" |
        dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# flip_each FILE PATTERN: wherever it stands, in old pages too.
flip_each() {
    local offset
    LC_ALL=C grep -obUaP "$2" "$1" | cut -d: -f1 >offsets
    while read -r offset; do
        flip "$1" "$offset"
    done <offsets
}

# One of a crowd. It keeps one group in two, and prints what it was told.
crowd_member() {
    local round
    rm-load cluster.json
    for ((round = 0; round < $2; round++)); do
        request "kept-$1-$round" 1 1 | rm-match || [ $? = 1 ]
        request "brief-$1-$round" 2 1 | rm-match --enqueue
        rm-dispatch
        rm-cancel "brief-$1-$round"
        rm-reconcile --allow-empty --grace 1d cluster.json
        rm-list >/dev/null
    done
}

@test "32 processes work at once from before the file exists, as the map grows, and nothing is booked twice" {
    local member pids=() count
    count=$(size 3 60)
    nodes "$count" 8 >cluster.json
    # More than the spare room of a map that was opened before it.
    seq 45 | jq -c '{apiVersion: "v1", kind: "Namespace",
        metadata: {name: "ns\(.)", labels: {padding: ("\(.)" + "x" * 1000000)}}}' >ballast.json
    export RM_STATE=$PWD/not/yet/state
    for member in {1..32}; do
        crowd_member "$member" "$(size 1 20)" >"told.$member" 3>&- &
        pids+=($!)
    done
    await told.1
    rm-load ballast.json
    [ "$(stat -c %s "$RM_STATE")" -gt $((40 << 20)) ]
    for member in "${pids[@]}"; do
        wait "$member"
    done
    rm-state check
    same "$(rm-list | jq -r .group | sort)" \
        "$(jq -r 'select(.status == "allocated") | .group | select(startswith("kept"))' told.* | sort)"
    run rm-list
    same "$(jq -s '[.[].placement[]] | group_by(.node) | map(map(.count) | add) | max <= 8' <<<"$output")" true
    same "$(rm-list nodes | jq -s 'map(.free.cpu) | add')" $((count * 8 - ${#lines[@]}))
    same "$(jq -s 'map(select(.id and .status) | [.id, .group]) | unique | map(.[0]) | . == unique' told.*)" true
    same "$(ls not/yet)" $'state\nstate-lock'
    figure "$(cat told.* | wc -l) records printed, ${#lines[@]} groups kept"
}

@test "the map grows under a stream that has it open" {
    small_state
    mkfifo feed
    rm-match <feed >told 3>&- &
    local stream=$! size
    exec 7>feed
    request first 1 1 >&7
    await told
    size=$(size 45 200)
    nodes "$size" 8 | jq -c '.items[].metadata |= (.labels.padding = .name + "x" * 500000)' | rm-load
    [ "$(stat -c %s state)" -gt $((40 << 20)) ]
    request second 1 1 >&7
    exec 7>&-
    wait "$stream"
    same "$(rm-list | jq -r .group | paste -sd ' ')" "keep first second"
    rm-state check
}

@test "after kill -9 at any moment every printed record is in the state, with no clean-up" {
    local round pid killed=0 rounds
    rounds=$(size 30 1000)
    RANDOM=7
    nodes 2000 100 >cluster.json
    rm-load cluster.json
    # While another process has the state open, nothing resets its locks.
    mkfifo feed
    rm-match <feed >told.stream 3>&- &
    local stream=$!
    exec 7>feed
    request stream 1 1 >&7
    await told.stream
    for ((round = 0; killed < rounds; round++)); do
        [ "$round" -lt $((rounds * 20)) ]
        requests "r$round-" 40 >many
        case $((round % 4)) in
        0) rm-list nodes >/dev/null 3>&- 7>&- & ;;
        1) rm-load cluster.json 3>&- 7>&- & ;;
        *) rm-match many >"told.$round" 3>&- 7>&- & ;;
        esac
        pid=$!
        read -rt "0.00$((RANDOM % 6))$((RANDOM % 9 + 1))" <> <(:) || true
        kill -9 "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null && status=0 || status=$?
        [ "$status" = 0 ] || same "$status" 137
        killed=$((killed + (status == 137)))
        ((round != rounds / 2)) || exec 7>&-
    done
    exec 7>&-
    wait "$stream"
    rm-state check
    awk 1 told.* | jq -Rr 'fromjson? | "\(.group) \(.id)"' | sort >printed
    rm-list | jq -r '"\(.group) \(.id)"' | sort >stored
    same "$(comm -23 printed stored)" ""
    figure "$killed kills in $round commands, $(wc -l <printed) records printed"
}

@test "a kill at each step of a creation or a commit needs no clean-up" {
    need_strace
    local step
    nodes 2 8 >cluster.json
    request a 1 1 >a.json
    for step in ftruncate pwrite64 fdatasync fsync /^rename fsync:when=2; do
        rm -rf folder
        mkdir folder
        run -137 inject "$step:signal=KILL" rm-load -s folder/state cluster.json
        rm-load -s folder/state cluster.json
        same "$(rm-state check -s folder/state | jq .nodes)" 2
        same "$(ls folder)" $'state\nstate-lock'
    done
    for step in pwrite64,writev fdatasync; do
        run -137 inject "$step:signal=KILL" rm-match -s folder/state a.json
        same "$(rm-state check -s folder/state | jq .groups)" 0
    done
    rm-match -s folder/state a.json
}

@test "a full disk is exit 3 with the cause, and the old state is whole" {
    unshare -rm mount -t tmpfs none . 2>/dev/null || skip "no private mounts here"
    nodes 50 1000 >cluster.json
    requests r 5000 >many
    mkdir disk
    # shellcheck disable=SC2016 # for the inner shell
    run --separate-stderr unshare -rm bash -ec '
        mount -t tmpfs -o size=256k none disk
        export RM_STATE=disk/state
        rm-load cluster.json
        rm-state dump >before
        rm-match --together many || echo "match $?"
        cat /dev/zero >disk/filler 2>/dev/null || true
        rm-load -s disk/other cluster.json || echo "load $?"
        rm disk/state-lock
        cat /dev/zero >>disk/filler 2>/dev/null || true
        rm-state check >/dev/null
        rm-state dump | cmp - before
        ls disk | grep other || true'
    same "$status $output" $'0 match 3\nload 3'
    same "$(grep -c 'No space left on device' <<<"$stderr")" 2
}

@test "a limit on file size is exit 3 with the cause, and the old state is whole" {
    small_state
    nodes 3000 8 >cluster.json
    run -3 prlimit --fsize=$(($(stat -c %s state) + 6000)) rm-load cluster.json
    has "$output" "File too large"
    unchanged
}

@test "a failed write or sync is exit 3 with the cause, prints no record, and the old state is whole" {
    need_strace
    small_state
    request new 1 1 >new.json
    for call in fdatasync pwrite64,writev; do
        run -3 --separate-stderr inject "$call:error=EIO" rm-match new.json
        same "$output" ""
        has "$stderr" "Input/output error"
        unchanged
    done
    for call in fdatasync fsync; do
        run -3 inject "$call:error=EIO" rm-state restore --force before
        unchanged
        run -3 inject "$call:error=EIO" rm-state restore -s other before
        [ ! -e other ]
        [ ! -e other-draft ]
    done
}

@test "a folder that cannot be synced after the rename is exit 3, and the state is said to be written" {
    need_strace
    nodes 2 8 >cluster.json
    run -3 inject fsync:error=EIO:when=2 rm-load cluster.json
    has "$output" "is written, but may not outlast a crash"
    rm-state check
}

@test "a state on a remote file system is exit 3, and RM_STATE is named" {
    need_strace
    small_state
    # statfs starts with the type, and NFS's is 0x6969.
    run -3 inject fstatfs:poke_exit=@arg2=69690000 rm-list
    has "$output" "remote file system (NFS)"
    has "$output" RM_STATE
    unchanged
}

@test "a command that changes nothing syncs nothing" {
    need_strace
    small_state
    request keep 1 2 >keep.json
    inject fdatasync,fsync,pwrite64,writev:error=EIO rm-match keep.json
    inject fdatasync,fsync,pwrite64,writev:error=EIO rm-dispatch
}

@test "a state that cannot be created or written is exit 3 with the cause, and can still be read" {
    small_state
    request new 1 1 >new.json
    mkdir -m 500 closed
    for path in closed/state closed/below/state; do
        run -3 unprivileged rm-state restore -s "$path" before
        has "$output" "$path: Permission denied"
    done
    for files in state state-lock "state state-lock"; do
        chmod 400 $files
        run -3 unprivileged rm-match new.json
        has "$output" "Permission denied"
        unprivileged rm-grpcheck new.json
        unprivileged rm-state check
        chmod 600 state state-lock
    done
    chmod 000 state
    run -3 unprivileged rm-list
    has "$output" "Permission denied"
    chmod 600 state
    unchanged
}

@test "a reader with no right to the lock file sees whole states while a writer works" {
    [ "$(id -u)" = 0 ] || skip "needs a writer with more rights than the reader"
    nodes 20 1000 | rm-load
    chmod 400 state state-lock
    for round in {1..30}; do
        requests "r$round-" 20 | rm-match
    done >/dev/null 3>&- &
    local writer=$!
    for round in {1..20}; do
        unprivileged rm-state check
    done
    wait "$writer"
}

@test "commands with the same process id in different PID namespaces share a state" {
    unshare -rpf true 2>/dev/null || skip "no PID namespaces here"
    small_state
    request new 1 1 >new.json
    mkfifo feed
    export ASAN_OPTIONS=detect_leaks=0
    unshare -rpf rm-grpcheck <feed >told 3>&- &
    local stream=$!
    exec 7>feed
    cat new.json >&7
    await told
    unshare -rpf rm-list
    unshare -rpf rm-match new.json
    exec 7>&-
    wait "$stream"
}

@test "a closed or full stdout is no success, and nothing is printed into the state" {
    small_state
    request new 1 1 >new.json
    run -3 bash -c 'rm-match new.json >&-'
    run -3 bash -c 'rm-state dump >/dev/full'
    run -1 bash -c "rm-match --duration 1h --group keep new.json <&- 2>&-"
    unchanged
    run -3 bash -c 'rm-match new.json >/dev/full'
    has "$output" "No space left on device"
    rm-state check
}

@test "no command waits on another's stalled stdout or stdin" {
    nodes 100 100 | rm-load
    requests r 5000 >many
    mkfifo in out.match out.dump
    exec 7<>in 8<>out.match 9<>out.dump
    local pids=()
    rm-match many >out.match 3>&- &
    pids+=($!)
    read -rt 30 <&8
    rm-state dump >out.dump 3>&- &
    pids+=($!)
    read -rt 30 <&9
    rm-match <in >told 3>&- &
    pids+=($!)
    request early 1 1 >&7
    printf '{"group":' >&7
    await told
    request prompt 1 1 >prompt.json
    run timeout 30 rm-match prompt.json
    kill "${pids[@]}"
    wait "${pids[@]}" || true
    same "$status" 0
    rm-state check
}

@test "a state that is cut short is exit 3 with the way to recover" {
    nodes 300 8 | rm-load
    mv state whole
    local length
    for length in 10 4096 5000 8192 20000 $(($(stat -c %s whole) - 1)); do
        head -c "$length" whole >state
        for command in "rm-state check" rm-list rm-dispatch; do
            run -3 $command
            has "$output" "recover"
        done
    done
}

@test "a flipped byte causes no signal and no hang, and check passes only if all is well" {
    nodes 100 8 | rm-load
    for round in 1 2 3; do
        requests "r$round-" 100 | rm-match >/dev/null
    done
    request new 1 1 >new.json
    rm-state dump >before
    rm-list >listed
    mv state whole
    local round pages found=0 rounds
    rounds=$(size 15 2000)
    pages=$(($(stat -c %s whole) / 4096))
    RANDOM=11
    for ((round = 0; round < rounds; round++)); do
        cp whole state
        flip state $((RANDOM % pages * 4096 + RANDOM % (round % 2 ? 4096 : 32)))
        if rm-state check 2>said; then
            rm-state dump | cmp - before
            rm-list | cmp - listed
            rm-match new.json
        else
            same $? 3
            grep -q recover said
            found=$((found + 1))
            for command in rm-list "rm-match new.json" "rm-cancel r2-50"; do
                timeout 60 $command || same $? 3
            done
        fi >/dev/null
    done
    [ "$found" -gt 0 ]
    figure "$rounds flips, $found found, the rest in unused bytes"
}

@test "a damaged record is exit 3, and a dump restores the state" {
    nodes 2 8 | rm-load
    request g 1 1 '.user = "wanda-the-user"' | rm-match
    rm-state dump >before
    flip_each state wanda-the-user
    for command in rm-list "rm-cancel g" "rm-state check" "rm-state dump"; do
        run -3 --separate-stderr $command
        same "$output" ""
        has "$stderr" "a record fails its checksum"
        has "$stderr" "rm-state restore --force"
    done
    rm-state restore --force before
    unchanged
}

@test "a damaged index is exit 3, and the state's own dump mends it" {
    small_state
    request new 1 1 >new.json
    # Only the index lists the resources with nothing between their names.
    flip_each state 'cpu\x00memory'
    for command in "rm-grpcheck new.json" "rm-match new.json" "rm-state check"; do
        run -3 $command
        has "$output" "a part of the index fails its checksum"
    done
    rm-state dump | rm-state restore --force
    unchanged
}

@test "a file that is not a state is exit 3, and is left untouched and alone" {
    mkdir folder folder/directory
    echo "some notes" >folder/short
    seq 10000 >folder/long
    mkfifo folder/pipe
    nodes 1 8 >cluster.json
    for path in folder/*; do
        run -3 rm-load -s "$path" cluster.json
        has "$output" "not a resmatch state"
        run -3 rm-list -s "$path"
    done
    same "$(cd folder && echo *)" "directory long pipe short"
    seq 10000 | cmp - folder/long
}

@test "no live group is purged when the clock steps back, or when an older snapshot comes last" {
    { node a 8 && pod other a 1; } | list >early.json
    { node a 8 && pod other a 1 && job_pod train train-0 a 2; } | list >late.json
    rm-reconcile --now "$T0" early.json
    job train 1 2 | rm-match --now $((T0 + 3600))
    rm-reconcile --now $((T0 + 1000)) early.json
    rm-reconcile --now $((T0 + 3700)) late.json
    run -0 rm-reconcile --now $((T0 + 3800)) --as-of $((T0 + 3650)) early.json
    same "$(field .event)" skipped
    rm-reconcile --now $((T0 - 86400)) late.json
    same "$(rm-list | jq -r .group)" default/train
}

@test "a cron run that stalls on its pipe holds up no other, and purges nothing that it missed" {
    { node a 8 && pod other a 1; } | list >early.json
    { node a 8 && pod other a 1 && job_pod train train-0 a 2; } | list >late.json
    # As a rule all of this happens within one second, so that times cannot order the runs.
    rm-load <(cat early.json)
    mkfifo feed
    rm-reconcile --grace 0 feed >told 3>&- &
    local stalled=$!
    exec 7>feed
    head -c 100 early.json >&7
    job train 1 2 | timeout 30 rm-match
    timeout 30 rm-reconcile <(cat late.json)
    job fresh 1 1 | timeout 30 rm-match
    tail -c +101 early.json >&7
    exec 7>&-
    wait "$stalled"
    same "$(jq -r 'select(.event != "skipped")' told)" ""
    same "$(rm-list | jq -r .group | paste -sd ' ')" "default/train default/fresh"
    same "$(free_cpu)" a=4
}

@test "over endless cycles of allocating and cancelling, the file stops growing" {
    nodes 100 100 | rm-load
    local round rounds sizes=()
    rounds=$(size 12 200)
    for ((round = 1; round <= rounds; round++)); do
        requests "r$round-" 5000 | rm-match | rm-cancel - >/dev/null
        sizes[round]=$(stat -c %s state)
    done
    figure "$((rounds * 5000)) cycles: ${sizes[rounds / 2]} bytes halfway, ${sizes[rounds]} at the end"
    [ "${sizes[rounds]}" -le $((sizes[rounds / 2] * 5 / 4)) ]
    same "$(rm-state check | jq .groups)" 0
}
