#!/usr/bin/env bats
# Containers and encodings: the content decides, and what is cut or broken is never taken as whole.
# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common

two_nodes() {
    node a 8
    node b 4
}

# loads FILE...: into a new state, they give the two nodes.
loads() {
    rm -f "$RM_STATE" "$RM_STATE-lock"
    rm-load "$@" >/dev/null
    same "$(free_cpu)" "a=8 b=4"
}

# refuses PART FILE...: exit 2 with that in the message, and no state is made.
refuses() {
    run -2 --separate-stderr rm-load "${@:2}"
    has "$stderr" "$1"
    [ ! -e "$RM_STATE" ]
}

yaml_nodes() {
    cat <<'END'
apiVersion: v1
kind: Node
metadata: {name: a}
status:
  allocatable: {cpu: 8, pods: 110}
---
apiVersion: v1
kind: Node
metadata: {name: b}
status:
  allocatable: {cpu: "4", pods: 110}
END
}

@test "JSON lines, joined values, an array and a list are the same input" {
    two_nodes | loads
    two_nodes | tr -d '\n' | loads -
    two_nodes | jq -s . | loads
    two_nodes | list | jq . | loads
    two_nodes | list | jq -s . | RM_PORTABLE=1 loads
}

@test "the name of a file does not decide its format" {
    yaml_nodes >nodes.json
    loads nodes.json
    two_nodes | gzip >nodes.yaml
    loads nodes.yaml
}

@test "items take the kind of their list, even when it comes after them" {
    two_nodes | list | jq '.kind = "NodeList" | del(.items[] | .kind, .apiVersion)' | loads
}

@test "byte order marks, CRLF, comments and blank documents change nothing" {
    { printf '\xef\xbb\xbf# nodes\n---\n---\n' && yaml_nodes && printf -- '---\n# end\n'; } |
        sed 's/$/\r/' | loads
    two_nodes | sed 's/^/\xef\xbb\xbf/; s/$/ # a node\r\n---/' | loads
    two_nodes | list | jq . | sed '2i # inside' | loads
}

@test "UTF-16 is read with its byte order mark, and named without" {
    two_nodes | iconv -t UTF-16LE | refuses UTF-16
    two_nodes | iconv -t UTF-16 | loads
    { printf '\xfe\xff' && yaml_nodes | iconv -t UTF-16BE; } | loads
}

@test "anchors and merge keys reach from one item to the next" {
    loads <<'END'
apiVersion: v1
items:
- &node
  apiVersion: v1
  kind: Node
  metadata: {name: a}
  status: {allocatable: &amounts {cpu: 8, pods: 110}}
- <<: *node
  metadata: {name: b}
  status: {allocatable: {<<: *amounts, cpu: 4}}
kind: List
END
}

@test "an unquoted label value keeps its spelling" {
    { node a 8 '.metadata.labels.v = "1.1"' && node b 8 '.metadata.labels.v = "1.10"'; } | rm-load
    run -0 rm-match <<<'roles: [{resources: {cpu: 0.1}, selector: {v: 1.10}}]'
    same "$(field '.placement[].node')" b
    same "$(free_cpu)" "a=8 b=7.9"
}

@test "compressed input is read from a pipe, whatever the size of its pieces" {
    for compress in gzip zstd xz bzip2; do
        two_nodes | $compress | loads
        two_nodes | $compress | dd bs=1 status=none | loads
    done
    { node a 8 | gzip && node b 4 | gzip; } | loads
}

@test "folders and archives are searched, and what holds no objects is passed over" {
    mkdir -p in/deep/er in/.hidden
    node a 8 >in/a
    node b 4 | gzip >in/deep/er/bé.gz
    node c 4 >in/.hidden/c
    printf '# Notes\n\nTaken on Monday: see\n  below: [\n' >in/README
    echo '["no", "objects"]' >in/deep/messages.json
    printf '\x00\x01\x02' >in/binary
    ln -s .. in/deep/loop
    loads in
    rm -r in/.hidden in/deep/loop
    tar czf in.tgz in
    loads in.tgz
    zip -qr - in | loads
    mkdir outer && mv in.tgz outer
    loads outer/
}

@test "a broken file in a folder or an archive is an error that names it" {
    mkdir in
    node a 8 >in/a.json
    node b 4 | head -c 50 >in/b.json
    refuses "in/b.json:1: the JSON is cut short" in
    tar cf in.tar in
    refuses "in.tar:in/b.json:1:" in.tar
    printf 'kind: Node\nmetadata: [\n' >in/b.json
    refuses "in/b.json:3: invalid YAML" in
}

