/* Devices in the index: the slices by node, the cluster's claims by name, and who has claims where.
 *
 * No chunk says which devices are free. That follows from the pods and the members on a node, which
 * the census has already, so whatever lifts a pod or ends a group frees its devices too.
 */
#ifndef INDEX_DEVICES_H
#define INDEX_DEVICES_H

#include "index/headcount.h"

/* In place of a position. A pool is wide unless all of its slices name the same node. */
#define DEVICES_WIDE (NO_POSITION - 1)
/* One device of each sort, with the attributes that tell single devices apart made unknown. What a
 * selector answers for a sample, it answers for every device of that sort. */
#define DEVICES_SAMPLES (NO_POSITION - 2)

/* For a new index, before any pod or group is counted. */
void devices_index(struct index *index, const struct facts *slices, const struct facts *claims);
/* For the census. */
void devices_count(struct index *index, const struct traits *traits, uint32_t position,
                   int64_t count);

uint64_t devices_pool_key(const char *driver, const char *pool);
uint64_t devices_claim_key(const char *namespace, const char *name);

/* The latest generation of each pool, in the order in which kube-scheduler tries them. */
struct device_slices devices_slices(struct index *index, uint32_t position, struct arena *arena);
/* The position whose slices have the pool. */
uint32_t devices_home(struct index *index, uint64_t pool);
/* NULL if the cluster is not known to have it. */
const struct claim_record *devices_claim(struct index *index, uint64_t claim, struct arena *arena);

/* What each of these lists is its entries' items. */
/* The keys of the pinned claims that have devices there. */
struct tally_entries devices_pinned(struct index *index, uint32_t position, struct arena *arena);
/* The breeds with claims on a node, running or reserved. */
struct tally_entries devices_breeds(struct index *index, uint32_t position, struct arena *arena);
/* The positions that have such breeds or pinned claims. */
struct tally_entries devices_busy_nodes(struct index *index, struct arena *arena);
/* The positions where a claim is named. */
struct tally_entries devices_claim_nodes(struct index *index, uint64_t claim, struct arena *arena);
/* The positions where a pod has a claim of which there is no record. */
struct tally_entries devices_unknown_nodes(struct index *index, struct arena *arena);

#endif
