resmatch(7) "resmatch"

# NAME

resmatch - place gangs on a cluster, check fits and purge stale allocations

# DESCRIPTION

resmatch places gangs on Kubernetes, Flux and Slurm clusters, from a snapshot and
without a daemon. Its commands share one state file, which any number of them
may use at once. An allocation is kept under its group's name, so one snapshot
is enough to drop those that have ended and to recover those that run.

```
kubectl get nodes,pods,jobs -A -o json | rm-load
rm-match train.yaml
kubectl get nodes,pods,jobs -A -o json | rm-reconcile
```

# COMMANDS

*rm-load*(1)
	Read a cluster, or a configuration, into the state.

*rm-match*(1)
	Give each request its nodes, and hold them.

*rm-grpcheck*(1)
	Tell whether a request would fit, and if not, why and when.

*rm-plan*(1)
	Ask what a drain, a failure or more room would do.

*rm-cancel*(1)
	Release groups.

*rm-reconcile*(1)
	Make the state agree with a snapshot.

*rm-list*(1)
	Show groups, nodes, queues, a summary or the history.

*rm-drain*(1)
	Take nodes out of service.

*rm-dispatch*(1)
	Start the pending and reserved requests that may start.

*rm-state*(1)
	Verify, dump and restore the state.

*rm-gen*(1)
	Make synthetic clusters and workloads.

*rm-sim*(1)
	Replay a workload on virtual time.

*rm-slim*(1)
	Make a snapshot that is fit to share.

*kubectl-resmatch*(1)
	Fetch a snapshot, and hand it to these commands.

# COMMON OPTIONS

*-s*, *--state* _FILE_
	The state file, in place of *$RM_STATE*.

*--now* _T_
	Take _T_ as the time. With it, a command's output depends only on the state, the
	input and the version.

*-o*, *--output* _FORMAT_
	*json* for one object a line, or *table*. The default is a table on a
	terminal, and JSON elsewhere. *rm-match* adds *bindings*, and *rm-grpcheck*
	adds *junit*. Both, and *rm-list*, have *markdown*: the verdict and the table,
	with users' text as code.

*-h*, *--help*
	Print the command's options.

*--version*
	Print the version.

A time _T_ is epoch seconds or RFC 3339. A duration _D_ is written as *90*,
*90s*, *1h30m* or *2d*.

Options cannot be abbreviated. Those that contradict each other, or that would
have no effect, are refused. Of a common option that is given twice, the later
counts.

Diagnostics go to stderr, with the file, the place and the field. Control
characters in names are escaped in every output.

# EXIT STATUS

|[ *0*
:< Yes, or done.
|  *1*
:  No.
|  *2*
:  An option or the input is at fault.
|  *3*
:  The state cannot be used, or a system call failed.
|  *4*
:  Undecided: the search ran out of steps, or something is *unchecked*.

When requests differ, the first of 3, 2, 1, 4 and 0 that any of them has is used.

A line on stdout means that its change is on disk. If stdout cannot be written
the exit status is 3, and changes that were already committed stand; repeat the
request, or run *rm-list*(1), to see them.

# NAMES

A group's name is its key. A native request gives it as *group*, and a jobspec
as *attributes.user.group*. In Kubernetes it is _namespace_/_name_, of the pod
group or the workload. A request with no name gets a new one each time, @_ID_.
No two groups of a state ever have the same id.

# COMPLETION

Completions for bash, zsh and fish are installed with the commands. They offer
options, their values, and the names of groups, nodes, queues and users in the
state.

They call _COMMAND_ *--complete* _WORD_..., which answers for the last word. Its
first line is *files*, which leaves the word to the shell, or *words*. Each
further line is a candidate, with a tab and a description after an option.

# ENVIRONMENT

*RM_STATE*
	The state file. It must be on a local file system.

*XDG_STATE_HOME*
	Without *RM_STATE*, the state is _$XDG\_STATE\_HOME/resmatch/state_, or else
	_~/.local/state/resmatch/state_.

*RM_PORTABLE*
	If set, portable code runs in place of vector code. The answers are the
	same.

# FILES

Under _PREFIX/share/doc/resmatch/share/_, _examples/_ has a demo and experiments,
_deploy/_ cron, systemd and Kubernetes set-ups, and _schema/_ the JSON Schemas.
The rules are in _doc/_, whose pages these man pages cite by name:

|[ _kubernetes.md_
:< Workload kinds, gangs, binding and constraints
|  _ci-gate.md_
:  Checking a chart in CI
|  _flux.md_
:  R, JGF, jobspecs and mirroring an instance
|  _slurm.md_
:  scontrol's listings and batch scripts
|  _placement.md_
:  Match policies, topology, the search and reason codes
|  _queues.md_
:  Reservations, queues and backfill
|  _families.md_
:  Per-user limits, managers and dependencies
|  _reconcile.md_
:  What counts as used, and what a snapshot purges
|  _deploy.md_
:  cron, systemd and a CronJob
|  _input.md_
:  File formats and size limits
|  _state.md_
:  Durability, recovery, and sharing a state within a group
|  _simulation.md_
:  Traces, reports and experiments
|  _performance.md_
:  Measured figures

# SEE ALSO

*resmatch-formats*(5)
