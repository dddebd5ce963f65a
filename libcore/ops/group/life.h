/* A group's life. Every write of a group goes through here, so that what follows from a change is
 * decided once.
 *
 *     life_begin() ---> pending <---> reserved          life_reserve(), life_unreserve()
 *          |               |             |
 *          |               v             v              life_start()
 *          +-------------> a l l o c a t e d            life_hold_again()
 *                                 |
 *                                 v                     end_group(), from any of the three
 *                              history
 *
 * When a group starts, it stops going first and its waiting children begin to. When a change may
 * leave a reservation owed, the queue forgets what it knew. `group` and `old` are always the group
 * as it is stored, and what is returned lives in the session's scratch arena.
 */
#ifndef OPS_GROUP_LIFE_H
#define OPS_GROUP_LIFE_H

#include "ops/group/session.h"

/* Gives a group that is not written yet a status, a start (or TIME_NONE) and holds. */
void life_enter(struct group *draft, enum group_status status, int64_t start, struct holds holds);

/* Adds a group, and gives it an id if it has none. It waits for the groups named in `awaited`, and
 * takes over the family of `replaced`, which is out of the ledger already. Both may be NULL. */
void life_begin(struct session *session, struct group *group, const struct strings *awaited,
                const struct group *replaced);
/* Adds a group of a dump as it is: its family and its dependencies come with the dump. */
void life_restore(struct ledger *ledger, const struct group *group);

/* Writes any change. Returns whether the group has started and has waiting children. */
bool life_change(struct session *session, const struct group *old, const struct group *next);

/* Sets `has_children` if the group has waiting children, which now go first. */
const struct group *life_start(struct session *session, const struct group *group,
                               struct holds holds, bool *has_children);
/* `start` is TIME_NONE if it is not known. */
void life_reserve(struct session *session, const struct group *group, int64_t start,
                  struct holds holds);
const struct group *life_unreserve(struct session *session, const struct group *group);
void life_hold_again(struct session *session, const struct group *group, struct holds holds);
/* With its last dependency met, a pending group joins its line. */
void life_meet_dependency(struct session *session, const struct dependency *dependency);

/* Takes a group out of the ledger, and sees to nothing else. For end.c and whatif.c. */
void life_remove(struct session *session, const struct group *group);

bool life_same_holds(const struct holds *a, const struct holds *b);

#endif
