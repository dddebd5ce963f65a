/* rm-cancel. */
#ifndef OPS_GROUP_CANCEL_H
#define OPS_GROUP_CANCEL_H

#include "ops/group/session.h"

/* The selectors combine with AND. */
struct cancel_options {
    struct strings groups; /* "-" stands for the records on stdin */
    struct ids ids;
    const char *user;
    bool expired;
    enum outcome outcome; /* OUTCOME_UNKNOWN if not given */
    bool force;
};

bool ops_cancel(const struct command *command, const struct cancel_options *options,
                struct error *error);

#endif
