resmatch-formats(5) "resmatch"

# NAME

resmatch-formats - the inputs, the configuration and the records of resmatch

# INPUT

A file is recognised by its bytes, whatever it is called. It may be JSON or YAML,
compressed or in an archive, a folder of such files, or a pipe. _input.md_ has
the details, and the size limits; input past one is refused with exit 2.

*Clusters*
	Kubernetes lists, dumps and support bundles (_kubernetes.md_); Flux's R, JGF,
	configuration and *flux jobs --json* (_flux.md_); the listings of *scontrol show*
	(_slurm.md_); and the output of *rm-list*(1), whose running groups
	are adopted (_reconcile.md_).

*Requests*
	Kubernetes workloads, Flux jobspecs, scripts with #SBATCH lines, and the native
	form below. Any of them may be placed on any cluster.

# THE NATIVE REQUEST

```
{"group": "sweep-7", "user": "ana", "queue": "batch", "duration": "2h",
 "roles": [{"name": "worker", "count": 8, "min": 4,
            "resources": {"cpu": 4, "memory": "16Gi", "nvidia.com/gpu": 1},
            "selector": {"pool": "a100"}}],
 "within": "topology.kubernetes.io/zone"}
```

Only *roles* is required. An unknown key is an error.

*group*, *user*, *queue*
	Names. See *resmatch*(7) for a request with no group.

*priority*
	An integer, 0 by default. A higher one goes first.

*duration*, *startup*
	The time limit, and the time that the gang may need to come up.

*roles*
	The parts of the gang, as below.

*within*
	A node label. The whole gang goes into one of its domains: the tightest that
	holds it.

*parent*, *after*
	The group that started this one, and the groups that must complete first.

*children*
	The largest child that this manager will start: an object with *roles*, and
	perhaps *queue*, *duration*, *within* and *children* of its own.

*submit*, *runtime*
	For *rm-sim*(1): seconds from the start of the run, and how long the job
	really runs. Other commands ignore them.

A role has these keys:

*name*
	By default *role-1*, *role-2* and so on.

*count*, *min*
	How many members, 1 by default. With *min* the role is elastic: it takes what
	fits between the two, and keeps that size.

*resources*
	What each member takes, as numbers or Kubernetes quantities.

*exclusive*
	Each member has a node to itself.

*selector*
	Node labels, each with a value or a list of values to choose from.

*tolerations*
	As a pod writes them.

# THE CONFIGURATION

*rm-load --config* reads YAML or JSON. An unknown key is an error. It also takes
Flux's own configuration, as _flux.md_ describes.

```
match_policy: lonodex
queue_policy: easy
default_queue: windom
exclude: "hetchy[7,12]"
limits: {duration: 24h, user_running: 10, user_managers: 5}
queues:
  windom: {requires: [windom], limits: {duration: 4h}}
```

*match_policy*
	*lonode* (the default), *hinode*, *lonodex*, *hinodex*, *pack* or *spread*.
	*first* and *low* mean lonode, *high* hinode, and *firstnodex* lonodex.

*queue_policy*
	*fcfs* (the default), *easy* or *conservative*. See *rm-dispatch*(1).

*queue_depth*
	How many waiting requests of a queue a pass looks at; 1000 by default.

*priority*
	Weights, up to 10000000, that add to each request's own priority: *age* for
	each week of waiting, *size* for the whole cluster, which may be negative, and
	*fair_share* for a user with none of the recent use. Use fades by *half_life*,
	7d by default. See _queues.md_.

*default_queue*
	The queue of a request that names none.

*assume*
	The classes that a yes may leave *unchecked*, or *all*, as for *--assume*.

*kinds*
	Rows for kinds of workload. See _kinds.md_.

*admission_plugins*
	The admission plug-ins that the API server runs beyond its default ones.

*default_duration*
	The duration of a request that gives none, unless it is over
	*limits.duration*. Without it, such a request takes that limit.

*exclude*
	A hostlist, or a list of them: nodes that take no work.

*limits*
	*duration* is the longest request. *user_running* and *user_managers* cap each
	user's running groups, and the managers among them. 0 is no limit.

