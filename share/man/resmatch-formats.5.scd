resmatch-formats(5) "resmatch"

# NAME

resmatch-formats - the requests, configuration, records and limits of resmatch

# THE NATIVE REQUEST

A request is a Kubernetes workload, a Flux jobspec, a Slurm batch script or this
form. Only *roles* is required, and an unknown key is an error.

```
{"group": "sweep-7", "user": "ana", "queue": "batch", "duration": "2h",
 "roles": [{"name": "worker", "count": 8, "min": 4,
            "resources": {"cpu": 4, "memory": "16Gi", "nvidia.com/gpu": 1},
            "selector": {"pool": "a100"}}],
 "within": "topology.kubernetes.io/zone"}
```

*group*, *user*, *queue*
	Names. A request with no group gets a new name each time, @_ID_.

*priority*
	An integer, 0 by default. A higher one goes first.

*duration*, *startup*
	The time limit, and how much longer the gang may need to come up.

*within*
	A node label. The whole gang goes into one of its domains.

*parent*, *after*
	The group that started this one, and those that must complete first.

*children*
	The largest child that this manager will start: *roles*, and perhaps *queue*,
	*duration*, *within* and *children*.

*submit*, *runtime*
	For *rm-sim*(1): when the job arrives, 0 by default, and how long it really
	runs, by default its duration.

A role has these keys:

*name*
	By default *role-1*, *role-2* and so on.

*count*, *min*
	How many members, 1 by default. With *min* the role is elastic, and takes what
	fits between the two.

*resources*
	What each member takes, as Kubernetes quantities. *gpu* stands for the
	cluster's one kind of GPU.

*exclusive*
	Each member has a node to itself, but for DaemonSet and static pods.

*selector*, *tolerations*
	Node labels, each with a value or a list to choose from; and tolerations, as a
	pod writes them.

A manifest gives *user*, *queue*, *parent*, *after*, *children*, *within*, *submit*
and *runtime* as annotations, such as *resmatch/user*, on the workload or its pod
template. There *after* is separated by commas, *children* is JSON, and a group's
name is sought in the workload's namespace first. A jobspec gives *group*, *user*,
*priority*, *parent*, *after*, *children*, *submit* and *runtime* under
*attributes.user*.

# THE CONFIGURATION

*rm-load --config* reads this, in YAML or JSON. An unknown key is an error.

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
	*lonode*, the default, fills nodes from the lowest rank or name, and *hinode*
	from the highest. *lonodex* and *hinodex* do so with vacant nodes, and take them
	whole. *pack* prefers the fullest node, and *spread* the emptiest, by the mean
	share in use of cpu, memory and GPUs. *first* and *low* mean lonode, *high*
	hinode, and *firstnodex* lonodex.

*queue_policy*, *queue_depth*
	*fcfs*, the default, *easy* or *conservative*; and how many waiting requests of
	a queue a dispatch looks at, 1000 by default.

*priority*
	Weights, up to 10000000, that add to each request's priority: *age* for each
	week of waiting; *size*, which may be negative, times its share of the cluster;
	and *fair_share* times the share of recent core-time that other users had. Use
	counts half after each *half_life*, 7d by default.

*default_queue*, *default_duration*
	For a request that gives none. Failing that, it takes the longest duration.

*limits*
	*duration* is the longest request. *user_running* and *user_managers* cap each
	user's running groups, and the managers among them. 0 is no limit.

*queues*
	For each name: *requires*, a list of node labels as _key_ or _key_=_value_, each
	negated by a leading ^; and its own *limits*, *queue_policy* and
	*default_duration*. Its durations replace the cluster's, and its counts apply
	beside them. With no *queues*, a queue's name constrains nothing.

*exclude*
	Hostlists of nodes that take no work.

*assume*
	Classes, as for *--assume*.

*admission_plugins*
	Those that the API server runs beyond its defaults.

*kinds*
	Rows for kinds of workload, as below.

## Rows

A path starts at the object's root. A key with a dot, or an index, goes in
brackets: *metadata.annotations[example.com/size]*.

*apiVersion* or *group*, *kind*, *plural*
	What the row is for. *pods: false* says that it makes no pods.

*serves*
	Whether its pods run until they are removed, as they do by default.

*gang*
	Whether they wait for each other.

*label*, *roleLabel*
	The labels by which its pods name it, and their role.

*minimum*, *deadline*, *suspend*
	Paths to these.

Each of its *roles* has:

