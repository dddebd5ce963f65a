#!/usr/bin/env bats
# The manual pages against the commands, and installing both.
load ../lib/common

# The long options of a text, one a line, sorted.
options_in() {
    grep -oE -e '--[a-z][a-z-]*' | sort -u
}

# The options that a page's OPTIONS section has as headings.
page_options() {
    sed -n '/^# OPTIONS/,/^# /p' "$ROOT/share/man/$1.1.scd" | grep '^\*-' | options_in
}

# With the commands under test, which are not built again.
install_make() {
    mkdir -p build
    ln -sfn "$(dirname "$(command -v rm-load)")" build/bin
    env -u MAKEFLAGS make -s -C "$ROOT" BUILD="$PWD/build" -o all \
        DESTDIR="$PWD/stage area" PREFIX=/opt/rm "$1"
}

@test "each command's page describes exactly the options that the command has" {
    for name in $(command_names); do
        echo "$name"
        diff <("$name" --help | grep -E '^  (-., |    )--' | cut -c 7- | cut -d ' ' -f 1 | sort) \
            <(page_options "$name")
    done
}

@test "every page builds, and the overview names every command" {
    for page in "$ROOT"/share/man/*.scd; do
        has "$(scdoc <"$page")" '.SH NAME'
    done
    for name in $(command_names); do
        has "$(cat "$ROOT/share/man/resmatch.7.scd")" "*$name*(1)"
    done
}

@test "the formats page names every key of a request, the configuration and an answer" {
    cd "$ROOT/share"
    keys=$(jq -r '(.properties, .["$defs"].role.properties, .["$defs"].limits.properties,
        (.["$defs"].answer.properties | del(.depth, .finish, .wait, .turnaround, .why))) // {} | keys[]' schema/*.json | sort -u)
    has "$keys" suggested_deadline
    for key in $keys; do
        has "$(cat man/resmatch-formats.5.scd)" "*$key*"
    done
}

@test "the examples of the formats page are accepted" {
    awk '/^```/ { inside = !inside; blocks += inside; next } inside { print >("block" blocks) }' \
        "$ROOT/share/man/resmatch-formats.5.scd"
    rm-load "$ROOT/share/examples/cluster.yaml"
    run -1 rm-grpcheck block1
    same "$(field '[.group, .status]')" '["sweep-7","unsatisfiable"]'
    rm-load --config block2
    same "$(rm-list queues | jq -r .queue)" windom
}

@test "make install honours PREFIX and DESTDIR, and make uninstall leaves no file" {
    install_make install
    prefix="stage area/opt/rm"
    for name in $(command_names); do
        has "$("$prefix/bin/$name" --version)" "$name"
        [ -s "$prefix/share/man/man1/$name.1" ]
        [ -s "$prefix/share/bash-completion/completions/$name" ]
    done
    has "$("$prefix/bin/kubectl-resmatch" --version)" "kubectl-resmatch (resmatch)"
    [ -x "$prefix/bin/kubectl_complete-resmatch" ]
    [ -s "$prefix/share/man/man1/kubectl-resmatch.1" ]
    [ -x "$prefix/share/doc/resmatch/share/examples/demo" ]
    install_make uninstall
    same "$(find "stage area" ! -type d)" ""
}

@test "the page on kinds shows the example's rows" {
    has "$(cat "$ROOT/share/doc/kinds.md")" "$(tail -n +2 "$ROOT/share/examples/kinds.yaml")"
}

# The anchors that a forge gives to the headings of a page.
anchors() {
    awk '/^```/ { inside = !inside } !inside && sub(/^#+ /, "")' "$1" |
        tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

@test "every relative link of the README and the manual resolves, anchor and all" {
    for page in "$ROOT"/README.md "$ROOT"/share/doc/*.md; do
        while IFS='#' read -r path anchor; do
            echo "$page: $path#$anchor"
            target=${page%/*}/${path:-${page##*/}}
            [ -e "$target" ]
            [ -z "$anchor" ] || anchors "$target" | grep -qxF "$anchor"
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
    done
}

@test "the README lists every page, and the man pages cite only pages that exist" {
    for page in "$ROOT"/share/doc/*.md; do
        has "$(cat "$ROOT/README.md")" "share/doc/${page##*/}"
    done
    cd "$ROOT/share/doc"
    grep -ohE '[a-z-]+\.md' ../man/*.scd | xargs ls
}

@test "the formats page names every reason code" {
    codes=$(grep -oP '^ +ROW\(\w+, "\K[^"]+' "$ROOT/libcore/model/refusal.h")
    has "$codes" too-small
    for code in $codes; do
        has "$(sed -n '/^## Reason codes/,/^## Unchecked/p' "$ROOT/share/man/resmatch-formats.5.scd")" "*$code*"
    done
}
