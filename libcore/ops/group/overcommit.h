/* Overcommitted room: nodes where more is held and used than there is. */
#ifndef OPS_GROUP_OVERCOMMIT_H
#define OPS_GROUP_OVERCOMMIT_H

#include "ops/group/session.h"

/* An `overcommitted` event for each such node. */
void overcommit_report(struct session *session, struct arena *arena);

/* Makes a running group give up the overcommitted holds that no pod fills; with `once_bound`, only
 * those of members that have had a pod, and no more than it must. The group may be gone. */
void overcommit_yield(struct session *session, uint64_t id, bool once_bound);

#endif
