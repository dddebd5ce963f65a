/* Ending groups: the one path behind rm-cancel, purges and the simulator. */
#ifndef OPS_GROUP_END_H
#define OPS_GROUP_END_H

#include "ops/group/session.h"

struct release {
    /* A group that is purged, completed or failed has just ended, and its running children stay.
     * Any other is cancelled with all its descendants. */
    bool purged;
    const char *reason; /* of a purge */
    enum outcome outcome;
    bool force; /* forget its pods too */
};

/* Frees the holds and the name, writes history, sees to children and dependants, and reports an
 * event for each group that ends. `group` is as stored. Others may end with it, so read the next
 * group afresh. */
void end_group(struct session *session, const struct group *group, const struct release *release);

/* Forgets the group's pods of one workload, or of any if that is NULL. Gives how many. */
int64_t end_forget_pods(struct session *session, const struct workload_ref *workload,
                        uint64_t group);

/* Gives an outcome to a group that ended with none, and lets its dependants go on or end.
 * Reports `settled`; false if no such group waits for an outcome. */
bool end_settle(struct session *session, const char *name, enum outcome outcome);

#endif
