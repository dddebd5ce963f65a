rm-state(1) "resmatch"

# NAME

rm-state - verify, dump and restore the state

# SYNOPSIS

*rm-state* [_OPTION_...] *check*|*dump*|*restore* [_FILE_...]

# DESCRIPTION

*check*
	Verifies every page, checksum and record, and compares the index with a rebuilt
	one. It exits 3 at the first fault.

*dump*
	Writes the state as JSON lines. A line's first key names its kind, such as
	*config*, *node*, *pod*, *fact*, *group* or *history*. The first line has the
	format, 2, and the last counts the others. Fields are the stored ones: cpu is in
	millicores, nodes go by id, an unknown time is -1, and numbers beyond 2^53 are
	strings.

*restore*
	Makes a state from a dump of this format or an older one, in one step. A dump
	that is cut short or contradicts itself is exit 2. New groups get no id that the
	replaced state gave out.

# OPTIONS

*--force*
	Let *restore* replace a file that exists, however damaged.

*-s*, *--state*, *--now*, *-o*, *--output*, *-h*, *--help*, *--version*
	See *resmatch*(7), which also has the exit codes.

# EXAMPLES

```
rm-state dump | gzip >state.jsonl.gz
rm-state restore --force state.jsonl.gz
```

# SEE ALSO

_state.md_
