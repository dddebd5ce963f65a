rm-state(1) "resmatch"

# NAME

rm-state - verify, dump and restore the state

# SYNOPSIS

*rm-state* [_OPTION_...] *check*

*rm-state* [_OPTION_...] *dump*

*rm-state* [_OPTION_...] *restore* [*--force*] [_FILE_...]

# DESCRIPTION

*check*
	Reads the whole file, and exits 3 at the first fault. Other commands find
	damage only in the parts that they read.

*dump*
	Writes the state as JSON lines, on a terminal too: all that is needed to make
	it again.

*restore*
	Makes a state from a dump. With no _FILE_, or for *-*, it reads stdin.
	New groups get no id that the replaced state gave out.

*check* and *restore* print the numbers of nodes, pods and groups.

_state.md_ has what is checked, the lines of a dump, the ways to recover from
damage, and how a group of users shares a state.

# OPTIONS

*--force*
	Let *restore* overwrite a state that exists.

*-s*, *--state* _FILE_, *--now* _T_, *-o*, *--output* _FORMAT_, *-h*, *--help*, *--version*
	Common to all commands: see *resmatch*(7).

# EXIT STATUS

0 on success, 2 for bad usage or a bad dump, and 3 for damage or other trouble
with the state or the system.

# EXAMPLES

```
rm-state dump | gzip >state.jsonl.gz
rm-state restore --force state.jsonl.gz
```

# SEE ALSO

*rm-reconcile*(1), *resmatch*(7)
