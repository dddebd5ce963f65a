#!/usr/bin/env bats
# The linter of the architecture, on a copy of the source with one fault each.
load ../lib/common

# spoiled FILE LINE: what the linter says once the line is added to that file of libcore.
spoiled() {
    cp -r "$ROOT/libcore" "$ROOT/cmd" .
    mkdir -p "$(dirname "libcore/$1")"
    echo "$2" >>"libcore/$1"
    run -1 python3 "$ROOT/t/lint/layers.py" .
}

@test "a folder may use only what is to its left" {
    spoiled match/match.c '#include "store/store.h"'
    has "$output" 'match/ may not use store/store.h'
    spoiled ops/admit/check.c '#include "ops/reconcile/reconcile.h"'
    has "$output" 'ops/admit/ may not use ops/reconcile/reconcile.h'
}

@test "another folder is reached through its front header" {
    spoiled cli/cli.c '#include "ledger/private.h"'
    has "$output" 'ledger/private.h is behind ledger/ledger.h'
}

@test "a new folder needs a place and a front header" {
    spoiled misc/stray.c ''
    has "$output" 'misc/stray.c: its folder has no place in the architecture'
    has "$output" 'misc/ needs misc/misc.h'
}

@test "only its owner writes a group, or begins a what-if" {
    spoiled ops/queue/pass.c 'ledger_change_group(ledger, old, next); ledger_mark(ledger);'
    has "$output" 'ledger_change_group( is for ledger/ and ops/group/life.c alone'
    has "$output" 'ledger_mark( is for ledger/ and ops/group/whatif.c alone'
}
