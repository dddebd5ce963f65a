/* Windows: nodes that are set aside for a time. */
#ifndef MODEL_WINDOW_H
#define MODEL_WINDOW_H

#include "base/base.h"

/* Maintenance, or an advance reservation. Nothing is started or planned that would be on its nodes
 * between `start` and `end`, but for the requests that name it. What runs already stays. */
struct node_window {
    const char *name;     /* one window has it */
    struct strings nodes; /* by name; those that the cluster lacks are passed over */
    int64_t start;
    int64_t end;        /* TIME_NEVER for none */
    const char *reason; /* or NULL */
    bool by_operator;   /* rm-drain made it, so no snapshot ends it */
    /* The cluster ends at `start`, as a Flux instance does. It has every node, and a request with
     * no limit runs until then. */
    bool is_expiration;
};

struct node_windows {
    LIST_OF(struct node_window);
};

#define WINDOW_EXPIRATION "expiration"

#endif
