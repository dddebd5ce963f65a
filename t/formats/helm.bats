#!/usr/bin/env bats
# What helm says on stdout above a chart's manifests.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common

pulled() {
    printf 'Pulled: registry.example/charts/web:1.0.0_b\nDigest: sha256:%064d\n' 1
}

underscore() {
    pulled
    printf '%s\n' 'registry.example/charts/web:1.0.0_b contains an underscore.' '' \
        'OCI artifact references (e.g. tags) do not ...' 'storing semantic versions, Helm ...'
}

dependencies() {
    printf '%s\n' 'Getting updates for unmanaged Helm repositories...' \
        '...Unable to get an update from the "old" chart repository:' $'\tno such host' \
        '...Successfully got an update from the "new" chart repository' \
        'Update Complete. ⎈Happy Helming!⎈' 'Saving 1 charts' 'Downloading web from repo new'
    pulled
    echo 'Deleting outdated charts'
}

dry_run() {
    printf '%s\n' 'NAME: shop' 'LAST DEPLOYED: Thu Jan  1 00:00:00 2026' 'NAMESPACE: default' \
        'STATUS: pending-install' 'REVISION: 1' 'TEST SUITE: None' 'HOOKS:' 'MANIFEST:'
}

manifest() {
    printf '%s\n' '---' '# Source: web/templates/pod.yaml' 'apiVersion: v1' 'kind: Pod' \
        "metadata: {name: $1}" 'spec: {containers: [{name: main}]}'
}

# answers GROUPS: each fits.
answers() {
    run -0 rm-grpcheck --cluster <(node a 8)
    same "$(field .group)" "$1"
}

@test "helm's own lines are passed over, with CRLF too, and with or without ---" {
    for lines in pulled underscore dependencies dry_run; do
        { $lines && manifest one; } | answers default/one
        { $lines && manifest one; } | sed 's/$/\r/' | answers default/one
        { $lines && manifest one | tail -n +3; } | answers default/one
        { $lines && pod one "" 1; } | answers default/one
    done
}

@test "so are those of a second chart, and the lines after them keep their numbers" {
    { manifest one && underscore && manifest two && echo --- && dependencies && manifest three; } >all
    answers "default/one default/two default/three" <all
    echo 'kind: Job' >>all
    run -2 rm-grpcheck --cluster <(node a 8) all
    has "$output" "all:$(wc -l <all): kind: duplicate key"
}

@test "a helm that failed after its own lines gives no yes" {
    node a 8 | rm-load
    run -2 rm-grpcheck < <(pulled)
    run -2 rm-grpcheck < <(echo 'Saving 1 charts' && echo 'Save error occurred:  not found')
    run -2 rm-grpcheck < <(pulled && echo 'Error: parse error in deployment.yaml')
    has "$output" "error message"
}

@test "the notes of a dry run are refused with the cure" {
    run -2 rm-grpcheck --cluster <(node a 8) < <(dry_run && manifest one && echo 'NOTES:')
    has "$output" --hide-notes
}

@test "YAML with keys like helm's is left alone" {
    mkdir chart
    manifest one >chart/pod.yaml
    printf 'NAME: shop\nDESCRIPTION: |\n  a: b: c\nNOTES: none\n' >chart/values.yaml
    run -0 rm-grpcheck --cluster <(node a 8) chart
    same "$(field .group)" default/one
}
