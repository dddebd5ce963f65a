/* Devices for the members of a gang, allocated as kube-scheduler does: one pod at a time, and for
 * each the first choice that meets all of its claims.
 *
 *   wish_doubt()                  once for each role: what cannot be told
 *   inventory_open(), inventory_wish()    for each view, and each role
 *   inventory_room()                  how many more members a node has devices for
 *   inventory_take(), inventory_undo()    a stack of moves
 *
 *   inventory    which devices are free in one window. It learns of a node when first asked about
 * it. wish     the claims of one member, ready to be allocated. wide     of a device: more than one
 * node may reach it.
 *
 * A pod that runs has the devices that the cluster gave its claims. A held member has none yet, and
 * the scheduler will choose them, so a hold names none: the inventory allocates for it afresh,
 * before anything else. Take a node with gpu-0 and gpu-1, and two members held there. If the first
 * pod then gets gpu-1, the other member has gpu-0, and a newcomer has none.
 */
#ifndef MATCH_DEVICES_DEVICES_H
#define MATCH_DEVICES_DEVICES_H

#include "index/index.h"

struct inventory;
struct wish;

/* Whether the pod's claim stands for the resource, which no node offers. */
bool wish_replaces(const struct traits *traits, const char *resource);
/* `nodes` are those where a pod of these traits may go. */
void wish_doubt(struct index *index, const struct traits *traits, const uint64_t *nodes,
                struct strings *unchecked, struct arena *arena);

/* The inventory lives in the arena, and is stale once the index changes. */
struct inventory *inventory_open(struct index *index, const struct window *window,
                                 struct arena *arena);
/* For all roles before the first move. */
const struct wish *inventory_wish(struct inventory *inventory, const struct traits *traits);

int64_t inventory_room(struct inventory *inventory, const struct wish *wish, uint32_t position,
                       int64_t most);
/* Takes devices for as many of `count` members as have room. */
void inventory_take(struct inventory *inventory, const struct wish *wish, uint32_t position,
                    int64_t count);
void inventory_undo(struct inventory *inventory);

/* An inventory for allocating in earnest. It overlooks held members, and so stays good while only
 * groups change. Its claims are those among the facts, and then those of the index. */
struct inventory *inventory_of_allocations(struct index *index, const struct facts *newer,
                                           struct arena *arena);
/* A move for one member, if it has room. The choices borrow from the wish's claims. */
bool inventory_choose(struct inventory *inventory, const struct wish *wish, uint32_t position,
                      struct device_choices *choices);

/* The request that the last inventory_room() to fall short could not meet. */
const char *inventory_lack(const struct inventory *inventory);
/* Whether an allocation ran out of steps, so that a room may have been too small. */
bool inventory_gave_up(const struct inventory *inventory);
/* A hash of what the moves have taken that other nodes could have had. */
uint64_t inventory_mark(const struct inventory *inventory);

bool wish_is_empty(const struct wish *wish);
/* Whether members on different nodes may want the same devices. */
bool wish_is_wide(const struct wish *wish);

/* A claim that is yet to be allocated, and that will keep all of its pods on one node. */
struct common_claim {
    uint64_t key;
    const char *request; /* its first */
};

struct common_claims {
    LIST_OF(struct common_claim);
};

struct common_claims wish_common_claims(const struct wish *wish, struct arena *arena);

/* An error while allocating, such as a selector's, makes kube-scheduler give the pod up on every
 * node. The first function gives the nodes where there may be one, or NULL for none. The second
 * gives the error that the last inventory_room() met, or NULL. */
const uint64_t *wish_suspects(struct inventory *inventory, const struct wish *wish);
const char *inventory_fault(const struct inventory *inventory);

/* So many members with one wish. */
struct wish_count {
    const struct wish *wish;
    int64_t members;
};

struct wish_counts {
    LIST_OF(struct wish_count);
};

/* False only if the set of nodes has too few free devices for them all. */
bool inventory_suffices(struct inventory *inventory, const struct wish_counts *wanted,
                        const uint64_t *nodes);

#endif
