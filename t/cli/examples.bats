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

@test "the demo runs" {
    run -0 "$ROOT/share/examples/demo"
    has "$output" never-started
}

# The lines of a page's console blocks: commands after "$ ", and what they print.
session() {
    awk '/^```/ { inside = /console/; next } inside' "$1"
}

@test "in the tutorial's shell, each console block of the manual prints what it shows" {
    mkdir build share
    ln -s "$(dirname "$(command -v rm-load)")" build/bin
    cp -r "$ROOT/share/examples" share
    shell=$(block share/doc/tutorial.md "Then set up a shell")
    has "$shell" RM_STATE
    for page in "$ROOT"/README.md "$ROOT"/share/doc/*.md; do
        echo "$page"
        commands=$(session "$page" | sed -n 's/^\$ //p')
        same "$(TMPDIR=$PWD bash -c "$shell"$'\n'"$commands" 2>&1 </dev/null)" \
            "$(session "$page" | grep -v '^\$ ')"
    done
}

@test "each topic page opens with a command and its output" {
    for page in "$ROOT"/share/doc/*.md; do
        case ${page##*/} in architecture.md | changelog.md | performance.md | tutorial.md) continue ;; esac
        same "$page: $(grep -m 1 -E '^(```|## )' "$page")" "$page: \`\`\`console"
        session "$page" | grep -qv '^\$ '
    done
}
