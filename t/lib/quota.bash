# Builders of quotas and queues, and ways to read a refusal.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

# quota HARD [USED] [JQ]: the ResourceQuota `team` in `default`. HARD and USED are jq objects.
quota() {
    object v1 ResourceQuota team "{hard: $1}" ".status.used = ${2:-null} | ${3:-.}"
}

# roomy [FLAG...]: loads a roomy node, and the objects on stdin.
roomy() {
    { node a 64 '.status.allocatable["nvidia.com/gpu"] = 8' && cat; } | list | rm-load --whole "$@" >/dev/null
}

# verdict [FLAG...]: "fits", or "busy quota pods", for each request on stdin.
verdict() {
    { rm-grpcheck "$@" || true; } | jq -r '[.status, .reasons[0].code, .reasons[0].key] | map(values) | join(" ")' |
        paste -sd ';'
}

# with_resources JSON: a jq filter that gives a workload's container those resources.
with_resources() {
    printf '.spec.template.spec.containers[0].resources = %s' "$1"
}

# bare SPEC: a Pod that has not met the server, whose spec the jq filter changes.
bare() {
    pod p "" 1 "del(.metadata.uid, .status) | .spec |= ($1)"
}
