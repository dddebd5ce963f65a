rm-gen(1) "resmatch"

# NAME

rm-gen - write a seeded synthetic cluster or workload

# SYNOPSIS

*rm-gen* *cluster*|*jobs* [_OPTION_...] [_COUNT_]

# DESCRIPTION

Writes JSON to stdout. The same options give the same bytes on every machine.
Only the count is required, and defaults are in parentheses below.

A _SHARE_ is from 0 to 1. A _DIST_ is a constant, *4*; a choice, *1,1,2,8*; a
uniform range, *1m-1h*; a log-uniform one, *log:1m-8h*; or an exponential mean,
*exp:10m*.

# OPTIONS

*--seed* _N_
	The seed (1).

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

## cluster

*--nodes* _N_
	The count.

*--format* _F_
	*kube* (the default), *kwok* for KWOK's fake nodes, or Flux's *r* or *jgf*,
	which take no taints or pods.

*--cores* _N_, *--memory* _BYTES_, *--gpus* _N_
	A node's size (64, 256Gi, 0).

*--shape* _SHAPE_
	A kind of node, such as *cores=32,memory=1Ti,gpus=8,weight=2*. Repeat it to mix
	kinds by weight.

*--zones* _N_, *--racks* _N_
	The values of the labels *topology.kubernetes.io/zone* and *rack* (3, none).

*--taint* _KEY_[=_VALUE_][:_EFFECT_], *--taint-share* _SHARE_
	A taint (NoSchedule), and the nodes that have it (0.25).

*--pods* _N_, *--pod-load* _SHARE_, *--gpu-share* _SHARE_
	Running pods (none), what they take of a node (0.3), and those with a GPU.

*--full-pods*
	Write pods as kubectl does, at about 10 KB each.

## jobs

*--count* _N_, *--jobs* _N_
	The count.

*--format* _F_
	*native* (the default), *job*, *appwrapper* or *jobspec*.

*--rate* _R_
	Poisson arrivals a second (1). With 0, all come at once.

*--cores* _DIST_, *--memory* _BYTES_
	Each member's cores (1,1,2,4,8), and the memory for each core (2Gi).

*--gpu-share* _SHARE_, *--gpus* _DIST_
	The jobs that use GPUs (0), and each member's GPUs (1,1,2,4,8).

*--gang-share* _SHARE_, *--gang-size* _DIST_
	The jobs that are gangs (0.1), and their members (2-8).

*--runtime* _DIST_, *--estimate* _DIST_
	How long a job runs (exp:10m), and its limit in percent of that (100-200), or 0
	for none.

*--users* _N_
	How many users (10).

*--family-share* _SHARE_, *--children* _DIST_
	The arrivals that are families (0), and their workers (2-8). A family is a
	manager, its workers, and a job that comes after them.

*--undeclared*
	Leave out the managers' *children*.

*--tolerate* _KEY_
	Every job tolerates this taint.

# EXAMPLES

```
rm-gen cluster --nodes 200 --shape weight=3 --shape gpus=8 >cluster.json
rm-gen jobs 100000 --rate 4 --gpu-share 0.05 | rm-sim --cluster cluster.json
```

# SEE ALSO

*rm-sim*(1)
