rm-sim(1) "resmatch"

# NAME

rm-sim - replay a workload on virtual time

# SYNOPSIS

*rm-sim* *--cluster* _SNAPSHOT_ [_OPTION_...] [_FILE_...]

# DESCRIPTION

Replays requests, SWF traces and logs of *sacct --parsable2*, and touches no
state. The same input gives the same bytes on stdout. The exit is 0 if every job
ran, not counting *incomplete* lines of a trace.

# OPTIONS

*--cluster*, *--config*, *--kinds*, *-n*, *--namespace*
	As for *rm-grpcheck*(1).

*--queue-policy* _P_,..., *--match-policy* _P_,...
	Replace the configured policies. Each pair is played from the start.

*--kill*, *--no-kill*
	End every job at its limit, or none. By default only those of a trace are.

*--report* _FILE_
	Plot and compare the runs in one self-contained HTML page.

*--summary*
	Print the summary alone.

*--now* _T_
	Start at _T_, not at 0, and let the snapshot's groups end at their *end*.

*-s*, *--state*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7).

# OUTPUT

Each job has the record of *rm-match*(1), with *finish*, *wait*, *turnaround*,
*killed* and its trace's *recorded_wait*. One that never ran has *why*: the status
of its refusal; *parent* or *dependency*, if that never ran; *deadlock*; *stuck*,
if it still waited when nothing more could happen; or *incomplete*.

The *summary* event comes last, with these fields:

*jobs*, *ran*, *completed*, *overran*, *killed*, *longest_queue*
	Counts of jobs.

*makespan*, *utilisation*
	The time from first submission to last finish, and the share of each resource
	that was held over it.

*wait*, *turnaround*, *bounded_slowdown*
	The *mean*, *p50*, *p90*, *p95*, *p99* and *max*, by nearest rank. Slowdown is
	turnaround over a run time of at least 10 s, and is never below 1.

*recorded*
	The trace's own *wait* and *bounded_slowdown*, and the *error* of the simulated
	waits.

*never_ran*, *deadlocks*
	The jobs of each *why*, and the parents that are stuck.

# EXAMPLES

```
rm-sim --cluster c.json --queue-policy fcfs,easy --summary trace.swf.gz
```

# SEE ALSO

*rm-gen*(1), _simulation.md_
