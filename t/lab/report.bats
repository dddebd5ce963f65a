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
    same "$(field '.figures["cpu in use"] | rtrimstr("%") | tonumber * 10 | round')" \
        "$(jq '.utilisation.cpu * 1000 | round' summary.json)"
}

@test "the names of users, groups, nodes and resources stay text" {
    need_chromium
    local name='</svg><img src=x>&lt;"é'
    node a 4 | jq --arg name "$name" '.metadata.name = $name | .status.allocatable[$name] = 1' >cluster.json
    for cores in 1 5; do
        request g 1 "$cores" | jq -c --arg name "$name" '.user = $name + "\u001b" | .group = $name | .runtime = 9'
    done | sed '2s/"runtime"/"submit":20,&/' >jobs.json
    run -1 rm-sim --cluster cluster.json --report out.html jobs.json
    run -0 browse '{injected: all("img").length, texts: all("td, dt, title").map(cell => cell.textContent)}'
    same "$(field .injected)" 0
    same "$(jq -c --arg name "$name" '[.texts[] | select(startswith($name)) | ltrimstr($name)]' <<<"$output")" \
        '[" in use","","","\\x1b"]'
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
