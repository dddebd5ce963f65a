/* The order of the index's positions. */
#ifndef INDEX_ORDER_H
#define INDEX_ORDER_H

#include "index/cluster.h"

/* By position; `node` is NULL in the gap between the nodes and the domains. */
struct placed {
    const struct node *node;
    struct site site; /* but for `layout` */
};

/* Fills the sizes of `survey`, and returns `survey->end` positions. */
struct placed *index_order(const struct nodes *nodes, struct survey *survey, struct arena *arena);

#endif
