/* Volumes for open claims: a spare one that the pod's node can reach, or else one to be made there.
 *
 * No spare volume is chosen twice, and a pod whose claim was served for an earlier gang goes where
 * that volume will be. Choices are tried on a stock of their own, which is then added to the run's.
 */
#ifndef OPS_ADMIT_VOLUMES_H
#define OPS_ADMIT_VOLUMES_H

#include "ops/group/group.h"

/* A zeroed one but for `index` and `arena` is empty. */
struct volume_stock {
    struct index *index;
    struct arena *arena;
    struct volume_stock *run; /* of one that is being tried, the run's; else NULL */
    struct volume_choices choices;
    struct map taken;  /* spare volumes, by address */
    struct map served; /* for each claim, the filter of the nodes that its volume will reach */
    struct map reach;  /* of the run's: the set of nodes for each filter, by address */
};

struct volume_stock volumes_try(struct volume_stock *run, struct arena *arena);
void volumes_commit(const struct volume_stock *tried);

/* Chooses for all of the member's open claims, or for none. */
bool volumes_choose(struct volume_stock *tried, const struct member *member, uint32_t position);
/* The nodes on which each of the member's open claims, taken alone, could be served. */
uint64_t *volumes_nodes(struct volume_stock *tried, const struct member *member);

#endif
