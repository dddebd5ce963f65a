/* Devices for the claims of pods that have got room: binding's part as their scheduler.
 *
 * Placement only shows that devices are there. What is written on a claim must name them, and the
 * API server does not check that no other claim has them. So one inventory serves the whole run. It
 * has what the state and the input show as allocated, and what this run has chosen.
 */
#ifndef OPS_ADMIT_ALLOCATIONS_H
#define OPS_ADMIT_ALLOCATIONS_H

#include "match/devices/devices.h"
#include "ops/group/group.h"

/* Set the first three fields. */
struct allocator {
    struct index *index;
    struct arena *arena;
    const struct facts *input;
    struct inventory *inventory; /* made on first use */
};

/* Fills in `devices` for each seated member that has open claims, or for none of them. */
bool allocations_choose(struct allocator *allocator, const struct request *request,
                        const struct hold *const *seats, struct pod_answer *pods);

#endif
