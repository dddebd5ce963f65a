/* The pool: the nodes that a search goes through, and the bounds that cut it short.
 * It lives in the board's scratch arena.
 *
 * Each bound answers whether the nodes from one place on could still finish
 * the goal. False is a proof.
 */
#ifndef MATCH_GANG_POOL_H
#define MATCH_GANG_POOL_H

#include "match/gang/solve.h"

struct pool_node {
    struct node_slot *slot;
    const struct node_slot *twin; /* the last earlier node that is the same to this gang, or NULL */
    int32_t *room;                /* by role, were it the only one */
};

/* A role's part in the search. */
struct role_range {
    int64_t least; /* the role's, or more where the board's total needs that */
    int64_t most;  /* no more can help */
    bool loose;
};

struct pool {
    struct board *board;
    LIST_OF(struct pool_node); /* in the policy's order */
    struct role_range *quotas; /* by role */
    struct {
        LIST_OF(struct measure);
    } measures;
    int64_t *steps; /* one of the board's two accounts */
};

/* pool.c. False if the problem is too large to search. */
bool pool_gather(struct pool *pool, struct board *board, const uint64_t *zone, uint32_t shuffle);

static inline int64_t pool_lacks(const struct pool *pool, uint32_t role)
{
    return number_max(0, pool->quotas[role].least - pool->board->roles.items[role].placed);
}

static inline int64_t pool_allows(const struct pool *pool, uint32_t role)
{
    return pool->quotas[role].most - pool->board->roles.items[role].placed;
}

/* claims.c: a bound on devices, for the whole pool. */
bool claims_allow(const struct pool *pool);

/* measures.c: bounds on amounts. */

struct role_weight {
    uint32_t role;
    int64_t each;
};

/* Members weigh something, and no node bears more than its supply. */
struct measure {
    LIST_OF(struct role_weight); /* lightest first */
    int64_t *supply;             /* by place: of the nodes from there on */
};

/* The first measures are the roles' own rooms, in the roles' order. */
void measures_take(struct pool *pool);
bool measures_allow(const struct pool *pool, uint32_t from);

#endif
