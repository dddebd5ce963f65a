/* A jobspec's shapes, resolved against one cluster: what each type is there, and the least that a
 * site must have free to be worth a look. */
#ifndef MATCH_NEST_PLAN_H
#define MATCH_NEST_PLAN_H

#include "match/common/common.h"

enum step_kind {
    STEP_SLOT,
    STEP_DOMAIN,
    STEP_NODE,
    STEP_PART,
    STEP_UNITS,
    STEP_ABSENT, /* the cluster has nothing of the type */
};

struct plan_steps {
    LIST_OF(struct plan_step);
};

struct plan_step {
    const struct shape *shape;
    enum step_kind kind;
    struct plan_steps with;
    struct plan_step *nodes; /* the first step of nodes at or below it, or NULL */
    bool held;
    bool grants_all;         /* R shows all that lies below */
    bool wraps_slot;         /* a slot lies below */
    bool above_nodes;        /* it is a node or a domain, or a slot of them */
    bool on_domains;         /* units, or a slot of units, that domains may have */
    int64_t most;            /* the largest count that it accepts */
    int64_t scale;           /* the bytes in one of its count; 0 if it counts as the pools do */
    const uint64_t *domains; /* those of its type, by position */
    struct demand each;      /* of one match; of one of its count for units */

    /* The search is in each step at most once at a time, so its state there lives here. */
    struct site_walk walk;    /* the sites still to try */
    uint32_t passed;          /* the parts or runs that are used up */
    int64_t settled;          /* the count that the first slot under this parent got; or 0 */
    int64_t found;            /* at the last try */
    bool fell_short;          /* at some try */
    uint32_t first_with_room; /* of the nodes */
    uint32_t asked_in;        /* the search that found it */
};

struct plan {
    struct plan_steps steps;
    bool has_ranges;
    const struct plan_step *absent; /* the first such step, or NULL */
};

struct plan plan_shapes(const struct scope *scope, const struct shapes *shapes,
                        struct strings *unchecked);

#endif
