/* The setting of a request, and the answers that both placers give. */
#ifndef MATCH_COMMON_SCOPE_H
#define MATCH_COMMON_SCOPE_H

#include "index/index.h"

enum fit {
    FIT_YES,
    FIT_NO,      /* proved */
    FIT_UNKNOWN, /* the bounded search ran out of steps */
};

/* Gives what a storage class has for new claims. That lives as long as the index. */
struct stock_source {
    const struct storage_stock *(*find)(void *context, const char *class);
    void *context;
};

/* The setting of one request. The sets of nodes may be NULL for none.
 *
 * Drains and transient taints rule a node out on every plane but PLANE_IDLE.
 * The index's SET_EXCLUDED and `without` rule it out on all of them. */
struct scope {
    struct index *index;
    struct arena *arena; /* owns all that the placers make and return */
    enum match_policy policy;
    const struct queue *queue; /* its `requires` applies, as the rule `queue`; or NULL */
    const uint64_t *without;   /* as if these were not in the cluster */
    bool in_service;           /* drains and transient taints count on PLANE_IDLE too */
    const uint64_t *leaving;   /* cordoned or failed, and no reason for anything */
    const uint64_t *avoid;     /* no new member goes on these */
    /* Members that are placed already, and counted in the index; or NULL. They count towards their
     * roles' sizes and fix their domains, but are not among the holds that a placer returns. */
    const struct holds *fixed;
    struct stock_source stock; /* needed only for a request with claims */
};

/* A condition without which no placement exists: the nodes of the set have room for `count` of
 * the demand in all, at most `per_node` on each. It lets a search over time skip most moments. */
struct need {
    const uint64_t *nodes;
    struct demand demand;
    int64_t per_node;
    int64_t count;
};

struct needs {
    LIST_OF(struct need);
};

static inline struct supply_query need_supply(const struct need *need, int64_t time)
{
    return (struct supply_query){PLANE_NOW, time, need->nodes, &need->demand,
                                 number_min(need->per_node, need->count)};
}

/* Of its nodes and its demand. */
static inline uint64_t need_hash(const struct index *index, const struct need *need)
{
    uint64_t hash = hash_bytes(need->nodes, index_survey(index)->node_blocks * sizeof *need->nodes,
                               need->demand.vacant);
    LIST_EACH(part, &need->demand)
        hash = hash_number(hash_number(hash + part->column) + (uint64_t)part->value);
    return hash;
}

/* The nodes that could take one member of a role, or one slot, now. */
struct candidate_set {
    const char *role;
    const uint64_t *nodes;
};

struct candidate_sets {
    LIST_OF(struct candidate_set);
};

#endif
