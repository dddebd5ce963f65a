rm-cancel(1) "resmatch"

# NAME

rm-cancel - release groups

# SYNOPSIS

*rm-cancel* [_OPTION_...] [_GROUP_...|*-*]

# DESCRIPTION

Releases each selected group, running or waiting, and its descendants. It deletes
nothing in the cluster, so running pods count until a snapshot lacks them. A group
that is already gone is no error.

At least one selector is needed, and a group must meet every kind given. With *-*, stdin holds
records of *rm-list*(1). Both *group* and *id* must agree, so an old record
cannot cancel a newer group of that name.

# OPTIONS

*--id* _ID_, *--user* _NAME_, *--expired*
	Select by id, which may be repeated; by user; or the groups past their *end*.

*--outcome* *completed*|*failed*|*cancelled*
	How the groups ended, which decides the fate of their dependants and children.
	It also settles a group that has ended with no outcome.

*--force*
	Also forget the groups' running pods.

*--dry-run*
	Print the events, and change nothing.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-cancel --outcome completed ml/train
rm-list --queue debug | rm-cancel -
```

# SEE ALSO

_families.md_