@test "a .json or .yaml file in a folder or an archive is never taken for prose" {
    mkdir in
    node a 8 >in/a.json
    echo 'Error from server (Forbidden): pods is forbidden' >in/b.json
    refuses "in/b.json:1: this is an error message" in
    tar cf in.tar in
    refuses "in.tar:in/b.json:1: this is an error message" in.tar
    node b 4 | iconv -t UTF-16LE >in/b.json
    refuses "UTF-16" in
    rm in/b.json
    printf 'apiVersion:v1\nkind: Node\n' | gzip >in/b.yaml.gz
    refuses "in/b.yaml.gz:1: expected JSON or YAML objects" in
    rm in/b.yaml.gz
    touch in/b.json
    run -2 rm-reconcile --allow-empty in
    has "$output" "in/b.json: empty"
}

@test "an archive that is cut short is refused, even between two members" {
    node a 8 >one
    node b 4 >two
    tar cf - one two | head -c 1024 | refuses "cut short"
    tar cf - one two | head -c 1600 | refuses "cut short"
    tar cf - one two | head -c 1024 | gzip | refuses "cut short"
    zip -q - one two | head -c 200 | refuses "cut short"
    for compress in gzip zstd xz bzip2; do
        two_nodes | $compress | head -c -4 | refuses "cut short"
    done
    { tar cf - one && tar cf - two; } | loads
}

@test "the logs of a dump are skipped, and one with no end is a cut" {
    log() {
        echo "==== START logs for container c of pod n/p ===="
        node logged 1
        printf '{"half\0'
    }
    dump() {
        cat && log && echo "==== END logs for container c of pod n/p ===="
    }
    { node a 8 | dump && node b 4; } | loads
    { yaml_nodes | dump; } | loads
    yaml_nodes | dump >dump.txt
    loads dump.txt
    rm "$RM_STATE"
    { two_nodes && log; } | refuses "cut short"
}

@test "what was piped in by mistake is named" {
    printf 'NAME   STATUS   AGE\na      Ready    1d\n' | refuses "table output"
    echo 'Error from server (Forbidden): nodes is forbidden' | refuses "error message"
    echo 'error: You must be logged in to the server' | refuses "error message"
    { two_nodes && echo 'Unable to connect to the server: EOF'; } | refuses "stdin:3: this is an error"
    printf 'node/a\nnode/b\n' | refuses "plain text"
    echo '<html>502</html>' | refuses HTML
    printf '\x60\x60\x60yaml\nkind: Node\n' | refuses Markdown
    printf '// nodes\n{}' | refuses comments
    printf 'kind:\xc2\xa0Node\n' | refuses "no-break space"
    printf 'kind: Node\nspec:\xc2\xa0{}\nstatus: {}\n' | refuses "no-break space"
    printf 'metadata:\n\tname: a\n' | refuses "not tabs"
    printf '\x7fELF\x02\x01' | refuses binary
    refuses "absent.json: No such file" absent.json
}

@test "YAML files that were joined with no --- are refused, not half read" {
    yaml_nodes | grep -v -- --- | refuses "stdin:6: apiVersion: duplicate key"
}

@test "a fault in a field that is never read is found, and not quoted" {
    pod p a 1 '.spec.containers[0].env = [{name: "KEY", value: "VALUE"}]' >pod.json
    for broken in 'hunter2' '"hunter2\\q"' '"hunter2" 1' '["hunter2"'; do
        sed "s/\"VALUE\"/$broken/" pod.json >broken.json
        refuses "broken.json:1: invalid JSON" broken.json
        [[ $stderr != *hunter2* ]]
    done
}

@test "an error gives the file, the line and the field" {
    two_nodes | rm-load
    job j 1 1 '.spec.parallelism = "many"' | jq . >job.json
    run -2 rm-match job.json
    has "$output" "job.json:$(grep -n many job.json | cut -d: -f1): spec.parallelism: expected an integer"
}

@test "a client that writes one request and waits gets its answer" {
    two_nodes | rm-load
    mkfifo ask answer
    rm-match <ask >answer 3>&- &
    exec 5>ask 6<answer
    request first 1 1 | tr -d '\n' >&5
    read -rt 20 -u 6 output
    same "$(field .group)" first
    printf '\n---\ngroup: second\nroles: [{resources: {cpu: 1}}]\n---\n' >&5
    read -rt 20 -u 6 output
    same "$(field .group)" second
    exec 5>&-
    wait $!
}

@test "a merge key overrides what is written above it, as in kubectl" {
    node a 100 | rm-load
    # cores MAPPING: what a role with those resources takes.
    cores() {
        rm-match <<<"{group: g, roles: [{resources: $1}]}" >/dev/null
        rm-list nodes | jq '100 - .free.cpu'
        rm-cancel g >/dev/null
    }
    same "$(cores '{cpu: 1, <<: {cpu: 2}}')" 2
    same "$(cores '{<<: {cpu: 2}, cpu: 1}')" 1
    same "$(cores '{cpu: 1, <<: [{cpu: 2}, {cpu: 3}]}')" 2
    same "$(cores '{<<: {cpu: 2}, !!merge <<: {cpu: 3}}')" 3
    same "$(cores '{<<: {cpu: 2}, cpu: 1, <<: {memory: 1}}')" 1
}
