kubectl-resmatch(1) "resmatch"

# NAME

kubectl-resmatch - ask resmatch about the cluster of a kubeconfig

# SYNOPSIS

*kubectl resmatch* *snapshot*|*check*|*plan*|*nodes* [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

Lists the kinds that resmatch reads, in all namespaces, and exits 3 if kubectl
fails. It uses no state. _reader-role.yaml_ has the rights that it needs.

*snapshot* prints the listing as *rm-slim --whole* does. *check*, *plan* and
*nodes* give it, with the other arguments, to *rm-grpcheck --together*, *rm-plan*
and *rm-list nodes*. Stdin is left for manifests.

kubectl 1.26 and later complete its words.

# OPTIONS

*--context*, *--kubeconfig*, *--as*, *--as-group*, *--request-timeout*
	These go to kubectl.

*-n*, *--namespace* _NS_
	The namespace of manifests that name none. The default is the context's.

*--config* _FILE_, *--kinds* _FILE_
	As for *rm-grpcheck*(1). The kinds of their rows are listed too.

# EXAMPLES

```
helm template prod . -n shop | kubectl resmatch check -n shop
kubectl resmatch nodes --context prod -l pool=a100
```

# SEE ALSO

*resmatch*(7), _ci-gate.md_
