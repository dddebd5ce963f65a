rm-list(1) "resmatch"

# NAME

rm-list - show groups, nodes, queues, a summary or the history

# SYNOPSIS

*rm-list* [_OPTION_...] [_LISTING_]

# DESCRIPTION

*groups*
	The default: each running or waiting group, as *rm-match*(1) prints it.

*nodes*
	Each node's *labels*, *capacity*, *free* amounts and *state*: the first that
	applies of *drained*, *excluded*, *cordoned*, *unready* and *ready*. Free
	amounts ignore reservations.

*queues*
	Each queue's *policy*, *limits* and *nodes*; its counts of *running*, *reserved*
	and *pending* groups and of *pending_pods*; and *waiting_since*. A name that
	only groups use is not *configured*.

*summary*
	The *nodes*, *cores*, *gpus* and *hostlist* that are *free*, *allocated* or
	*down* in each queue. A node that is partly in use is in two rows, and an
	excluded one in none.
	*largest_free* is the most that one ready node has free.

*windows*
	Each *window* with its *start*, *end*, *source*, *hostlist* and *reason*.

*history*
	The last 10,000 groups that ended, with their *reason* and *outcome*.

*kinds* [_FILE_]
	The resources that a snapshot should list, for *kubectl get*. _FILE_, or *-*,
	is the output of *kubectl api-resources -o name*, and narrows them to those
	that are served.

# OPTIONS

*--cluster*, *--config*, *--whole*, *--kinds*
	Show a snapshot, as *rm-grpcheck*(1) reads it. *--cluster* implies *--waiting*.

*-l*, *--selector* _SELECTOR_
	Only the nodes that match, as in kubectl, or the groups that hold one.

*-n*, *--namespace* _NS_, *--user* _NAME_, *--queue* _NAME_
	Only these groups, or the queue's nodes.

*-L*, *--label-columns* _KEY_,...
	Add a column for each node label.

*--by* _KEY_,...
	Sum the summary or the metrics by node labels, with what is *used* and its
	*share*.

*--sort-by* _FIELD_
	Sort by a field, such as *.free.cpu*; after a *-*, in reverse.

*--waiting*
	Add each workload that has waiting pods and no group, as *pending*.

*--tree*
	Show groups as families, with their *depth* and counts of their *children*.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# METRICS

*-o prometheus* writes these, each with the prefix *resmatch\_* and a HELP line.
*--by* _KEY_ adds a label to the first two sets.

- *nodes*, by state
- *capacity*, *used*, *free*, *largest_free* and *largest_capacity*, by resource
- *groups*, by queue and status
- *pending_pods*, *oldest_wait_seconds* and *overrun_groups*, by queue
- *purges_total*, by reason
- *snapshot_timestamp_seconds* and *snapshot_age_seconds*

# EXAMPLES

```
rm-list summary --by pool
rm-list | jq -r 'select(.overrun) | .group'
```

# SEE ALSO

*resmatch-formats*(5), _deploy.md_
