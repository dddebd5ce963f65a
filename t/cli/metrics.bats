#!/usr/bin/env bats
# rm-list -o prometheus, the jobs that write it, and the alert rules, as promtool reads them.
load ../lib/snapshots
load ../lib/recipes

# scrape SECONDS [FLAG...]: into the file `metrics`, which must be valid and repeat no series.
scrape() {
    at "$1" rm-list -o prometheus "${@:2}" >metrics
    promtool check metrics <./metrics
    same "$(grep -v '^#' metrics | sed 's/ [^ ]*$//' | sort | uniq -d)" ""
}

# samples NAME [PART]: the values of that metric's samples that contain PART.
samples() {
    grep "^resmatch_$1[ {]" metrics | grep -F -e "${2:-}" | awk '{print $NF}' | xargs
}

gpu_nodes() {
    for name in a b; do
        node $name 8 '.metadata.labels["example.com/pool"] = "gpu" | .status.allocatable["nvidia.com/gpu"] = "4"'
    done
    node c 4
}

# firing MINUTES [LABELS...]: with `metrics` unchanged for that long, these alerts fire and no other.
# promtool's clock starts at 0, so a state of T0 is never stale.
firing() {
    jq -Rn --arg rules "$ROOT/share/deploy/alerts.yml" --arg minutes "$1" '
        {rule_files: [$rules], tests: [{interval: "1m",
            input_series: [inputs | select(startswith("#") | not) | capture("(?<series>.*) (?<value>.*)")
                | {series, values: "\(.value)+0x\($minutes)"}],
            promql_expr_test: [{eval_time: "\($minutes)m",
                expr: "count by (alertname, queue, label_example_com_pool) (ALERTS{alertstate=\"firing\"})",
                exp_samples: [$ARGS.positional[] | {labels: ., value: 1}]}]}]}' \
        --args "${@:2}" <metrics >rules-test.json
    promtool test rules rules-test.json
}

@test "capacity, use and the largest free are by label" {
    { gpu_nodes && pod p a 1500m && system_pod; } | list | at 0 rm-load
    rm-drain b
    scrape 0 --by example.com/pool
    pool='{label_example_com_pool="gpu",resource="cpu"}'
    same "$(for name in capacity used free largest_free largest_capacity; do samples $name "$pool"; done | xargs)" \
        "16 1.5 6.5 6.5 8"
    same "$(samples capacity '{label_example_com_pool="",resource="memory"}')" 68719476736
    same "$(samples nodes '"gpu"')" "1 1"
    scrape 0 summary -l '!example.com/pool'
    same "$(samples capacity '{resource="cpu"}')" 4
    run -2 rm-list -o prometheus --by a.b,a/b
    run -2 rm-list -o prometheus history
}

@test "groups, waits, overruns and the snapshot's age" {
    pod waits "" 1 ".metadata.creationTimestamp = $(stamp -50)" | show 0
    request late 2 8 | place --queue batch --duration 60
    request booked 1 8 | place --queue batch --reserve
    request next 2 8 | at 30 rm-match --queue batch --enqueue
    scrape 100
    same "$(samples groups '"batch"') / $(samples groups 'queue=""')" "1 1 1 / 0 0 1"
    same "$(samples oldest_wait_seconds) / $(samples pending_pods) / $(samples overrun_groups)" "150 70 / 1 0 / 0 1"
    same "$(samples snapshot_age_seconds) $(samples snapshot_timestamp_seconds)" "100 $T0"
}

@test "purges are counted past the end of history, and through a dump" {
    node a 8 'del(.status.allocatable.pods)' | list | at 0 rm-load
    scrape 0
    same "$(samples purges_total)" "0 0 0 0"
    jq -nc 'range(3) | {roles: [{resources: {cpu: "1m"}}]}' | place
    { node a 8 'del(.status.allocatable.pods)' && system_pod; } | list >cluster
    at 1000 rm-reconcile --dry-run cluster
    at 1000 rm-reconcile cluster
    jq -nc 'range(10000) | {user: "ana", roles: [{resources: {memory: 1}}]}' | place
    rm-cancel --user ana >/dev/null
    same "$(rm-list history | grep -c purged)" 0
    at 2000 rm-reconcile cluster
    rm-state dump | rm-state restore -s copy
    scrape 2000 -s copy
    same "$(samples purges_total never-started) / $(samples purges_total)" "3 / 0 0 3 0"
}

@test "users' text stays text in labels, and distinct values stay distinct series" {
    { node a 8 '.metadata.labels.role = ""' && node b 8 '.metadata.labels.role = "true"' && node c 8; } |
        list | at 0 rm-load
    for queue in $'a"} 1\nup{b="\\' $'\e' '\x1b' é; do
        request x 1 1 'del(.group)' | place --queue "$queue"
    done
    scrape 0 --by role
    same "$(samples nodes ready)" "2 1"
    same "$(sed -n 's/^resmatch_overrun_groups//p' metrics)" '{queue=""} 0
{queue="a\"} 1\nup{b=\"\\"} 0
{queue="\\x1b"} 0
{queue="\\x5cx1b"} 0
{queue="é"} 0'
}

@test "the shipped jobs replace the file whole, for all to read, or leave it" {
    mkdir collector
    export METRICS=$PWD/collector/resmatch.prom
    umask 077
    for job in crontab_metrics systemd_metrics; do
        rm -f "$RM_STATE"*
        echo old >"$METRICS"
        ln -f "$METRICS" reader
        run -3 "$job"
        same "$(ls collector) $(cat "$METRICS")" "resmatch.prom old"
        load_nodes
        run -0 "$job"
        same "$(ls collector) $(stat -c %a "$METRICS") $(cat reader)" "resmatch.prom 644 old"
        promtool check metrics <"$METRICS"
        grep -q '^resmatch_capacity' "$METRICS"
    done
}

@test "an alert tells of a stale state, though the file no longer changes, and of no file" {
    promtool check rules "$ROOT/share/deploy/alerts.yml"
    T0=0
    show 60 </dev/null
    scrape 60
    firing 15
    firing 18 '{alertname="ResmatchStateStale"}'
    : >metrics
    firing 16 '{alertname="ResmatchMetricsMissing"}'
}

@test "an alert tells of a stuck queue" {
    T0=0
    show 0 </dev/null
    request first 2 8 | place
    request next 2 8 | place --enqueue --queue batch
    scrape 3000
    firing 11
    scrape 4000
    firing 11 '{alertname="ResmatchQueueStuck",queue="batch"}'
}

@test "an alert tells of GPUs that are free but scattered, and not of packed or full ones" {
    gpu_nodes | list | at 0 rm-load
    request half 2 1 '.roles[0].resources.gpu = 2' >./half
    place --match-policy pack half
    scrape 0 --by example.com/pool
    firing 31
    place --match-policy spread --replace --duration 1h half
    scrape 0 --by example.com/pool
    firing 31 '{alertname="ResmatchGPUsFragmented",label_example_com_pool="gpu"}'
    place --group more half
    scrape 0 --by example.com/pool
    firing 31
}
