/* Who goes first in a line: the waiting children of running parents, and all that they wait for,
 * which may be behind a request that needs the room of that parent.
 *
 * Whatever such a group waits for goes first too, unless it runs.
 */
#ifndef OPS_GROUP_FIRST_H
#define OPS_GROUP_FIRST_H

#include "ops/group/session.h"

/* For a parent that has just started. Returns whether it has waiting children. */
bool first_for_children(struct session *session, uint64_t parent);
/* For a group that goes first, lets all that it waits for go first too. */
void first_for_dependencies(struct session *session, const struct group *group);
/* Whether a child of a running parent waits for this name, directly or through others. */
bool first_is_owed(struct session *session, const char *name);
/* Sends a stored group back to its rank if no such child waits for it any more, and returns whether
 * it did. Asking this at each child's end would be quadratic, so it is asked at the group's turn.
 */
bool first_lapses(struct session *session, const struct group *group);

#endif
