rm-dispatch(1) "resmatch"

# NAME

rm-dispatch - start the pending and reserved requests that may start

# SYNOPSIS

*rm-dispatch* [_OPTION_...]

# DESCRIPTION

Starts each waiting request whose turn and room have come, and prints those whose
status or reservation changed. Nothing starts by itself: run this after
*rm-cancel*(1) or *rm-reconcile*(1), or from a timer.

The configured *queue_policy* decides who may pass whom:

*fcfs*
	Nothing passes a request that must wait.

*easy*
	The first request that must wait gets a reservation. Others start if they do
	not delay it, for which it may move to other nodes.

*conservative*
	Every request that must wait gets a reservation. When jobs end early, one
	dispatch moves up only the first 32 of each queue, and starts any that fit now.
	The rest keep their start.

_queues.md_ has the order of a queue, the requests that hold no one back, what a
reservation keeps, and what an overrun does to a plan.

# OPTIONS

*--dry-run*
	Print the records, and change nothing.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# EXIT STATUS

0 on success, and when there is nothing to do; 2 for bad usage; 3 for trouble
with the state or the system.

# EXAMPLES

```
rm-cancel --outcome completed sweep-1 && rm-dispatch
rm-dispatch | jq -r 'select(.status == "allocated") | .group'
```

# SEE ALSO

*rm-match*(1), *rm-list*(1), *resmatch-formats*(5), *resmatch*(7)
