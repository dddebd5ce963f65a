#!/usr/bin/env bats
# rm-grpcheck --preempt.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/common
load ../lib/kube
load ../lib/rollouts
load ../lib/plans

# classes [JQ]: the PriorityClass `urgent`, of 100.
classes() {
    object scheduling.k8s.io/v1 PriorityClass urgent null ".value = 100 | ${1:-.}"
}

URGENT='.spec.template.spec.priorityClassName = "urgent"'

# victims PODS CORES [FLAG...]
victims() {
    job new "$1" "$2" "$URGENT" | check --preempt "${@:3}" | jq -r '.preempts // [.status] | map(sub(".*[/]"; "")) | join(" ")'
}

@test "without the flag, a busy that preemption would cure says so, and no other does" {
    { classes && ranked low a 4 1; } | cluster 4
    run -1 check < <(job new 1 4 "$URGENT")
    has "$(field .message)" "which --preempt names"
    { classes && ranked low a 1 1 && ranked equal a 3 100; } | cluster 4
    run -1 check < <(job new 1 4 "$URGENT")
    [[ $output != *preempt* ]]
    same "$(victims 1 4)" busy
}

@test "the node is the one whose dearest victim is cheapest, then whose victims are, then the youngest" {
    { classes && ranked one a 4 50 && ranked two b 2 10 && ranked three b 2 10; } | cluster 4 4
    same "$(victims 1 4)" "three two"
    { classes && ranked one a 4 10 && ranked two b 2 10 && ranked three b 2 1; } | cluster 4 4
    same "$(victims 1 4)" one
    { classes && ranked old a 4 1 '.status.startTime = "2026-01-01T00:00:00Z"' &&
        ranked young b 4 1 '.status.startTime = "2026-01-02T00:00:00Z"'; } | cluster 4 4
    same "$(victims 1 4)" young
}

@test "the more important pods of the node are spared first" {
    { classes && ranked dear a 2 50 && ranked cheap a 1 2 && ranked cheaper a 1 1; } | cluster 4
    same "$(victims 1 2)" "cheap cheaper"
    same "$(victims 1 1)" cheaper
}

@test "a budget steers the choice, and gives way if there is no other" {
    guarded() { ranked guarded a 4 1 '.metadata.labels.app = "web"' && budget web '{minAvailable: 1}' && classes; }
    { guarded && ranked dear b 4 50; } | cluster 4 4
    same "$(victims 1 4)" dear
    same "$(victims 2 4)" "dear guarded"
    same "$(victims 3 4)" unsatisfiable
}

@test "a class that never preempts does not, and neither does a pod over its quota" {
    { classes '.preemptionPolicy = "Never"' && ranked low a 4 1; } | cluster 4
    same "$(victims 1 4)" busy
    { classes && ranked low a 4 1 && object v1 ResourceQuota team '{hard: {pods: "1"}}'; } | cluster 4
    same "$(victims 1 4)" busy
}

@test "a DaemonSet preempts on each node, and a rollout only for its surge" {
    { classes && ranked one a 4 1 && ranked two b 4 1; } | cluster 4 4 4
    run -0 check --preempt < <(service DaemonSet agent 1 1 "$URGENT")
    same "$(field .preempts)" '["default/one","default/two"]'
    { classes && app web 2 "$URGENT" a b && ranked one a 2 1 && ranked two b 2 2; } | cluster 4 4
    run -0 check --preempt < <(service Deployment web 2 2 "$URGENT | $NEW_IMAGE")
    same "$(field .preempts)" '["default/one"]'
}

@test "the requests of a chart do not share a victim's room, and a state is left as it was" {
    { classes && node a 4 && node b 4 && ranked one a 4 1 && ranked two b 4 2; } | list | rm-load --whole
    before=$(rm-state dump)
    run -0 rm-grpcheck --preempt --together < <(job x 1 4 "$URGENT" && job y 1 4 "$URGENT")
    same "$(field .preempts)" '["default/one"] ["default/two"]'
    same "$(rm-state dump)" "$before"
}

@test "a chart preempts none of its own pods" {
    { classes && app web 4 . a; } | cluster 4
    run -0 check --preempt < <(job j 1 4 "$URGENT")
    run -1 check --preempt --together < <(job j 1 4 "$URGENT" && service Deployment web 1 4)
}
