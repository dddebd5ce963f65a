rm-grpcheck(1) "resmatch"

# NAME

rm-grpcheck - tell whether a gang would fit, and if not, why and when

# SYNOPSIS

*rm-grpcheck* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Answers each request as *rm-match*(1) would, and changes nothing. A workload that
already runs is checked as an update of itself.

# OPTIONS

*--cluster* _SNAPSHOT_
	Check against this snapshot, or a state's dump, and use no state. Several
	snapshots merge.

*--config* _FILE_, *--whole*
	With *--cluster*: as for *rm-load*(1).

*--max-age* _D_
	Exit 3 if the snapshot is older than _D_. A slim snapshot has its own time, and
	any other that of its file.

*--together*
	The requests fit only if all fit at once.

*--eventually*
	Exit 0 for *busy* and *deadlock* too.

*--additional*
	Judge a workload that already runs as one more copy.

*--copies*
	Count how many *copies* fit now, each at its minimum. For a large gang of
	several roles, this may fall short of the best packing. A manager's count stops
	at 10,000.

*--candidates*
	List each role's *candidates*: the nodes with room for one member now.

*--explain*
	List under *explain* all the *reasons* for each *node* and *role*, nearest miss
	first. A shortage has *want* and *free*.

*--preempt*
	Let pods of lower priority be evicted, as kube-scheduler would choose them, and
	list them under *preempts*.

*--without* _HOSTLIST_
	Judge as if these nodes were gone. Their pods are placed again first; if any is
	*stranded*, the request is at best *busy*.

*--deadlocks*
	Read no request. Report parents whose children can never start, and exit 1 if
	there are any.

*--match-policy*, *--assume*, *--strict*, *--kinds*, *-n*, *--namespace*, *--group*,
*--user*, *--queue*, *--priority*, *--parent*, *--duration*, *--startup*, *--begin*,
*--window*
	As for *rm-match*(1).

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-grpcheck --cluster prod.json.gz --together -o junit chart.yaml >fit.xml
rm-grpcheck --eventually --without 'gpu[1-2]' train.yaml
```

# SEE ALSO

*resmatch-formats*(5), _ci-gate.md_, _placement.md_