*name*, *nameFrom*
	Its name, or a path to that.

*each*
	A list or a map, with a role for each element. Paths that begin with @ start
	at the element.

*when*
	The role exists only if this path is there, and is not false.

*count*, *default*
	A number or a path, and the count where that path gives none.

*times*, *minimum*
	Paths to a factor of the count, and to the fewest pods.

*template*, *podSpec*, *metadata*, *resources*, *nodeSelector*, *affinity*,
*tolerations*, *topologySpreadConstraints*, *priorityClassName*, *claims*
	Paths to a pod template, or to its parts.

*statefulSet*, *labels*
	The name in its numbered claims, and the labels that the operator adds. Both
	may use {name} and {role}.

## Flux's configuration

Of *flux config get*, these are read and the rest ignored:

- *queues*, with *requires*, *hosts* and *parent*
- *policy.limits* and *policy.jobspec.defaults.system*, in a queue too
- *resource.exclude*, and *resource.config* unless an R or a graph gives the nodes
- *sched-fluxion-qmanager*'s policies and depth; *hybrid* is read as conservative
- *sched-fluxion-resource.match-policy*, but for *locality* and *variation*, which
  are refused

# RECORDS

A record is one JSON object on a line. Times are epoch seconds, durations seconds,
cpu cores and memory bytes. Later versions may add fields, statuses and codes.

## Statuses, with their exit codes

*allocated*, *fits* (0)
	It holds its room, or could now.

*reserved*, *pending* (0)
	It waits, with room booked at *start* or with none.

*busy* (1)
	It could start once other work ends, a limit clears or a node is back.

*deadlock* (1)
	Starting now would leave a manager unable to run a child.

*unsatisfiable* (1)
	It would not fit even beside DaemonSet and static pods alone.

*denied* (1)
	It breaks a rule, such as the duration limit, or names a queue or a group that
	does not exist.

*conflict* (1)
	Its name is taken by a group that asked for something else.

*invalid* (2)
	It cannot be read. Other requests are still answered.

*undecided* (4)
	The search ran out of steps, or something *unchecked* is not assumed.

## Fields

*group*, *id*, *status*, *submitted*
	No two groups of a state ever have the same id. The request's own keys come
	back too, as do *begin* and *window*.

*manager*, *duration_from*
	Whether it declared *children*, and the field or flag that gave its limit.

*start*, *end*
	Null if unknown. A *busy* request has its earliest start.

*placement*, *R*
	A *role*, *node* and *count* for each role on each node; and on Flux, the
	allocation by RFC 20.

*workloads*, *gang*, *replaces*
	The objects whose pods are the members, their pod group, and the running
	workload that this updates.

*weighted_priority*, *held*, *pending_pods*
	Of what waits: its priority now, whether its scheduler holds it, and its
	unbound pods.

*ready*, *waited*, *suggested_deadline*
	When the last member came up, how long that took, and a deadline that gives
	that time back.

*overrun*, *degraded*
	True if the group is past its end, or has lost a node.

*adopted*, *existing*
	True if it was found running, or was there before this request.

*message*, *reasons*
	Why it does not run. A reason has a *code*, and may have the *role*, the *key*
	at fault, how many *nodes* it rules out, a *limit* with its *count*, and the
	*groups* involved.

*unchecked*
	What could change the answer and cannot be evaluated.

*candidates*, *copies*, *explain*, *preempts*, *stranded*
	See *rm-grpcheck*(1).

*killed*, *recorded_wait*
	See *rm-sim*(1), which adds these and others.

*error*, *warnings*
	Diagnostics, which also go to stderr.

## Reason codes

A node counts under the first filter that it fails, or else under each resource
that it lacks. The *key* is the resource, label, taint, port, claim, limit, object
or group at fault. These codes say that nodes:

- *insufficient*: have too little of a resource
- *too-small*: would have too little even when idle, in a *busy* answer
- *queue*, *selector*, *node-affinity*, *constraint*, *taint*, *host-port*,
  *pod-affinity*, *pod-anti-affinity*, *spread*, *topology*: fail that rule
- *volume*, *device*: cannot serve a claim
- *excluded*, *cordoned*, *unready*, *drained*: are out of service
- *exclusive*, *occupied*: belong to one group, or are not vacant
- *reserved*, *window*: are set aside for another request, or for a window
- *outside-window*: are not in the window that the request names
- *shape*: have the amounts, but not as a jobspec nests them
- *packing*: have room, but not for all members at once
- *no-nodes*: do not exist

