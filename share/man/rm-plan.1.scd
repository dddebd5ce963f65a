rm-plan(1) "resmatch"

# NAME

rm-plan - ask what a drain, a failure or more room would do

# SYNOPSIS

*rm-plan* [_OPTION_...] *drain*|*lose* [_NODES_...]

*rm-plan* [_OPTION_...] *room* [_FILE_...]

*rm-plan* [_OPTION_...] *pending*|*shrink*

# DESCRIPTION

Changes nothing. _planning.md_ has worked examples, the rules and the bounds.
Each record has its verb as *plan*, and a *status* and a *message*.

*drain*
	Would *kubectl drain* of these hostlists finish, and every pod run again?
	The record has the *nodes*; *moves*, each a *pod* with *from* and *to*; the
	pods that are *stranded*, with their *reasons*; those *blocked* by a
	*budget*; and those *lost*, which nothing would make again. It is *tight* if
	placing one pod at a time on the emptiest node would strand one.

*lose*
	The same for a failure, which no budget stops and no lost pod fails.

*room*
	What would make the requests run? It reads and answers as *rm-grpcheck*(1),
	and adds *options*. The *action* of each is *wait*, with a *start*; *move*,
	with *moves*; *preempt*, with *pods*; *cancel*, with *groups*; or *add*, with
	a *count* of nodes *like* one.

*pending*
	Why does each workload with unbound pods wait, and each group in a queue? The
	record has the *group*, its *reasons*, the number of *pods*, the seconds that
	it has *waited*, and its *deadline* and *deadline_used*.

*shrink*
	Which *nodes* could all be drained? The record has the *moves*, and the
	capacity that is *freed*.

# OPTIONS

*--max-age* _D_
	Exit 3 if the snapshot is older than _D_, as in *rm-grpcheck*(1).

*-l*, *--selector* _SELECTOR_
	With *drain*, *lose* and *shrink*: only the nodes that match, as in kubectl.
	If none does, that is exit 2.

*--each* _LABEL_
	With *drain* and *lose*: a record for the nodes of each *value* of this
	*label*. For each node, use kubernetes.io/hostname.

*--explain*
	List under *explain* what each node lacks, for each stranded pod or each role.

*--eventually*
	With *pending*: exit 0 for *busy* too.

*--cluster* _SNAPSHOT_, *--config* _FILE_, *--whole*, *--assume* _CLASSES_,
*--strict*, *--kinds* _FILE_
	As for *rm-grpcheck*(1).

*--together*, *--additional*, *--match-policy* _P_, *-n*, *--namespace* _NS_,
*--group* _NAME_, *--user* _NAME_, *--queue* _NAME_, *--priority* _N_,
*--parent* _GROUP_, *--duration* _D_, *--startup* _D_, *--begin* _T_, *--window* _NAME_
	With *room*: as for *rm-grpcheck*(1).

*-o junit*, *-o markdown*
	A test case for each record, or tables for a job's summary.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# EXIT STATUS

0 if every record *fits* or has an option, and always for *shrink*; 1 if one is
refused; 2 for bad input or an unknown node; 3 for trouble with the state or the
system; 4 if one is *undecided*.

# EXAMPLES

Fail a CI job unless the loss of any one zone is survived:

```
rm-plan --cluster prod.json.gz lose --each topology.kubernetes.io/zone -o junit >zones.xml
```

# SEE ALSO

*rm-grpcheck*(1), *rm-drain*(1), *resmatch*(7)
