#!/usr/bin/env bats
# easy against a textbook version that only counts processors.
load ../lib/common

# as_textbook PROCESSORS FORM SEED [OPTION...]: on cluster.json.
as_textbook() {
    python3 "$BATS_TEST_DIRNAME/textbook.py" waits "$3" "$1" | sort >wanted
    python3 "$BATS_TEST_DIRNAME/textbook.py" jobs "$3" "$1" "$2" |
        rm-sim --cluster cluster.json --queue-policy easy "${@:4}" |
        jq -r 'select(.group) | "\(.group) \(.wait)"' | sort | diff wanted -
    [ "$(grep -vc ' 0$' wanted)" -gt 30 ]
}

@test "every wait is the textbook's on one large node" {
    node a 100 >cluster.json
    for seed in 1 2 3; do
        as_textbook 100 swf "$seed"
    done
}

@test "every wait is the textbook's on many small nodes, in whatever order they are taken" {
    rm-gen cluster 150 --cores 1 >cluster.json
    as_textbook 150 swf 4
    as_textbook 150 swf 5 --match-policy hinode
    rm-gen cluster 20 --cores 4 >cluster.json
    as_textbook 80 swf 6
    as_textbook 80 swf 7 --match-policy spread
    as_textbook 80 swf 8 --match-policy pack
}

@test "every wait is the textbook's on Flux, where cores have ids" {
    rm-gen cluster 12 --cores 8 --format r >cluster.json
    as_textbook 96 swf 9
    as_textbook 96 jobspec 10
    as_textbook 96 jobspec 11 --match-policy hinode
    rm-gen cluster 70 --cores 2 --format r >cluster.json
    as_textbook 140 swf 12
}
