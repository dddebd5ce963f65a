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
