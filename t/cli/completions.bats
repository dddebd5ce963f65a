#!/usr/bin/env bats
# Completion: what the commands offer, and each script in its real shell.
load ../lib/common

# shellcheck disable=SC2016 # it must stay text
ODD_NAME='odd $(touch ran) `touch ran`;x'

fill_state() {
    { node alpha 8 && node beta 8; } | list | rm-load
    request ml/train:job 1 1 | rm-match --queue batch --user ana
    request "$ODD_NAME" 1 1 | rm-match
    touch job.yaml
}

offers() {
    "$1" --complete "${@:2}" | cut -f 1 | paste -sd ' '
}

# typed SHELL LINE: the arguments that a command gets after LINE, a tab and a return, in brackets.
typed() {
    python3 "$BATS_TEST_DIRNAME/type.py" "$1" "$ROOT/completions" "$2"
}

completes_in() {
    fill_state
    cp "$RM_STATE" "other state"
    same "$(typed "$1" 'rm-match --enq')" '[--enqueue]'
    same "$(typed "$1" 'rm-list sum')" '[summary]'
    same "$(typed "$1" 'rm-match --match-policy=sp')" '[--match-policy=spread]'
    same "$(typed "$1" 'rm-match --queue b')" '[--queue][batch]'
    same "$(typed "$1" 'rm-drain al')" '[alpha]'
    same "$(typed "$1" 'rm-match job.y')" '[job.yaml]'
    same "$(typed "$1" 'rm-load --config=job.y')" '[--config=job.yaml]'
    same "$(typed "$1" 'rm-cancel ml/train:')" '[ml/train:job]'
    same "$(typed "$1" 'rm-cancel od')" "[$ODD_NAME]"
    same "$(typed "$1" "rm-cancel 'odd ")" "[$ODD_NAME]"
    same "$(RM_STATE=none typed "$1" 'rm-drain -s other\ state be')" '[-s][other state][beta]'
    [ ! -e ran ]
}

@test "each command offers the options of its --help" {
    for name in $(command_names); do
        same "$("$name" --complete bogus -- | tail -n +2 | cut -f 1 | sort | comm -13 \
            <("$name" --help | grep -oE -e '--[a-z-]+' | sort) -)" ""
        has "$(offers "$name" --)" "--state --now --output --help --version"
    done
    same "$(offers rm-match --re)" "words --reserve --replace"
    same "$(offers rm-list nodes --t)" words
    same "$(offers rm-grpcheck -o '')" "words json table junit markdown"
    same "$(offers rm-state restore '')" files
}

@test "names come from the state, and a missing or foreign state offers none" {
    same "$(offers rm-cancel '')" words
    [ ! -e "$RM_STATE" ]
    fill_state
    same "$(offers rm-grpcheck --without '')" "words alpha beta"
    same "$(offers rm-cancel --user '')" "words ana"
    same "$(offers rm-match --parent=m)" "words --parent=ml/train:job"
    echo junk >junk
    run -0 rm-cancel --complete -s junk ''
    same "$output" words
}

@test "a name that starts with a dash is offered only where it is no flag" {
    node a 8 | rm-load
    { request one 1 1 && request x 1 1 '.group = "--force"'; } | rm-match
    same "$(offers rm-cancel '')" "words one"
    same "$(offers rm-cancel -- --f)" "words --force"
}

@test "a name with control characters is not offered" {
    fill_state
    request $'ml/\e[2J\nrm' 1 1 | rm-match
    same "$(offers rm-cancel ml/)" "words ml/train:job"
}

@test "every script serves every command" {
    for script in "$ROOT"/completions/{bash,fish,zsh}/*; do
        same "$(grep -oE '\brm-[a-z]+' "$script" | sort)" "$(command_names | sort)"
    done
}

@test "bash completes options, values, files and names, which stay text" {
    completes_in bash
}

@test "zsh completes options, values, files and names, which stay text" {
    completes_in zsh
}

@test "fish completes options, values, files and names, which stay text" {
    completes_in fish
}
