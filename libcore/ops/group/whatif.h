/* A what-if: changes to the ledger and its index that can be taken back.
 *
 *     struct whatif whatif = whatif_begin(session);
 *     whatif_lift_pods(&whatif, workload);       any of the changes below, in any number
 *     ... ask the engine, or admit requests ...
 *     whatif_undo(&whatif);                      or whatif_end(&whatif, keep)
 *
 * What-ifs nest, and end innermost first. All that the session writes meanwhile is part of the
 * what-if, through life.h too. Every change, and the end, makes open views stale.
 */
#ifndef OPS_GROUP_WHATIF_H
#define OPS_GROUP_WHATIF_H

#include "ops/group/members.h"
#include "ops/group/session.h"

struct whatif {
    struct session *session;
    /* As they were at the beginning. */
    struct ledger_mark mark;
    struct reservations_known reservations;
    const uint64_t *without;
    bool plans_hold;
    const struct claimants *standing;
};

struct whatif whatif_begin(struct session *session);
void whatif_end(struct whatif *whatif, bool keep);
void whatif_undo(struct whatif *whatif);

/* These change records, and may be kept. */

/* Takes a stored group out, with no history and no word to its family. Its pods stay. */
void whatif_lift_group(struct whatif *whatif, const struct group *group);
/* Gives how many of the workload's pods were not on their way out already; -1 if it has none. */
int64_t whatif_lift_pods(struct whatif *whatif, const struct workload_ref *workload);
/* Takes one stored pod out, or stores one. */
void whatif_lift_pod(struct whatif *whatif, const struct pod *pod);
void whatif_put_pod(struct whatif *whatif, const struct pod *pod);
/* Frees the quota of its unbound pods, and what Kueue has reserved for it. Lifting its pods does
 * that too. */
void whatif_lift_charges(struct whatif *whatif, const struct workload_ref *workload);
/* Gives each node an id, and builds the index again, which costs as much as a snapshot does.
 * Positions change, so it comes before whatif_remove_nodes() and before any matcher is prepared. */
void whatif_add_nodes(struct whatif *whatif, struct nodes *nodes);

/* These change only what the engine sees, which is cheaper, and must be undone. */

/* Nothing more is placed on the set of nodes, in any plane. What is on them stays. */
void whatif_remove_nodes(struct whatif *whatif, const uint64_t *nodes);
/* Frees what a stored group holds or has reserved, its quota too. */
void whatif_free_room(struct whatif *whatif, const struct group *group);
/* Frees the room alone of some of its holds, which `part` has. They must have no end. */
void whatif_free_holds(struct whatif *whatif, const struct group *part);
/* Takes the room and the quota of a group that is not stored. */
void whatif_take_room(struct whatif *whatif, const struct group *group);
/* Takes the room alone of a pod, or frees it. */
void whatif_take_pod(struct whatif *whatif, const struct pod *pod);
void whatif_free_pod(struct whatif *whatif, const struct pod *pod);
/* In one plane alone: takes the holds if `sign` is 1, and frees them if it is -1. */
void whatif_count_holds(struct whatif *whatif, enum plane plane, const struct holds *holds,
                        int sign);
/* The members still use what they do, but no longer keep a node from being vacant. */
void whatif_overlook(struct whatif *whatif, const struct holds *members);

#endif
