rm-load(1) "resmatch"

# NAME

rm-load - read a cluster or a configuration into the state

# SYNOPSIS

*rm-load* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads a cluster into the state, and creates the state if need be. With no
_FILE_, or for *-*, it reads stdin. The input may be Kubernetes lists, dumps and
bundles; Flux's R, JGF, configuration and jobs; Slurm's *scontrol show* listings;
or records that *rm-list*(1) printed; see
*resmatch-formats*(5).

*rm-load* removes no node and releases no group; *rm-reconcile*(1) does. A
namespace's stored pods stay as they are unless the input is a list with a pod
in it. Input that is older than the state's adds what is unknown, and undoes
nothing.

Every bound, unfinished pod counts as usage, whichever scheduler placed it. The
live pods of a gang or a batch workload that the state lacks become an
allocation under its group name.

# OPTIONS

*--config* _FILE_
	Replace the configuration. With this and no _FILE_, stdin is not read. An
	empty _FILE_ is refused; *{}* gives the defaults. Flux's *resource.config*
	describes the nodes, unless an R or a graph has.

*--whole*
	The listing succeeded, for all namespaces and kinds, so the stored pods of
	every namespace are replaced. See *rm-reconcile*(1).

*--kinds* _FILE_
	Add or override kinds of workload by these rows. See _kinds.md_.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# OUTPUT

One event for each of these:

*adopted*
	A running group that the state lacked, or a job that waits in Flux or Slurm.

*moved*
	A group whose pods run elsewhere than planned. Its holds follow them.

*doubted*
	The input lacks a *group*, or a *count* of objects of a *kind*, and cannot prove
	them gone, so they are kept. The *reason* is *pages*, *kind*, *namespace*,
	*partial* or *older*.

*overcommitted*
	A node whose pods and holds exceed its capacity. It shows none of that
	resource free.

# EXIT STATUS

0 on success, 2 for bad usage or input, and 3 for trouble with the state or the
system.

# EXAMPLES

```
kubectl get nodes,pods,jobs -A -o json | rm-load
rm-load --config site.yaml R.json
rm-load support-bundle.tar.gz
```

# SEE ALSO

*rm-reconcile*(1), *rm-list*(1), *resmatch-formats*(5), *resmatch*(7),
_reconcile.md_
