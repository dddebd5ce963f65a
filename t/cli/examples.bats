#!/usr/bin/env bats
# The examples of the README and the manual, run as they are printed.

load ../lib/common

# block FILE WORDS: the first shell block after the line that has these words.
block() {
    awk -v words="$2" 'index($0, words) { found = 1 }
        inside && /^```/ { exit } inside { print } found && /^```sh/ { inside = 1 }' "$ROOT/$1"
}

# Stand-ins print the example files; `make e2e` runs the real programs.
# shellcheck disable=SC2317 # the examples call them
with_examples() {
    cp "$ROOT"/share/examples/*.yaml .
    kubectl() {
        case $1 in
        resmatch) kubectl-resmatch "${@:2}" ;;
        api-resources) rm-slim --kinds | tr , '\n' ;;
        get) cat cluster.yaml ;;
        esac
    }
    helm() { cat chart.yaml; }
    export -f kubectl helm
}

run_block() {
    run -0 --separate-stderr bash -eo pipefail -c "$(block "$@")"
}

@test "the README's first steps need no cluster" {
    mkdir build
    ln -s "$ROOT/share" share
    run_block README.md "To try them in place"
    same "$(jq -r '"\(.group)=\(.status)"' <<<"$output" | paste -sd ' ')" \
        "ml/train=allocated ml/train=allocated"
    [ -s build/state ]
}

@test "the README's pipeline places a gang" {
    with_examples
    run_block README.md "In a pipeline"
    same "$(field 'select(.status) | [.group, .status]')" '["ml/train","allocated"]'
}

@test "the README's cron job purges a gang that never started" {
    with_examples
    rm-load --now 1000 cluster.yaml
    rm-match --now 1000 train.yaml
    run_block README.md "From cron"
    same "$(field '[.event, .group, .reason]')" '["purged","ml/train","never-started"]'
}

@test "the README's CI check passes a chart, and makes no state" {
    with_examples
    run_block README.md "In CI"
    same "$(jq -sc 'map(.status) | unique' <<<"$output")" '["fits"]'
    [ ! -e "$RM_STATE" ]
}

@test "the manual's gate passes a chart from a published snapshot" {
    with_examples
    run_block share/doc/ci-gate.md "Never publish"
    same "$(jq -sc 'map(.status) | unique' <<<"$output")" '["fits"]'
}

@test "the manual's split and gather ends with the gather job running" {
    with_examples
    run_block share/doc/families.md "Split and gather"
    same "$(rm-list | jq -r '"\(.group)=\(.status)"' | paste -sd ' ')" "split=allocated gather=allocated"
    same "$(rm-list history | jq -r .outcome | paste -sd ' ')" "completed completed completed"
}

@test "the demo runs" {
    run -0 "$ROOT/share/examples/demo"
    has "$output" never-started
}

@test "every page that the README and the manual link to exists, and each is in the README" {
    for page in "$ROOT"/README.md "$ROOT"/share/doc/*.md; do
        while read -r link; do
            [ -e "$(dirname "$page")/$link" ] || same "$page links to $link" "a page that exists"
        done < <(grep -o '\]([a-z./-]*\.md' "$page" | cut -c3-)
    done
    for page in "$ROOT"/share/doc/*.md; do
        has "$(cat "$ROOT/README.md")" "share/doc/${page##*/}"
    done
}