These say that the request:

- *queued*: would take what another is owed
- *limit*, *quota*, *duration*, *job-size*: is over that bound
- *admission*, *access*: is refused by the API server, a queue or a partition
- *begin*, *held*, *after*: waits for a time, its scheduler or its dependencies
- *expiration*: would outlast its Flux instance
- *unknown-queue*, *unknown-window*, *unknown-parent*, *unknown-dependency*: names
  one that does not exist
- *cycle*, *dependency*: would wait for itself, or for a group that failed
- *child-too-large*: needs more than its parent declared
- *managers*: would leave some managers unable to finish
- *conflict*: differs from the one that has its name
- *rollout*: is an update that sticks
- *stranded*: is checked without nodes whose pods have nowhere to go
- *together*: has room, but another of its batch was refused
- *incomplete*: is a gang whose pods do not all exist yet
- *unreadable*: is a waiting pod with an odd value
- *unchecked*: has something that is not assumed

## Unchecked classes

An entry's first word is its class, and the rest gives the cause.

- *snapshot*: it may be part of a cluster, such as one namespace, whole pages of
  500 pods, or a dump without *-A*
- *kind*: an object that seems to make pods has no row
- *manifest*: an object of a slim snapshot was given as a request
- *volume*, *resourceClaims*, *quota*, *workloads*, *namespace*, *podGroup*, *networkTopology*,
  or a field that names a class, queue or template: the snapshot cannot tell
- *admissionChecks*, *queueingStrategy*: Kueue waits on something else
- *step*, *podTemplateFile*, *cnpg.io/podPatch*: part of a pod is not in the manifest
- *label*: a constraint uses one that differs from pod to pod
- *rollout*: several workloads update one gang
- *pod*: one that must move has constraints that cannot be read
- *memory*: the cluster describes none. This is assumed unless *--strict* is given
- the name of any other field or option that is not evaluated

## Events

An event has *event* in place of *status*.

*adopted*
	A group runs that the state lacked, or a job waits in Flux or Slurm.

*moved*
	A group runs elsewhere than planned, and its holds have followed it.

*degraded*
	A group has lost *nodes*, and keeps the rest.

*purged*, *cancelled*
	A group ended, with its *reason*, its *outcome*, the relative that was the
	*cause*, and how many pods are *still_running*.

*settled*
	The outcome of a group that had ended is now known.

*not-found*
	A group to cancel was already gone.

*doubted*
	Something is kept that the input lacks. The *reason* is *pages*, *kind*,
	*namespace*, *partial* or *older*.

*skipped*
	A newer snapshot has been applied already.

*overcommitted*
	A *node* has more of its *resources* in use than it has.

*drained*, *undrained*
	See *rm-drain*(1).

*deadlock*
	The parents that are stuck, as *groups*, and enough of them to *cancel*.

# LIMITS

Input past a limit is exit 2, and the message names the limit. Live objects that
the API server accepts are read all the same. A list or a graph may be
of any size, as each element is one object.

- One object: 64 MiB, 128 levels and 1,048,576 values, with aliases expanded
- Between objects: 64 MiB of blanks, or 65,536 blank documents
- YAML: 1,000 directives, and 1,048,576 values from aliases, with 1,000 more for
  each that is written out
- Items that wait for their list's kind: 262,144, in 256 MiB
- Layers of archives and compression, and nested AppWrappers: 4
- The anchored values of one YAML document: 1,048,576, in 64 MiB
- A hostlist: 1,048,576 names, in 64 MiB. An idset: as many ids, each below 2^32-1
- A gang's members, a jobspec's slots, a StatefulSet's claims: 1,048,576
- A gang's roles, a jobspec's resources, your rows of kinds, and lists such as a
  pod's containers, tolerations and spread constraints: 1,024
- Nodes and other domains: 262,144, with 16,777,216 labels in all
- Resource names: 512, and 8,388,608 when multiplied by the nodes
- A Flux graph's vertices: 33,554,432, in 128 levels. One node's: 65,536, and
  536,870,912 when multiplied by the nodes
- Queues: 4,096. Groups of a LeaderWorkerSet: 65,536. Levels of *children*: 16
- A name: 400 bytes. A line of *--live*: 4,096
- An amount: 2^56. A time: the year 9999
- A device selector: 10,240 bytes, 200 levels and 100,000 steps, past which it is
  unchecked

# SEE ALSO

*resmatch*(7), whose FILES include JSON Schemas of these forms
