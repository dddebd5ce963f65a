/* Supply: what a set of nodes has in all, counted a block at a time and with nothing placed.
 *
 * Reservations are left out, so it is an upper bound on what a view shows, and it only grows with
 * time. That lets a wide request be turned away for less than one placement.
 */
#ifndef INDEX_SUPPLY_H
#define INDEX_SUPPLY_H

#include "index/view.h"

struct supply_query {
    enum plane plane;
    /* On PLANE_NOW, the holds that end by then are taken as gone. TIME_NONE keeps them all. */
    int64_t time;
    const uint64_t *nodes;
    const struct demand *demand;
    int64_t per_node; /* the most that one node counts for */
};

/* How many times the demand fits. The count may stop once it has reached `enough`. */
int64_t supply_count(struct index *index, const struct supply_query *supply, int64_t enough);

#endif
