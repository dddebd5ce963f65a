rm-reconcile(1) "resmatch"

# NAME

rm-reconcile - make the state agree with a snapshot

# SYNOPSIS

*rm-reconcile* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Takes its input as the whole truth: loads it as *rm-load*(1) does, removes the
nodes that it lacks, and purges stale groups. It creates the state if need be.
With no _FILE_, or for *-*, it reads stdin. If the input has no nodes, none is
removed.

_reconcile.md_ has the rules that tie pods to groups, and that decide each
group's fate. The output of *flux jobs --json* or *scontrol show jobs* stands in
for pods; see _flux.md_ and _slurm.md_.

A partial snapshot would purge live groups, so input that is plainly partial, or
another cluster's, changes nothing and is exit 2. The message gives the cause,
and the flag that overrides it if there is one. Where the input only could lack
something, as after a whole page of pods, that is kept and reported as
*doubted*.

# OPTIONS

*--dry-run*
	Print the events, and change nothing.

*--grace* _D_
	How long a new allocation may take to show in a snapshot. The default is 5m.
	A request's *--startup* is added to it.

*--as-of* _T_
	When the snapshot was taken. The default is *--now*, or the mtime of the
	files, or for a pipe the time that the command began.

*-n*, *--namespace* _NS_
	The snapshot speaks only for this namespace. It may be repeated.

*--live* _FILE_
	The names of the live groups, one a line, in place of pods: for Flux, Slurm
	or HTCondor. With this and no _FILE_, no snapshot is read from stdin.

*--max-purge* _N_
	If more than _N_ groups are stale, keep each until it has been missing for
	*--grace*, and then purge _N_ a run. The exit is 1 while any is kept back.
	Finished groups go at once, and do not count.

*--whole*
	You have seen kubectl succeed, for all namespaces and for every kind that
	*rm-list kinds* names. What the snapshot lacks is then gone, and is not kept in
	doubt. Never give it in a pipe, which hides kubectl's exit status.

*--allow-empty*
	Believe a snapshot with no pods, or a *--live* file with no names.

*--force*
	Believe loose pods, a snapshot that lacks *kube-system*, and one whose nodes
	are all new. Doubt no page or namespace.

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# OUTPUT

The events of *rm-load*(1), and these:

*purged*
	A group was released. The *reason* is *finished*, *gone*, *suspended* or
	*never-started*.

*cancelled*
	A waiting group ended along with its parent or its dependency.

*degraded*
	A group lost some *nodes*, and keeps the rest.

*settled*
	The outcome of a group that had ended is now known.

*skipped*
	A newer snapshot has been applied already, so this one changed nothing.

# EXIT STATUS

0 on success, and for a skipped snapshot; 1 while *--max-purge* keeps a group
back; 2 for bad usage, or input that is bad or may be partial; 3 for trouble
with the state or the system.

# EXAMPLES

```
began=$(date -Iseconds) &&
    kinds=$(kubectl api-resources -o name | rm-list kinds -) &&
    kubectl get "$kinds" -A -o json >snapshot.json &&
    rm-reconcile --whole --allow-empty --as-of "$began" snapshot.json

squeue --all --noheader --format %j >live &&
    rm-reconcile --live live --allow-empty
```

# SEE ALSO

*rm-load*(1), *rm-cancel*(1), *rm-list*(1), *resmatch*(7)
