rm-drain(1) "resmatch"

# NAME

rm-drain - take nodes out of service, or put them back

# SYNOPSIS

*rm-drain* [_OPTION_...] _NODES_...

*rm-drain* [_OPTION_...] *-l* _SELECTOR_

# DESCRIPTION

Keeps new work off the nodes of each hostlist, such as *hetchy[7,12-29]*. What
runs there stays. A request that needs a drained node is *busy*, since the node
may return. If it is enqueued under *easy* or *conservative*, it holds no other
back, and the first *rm-dispatch*(1) after *--undo* considers it again.

A drain is kept by node name, so it outlasts every snapshot, even one that removes
the node for a while. It changes only the state: it cordons and evicts nothing in
the cluster.

With *--from*, *--until* or *--name* the nodes are set aside for a window instead.
A job starts on them only if it ends by the window's start, and planned starts
allow for the window, which ends by itself. What runs already stays, with a warning
if it does not end in time. Run *rm-dispatch*(1) to move the reservations that are
in the way. *rm-list windows* shows the windows.

It prints a *drained* or *undrained* event for each node.

# OPTIONS

*-l*, *--selector* _SELECTOR_
	The nodes that this label selector matches now, as *kubectl* writes one. A
	Flux property is a label with no value. Nodes that match only later are not
	drained.

*--reason* _TEXT_
	Why. *rm-list nodes* shows it.

*--from* _T_
	When the window starts. The default is now.

*--until* _T_
	When it ends. The default is never.

*--name* _NAME_
	The window's name, by default *drain-*_FROM_*-*_UNTIL_. A request that asks for
	it with *--window* runs inside it. Under a name that is in use, the nodes
	are added to that window, and any time that is given replaces its own.

*--undo*
	Put the nodes back in service, and take them out of every window that
	*rm-drain* made. With *--from*, *--until* or *--name*, only out of the
	windows that have those. With *--name* and no nodes, end that window.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# EXIT STATUS

0 on success; 2, with nothing changed, for bad usage, an unknown node or a
selector that matches none; 3 for trouble with the state or the system.

# EXAMPLES

```
rm-drain --reason 'bad fan' 'hetchy[14-15]'
rm-drain --from 2026-03-01T08:00:00Z --until 2026-03-01T12:00:00Z 'n[0-63]'
rm-drain --undo -l 'pool in (a100, h100)'
```

# SEE ALSO

*rm-list*(1), *rm-grpcheck*(1), *resmatch*(7)
