rm-load(1) "resmatch"

# NAME

rm-load - read a cluster or a configuration into the state

# SYNOPSIS

*rm-load* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Adds a snapshot to the state, which it creates if need be, and adopts the gangs
that run. It replaces the stored pods of each namespace in which a list has some.
Unlike *rm-reconcile*(1), it removes no node and releases no group. Older input
adds what is unknown, and undoes nothing.

# OPTIONS

*--config* _FILE_
	Replace the configuration; *{}* gives the defaults. With no other file, stdin
	is not read.

*--whole*
	Vouch that the listing succeeded, for all namespaces and kinds, so what it
	lacks is gone. Never give it in a pipe, which hides kubectl's exit status.

*--kinds* _FILE_
	Add or override kinds of workload by these rows.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-load --config site.yaml R.json
rm-load support-bundle.tar.gz
```

# SEE ALSO

*resmatch-formats*(5), _reconcile.md_
