rm-drain(1) "resmatch"

# NAME

rm-drain - take nodes out of service, or put them back

# SYNOPSIS

*rm-drain* [_OPTION_...] [_HOSTLIST_...]

# DESCRIPTION

Keeps new work off nodes. What runs there stays, and nothing is cordoned or
evicted in the cluster. A drain outlasts every snapshot. An unknown node is exit 2.

With *--from*, *--until* or *--name*, the nodes are set aside for a window
instead, and take only jobs that keep clear of it.

# OPTIONS

*-l*, *--selector* _SELECTOR_
	The nodes that match now, as in kubectl.

*--reason* _TEXT_
	Why, for *rm-list nodes* to show.

*--from* _T_, *--until* _T_
	The window's start and end: now and never, by default.

*--name* _NAME_
	The window's name, by default *drain-*_FROM_*-*_UNTIL_. A name in use adds to
	that window, and any time given replaces its own.

*--undo*
	Put the nodes back in service, and take them out of all windows, or of those
	that the options above name. With *--name* and no nodes, end that window.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-drain --reason 'bad fan' 'hetchy[14-15]'
rm-drain --undo -l 'pool in (a100, h100)'
```

# SEE ALSO

*rm-plan*(1), _queues.md_
