#!/usr/bin/env bats
# -o markdown, as GitHub's own renderer reads it.
# shellcheck disable=SC2016 # the backticks and dollars are the text under test
load ../lib/common

rendered() {
    cmark-gfm --unsafe -e table -e autolink -e strikethrough -e tasklist -e footnotes "$@"
}

# cells: each row of the Markdown on stdin as a JSON array of its cells' texts. It fails on any
# element that a table of plain text and code does not have.
cells() {
    { echo '<body>' && rendered && echo '</body>'; } | python3 -c '
import json, sys, xml.etree.ElementTree as tree
body = tree.parse(sys.stdin).getroot()
assert {e.tag for e in body.iter()} <= set("body h3 table thead tbody tr th td code".split())
for row in body.iter("tr"):
    print(json.dumps(["".join(cell.itertext()) for cell in row]))'
}

@test "a check is a heading with the verdict, and one table, with the usual exit code" {
    node a 8 | list | rm-load
    run -0 rm-grpcheck -o markdown <(request small 2 1)
    same "${lines[0]}" "### resmatch: yes"
    run -1 rm-grpcheck -o markdown <(request small 2 1 && request big 1 9)
    same "${lines[0]}" "### resmatch: no"
    output=$(cells <<<"$output")
    same "$(field '.[:2]')" '["GROUP","STATUS"] ["small","fits"] ["big","unsatisfiable"]'
    has "$(field last)" "worker: 2 on a"
}

@test "rm-match writes one table for a stream, and holds what it placed" {
    node a 8 | list | rm-load
    { request one 1 1 && sleep 0.2 && request two 1 1; } | rm-match -o markdown >summary
    same "$(cells <summary | jq -r '.[1]' | xargs)" "STATUS allocated allocated"
    same "$(free_cpu)" a=6
}

@test "a failure is in the report, and is never a yes" {
    run -3 --separate-stderr rm-grpcheck -o markdown <(request small 1 1)
    same "${lines[0]}" "### resmatch: failed"
    has "$(cells <<<"$output")" "$RM_STATE"
    node a 8 | list | rm-load
    run -2 --separate-stderr rm-grpcheck -o markdown <(request small 1 1 && request bad 0 1)
    same "${lines[0]}" "### resmatch: invalid input"
}

@test "users' text stays text" {
    node a 8 'del(.status.allocatable.pods)' | list | rm-load
    printf '%s\n' '<img src=x>' '[a](http://example.com)' 'www.example.com' 'ana@example.com' \
        '**a** _b_ ~~c~~' '&amp; &#60;' '<!-- a' '$x$' '[^1]' '# é' '---' >names
    # Every text of up to four of the characters that matter to a span or a cell.
    python3 -c '
import itertools
for length in range(1, 5):
    for text in itertools.product("`|\\ a", repeat=length):
        print("".join(text))' >>names
    jq -Rc '{group: ., user: ., roles: [{resources: {cpu: "1m"}}]}' names | rm-match -o markdown >summary
    cells <summary | tail -n +2 >rows
    diff names <(jq -r '.[0]' rows)
    diff names <(jq -r '.[3]' rows)
}

@test "what a forge would link or notify is code, and a line break stays in its cell" {
    node a 8 | list | rm-load
    request x 1 1 '.group = "a\n# b" | .user = "@all #1 :smile:"' | rm-match -o markdown >summary
    has "$(rendered summary)" '<td><code>a\x0a# b</code></td>'
    has "$(rendered summary)" '<td><code>@all #1 :smile:</code></td>'
}

@test "a listing has no verdict, and reports that are appended stay apart" {
    node a 8 '.metadata.labels["x/<b>"] = "<i>"' | list | rm-load
    { rm-list nodes -L 'x/<b>' -o markdown && rm-list queues -o markdown; } >summary
    same "$(rendered summary | grep -c '<table>\|<h3>')" 2
    same "$(cells <summary | head -n 2 | jq -r last | xargs)" "<B> <i>"
}
