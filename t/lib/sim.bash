# For the tests of rm-sim.
# shellcheck disable=SC2154 # bats sets output

# timed GROUP CORES SUBMIT RUNTIME [JQ]: one member, whose limit is its run time.
timed() {
    request "$1" 1 "$2" ". + {submit: $3, runtime: $4, duration: $4} | ${5:-.}"
}

# simulate CODE [OPTION...]: stdin on cluster.json, which is one node of 4 cores unless a test makes it.
simulate() {
    [ -e cluster.json ] || node a 4 >cluster.json
    run "-$1" --separate-stderr rm-sim --cluster cluster.json "${@:2}"
}

# each FILTER: "a=1 b=2", by name.
each() {
    jq -rc "select(.status) | \"\\(.group)=\\($1)\"" <<<"$output" | sort | paste -sd ' '
}

summary() {
    tail -n 1 <<<"$output" | jq -rc "$1"
}
