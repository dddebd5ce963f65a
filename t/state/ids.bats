#!/usr/bin/env bats
# A restore never gives out an id of the state that it replaces.
load ../lib/common

# A dump in `saved`, and then three groups that it does not have.
outrun_dump() {
    rm -f state state-lock
    node a 8 | rm-load
    rm-state dump >saved
    for name in one two nightly; do
        request $name 1 1 | rm-match >old
    done
}

next_id() {
    request nightly 1 1 | rm-match | jq .id
}

# overwrite OFFSET COUNT: with zeros.
overwrite() {
    dd if=/dev/zero of=state bs=1 seek="$1" count="$2" conv=notrunc status=none
}

@test "a record from before a restore does not cancel a newer group of its name" {
    outrun_dump
    rm-state restore --force saved
    rm-state restore --force saved
    same "$(next_id)" 4
    run rm-cancel - <old
    same "$(rm-list | jq -r .group)" nightly
    rm-state check
}

@test "a dump that is ahead of the state sets the next id, and so does one with no state to replace" {
    outrun_dump
    rm-state restore --force -s copy saved
    same "$(RM_STATE=copy next_id)" 1
    rm-cancel nightly
    rm-state dump | rm-state restore --force -s copy
    same "$(RM_STATE=copy next_id)" 4
}

@test "ids go on from a state whose records, header or first pages are damaged" {
    for text in nightly resmatch $'\xde\xc0\xef\xbe'; do
        outrun_dump
        for offset in $(LC_ALL=C grep -abo "$text" state | cut -d: -f1 | xargs); do
            overwrite "$offset" 4
        done
        run -3 rm-state check
        rm-state restore --force saved
        same "$(next_id)" 4
    done
}

@test "ids go on in a state that is begun afresh from a configuration" {
    outrun_dump
    rm-load -s new --config <(echo '{}')
    rm-state dump -s new | rm-state restore --force
    node a 8 | rm-reconcile --allow-empty
    same "$(next_id)" 4
}

@test "no id is given twice while restores and requests run at once" {
    node a 1000 '.status.allocatable.pods = 1000' | rm-load
    rm-state dump >saved
    local pids=() pid
    for writer in a b c; do
        for turn in {1..25}; do
            rm-match <<<"{group: $writer$turn, roles: [{resources: {cpu: 1}}]}"
        done >"told.$writer" 3>&- &
        pids+=($!)
    done
    for _ in 1 2; do
        for _ in {1..15}; do rm-state restore --force saved; done >/dev/null 3>&- &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid"
    done
    same "$(jq -s 'map(.id) | unique | length' told.*)" 75
    rm-state check
}
