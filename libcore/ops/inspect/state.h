/* rm-state: verify the state, write it as JSON lines, and read that back. */
#ifndef OPS_INSPECT_STATE_H
#define OPS_INSPECT_STATE_H

#include "format/format.h"
#include "ops/group/group.h"

struct state_counts {
    uint64_t nodes;
    uint64_t pods;
    uint64_t groups;
};

/* The first fault that it finds is a system error, with the way to recover. */
bool ops_state_check(const struct command *command, struct state_counts *counts,
                     struct error *error);

/* Replaces the contents of `lines`, for the caller to print once the transaction is over. */
bool ops_state_dump(const struct command *command, struct buffer *lines, struct error *error);

/* Reads one dump, from stdin if there are no files. Only `force` overwrites a state. */
bool ops_state_restore(const struct command *command, const struct strings *files, bool force,
                       struct state_counts *counts, struct error *error);

/* The same in steps, for a dump that comes where a snapshot may. Always call the last. */
struct stand_in ops_restore_begin(struct state_counts *counts, struct arena *arena);
bool ops_restore_commit(const struct command *command, const struct stand_in *dump, bool force,
                        struct error *error);
void ops_restore_end(const struct stand_in *dump);

#endif
