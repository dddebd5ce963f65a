/* rm-drain. */
#ifndef OPS_RECONCILE_DRAIN_H
#define OPS_RECONCILE_DRAIN_H

#include "ops/group/group.h"

struct drain_options {
    struct strings hostlists;
    const char *selector; /* or NULL */
    const char *reason;
    bool undo;
};

bool ops_drain(const struct command *command, const struct drain_options *options,
               struct error *error);

#endif
