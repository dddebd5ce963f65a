/* The census over time: where a breed's pods are during a window.
 *
 * The census has the members of reserved groups too, apart from what runs, and knows which group
 * has how many of a breed on a node. That node's timeline tells when the group comes and goes.
 */
#ifndef INDEX_HEADCOUNT_H
#define INDEX_HEADCOUNT_H

#include "index/census.h"
#include "index/timeline.h"

/* census_count() for pods that come and go with a group. Of `span`, only `group` and `reserved` are
 * read. Members that no timeline will show need no group. */
void headcount_add(struct index *index, const struct traits *traits, uint32_t position,
                   int64_t count, const struct span *span);

/* Some of a breed's pods on one node. */
struct headcount {
    uint32_t position;
    int64_t there; /* when the window starts */
    int64_t later; /* reserved to come during it */
};

struct headcounts {
    LIST_OF(struct headcount);
};

/* A node may be listed twice. On the other planes than PLANE_NOW, all that runs is `there`. */
struct headcounts headcounts_of(const struct census_query *query, uint64_t breed,
                                const struct window *window);
/* The same for one node. */
struct headcount headcount_on(const struct census_query *query, uint64_t breed, uint32_t position,
                              const struct window *window);

#endif
