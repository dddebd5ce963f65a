rm-reconcile(1) "resmatch"

# NAME

rm-reconcile - make the state agree with a snapshot

# SYNOPSIS

*rm-reconcile* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Loads a snapshot as *rm-load*(1) does, and takes it as the whole truth: it purges
stale groups, and removes the nodes that the input lacks, unless it has none.
Input that is plainly partial changes nothing, and is exit 2.

# OPTIONS

*--grace* _D_
	How long a new allocation may take to show in a snapshot: 5m by default, plus
	its *startup*.

*--as-of* _T_
	When the listing began. The default is *--now*, or the oldest file's mtime, or
	for a pipe the command's start.

*-n*, *--namespace* _NS_
	The snapshot speaks only for this namespace. It may be repeated.

*--live* _FILE_
	The names of the groups that run, one a line, in place of pods. Lines
	may be quoted, blank or comments. With no other file, stdin is not read.

*--max-purge* _N_
	If over _N_ groups are stale, keep each for *--grace*, then purge _N_ a run, and
	exit 1 while any is kept back. Finished groups go at once.

*--allow-empty*
	Believe a snapshot with no pods, or an empty *--live* file.

*--force*
	Believe loose pods or records, a snapshot that has lost *kube-system*, and one
	whose nodes are all new. Doubt no page, kind or namespace.

*--dry-run*
	Print the events, and change nothing.

*--whole*, *--kinds*
	As for *rm-load*(1).

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-reconcile --whole --dry-run snapshot.json
```

# SEE ALSO

*resmatch-formats*(5), _reconcile.md_
