#!/usr/bin/env bats
# rm-sim --report: the page, as a browser shows it.
load ../lib/common

# browse EXPRESSION: its value as JSON, in out.html once Chromium has laid that out. The page allows
# no script, so it goes into a frame, and `page` is that frame's document.
browse() {
    local chromium flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --allow-file-access-from-files)
    chromium=${CHROMIUM:-$(command -v chromium)}
    [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
    cat >probe.html <<HTML
<!DOCTYPE html><meta charset="utf-8"><pre id="value"></pre>
<script>function probe(page) {
    const all = (selector, root = page) => [...root.querySelectorAll(selector)];
    document.getElementById("value").textContent = "VALUE " + encodeURIComponent(JSON.stringify($1));
}</script>
<iframe src="out.html" width="1100" height="900" onload="probe(this.contentDocument)"></iframe>
HTML
    local value
    value=$(timeout 120 "$chromium" "${flags[@]}" --user-data-dir="$PWD/profile" --dump-dom \
        "file://$PWD/probe.html" 2>chromium.log | sed -n 's/.*">VALUE \([^<]*\)<.*/\1/p')
    printf '%b\n' "${value//%/\\x}"
}

need_chromium() {
    [ -n "${CHROMIUM-}" ] || command -v chromium >/dev/null || skip 'chromium is not installed'
}

@test "the page draws every plot inside its frame, and loads nothing" {
    need_chromium
    rm-gen cluster 100 --gpus 4 >cluster.json
    rm-gen jobs 1500 --rate 4 --gpu-share 0.2 --gpus 1-4 |
        rm-sim --cluster cluster.json --report out.html --summary >summary.json
    run -0 browse '{
        plots: all("svg[role=img]").filter(plot => plot.getBoundingClientRect().height > 100 &&
            all(".line, .area, .band", plot).some(mark => mark.getBBox().width > 10))
            .map(plot => plot.ariaLabel),
        spilled: all("text").filter(text => {
            const inner = text.getBoundingClientRect(), outer = text.closest("svg").getBoundingClientRect();
            return inner.left < outer.left || inner.right > outer.right;
        }).length,
        external: all("script, [src], [href]").length,
        counted: all("rect title").map(title => parseInt(title.textContent)).reduce((a, b) => a + b),
        figures: Object.fromEntries(all("dt").map(name => [name.textContent, name.nextSibling.textContent]))}'
    same "$(field '.plots | join("; ")')" "Utilisation over time; Queue length over time; Running jobs over time; \
Histogram of dispatch times; Histogram of completion times; Nodes by free GPUs over time; \
Free GPUs of each node over time; Timeline of nodes"
    same "$(field '[.spilled, .external, .counted, .figures["jobs that ran"]]')" '[0,0,3000,"1500"]'
    same "$(field '.figures["cores in use"] | rtrimstr("%") | tonumber * 10 | round')" \
        "$(jq '.utilisation.cpu * 1000 | round' summary.json)"
}

@test "the names of users, groups, nodes and resources stay text" {
    need_chromium
    local name='</svg><img src=x>&lt;"é'
    node a 4 | jq --arg name "$name" '.metadata.name = $name | .status.allocatable[$name] = 1' >cluster.json
    for cores in 1 5; do
        request g 1 "$cores" | jq -c --arg name "$name" '.user = $name + "\u001b" | .roles[0].resources[$name] = 1 | .group = $name | .runtime = 9'
    done | sed '2s/"runtime"/"submit":20,&/' >jobs.json
    run -1 rm-sim --cluster cluster.json --report out.html jobs.json
    run -0 browse '{injected: all("img").length, texts: all("td, dt, title").map(cell => cell.textContent)}'
    same "$(field .injected)" 0
    same "$(jq -c --arg name "$name" '[.texts[] | select(startswith($name)) | ltrimstr($name)]' <<<"$output")" \
        '[" in use","","","\\x1b"]'
}

