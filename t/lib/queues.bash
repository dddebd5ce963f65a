# Builders for the tests of queues and families.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

# cluster NODES CORES [CONFIG]: Flux nodes n0, n1 and so on, with a configuration in YAML.
cluster() {
    gojq -n --argjson last $(($1 - 1)) --argjson core $(($2 - 1)) '
        def upto($n): if $n == 0 then "0" else "0-\($n)" end;
        {version: 1, execution: {R_lite: [{rank: upto($last), children: {core: upto($core)}}],
                                 nodelist: ["n[\(upto($last))]"]}}' >cluster.json
    printf '%s\n' "${3:-queue_policy: fcfs}" >config.yaml
    rm-load --config config.yaml cluster.json
}

# timed GROUP MEMBERS CORES SECONDS [JQ]
timed() {
    request "$1" "$2" "$3" ".duration = $4 | ${5:-.}"
}

# standing: "a=allocated b=reserved@100", with starts counted from T0.
standing() {
    rm-list | jq -r --argjson t0 "$T0" '"\(.group)=\(.status)" +
        if .status == "reserved" then "@\(.start | if . then . - $t0 else . end)" else "" end' |
        paste -sd ' '
}
