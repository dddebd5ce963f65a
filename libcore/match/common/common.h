/* What the two placers, gang and nest, share. A placer is given a scope, and calls in turn:
 *
 *   filter_eligible()   once for each role: where it may go, and the bars on the other nodes
 *   walk_next()         the nodes with room, in the order of the match policy
 *   explain_*()         after a failure: reasons from the bars and shortages, and their sentence
 */
#ifndef MATCH_COMMON_COMMON_H
#define MATCH_COMMON_COMMON_H

#include "match/common/crowds.h"
#include "match/common/misses.h"

/* Nodes in some order: each number has a key in its high half and a position in its low half. */
struct node_ranks {
    LIST_OF(uint64_t);
};

/* Lowest first. */
void ranks_sort(struct node_ranks *ranks);

/* The sites of a range that meet a demand. The range has nodes alone or domains alone. */
struct site_walk {
    struct view *view;
    struct arena *arena;
    enum match_policy policy;
    const uint64_t *sites; /* by position; NULL for all in the range */
    const struct demand *demand;
    uint32_t nodes; /* in the cluster */
    uint32_t first; /* the positions [first, end) are still to be read */
    uint32_t end;

    /* The rest starts as zero. */
    uint32_t picks; /* how many nodes came from view_pick() */
    uint32_t last;  /* the latest of those */
    uint32_t block;
    uint64_t ready; /* sites of `block` that meet the demand */
    uint64_t *rest; /* for pack and spread: the nodes still to give, as a set and later sorted */
    struct node_ranks sorted;
    uint32_t next; /* in `sorted` */
};

/* NO_POSITION at the end. */
uint32_t walk_next(struct site_walk *walk);

#define WALK_EACH(position, walk)                                                                  \
    for (uint32_t position; ((position) = walk_next(walk)) != NO_POSITION;)

/* Counts the nodes that the bars rule out on a plane, and returns a new set of the rest. */
uint64_t *explain_bars(const struct scope *scope, enum plane plane, const char *role,
                       const struct bars *bars, struct reasons *reasons);
/* Counts those of `nodes` that lack an amount even when idle, and takes them out; unless all do, or
 * the view is the idle one. */
void explain_too_small(const struct scope *scope, struct view *view, const char *role,
                       uint64_t *nodes, const struct demand *demand, struct reasons *reasons);
/* Counts what keeps `nodes` from meeting the demand, and leaves in the set those that meet it. */
void explain_shortages(const struct scope *scope, struct view *view, const char *role,
                       uint64_t *nodes, const struct demand *demand, struct reasons *reasons,
                       struct nearest *nearest);

/* Adds to the reason with the same code, role and key, if there is one. No nodes are no reason. */
void explain_count(const struct scope *scope, struct reasons *reasons, enum reason_code code,
                   const char *role, const char *key, uint32_t nodes);

/* "`lead`; 3 nodes short of nvidia.com/gpu, 1 node drained; nearest is g1, with ..." */
const char *explain_sentence(const char *lead, const struct reasons *reasons,
                             const struct nearest *nearest, struct arena *arena);

#endif
