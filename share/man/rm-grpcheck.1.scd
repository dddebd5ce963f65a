rm-grpcheck(1) "resmatch"

# NAME

rm-grpcheck - tell whether a gang would fit, and if not, why and when

# SYNOPSIS

*rm-grpcheck* [_OPTION_...] [_FILE_...]

*rm-grpcheck* *--deadlocks*

# DESCRIPTION

Answers as *rm-match*(1) would, and changes nothing. With no _FILE_, or for *-*,
it reads stdin. Each request is judged alone, unless *--together* is given.

A yes is *fits*, with a real placement. A no is *busy* if waiting may help, with
its *start* behind the jobs that wait, when that is known, and *unsatisfiable* if the request
cannot run even on the idle cluster. Both count the nodes that each cause rules
out.

A workload that already runs is checked as an upgrade of itself, step by step
under its own strategy, and the record has *replaces*. An update that sticks has
the reason *rollout*, and its message names the cure. See _rollouts.md_.

# OPTIONS

*--cluster* _SNAPSHOT_
	Check against this snapshot, in any form that *rm-load*(1) reads. No state
	is read or made. Several merge into one. It may also be one *rm-state dump*.

*--max-age* _D_
	Exit 3 if the snapshot, or the state's last one, is older than _D_. A slim
	snapshot has its own time, and any other that of its file.

*--config* _FILE_
	The configuration to go with *--cluster*.

*--whole*
	With *--cluster*: kubectl succeeded, for all namespaces and kinds. Without
	it, *snapshot* is unchecked where the pods are of one namespace other than
	kube-system, are a whole number of 500-object pages, or come from a dump
	that leaves namespaces out; and where Flux lists just 1000 jobs.

*--eventually*
	Exit 0 for *busy* and *deadlock* too.

*--additional*
	Judge a workload that already runs as one more copy.

*--copies*
	Count, as *copies*, the times that the request could be placed side by side
	now, within its user's limits and the manager rule. It is 0 for a request
	that waits for a dependency or for its turn in an *fcfs* line.

*--candidates*
	List under *candidates*, by role and in order of name, each node that has
	room for a member now.

*--explain*
	List under *explain*, for each *node* and *role*, all the *reasons* that keep
	one member off it now, nearest miss first. A shortage has *want* and *free*.

*--preempt*
	Let pods of lower priority be evicted, as kube-scheduler would choose them,
	and list them under *preempts*. Without it, a *busy* that this would cure
	says so.

*--without* _NODES_
	Judge as if the nodes of this hostlist were gone, for the groups that wait
	ahead of the request too. Their pods that a controller would make again are
	placed first. If some cannot be, the request is at best *busy*, and lists
	them under *stranded*. It may be repeated. An unknown node is exit 2.

*--deadlocks*
	Read no request, and look for parents that wait on children who cannot start
	while they run. Each such knot is a *deadlock* event, which names what is
	short and whom to *cancel*, and makes the exit 1. See _families.md_.

*--together*
	Judge the requests as one: they fit only if all fit at once. Helm's hooks
	count only in their phase.

*--match-policy* _P_, *--assume* _CLASSES_, *--strict*,
*-n*, *--namespace* _NS_, *--group* _NAME_,
*--user* _NAME_, *--queue* _NAME_, *--priority* _N_, *--parent* _GROUP_,
*--duration* _D_, *--startup* _D_, *--begin* _T_, *--window* _NAME_
	As for *rm-match*(1).

*-o junit*
	Write a JUnit report with a test case for each request. A case fails exactly
	if its status would fail the command. Input that cannot be read is a case
	with an error.

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# EXIT STATUS

0 if every request *fits*; 1 if one does not; 2 if one is *invalid*, or the input
holds no request; 3 for trouble with the state or the system; 4 if one is
*undecided*. See *resmatch*(7).

# EXAMPLES

Gate a chart in CI:

```
helm template prod . -n shop |
    rm-grpcheck -n shop --cluster prod.json.gz --together -o junit >fit.xml
```

Ask when a batch script would start:

```
rm-grpcheck --cluster scontrol.txt --user ann job.sh
```

Ask whether a job would still fit with two nodes out:

```
rm-grpcheck --eventually --without 'gpu[1-2]' train.yaml
```

# SEE ALSO

*rm-match*(1), *resmatch-formats*(5), *resmatch*(7)
