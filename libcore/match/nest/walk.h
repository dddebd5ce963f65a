/* The sites of a range that meet a demand, in the order in which a policy tries them. */
#ifndef MATCH_NEST_WALK_H
#define MATCH_NEST_WALK_H

#include "match/common/scope.h"

struct site_walk {
    const struct scope *scope;
    struct view *view;
    const uint64_t *sites; /* by position; NULL for all in the range */
    const struct demand *demand;
    uint32_t first; /* the positions [first, end) are still to be read */
    uint32_t end;

    /* The rest starts as zero. */
    uint32_t given;  /* how many it has yielded */
    uint32_t picked; /* the first of them */
    uint32_t block;
    uint64_t ready; /* sites of `block` that meet the demand */
    struct {
        LIST_OF(uint64_t);
    } by_load; /* for pack and spread: the rest, the next one last */
};

/* NO_POSITION at the end. The range holds nodes alone or domains alone. */
uint32_t walk_next(struct site_walk *walk);

#endif
