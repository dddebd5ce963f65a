/* Kept room: a gang that waits only for room keeps it from those behind it.
 *
 * Nobody knows which nodes will come free first, so on each node that the gang could use, it keeps
 * as much as it could use there. With two nodes of 8 cores and 4 GPUs, a pod that waits for 2 cores
 * and 4 GPUs keeps that much on both. A later pod can have none of the GPUs, and any core but the
 * last 2 that are free.
 */
#ifndef OPS_ADMIT_KEPT_H
#define OPS_ADMIT_KEPT_H

#include "ops/policy/policy.h"

/* A zeroed one but for `arena` is empty. */
struct kept_room {
    struct arena *arena;
    uint64_t *nodes;      /* where anything is kept; NULL if nothing is */
    const char **keepers; /* by position: the first gang that keeps room there */
    int64_t **amounts;    /* by column, then position: the most that one gang keeps */
    struct map shapes;    /* of the gangs that have been here, since a like one adds nothing */
};

/* Keeps nothing for a gang that the nodes in service cannot hold, or that something else than room
 * holds back. `request` is the attempt's, or the same with further rules. */
void kept_add(struct kept_room *kept, const struct attempt *attempt, const struct request *request,
              const struct refusal *refusal);

/* The nodes on which the attempt's members might take what is kept, or NULL if nothing is. */
uint64_t *kept_from(const struct kept_room *kept, const struct attempt *attempt);

#endif
