kubectl-resmatch(1) "resmatch"

# NAME

kubectl-resmatch - ask resmatch about the cluster of a kubeconfig

# SYNOPSIS

*kubectl resmatch* *snapshot*|*check*|*plan*|*nodes* [_OPTION_...] [_ARGUMENT_...]

# DESCRIPTION

Asks the server which kinds exist, lists those that resmatch reads in all
namespaces, and uses the slim snapshot only if kubectl succeeded. It uses no
state. _reader-role.yaml_ has the rights that it needs.

*snapshot*
	Print it, as *rm-slim --whole* does.

*check*, *plan*, *nodes*
	Give it and the other arguments to *rm-grpcheck --together*, *rm-plan* or
	*rm-list nodes*. Stdin is left for manifests.

kubectl 1.26 and later complete its words, through _kubectl_complete-resmatch_.

# OPTIONS

*--context*, *--kubeconfig*, *--as*, *--as-group*, *--request-timeout*
	These go to kubectl.

*-n*, *--namespace* _NS_
	The namespace of manifests that name none. The default is the context's.

*--config* _FILE_, *--kinds* _FILE_
	As in *rm-grpcheck*(1). The kinds of their rows are listed too.

# EXIT STATUS

That of the command, or 3 if the cluster could not be listed.

# EXAMPLES

```
helm template prod . -n shop | kubectl resmatch check -n shop
kubectl resmatch nodes --context prod -l pool=a100
```

# SEE ALSO

*resmatch*(7), *rm-slim*(1), *rm-grpcheck*(1), *rm-plan*(1), *rm-list*(1)
