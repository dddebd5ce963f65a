/* Who goes first in a line: the waiting children of running parents, and all that they wait for,
 * which may be behind a request that needs the room of that parent.
 *
 * Whatever a favoured group waits for is favoured too, unless it runs.
 */
#ifndef OPS_GROUP_FIRST_H
#define OPS_GROUP_FIRST_H

#include "ops/group/report.h"

/* For a parent that has just started. Returns whether it has waiting children. */
bool favour_children(struct session *session, uint64_t parent);
/* Passes a group's favour on, if it has any. */
void favour_dependencies(struct session *session, const struct group *group);
/* Whether a child of a running parent waits for this name, directly or through others. */
bool favour_is_owed(struct session *session, const char *name);
/* Ends the favour of a stored group that no such child waits for any more, and returns whether it
 * did. Asking this at each child's end would be quadratic, so it is asked at the group's turn. */
bool favour_lapses(struct session *session, const struct group *group);

#endif
