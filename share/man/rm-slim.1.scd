rm-slim(1) "resmatch"

# NAME

rm-slim - make a Kubernetes snapshot that is fit to share

# SYNOPSIS

*rm-slim* [_OPTION_...] [_FILE_...]

*rm-slim* *--kinds* [*-*]

# DESCRIPTION

Writes any Kubernetes snapshot, dump or bundle again as one JSON List, with only
what resmatch reads. Every command gives the same answers on it. With no _FILE_,
or for *-*, it reads stdin. Its memory does not grow with the objects.

Environment, arguments, images, messages and unread annotations are left out. A
ConfigMap or a Secret keeps its name, and an unknown kind its metadata if it
seems to make pods. A pod template leaves a 64-bit digest, for rollouts, against
which a guess at the whole template can be tested.

Names, labels and devices' configuration stay. So do the parameters and
annotations of templates that requests refer to, such as a WorkflowTemplate's.
A step's manifest over 16 KiB, or one that does not parse as it stands, is left
out, and that step is then unchecked.

The List's metadata has the snapshot's time, and whatever showed that the input
may not be whole. After a failure the List is not closed, so nothing reads it.

# OPTIONS

*--whole*
	Record that kubectl succeeded, for all namespaces and kinds. A pipe hides that
	it failed, so use the output only once its exit status is known.

*--as-of* _T_
	When the snapshot was taken. The default is the time of its oldest file, or
	for a pipe the command's start.

*--kinds*
	Print the resources to ask kubectl for, joined by commas. With *-*, only those
	among the output of *kubectl api-resources -o name* on stdin.

*--config* _FILE_, *--rows* _FILE_
	Take your rows of kinds from this configuration, in place of the state's, or
	from a file as for *rm-grpcheck --kinds*. A command that has a row which
	*rm-slim* lacked warns, and takes those workloads' sizes as unknown.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	See *resmatch*(7).

# EXIT STATUS

0, or 2 for bad input, or 3 if the output cannot be written.

# EXAMPLES

```
rm-slim must-gather.tar.gz | gzip >prod.json.gz
```

# SEE ALSO

*resmatch*(7), *kubectl-resmatch*(1), *rm-grpcheck*(1)
