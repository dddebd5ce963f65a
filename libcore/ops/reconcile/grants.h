/* Telling what describes the cluster from what describes one of its jobs.
 *
 * A Flux instance inside a job has that job's R for its own, times and all. So a grant is a job's
 * if the cluster has its nodes already, unless it is the one that the cluster came from, or would
 * outlast that one. The nodes of a configuration count only while nothing else has described any.
 */
#ifndef OPS_RECONCILE_GRANTS_H
#define OPS_RECONCILE_GRANTS_H

#include "ops/group/group.h"

/* Turns the snapshot's `grants` and `configured` into its nodes, its expiration and its records.
 * With `complete`, the input is meant to describe the cluster. It reads the state if need be. */
bool grants_settle(const struct command *command, struct snapshot *snapshot, bool complete,
                   struct error *error);

/* A job's outline is what every account of it agrees on: its end, its count of cores, its ranks. */
static inline uint64_t outline_of(int64_t end, int64_t cores)
{
    return hash_number(hash_number((uint64_t)end) + (uint64_t)cores);
}

static inline uint64_t outline_with_rank(uint64_t outline, uint32_t rank)
{
    return outline + hash_number(rank + UINT64_C(1));
}

uint64_t outline_of_record(const struct seen_record *record);

#endif
