/* rm-grpcheck --deadlocks: running parents whose pending children can never start. */
#ifndef OPS_POLICY_DEADLOCKS_H
#define OPS_POLICY_DEADLOCKS_H

#include "ops/group/group.h"

/* Reports a `deadlock` event for each set of them. */
bool ops_deadlocks(const struct command *command, struct error *error);

#endif
