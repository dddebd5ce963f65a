/* How near each node comes to taking one member: all that rules it out, with the amounts. */
#ifndef MATCH_COMMON_MISSES_H
#define MATCH_COMMON_MISSES_H

#include "match/common/filter.h"

struct miss_cause {
    enum reason_code code;
    const char *key;
    int64_t want; /* of a resource; else 0 */
    int64_t free;
};

/* One role on one node. With no causes, a member fits there. */
struct miss {
    const char *node;
    const char *role;
    LIST_OF(struct miss_cause);
    uint32_t position;
    uint32_t lasting; /* the causes that no waiting ends */
    double lack;      /* the shares of its amounts that are not free, added up */
};

struct misses {
    LIST_OF(struct miss);
};

/* Appends a miss for each node of the cluster. */
void misses_add(const struct scope *scope, struct view *view, const char *role,
                const struct bars *bars, const struct demand *demand, struct misses *misses);
void misses_sort(struct misses *misses);

/* The node that is least short, by the resource of which it has the smallest share. A zeroed one
 * is none. */
struct nearest {
    const char *words; /* "g1, with 6 of 8 nvidia.com/gpu" */
    double share;
};

/* Tries a node that has `free` of each part of the demand. */
void nearest_try(const struct scope *scope, const struct demand *demand, uint32_t position,
                 const int64_t *free, struct nearest *nearest);
/* Tries those of `nodes`, none of which meets the demand. It reads few blocks. */
void nearest_among(const struct scope *scope, struct view *view, const struct demand *demand,
                   const uint64_t *nodes, struct nearest *nearest);

#endif
