/* Refusals in words. */
#ifndef MATCH_COMMON_EXPLAIN_H
#define MATCH_COMMON_EXPLAIN_H

#include "match/common/filter.h"

/* Counts the nodes that the bars rule out on a plane, and returns a new set of the rest. */
uint64_t *explain_bars(const struct scope *scope, enum plane plane, const char *role,
                       const struct bars *bars, struct reasons *reasons);
/* Counts what keeps `nodes` from meeting the demand, and leaves in the set those that meet it. */
void explain_shortages(const struct scope *scope, struct view *view, const char *role,
                       uint64_t *nodes, const struct demand *demand, struct reasons *reasons);

/* Adds to the reason with the same code, role and key, if there is one. No nodes are no reason. */
void explain_count(struct reasons *reasons, struct arena *arena, struct reason reason);

/* "`lead`; 3 nodes short of nvidia.com/gpu, 1 node drained" */
const char *explain_sentence(const char *lead, const struct reasons *reasons, struct arena *arena);

#endif