@test "the page compares the policies with the trace, and has waits by size and core-hours by user" {
    need_chromium
    node a 8 >cluster.json
    cat >trace.swf <<'SWF'
1 0    0 3600 6 -1 -1 6 3600 -1 1 1 -1 -1 -1 -1 -1 -1
2 0 3000 1800 8 -1 -1 8 1800 -1 1 2 -1 -1 -1 -1 -1 -1
3 0  600 3600 2 -1 -1 2 3600 -1 1 2 -1 -1 -1 -1 -1 -1
SWF
    rm-sim --cluster cluster.json --queue-policy fcfs,easy --report out.html trace.swf
    run -0 browse '{
        tables: all("table").map(table => all("tr", table).map(row =>
            [...row.cells].map(cell => cell.textContent.trim()).join("|"))),
        bars: all("#sizes i").map(bar => Math.round(60 * bar.offsetWidth / all("#sizes i")[0].offsetWidth)),
        runs: all("summary").map(title => title.textContent),
        wide: page.documentElement.scrollWidth > 1100}'
    same "$(field '.tables[0][1:][]')" \
        'fcfs|3|50m|1h|1h30m|1h30m|2.17|2h30m|60.0%|30m easy|3|20m|0s|1h|1h|1.67|1h30m|100.0%|6m40s recorded|3|20m|10m|50m|50m|1.61|||'
    same "$(field '.tables[1][1:][]')" \
        '2–4|fcfs|1|1h30m| |easy|1|0s| |recorded|1|10m| 5–16|fcfs|2|30m| |easy|2|30m| |recorded|2|25m|'
    same "$(field '.tables[-1][]')" 'user|jobs|mean wait|as recorded|longest|core-hours|share| '\
'user-1|1|0s|0s|0s|6.0|50.0%| user-2|2|30m|30m|1h|6.0|50.0%|'
    same "$(field '[.bars, .runs, .wide]')" '[[60,0,7,20,20,17],["Under fcfs","Under easy"],false]'
}

@test "the page has no empty section, speaks as the cluster does, and says where it shows means" {
    headings() {
        sed -n 's/^<h2>\(.*\)<.h2>$/\1/p' out.html | paste -sd ,
    }
    rm-gen cluster 2 --gpus 2 >cluster.json
    request g 1 1 '.runtime = 100' | rm-sim --cluster cluster.json --report out.html
    same "$(headings)" 'Utilisation,Running jobs,Completion time,Timeline of nodes'
    has "$(cat out.html)" 'that pods hold.</p>'
    run -1 grep -E 'never ran|memory|mean over' out.html

    rm-gen cluster 2 --format r >cluster.json
    request g 1 1 '.runtime = 4000 | .user = "ana"' | rm-sim --cluster cluster.json --report out.html
    has "$(headings)" 'Core-hours by user'
    same "$(grep -c 'Each step is the mean over 8s' out.html)" 3
    run -1 grep -i pod out.html

    echo 'NodeName=n1 CPUTot=4 RealMemory=1000 State=IDLE' >nodes.txt
    { request a 1 1 '.runtime = 9 | .queue = "p"' && request b 1 1 '.runtime = 9 | .queue = "q"'; } |
        rm-sim --cluster nodes.txt --report out.html
    has "$(headings)" 'CPU-hours by partition'
    run -1 grep -iE 'pod|core' out.html
}

@test "the timeline shows which node was held when" {
    { node a 4 && node b 4; } >cluster.json
    {
        request whole 1 4 '.runtime = 10'
        request half 1 2 '.submit = 4 | .runtime = 16'
    } | rm-sim --cluster cluster.json --report out.html
    has "$(grep 'band h8' out.html)" 'd="M0 0M0 0h10"'
    has "$(grep 'band h4' out.html)" 'd="M0 0M4 1h16"'
    has "$(grep 'band h0' out.html)" 'd="M0 0M10 0h10M0 1h4"'
}

@test "the page stays far below 2 MB when every cell differs from its neighbour" {
    rm-gen cluster 64 --cores 8 --gpus 8 >cluster.json
    rm-gen jobs 30000 --rate 59 --runtime 1 --cores 1-8 --gang-share 0 --gpu-share 1 --gpus 1-8 --users 5000 |
        rm-sim --cluster cluster.json --match-policy spread --report out.html --summary
    [ "$(wc -c <out.html)" -lt 1000000 ]
}

@test "a run in which nothing starts still has a page" {
    node a 4 >cluster.json
    run -1 rm-sim --cluster cluster.json --report out.html <<<"$(request huge 1 5)"
    has "$(cat out.html)" '<td>unsatisfiable<td class="n">1<td>huge'
    run -1 grep -iE '\b(nan|inf)\b' out.html
}

@test "a report that cannot be written is exit 3, with the cause" {
    node a 4 >cluster.json
    request g 1 1 '.runtime = 5' >jobs.json
    run -3 rm-sim --cluster cluster.json --report missing/out.html jobs.json
    has "$output" 'missing/out.html: No such file or directory'
    run -3 rm-sim --cluster cluster.json --report /dev/full jobs.json
    has "$output" 'No space left on device'
}
