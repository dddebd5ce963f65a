rm-list(1) "resmatch"

# NAME

rm-list - show groups, nodes, queues, a summary or the history

# SYNOPSIS

*rm-list* [_OPTION_...] [*groups*|*nodes*|*queues*|*summary*|*history*|*windows*|*kinds* [_FILE_]]

# DESCRIPTION

Shows the state as of one instant, and holds no one up while its output is read.
A table leaves out the columns that no row fills; the JSON records have every
field.

*groups*
	The default. Each allocated, reserved and pending group, by id, as the record
	that *rm-match*(1) prints. *rm-cancel -* and *rm-load* read these back.

*nodes*
	Each node's *state*, *labels*, *capacity* and *free* amounts, with cpu in cores and
	memory in bytes. The state is the first that applies of *drained* (with its
	*reason*), *excluded*, *cordoned*, *unready* and *ready*. Free amounts are
	never below zero, are zero on a node that one group holds as *exclusive*,
	and take no account of reservations. A table shows free/capacity.

*queues*
	Each queue's *policy*, *limits*, *nodes* and *hostlist*, and its counts of
	*running*, *reserved* and *pending* groups. A name that only groups use has
	*"configured":false*. Groups in no queue are counted under *null*.
	What *--waiting* lists is pending too. *pending_pods* counts waiting pods, and
	*waiting_since* dates the longest wait.

*summary*
	*nodes*, *cores*, *gpus* and a *hostlist* for each *state* and *queue*. The
	state is *free*, *allocated* or *down*; a drained, cordoned or unready node is
	down. A node that is partly in use is in two rows, with its cores and GPUs
	divided. A down node counts whole under down, and what is in use on it also
	under allocated. A node counts in each queue that takes it. Excluded nodes,
	and rows with no node, are left out. *largest_free* is the most of each
	resource that one ready node has free.

*windows*
	The windows for which nodes are set aside, by start: *window*, *start*, *end*,
	*source* (*drain* or *snapshot*), *nodes*, *hostlist* and *reason*. The end of
	a Flux instance has *expiration*, and every node. Those that are over are left
	out.

*history*
	The last 10,000 groups that ended, oldest first, with the *event*, *reason*
	and *outcome*, and the times *submitted*, *start* and *ended*.

*kinds*
	The resources that a snapshot should list, with their API groups, joined by
	commas for *kubectl get*. _FILE_, or *-* for stdin, is the output of *kubectl
	api-resources -o name*, and leaves out those that the cluster does not serve.
	It reads no state.

# OPTIONS

*--cluster* _SNAPSHOT_, *--config* _FILE_, *--whole*
	Show a snapshot, as *rm-grpcheck*(1) reads it. This implies *--waiting*.

*-l*, *--selector* _SELECTOR_
	Only the nodes that match, as in kubectl, or the groups that hold one.

*-n*, *--namespace* _NS_, *--user* _NAME_, *--queue* _NAME_
	Only these groups, or the queue's nodes. *--tree* shows their whole families.

*-L*, *--label-columns* _KEY_,...
	Add a column for each node label.

*--by* _KEY_,...
	Sum the summary or the metrics by node labels. Records have *labels*, *nodes*,
	*down*, *capacity*, *used*, its *share*, *hostlist* and, of ready nodes, *free*
	and *largest_free*.

*--sort-by* _FIELD_
	Sort by a field, such as *.free.cpu*; after a *-*, in reverse.

*--waiting*
	Add each workload that has waiting pods and no group, as *pending* with no *id*.

*-o prometheus*
	Write all metrics, in the text exposition format.

*--tree*
	Show groups as families. Each record follows its parent's and adds its
	*depth*. A parent or a manager has counts in *children*, beside what it
	declared: how many of its direct children are *pending* (or reserved),
	*running*, *completed*, *failed* and *cancelled*.

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# START-UP AND DEADLINES

A Job's deadline runs while its pods are still coming up. A group's *ready* is
when its last member came up, and *waited* is how long that took. A warning goes
to stderr, here and from each snapshot, for a group whose start-up has used more
than half of its deadline.

*suggested_deadline* gives that time back: it adds *waited*, or *--startup* until
that is known, to the group's original deadline. It therefore stays the same once
it has been applied. The example *extend-deadlines* applies it to every Job.
The next snapshot moves each group's *end* to its new deadline.

# EXIT STATUS

0 on success, 2 for bad usage, and 3 for trouble with the state or the system.

# EXAMPLES

```
rm-list summary --by pool
rm-list | jq -r 'select(.overrun) | .group'
rm-list nodes | jq -r 'select(.free["nvidia.com/gpu"] >= 4) | .node'
```

# SEE ALSO

*rm-cancel*(1), *rm-state*(1), *resmatch-formats*(5), *resmatch*(7)
