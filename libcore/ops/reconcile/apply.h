/* Applying a snapshot to the state, in one transaction: what its steps share.
 *
 * The index is suspended throughout and derived afresh at the end. The work
 * may be run twice, so no step changes the snapshot.
 */
#ifndef OPS_RECONCILE_APPLY_H
#define OPS_RECONCILE_APPLY_H

#include "ops/reconcile/coverage.h"
#include "ops/reconcile/nodes.h"

struct application {
    struct session *session;
    const struct coverage *coverage;
    struct arena *arena; /* of the nodes and the observations; apply_snapshot() frees it */
    struct known_nodes nodes;
    bool held_back;      /* by `max_purge` */
    struct ids returned; /* groups that may hold room again that they had given up */
};

/* The whole of it. The caller has opened the nodes. */
bool apply_snapshot(struct application *application, struct error *error);

void apply_facts(struct application *application);

/* Adopts the records as running, or makes the groups of their names follow them. */
bool adopt_records(struct application *application, struct error *error);

/* Makes a group follow what was seen of it, or adds it if it is adopted, and reports the change.
 * Returns it as it is now stored, in the session's scratch arena. */
const struct group *follow_group(struct application *application,
                                 const struct observation *observation, struct evidence *evidence);

/* These two are parts of follow_group(). The first brings the workloads that the group remembers up
 * to date, and tells how their incarnations changed. */
enum renewal {
    RENEWAL_NONE,
    RENEWAL_PART,
    RENEWAL_WHOLE, /* nothing of the earlier run is left */
};

enum renewal remember_workloads(struct group *group, const struct observation *observation,
                                struct arena *arena);
/* The deadline, its clock, and when the gang's `members` had all come up. */
void follow_time(const struct application *application, struct group *group,
                 const struct observation *observation, uint64_t members);
/* When the work that was seen began, at the latest the snapshot's time. */
int64_t follow_start(const struct observation *observation, int64_t time);

#endif
