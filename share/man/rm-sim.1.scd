rm-sim(1) "resmatch"

# NAME

rm-sim - replay a workload on virtual time

# SYNOPSIS

*rm-sim* *--cluster* _SNAPSHOT_ [_OPTION_...] [_FILE_...]

# DESCRIPTION

Replays requests of any format, traces in the Standard Workload Format and logs
of *sacct --parsable2* through the engine, the queue policies and the limits of
*rm-match*(1) and *rm-dispatch*(1). It touches no state. With no _FILE_, or for *-*, it reads stdin.

A job is enqueued *submit* seconds into the run, and ends *runtime* seconds after
it starts. Its record is that of *rm-match*(1), with *wait* and *turnaround*
added, or *why* if it never ran. A summary comes last. _simulation.md_ has the
rules of time and every field.

The same input gives the same bytes on stdout. The rate of decisions goes to
stderr, and so does the progress of a long run if stderr is a terminal.

# OPTIONS

*--cluster* _SNAPSHOT_
	The cluster, in any form that *rm-load*(1) reads. Several merge. Its own pods
	stay for the whole run.

*--config* _FILE_
	The configuration, as for *rm-load*(1).

*--queue-policy* _P_[,_P_...]
	*fcfs*, *easy* or *conservative* for every queue, whatever is configured.
	Several are each played from the start, and have a summary each.

*--match-policy* _P_[,_P_...]
	Which nodes to prefer, in place of the configured policy. Each is played
	under each queue policy.

*--kill*, *--no-kill*
	End every job at its limit, or none. By default only those of a trace are.

*-n*, *--namespace* _NS_
	The namespace of objects that name none.

*--report* _FILE_
	Plot and compare the runs in one self-contained HTML page.

*--summary*
	Print the summary alone.

*--now* _T_
	Start the run at _T_, and not at 0. Groups of the snapshot that have an end
	then end at it.

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7). The state is not used.

# EXIT STATUS

0 if every job ran; 1 if some never did; 2 for bad usage or input, or an invalid
request; 3 for trouble with the system; 4 if a request was undecided. Lines of a
trace that give no size or no run time are reported, and do not count here.

# EXAMPLES

```
rm-gen jobs 10000 | rm-sim --cluster c.json --report out.html >jobs.ndjson
rm-sim --cluster c.json --queue-policy fcfs,easy --summary trace.swf.gz
rm-sim --cluster c.json jobs.yaml | jq -c 'select(.why)'
```

# SEE ALSO

*rm-gen*(1), *rm-match*(1), *rm-dispatch*(1), *resmatch-formats*(5), *resmatch*(7)
