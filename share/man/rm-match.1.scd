rm-match(1) "resmatch"

# NAME

rm-match - give each request its nodes, and hold them

# SYNOPSIS

*rm-match* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Places all of a request or none of it, and holds its resources under its group's
name until *rm-cancel*(1) or *rm-reconcile*(1) releases them. A request is a
Kubernetes workload, a Flux jobspec, a Slurm batch script or the native form; see
*resmatch-formats*(5). With no _FILE_, or for *-*, it reads stdin.

It prints one record for each request. A printed record is on disk. Native
requests and jobspecs are answered as they arrive; Kubernetes objects wait for
the end of the input, where more of a gang may still come, and what is
compressed or archived waits for its checksums.

The same group with the same request returns the standing record, with
*"existing":true*, so a retry is safe. A different request under that name is a
*conflict*.

A workload that already runs is refused if its update would stick. See
_rollouts.md_.

A request with neither *--reserve* nor *--enqueue* cannot jump the queue: it is
*busy* where an enqueued one would have to wait. See _queues.md_.

# OPTIONS

*--reserve*
	If the request does not fit now, book the first window in which it does.
	Run *rm-dispatch*(1), or send the request again, to start it.

*--enqueue*
	If the request cannot start now, queue it for *rm-dispatch*(1). One that can
	never fit is refused.

*--replace*
	Take the place of a group of the same name. If the new request fails, the
	old allocation stands. The replacement of a running group starts now or
	fails: it is never queued or reserved.

*--dry-run*
	Print the records, and change nothing.

*--max-age* _D_
	Exit 3 if the state's knowledge of the pods' usage is older than _D_.

*--scheduler-name* _NAME_
	With *-o bindings*, bind the pods whose *schedulerName* is _NAME_. The
	default is *resmatch*.

*--claims* _FILE_
	With *-o bindings*, choose nodes for the volumes that wait for their first
	consumer, and write the changes to claims and volumes here. Without it, their
	pods are *undecided*.

*--allocations* _FILE_
	With *--claims*, choose devices for the ResourceClaims of pods that have room,
	and write each claim's status here. Apply it with *--subresource=status*, before
	the file of *--claims*, which has their finalizers. Without it, their pods are
	*undecided*.

*--events* _FILE_
	With *-o bindings*, write here an Event for each pod that waits, with the cause.

*--together*
	Place all of the requests, or none. With *--enqueue* or *--reserve*, all
	are accepted or none, and each starts in its own turn.

*--match-policy* _P_
	Which nodes to prefer, in place of the configured policy. *lonode* and
	*hinode* start from the lowest and the highest rank or name; *lonodex* and
	*hinodex* do so and take whole nodes; *pack* prefers the fullest node and
	*spread* the emptiest.

*--assume* _CLASSES_
	A yes that names something under *unchecked* is *undecided*, and holds
	nothing. This lets the classes pass, beside those of *assume* in the
	configuration. A class is the first word of an entry, such as *volume*.
	Separate them with commas, or give *all*.

*--strict*
	Assume nothing, whatever else is set: not even *memory* on a cluster that
	describes none.

*-n*, *--namespace* _NS_
	The namespace of objects that name none. The default is *default*.

*--group* _NAME_
	Name the group. The input must hold one request only.

*--user* _NAME_, *--queue* _NAME_, *--priority* _N_, *--parent* _GROUP_
	Replace what each request says. A higher priority goes first.

*--duration* _D_
	The time limit, in place of the request's own. A request with neither takes
	the configured *default_duration* or *limits.duration*, or else has no limit.

*--begin* _T_
	Start no earlier than _T_. Until then an enqueued request holds no other back.

*--window* _NAME_
	Run only inside this window, on its nodes, and end by its end. *rm-list
	windows* shows them.

*--startup* _D_
	Lengthen the hold by the time that the gang may need to come up.

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# BINDING

With *-o bindings* the input is a listing of the kinds that *rm-list kinds*
names. The pods that wait for this scheduler are served by priority, age and
name; gated and terminating ones are left out. Each pod that gets a node is
printed as a *Binding* that carries its uid. Refusals go to stderr, and set the
exit status; with no pod to serve it is 0.

Send the Bindings with *kubectl create*, and the files of *--claims* and
*--events* with *kubectl apply --server-side*. Each run empties both files first.

Bound pods in the input that the state lacks are stored first, so that nothing is
bound on top of them. They also count as members of their gangs: a run finishes
what an earlier one half bound, and moves no one. The input is dated by *--now*,
or the mtime of its files, or for a pipe the time that the command began, and
undoes nothing that a later one has shown.

A gang that is short of its minimum is *busy*, and holds nothing. One that waits
only for room keeps it from those behind it. Nothing *unchecked* is bound
unless it is assumed.
_binding.md_ has the whole script, and the rules for each kind of pod.

# EXIT STATUS

0 if every request is *allocated*, *reserved* or *pending*; 1 if one is refused;
2 if one is *invalid*, or the input holds no request; 3 for trouble with the
state or the system; 4 if one is *undecided*. See *resmatch*(7).

# EXAMPLES

```
rm-match train.yaml
rm-match --enqueue --user ana --queue batch jobs.jsonl

kinds=$(kubectl api-resources -o name | rm-list kinds -) &&
    kubectl get "$kinds" -A -o json >cluster.json &&
    rm-reconcile --whole cluster.json &&
    rm-match --dry-run -o bindings --claims c.json --events e.json cluster.json
```

# SEE ALSO

*rm-grpcheck*(1), *rm-cancel*(1), *rm-dispatch*(1), *resmatch-formats*(5),
*resmatch*(7)
