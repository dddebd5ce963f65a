/* The pods that wait for a node, gathered by their group, or else by their gang or workload. */
#ifndef OPS_GROUP_BACKLOGS_H
#define OPS_GROUP_BACKLOGS_H

#include "ops/group/session.h"

struct backlog {
    const char *name; /* that a group of it would have, if it has none */
    LIST_OF(const struct unbound_pod *);
    const struct unbound_pod *oldest;
};

struct backlogs {
    LIST_OF(struct backlog); /* those with no group, the longest wait first */
    struct map by_group;     /* the others, by id */
};

struct backlogs backlogs_gather(const struct session *session);

#endif
