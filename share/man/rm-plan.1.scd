rm-plan(1) "resmatch"

# NAME

rm-plan - ask what a drain, a failure or more room would do

# SYNOPSIS

*rm-plan* [_OPTION_...] *drain*|*lose* [_HOSTLIST_...]

*rm-plan* [_OPTION_...] *room* [_FILE_...]

*rm-plan* [_OPTION_...] *pending*|*shrink*

# DESCRIPTION

Changes nothing. Each record has its verb as *plan*, a *status* and a *message*.
The exit is 0 if each fits or has an option, and always for *shrink*.

*drain*, *lose*
	Would every pod of these *nodes* run again? The record has *moves*, each a *pod*
	with *from* and *to*; the pods that are *stranded*, *blocked* or *lost*; and
	whether it is *tight*.

*room*
	What would make the requests run? Each of the *options* has an *action*: *wait*,
	with a *start*; *move*, with *moves*; *preempt*, with *pods*; *cancel*, with
	*groups*; or *add*, with a *count* of nodes *like* one.

*pending*
	Why does each workload wait? The record has its *group*, *reasons*, *pods*,
	*waited*, *deadline* and *deadline_used*.

*shrink*
	Which *nodes* could all go? The record has the *moves*, and the capacity *freed*.

# OPTIONS

*-l*, *--selector* _SELECTOR_
	Drain, lose or shrink only the nodes that match, as in kubectl.

*--each* _LABEL_
	Drain or lose the nodes of each *value* of this *label* in turn.

*--cluster*, *--config*, *--whole*, *--max-age*, *--assume*, *--strict*, *--kinds*,
*--explain*
	As for *rm-grpcheck*(1).

*--eventually*
	With *pending*: exit 0 for *busy* too.

*--together*, *--additional*, *--match-policy*, *-n*, *--namespace*, *--group*, *--user*,
*--queue*, *--priority*, *--parent*, *--duration*, *--startup*, *--begin*, *--window*
	With *room*: as for *rm-grpcheck*(1).

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# LIMITS

For *move* and *cancel*, a greedy choice is followed by up to 16,384 smaller ones;
for *move*, only on clusters of up to 2,048 pods. *add* tries up to 8,192 nodes.

# EXAMPLES

```
rm-plan --cluster prod.json.gz lose --each topology.kubernetes.io/zone -o junit
```

# SEE ALSO

_planning.md_
