/* Counting pods and holds into the index, and out again.
 *
 * `sign` is 1 to add and -1 to take out exactly what was added. Whatever lies
 * on a node that is gone is passed over. For a trial, wrap these calls in
 * chunks_mark() and chunks_rollback(). A change makes open views stale.
 */
#ifndef INDEX_USAGE_H
#define INDEX_USAGE_H

#include "index/cluster.h"

/* A permanent pod counts in every plane, and leaves its node vacant. A service's counts in
 * PLANE_LASTING too. */
void usage_count_pod(struct index *index, const struct pod *pod, int sign);
/* What is in use on the node beside its pods and holds. */
void usage_count_node(struct index *index, const struct node *node);

/* By its status: a running group in the planes, the census and the timelines; a reserved one in
 * the last two; a pending one nowhere. */
void usage_count_group(struct index *index, const struct group *group, int sign);

/* Members of `holds` as occupants of PLANE_NOW, apart from what they use. Without them, a node that
 * a gang has to itself is vacant to its further members. */
void usage_count_occupants(struct index *index, const struct holds *holds, int sign);

/* The pods, permanent ones aside, and the held members that are on a node now. */
uint32_t index_occupants(struct index *index, uint32_t position);

/* In one plane alone, bound or not, and in neither the census nor the timelines. */
void usage_count_holds(struct index *index, enum plane plane, const struct holds *holds, int sign);

#endif
