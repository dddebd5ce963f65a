#!/usr/bin/env bats
# Seeded lives of a model cluster. `make stress` runs 1,000.

load ../lib/common

@test "through a cluster's life no node is overbooked, nothing that runs is purged, and nothing leaks" {
    local lives=20
    [ -z "${RM_STRESS:-}" ] || lives=1000
    run -0 python3 -B "$BATS_TEST_DIRNAME/run.py" 1 $lives
    has "$output" "$lives of $lives lives"
}
