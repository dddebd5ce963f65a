/* Gaps: when each node has room for one demand, kept from one search to the next.
 *
 * A node's room rises and falls with time, and is cut into layers. Each is a gap. This node has
 * three, and its room in a window is the height of those that span the whole window:
 *
 *     room 3        [----)
 *          2   [--------------)          [------ for ever
 *          1   [--------------)          [------
 *
 * That room is exact for amounts. On a node with units it may run high, since the same ones must be
 * free throughout. So gaps can only rule a start out: a placer has the last word.
 *
 * They are worked out for a block when a search first comes to it, and after that only for the
 * nodes that have changed. They are never stored.
 *
 *     gaps_tidy()       before a search, while no sweep is in use
 *     sweep_open()      for each thing that it needs
 *     sweep_first()     and the others, with times that never go back
 */
#ifndef INDEX_GAPS_H
#define INDEX_GAPS_H

#include "index/supply.h"

struct sweep;

/* Bounds the memory that gaps take. */
void gaps_tidy(struct index *index);

/* As supply_count() on PLANE_NOW, for a caller that asks again and again: it counts only the blocks
 * that have changed since. No sweep may be in use. */
int64_t gaps_supply(struct index *index, const struct supply_query *supply, int64_t enough);

/* Over the starts of a planned window, from its own up to `latest`. The supply's plane and time are
 * not read. The index must not change while the sweep is in use. */
struct sweep *sweep_open(struct index *index, const struct window *window, int64_t latest,
                         const struct supply_query *supply, int64_t enough, struct arena *arena);
/* For a window that is reserved on `own`, from just after `latest`: false only if the nodes would
 * not have room enough at any of those starts, even without that reservation. */
bool sweep_finds_earlier(struct index *index, const struct window *window, int64_t latest,
                         const struct supply_query *supply, int64_t enough, const uint64_t *own,
                         struct arena *arena);
/* The first start from `time` on at which the nodes have room enough, or TIME_NEVER. */
int64_t sweep_first(struct sweep *sweep, int64_t time);
/* The first start after `time` at which a node may gain room, or TIME_NEVER. */
int64_t sweep_next_rise(struct sweep *sweep, int64_t time);
/* A set with every node that has room at the start that it has come to, and perhaps others. */
const uint64_t *sweep_nodes(struct sweep *sweep);

/* How much room, of all that some nodes have at one time, lasts how long. */
struct lease {
    int64_t end;
    int64_t room; /* that lasts until then or longer */
};

struct leases {
    LIST_OF(struct lease); /* the longest first, and each end once */
};

/* Around the reservations, at `now`. The supply's plane and time are not read. */
struct leases sweep_leases(struct index *index, int64_t now, const struct supply_query *supply,
                           struct arena *arena);
/* The room that lasts until `end` or longer. */
int64_t leases_until(const struct leases *leases, int64_t end);

#endif
