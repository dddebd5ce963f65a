# Builders of what a live Flux instance prints. Times are seconds after T0.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

# rset RANKS CORES [START END [JQ]]: rank N is the host nN. An END of 0 is none.
rset() {
    gojq -nc --arg ranks "$1" --arg core "$2" --argjson start "${3:-null}" --argjson stop "${4:-0}" \
        --argjson t0 "$T0" '
        {version: 1, execution: {R_lite: [{rank: $ranks, children: {$core}}],
            nodelist: ["n[\($ranks)]"], starttime: (if $start then $t0 + $start else 0 end),
            expiration: (if $stop > 0 then $t0 + $stop else 0 end)}}
        | def gpus($gpu): .execution.R_lite[0].children += {$gpu}; '"${5:-.}"
}

# waiting ID SECONDS [JQ]: a job of one core, whose id is shown as ƒjID.
waiting() {
    gojq -nc --argjson id "$1" --argjson duration "$2" --argjson t0 "$T0" '
        {$id, jobid: "ƒj\($id)", userid: 1001, username: "ana", urgency: 16, priority: 16,
         t_submit: ($t0 - 100.5 + $id), state: "SCHED", status: "SCHED", name: "app", ntasks: 1,
         ncores: 1, $duration, dependencies: [], annotations: {}, exception: {occurred: false}}
        | def whole($nodes): .nnodes = $nodes | .ntasks = $nodes | del(.ncores); '"${3:-.}"
}

# running ID RANKS CORES END [JQ]: since T0, with that many cores in all.
running() {
    waiting "$1" "$4" ". + {state: \"RUN\", status: \"RUN\", ranks: \"[$2]\", nodelist: \"n[$2]\",
        ncores: $3, t_run: (\$t0 + 0.25), expiration: (\$t0 + $4)} | ${5:-.}"
}

# listing: the jobs on stdin, as `flux jobs --json` prints them.
listing() {
    gojq -sc '{jobs: .}'
}

# spec NODES CORES SECONDS [JQ]: a jobspec with that many cores on each node.
spec() {
    gojq -nc --argjson nodes "$1" --argjson cores "$2" --argjson duration "$3" '
        {version: 1, tasks: [], attributes: {system: {$duration}}, resources: [
            {type: "node", count: $nodes, with: [
                {type: "slot", count: 1, label: "task", with: [{type: "core", count: $cores}]}]}]}
        | def gpus($count): .resources[0].with[0].with += [{type: "gpu", $count}];
          def queue($name): .attributes.system.queue = $name; '"${4:-.}"
}

# check NODES CORES SECONDS [JQ]: rm-grpcheck of that jobspec, as "fits" or "busy 3600".
check() {
    spec "$@" | at 10 rm-grpcheck | jq -r --argjson t0 "$T0" \
        '[.status, (select(.status == "busy") | .start // empty | . - $t0)] | join(" ")'
}

# why NODES CORES SECONDS [JQ]: the codes of its reasons.
why() {
    spec "$@" | at 10 rm-grpcheck | jq -r '[.reasons[]?.code] | join(" ")'
}

groups() {
    at 10 rm-list | jq -r '"\(.group):\(.status)"' | LC_ALL=C sort | paste -sd ' '
}