*queues*
	For each name: *requires*, a list of node labels or Flux properties written as
	_key_ or _key_=_value_, each negated by a leading ^; and its own *limits*,
	*queue_policy* and *default_duration*. A queue's duration replaces the
	cluster's, and its counts apply beside the cluster's. With no *queues*, any
	queue name is recorded and constrains nothing.

# RECORDS

A record is one JSON object on a line. Times are epoch seconds, and durations
are seconds. Fields that do not apply are left out. Later versions may add
fields, statuses and reason codes.

## Statuses

*allocated*
	It holds its resources. Exit 0.

*reserved*, *pending*
	It waits, with a window booked at *start* or with none. Exit 0.

*fits*
	It could be allocated now. Exit 0.

*busy*
	It cannot start yet, and could once other work ends, a limit clears or a node
	is back in service. Exit 1, or 0 with *--eventually*.

*deadlock*
	Starting it now would leave a manager with no way to run a child. The same
	exit.

*unsatisfiable*
	It would not fit even if all other work ended. Exit 1.

*denied*
	It breaks a rule, such as the duration limit, or names a queue or a group that
	does not exist. Exit 1.

*conflict*
	Its name is taken by a group that asked for something else. Exit 1.

*invalid*
	It cannot be read, and *error* tells why. Other requests are not affected.
	Exit 2.

*undecided*
	The search ran out of steps, or something *unchecked* is not assumed. Exit 4.

## Fields of an answer or a group

*group*, *status*, *id*
	The group is null for an unnamed request that was not accepted.

*start*, *end*
	*end* is null without a limit, and both are null while the start is unknown.
	On a *busy* request, *start* is the earliest.

*placement*
	One *role*, *node* and *count* for each role on each node.

*R*
	On a Flux cluster, the allocation by RFC 20.

*roles*
	Each role's *name*, *count*, *resources* for one member (cpu in cores, memory
	in bytes), and whether it holds its nodes as *exclusive*.

*workloads*, *gang*
	The *namespace*, *kind*, *name* and *uid* of the objects whose pods are the
	members, and their pod group.

*user*, *queue*, *priority*, *parent*, *after*, *children*, *manager*, *submitted*
	As requested. *manager* is true if the request declared *children*, which are
	printed in the native form.

*weighted_priority*
	Of a waiting group, where the configuration has weights: its priority now.

*begin*, *held*, *window*
	The time before which it does not start; that it waits until its scheduler
	releases it; the window inside which it runs.

*duration*, *duration_from*, *startup*
	The time limit, the field or flag that gave it, and the start-up allowance.

*ready*, *waited*, *suggested_deadline*
	See *rm-list*(1).

*pending_pods*
	In *rm-list*, its pods that wait for a node.

*overrun*, *degraded*, *adopted*, *existing*
	True if the group is past its end; has lost a node; was found running; or was
	there before this request.

*replaces*
	The running workload of which a check judged the request to be an update.

*stranded*
	Under *--without*, each *pod* of those nodes that no other node can take,
	with its *reasons*.

*message*, *reasons*
	Why it does not run, as a sentence and as a list. Each reason has a *code*,
	and may have the *role*, the *key* at fault, the number of *nodes* that it
	rules out, a *limit* with its *queue* and the *count* against it, and the
	*groups* involved. _placement.md_ has every code.

*unchecked*
	What could change the answer and cannot be evaluated, such as a class that
	the snapshot lacks. The first word of an entry is its class, for *--assume*.

*candidates*, *copies*, *explain*, *preempts*
	See *rm-grpcheck*(1). *rm-plan*(1) has the fields of a plan.

*error*, *warnings*
	Diagnostics, which also go to stderr.

## Events

An event has *event* in place of *status*.

*adopted*, *moved*, *degraded*, *overcommitted*, *doubted*, *skipped*
	See *rm-load*(1) and *rm-reconcile*(1).

*purged*, *cancelled*
	A group ended, with its *id*, the *reason*, the *outcome*, and as *cause* the
	parent or the dependency that ended it.

*not-found*, *settled*
	See *rm-cancel*(1).

*drained*, *undrained*
	See *rm-drain*(1).

*deadlock*
	The parents that are stuck, as *groups*, and enough of them to *cancel*.

# FILES

_request.json_, _config.json_ and _record.json_, in
_PREFIX/share/doc/resmatch/share/schema/_, are JSON Schemas of these forms.

# SEE ALSO

*resmatch*(7)
