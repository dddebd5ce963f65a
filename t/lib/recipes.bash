# The shipped jobs' commands, taken from the files that hold them.

# As cron reads a line. The system log is not the tests' to write to.
cron_line() {
    sed -n "s/^$1\* \* \* \* \* \(.*\) | logger .*/\1/p" "$ROOT/share/deploy/crontab" | sed 's/\\%/%/g'
}

crontab_job() {
    sh -c "$(cron_line '')"
}

squeue_job() {
    sh -c "$(cron_line '# ')"
}

systemd_job() {
    sh -c "$(sed -n 's/^ExecStart=//p' "$ROOT/share/deploy/resmatch-reconcile.service")"
}

crontab_metrics() {
    sh -c "$(sed -n 's/^\* \* \* \* \* \(.*-o prometheus.*\)/\1/p' "$ROOT/share/deploy/crontab")"
}

systemd_metrics() {
    sh -c "$(sed -n 's/^ExecStopPost=//p' "$ROOT/share/deploy/resmatch-reconcile.service")"
}

# The CI jobs' scripts, with the shells that their forges give them.
gitlab_job() {
    bash -eo pipefail -c "$(sed -n 's/^    - //p' "$ROOT/share/deploy/gitlab-ci.yml")"
}

github_job() {
    bash -eo pipefail -c "$(sed -n '/^        run: |$/,$s/^          //p' "$ROOT/share/deploy/github-actions.yml")"
}

# block_job PAGE: its block of shell that passes --whole to rm-reconcile.
block_job() {
    sh -c "$(awk '/^```/ { if (block ~ /rm-reconcile --whole/) printf "%s", block; block = ""; next }
                  { block = block $0 "\n" }' "$ROOT/$1")"
}

readme_job() {
    block_job README.md
}

manual_job() {
    block_job share/doc/reconcile.md
}

readme_pipe() {
    sh -c "$(grep -o 'kubectl get [^`]* | rm-reconcile' "$ROOT/README.md")"
}
