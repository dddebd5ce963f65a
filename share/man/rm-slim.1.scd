rm-slim(1) "resmatch"

# NAME

rm-slim - make a Kubernetes snapshot that is fit to share

# SYNOPSIS

*rm-slim* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Writes a snapshot, dump or bundle as one JSON List with only what resmatch reads,
in constant memory. Every command gives the same answers on it. It keeps the
snapshot's time, and any sign that the input was partial.

Environment, arguments, images, messages, unread annotations and the data of
ConfigMaps and Secrets are left out. Names, labels and devices' configuration
stay, as do the parameters and annotations of templates such as a
WorkflowTemplate. A pod template leaves a 64-bit digest, against which a guess at
the whole template can be tested. A workflow step's manifest that is over 16 KiB
or does not parse is left out, and that step is then unchecked.

# OPTIONS

*--whole*, *--as-of* _T_
	Record these, as *rm-reconcile*(1) takes them.

*--kinds* [*-*]
	Print what *rm-list kinds* does.

*--config* _FILE_, *--rows* _FILE_
	Take rows of kinds from this configuration, in place of the state's, or from a
	file of rows. Without its row, a workload's size is lost.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-slim must-gather.tar.gz | gzip >prod.json.gz
```

# SEE ALSO

*kubectl-resmatch*(1), _ci-gate.md_
