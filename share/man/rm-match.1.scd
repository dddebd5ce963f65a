rm-match(1) "resmatch"

# NAME

rm-match - give each request its nodes, and hold them

# SYNOPSIS

*rm-match* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Places all of a request or none of it, and holds the room under its group's name
until *rm-cancel*(1) or *rm-reconcile*(1) releases it. The same request again
returns the standing record, so a retry is safe.

# OPTIONS

*--reserve*
	If the request does not fit now, book the first time at which it does.

*--enqueue*
	If it cannot start now, queue it for *rm-dispatch*(1). One that can never fit
	is refused.

*--replace*
	Take the place of the group of that name, which stands if this fails. The
	replacement of a running group never waits.

*--together*
	Accept all of the requests, or none.

*--dry-run*
	Print the records, and change nothing.

*--max-age* _D_
	Exit 3 if the last snapshot of all pods is older than _D_.

*--match-policy* _P_
	Prefer nodes by this policy, in place of the configured one.

*--assume* _CLASS_,...
	Let a yes stand although these classes, or *all*, are *unchecked*.

*--strict*
	Assume nothing, whatever else is set.

*--kinds* _FILE_
	Add or override kinds of workload by these rows.

*-n*, *--namespace* _NS_
	The namespace of objects that name none, in place of *default*.

*--group* _NAME_
	Name the input's only request.

*--user* _NAME_, *--queue* _NAME_, *--priority* _N_, *--parent* _GROUP_,
*--duration* _D_, *--startup* _D_
	Replace that key of each request.

*--begin* _T_
	Start no earlier than _T_.

*--window* _NAME_
	Run only inside this window, on its nodes.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

## With -o bindings

The input is a snapshot. Each waiting pod that gets a node is printed as a
Binding. Refusals go to stderr, and set the exit status. Each run empties the
files below first.

*--scheduler-name* _NAME_
	Serve the pods of this scheduler, in place of *resmatch*.

*--claims* _FILE_
	Choose volumes, or nodes for them, and write the changes here. Without it, pods
	whose claims wait for a first consumer are *undecided*.

*--allocations* _FILE_
	With *--claims*, do the same for devices. Apply this file first, with
	*--subresource=status*.

*--events* _FILE_
	Write here an Event for each pod that waits.

# EXAMPLES

```
rm-match --enqueue --user ana --queue batch jobs.jsonl
```

# SEE ALSO

*resmatch-formats*(5), _placement.md_, _queues.md_, _binding.md_
