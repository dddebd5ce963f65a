rm-dispatch(1) "resmatch"

# NAME

rm-dispatch - start the waiting requests that may start

# SYNOPSIS

*rm-dispatch* [_OPTION_...]

# DESCRIPTION

Starts each waiting request whose turn and room have come, and prints those whose
status or reservation changed. Run it after *rm-cancel*(1) or *rm-reconcile*(1).

# OPTIONS

*--dry-run*
	Print the records, and change nothing.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# SEE ALSO

_queues.md_
