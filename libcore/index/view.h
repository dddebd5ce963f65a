/* A view: what is free on each site over one window of time.
 *
 * It is lazy. A block whose summary rules it out is never read, and a node's
 * timeline is read only if a reservation or an end falls in the window. A view
 * is stale once the index changes.
 */
#ifndef INDEX_VIEW_H
#define INDEX_VIEW_H

#include "index/cluster.h"

/* What a search has found out about one demand in one window. It spares a view the timelines of the
 * nodes that it has looked at and found no room on. */
struct room_hint {
    const struct demand *demand;
    const uint64_t *looked_at;
    const uint64_t *with_room;
};

struct window {
    enum plane plane; /* the rest matters on PLANE_NOW alone */
    int64_t now;
    /* A plan takes ends as kept, and an overrun as ending now. Otherwise `start` is `now`, and
     * what is held is held. */
    bool planned;
    int64_t start;
    int64_t duration; /* 0 for no limit */
    bool ignore_reservations;
    bool ignore_windows;              /* those for which nodes are set aside */
    const char *inside;               /* the one of those that it may use, or NULL */
    const struct strings *overlooked; /* others of those, which an estimate ignores; or NULL */
    /* Whose window it is, or 0 for a newcomer's. A group is no peer to itself, and of two that are
     * reserved for one start, the older comes first. */
    uint64_t group;
    bool kept; /* it is that group's reservation, for which those that come after have allowed */
    const struct room_hint *hints;
    uint32_t hint_count;
};

struct demand_part {
    uint32_t column;
    int64_t value; /* above 0 */
};

/* What one node must have free. */
struct demand {
    LIST_OF(struct demand_part);
    bool vacant; /* and no group or pod may be there, permanent pods aside */
};

void demand_put(struct demand *demand, uint32_t column, int64_t value, struct arena *arena);

struct view;

struct view *view_open(struct index *index, const struct window *window, struct arena *arena);
const struct window *view_window(const struct view *view);

/* Those of `sites`, a block's word of a set, that meet the demand and that no group has to itself.
 * This is the hot loop: prefer it to asking node by node. */
uint64_t view_fits(struct view *view, uint32_t block, uint64_t sites, const struct demand *demand);
/* Those of `sites` with less than `part` free. An exclusive hold does not count as a shortage. */
uint64_t view_short(struct view *view, uint32_t block, uint64_t sites, struct demand_part part);
/* Those of `sites` that a group has to itself, and those that are not vacant. */
uint64_t view_sealed(struct view *view, uint32_t block, uint64_t sites);
uint64_t view_occupied(struct view *view, uint32_t block, uint64_t sites);
/* Those of `sites` where a reservation falls in the window. */
uint64_t view_reserved(struct view *view, uint32_t block, uint64_t sites);

/* Those of `sites` that are set aside during the window. They are sealed and occupied too. */
uint64_t view_closed(const struct view *view, uint32_t block, uint64_t sites);

/* The node of the set `nodes` that meets the demand and that the policy tries first, or
 * NO_POSITION. pack takes the highest load and spread the lowest; at equal loads, the lowest
 * position.
 */
uint32_t view_pick(struct view *view, const uint64_t *nodes, const struct demand *demand,
                   enum match_policy policy);

static inline bool policy_goes_by_load(enum match_policy policy)
{
    return policy == POLICY_PACK || policy == POLICY_SPREAD;
}

/* Lower for the node that such a policy takes first. The low half is the position. */
static inline uint64_t load_rank(enum match_policy policy, uint32_t load, uint32_t position)
{
    return (uint64_t)(policy == POLICY_PACK ? ~load : load) << 32 | position;
}

/* Below zero on an overcommitted node. Beside a layout, the sum over the units not taken. */
int64_t view_free(struct view *view, uint32_t position, uint32_t column);
/* How many times the demand's amounts fit on a site that meets it, at most `most`. */
int64_t view_room(struct view *view, uint32_t position, const struct demand *demand, int64_t most);
/* The taken bits of a site's layout, valid until another view is opened. */
const uint64_t *view_taken(struct view *view, uint32_t position);
/* The mean share in use of the node's cpu, memory and GPUs, then its count of members, as one
 * number; as it would be with `members` more of `demand`, which may be NULL for none. */
uint32_t view_load(struct view *view, uint32_t position, const struct demand *demand,
                   int64_t members);

#endif
