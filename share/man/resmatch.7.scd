resmatch(7) "resmatch"

# NAME

resmatch - place gangs on a cluster, check fits and purge stale allocations

# DESCRIPTION

resmatch places gangs on Kubernetes, Flux and Slurm clusters, from a snapshot and
without a daemon. Its commands share one state file. Those that take files read
stdin if given none, or for *-*.

*rm-load*(1), *rm-reconcile*(1), *rm-drain*(1)
	Tell the state about the cluster.

*rm-match*(1), *rm-dispatch*(1), *rm-cancel*(1)
	Hold room, start what waits, and release it.

*rm-grpcheck*(1), *rm-plan*(1), *rm-list*(1), *kubectl-resmatch*(1)
	Ask, and change nothing.

*rm-slim*(1), *rm-state*(1)
	Share a snapshot, and look after the state.

*rm-gen*(1), *rm-sim*(1)
	Make workloads, and replay them.

# COMMON OPTIONS

*-s*, *--state* _FILE_
	The state file, in place of *$RM_STATE*.

*--now* _T_
	Take _T_ as the time, so that the output repeats.

*-o*, *--output* _FORMAT_
	*table*, the default on a terminal, or *json*. *rm-grpcheck* and *rm-plan* add
	*junit* and *markdown*; *rm-match* adds *markdown* and *bindings*; and *rm-list*
	adds *markdown* and *prometheus*. A JUnit case fails exactly if its status would
	fail the command.

*-h*, *--help*, *--version*
	Print the options, or the version.

A time _T_ is epoch seconds or RFC 3339. A duration _D_ is written as *90*, *90s*,
*1h30m* or *2d*, and a _HOSTLIST_ as *node[01-16,20],login*. Options cannot be
abbreviated, and those that would have no effect are refused. Completions for
bash, zsh and fish are installed with the commands.

# EXIT STATUS

*0*
	Yes, or done.

*1*
	No.

*2*
	An option or the input is at fault, or the input holds no request to answer.

*3*
	The state cannot be used, or a system call failed.

*4*
	Undecided.

When requests differ, the first of 3, 2, 1, 4 and 0 that any has is used.

# ENVIRONMENT

*RM_STATE*
	The state file. The default is _$XDG\_STATE\_HOME/resmatch/state_, or else
	_~/.local/state/resmatch/state_.

*RM_PORTABLE*
	If set, portable code runs in place of vector code, with the same answers.

*TZ*
	The zone of the times in Slurm's listings and logs.

# FILES

_PREFIX/share/doc/resmatch/share/_ has _examples/_, _deploy/_, the JSON Schemas in
_schema/_, and in _doc/_ the pages that teach each topic. Start with _tutorial.md_.

# SEE ALSO

*resmatch-formats*(5)
