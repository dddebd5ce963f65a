/* Sets of nodes, with one bit for each position. The first three functions return a new set. */
#ifndef INDEX_FILTER_H
#define INDEX_FILTER_H

#include "index/cluster.h"

uint64_t *filter_nodes(struct index *index, const struct filter *filter, struct arena *arena);
uint64_t *filter_every_node(const struct index *index, struct arena *arena);
uint64_t *filter_no_node(const struct index *index, struct arena *arena);
/* Turns `nodes` into the set of all other nodes, and returns it. */
uint64_t *filter_invert(const struct index *index, uint64_t *nodes);
void positions_add(struct positions positions, uint64_t *nodes);
/* The stable id of the node of that name, or 0. */
uint32_t filter_node_id(struct index *index, const char *name);

#endif
