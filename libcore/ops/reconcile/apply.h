/* Applying a snapshot to the state, in one transaction: what its steps share.
 *
 * The index is suspended throughout and derived afresh at the end. The work
 * may be run twice, so no step changes the snapshot, but for what each run
 * sets afresh.
 */
#ifndef OPS_RECONCILE_APPLY_H
#define OPS_RECONCILE_APPLY_H

#include "ops/reconcile/age.h"
#include "ops/reconcile/nodes.h"

/* The stored pods of one group that stay although the input does not show them as they are. */
struct kept_pods {
    struct pods pods;
    enum doubt doubt;
};

struct application {
    struct session *session;
    const struct coverage *coverage;
    struct arena *arena; /* of all below, and the observations; apply_snapshot() frees it */
    struct known_nodes nodes;
    struct ages ages;
    struct doubted doubted;
    struct map kept_pods;      /* by group id */
    bool has_unseen_namespace; /* the state has pods where the input seems not to have looked */
    bool held_back;            /* by `max_purge` */
    struct ids yielding;       /* groups that hold room for members which have lost their pods */
    struct ids unclaimed;      /* reservations that are due, with no sign of their work */
};

/* Set the first three fields. This changes nothing in the state. */
void apply_open(struct application *application);
/* The whole of it. */
bool apply_snapshot(struct application *application, struct error *error);

void apply_facts(struct application *application);
/* Whether the input is the latest and whole list of the namespace's pods. */
bool replaces_pods(const struct application *application, const char *namespace);

/* The facts that quotas are charged for: first the old ones go, and after pods_sift() the new come.
 */
void charges_drop_stale(struct application *application);
void charges_store(struct application *application, const struct seen_pods *pods);

/* Removes the stored pods that have gone, and gives those of the input that are still news. */
struct seen_pods pods_sift(struct application *application);
void pods_store(struct application *application, const struct seen_pods *pods,
                struct observation *const *of_pod);
void unbound_store(struct application *application, const struct seen_pods *pods,
                   struct observation *const *of_pod);

/* Adopts the records as running, or makes the groups of their names follow them. */
bool adopt_records(struct application *application, struct error *error);
/* The same for the records of jobs that have finished, which come before all else, and of those
 * that wait, which come last. */
void adopt_finished(struct application *application);
void adopt_waiting(struct application *application);

void apply_config(struct session *session, const struct snapshot *snapshot);
/* Once the records are adopted. */
void adopt_unlisted(struct application *application);

struct purge {
    uint64_t id;
    int64_t stale_since;
    struct release release;
};

struct purges {
    LIST_OF(struct purge);
};

/* Once the nodes, the facts and the pods are stored: adds attach limits to their amounts. */
void apply_attachments(struct application *application);
/* Once the groups are stored too: stands in for Kueue's Workloads, if the state has none. */
void apply_admissions(struct application *application);

void purge_stale(struct application *application, const struct purges *purges);
/* For one of `unclaimed`. It needs the index. */
void purge_if_unclaimed(struct session *session, uint64_t id, const struct moment *moment);

/* Makes a group follow what was seen of it, or adds it if it is adopted, and reports the change.
 * The purge has the id 0 unless the group is stale. */
struct purge follow_group(struct application *application, const struct observation *observation);

/* The rest are parts of follow_group(). */

/* Sets what of `evidence` tells how far the input can be believed of this group. */
void gaps_find(const struct application *application, const struct group *group,
               const struct observation *observation, struct evidence *evidence);

enum renewal {
    RENEWAL_NONE,
    RENEWAL_PART,
    RENEWAL_WHOLE, /* nothing of the earlier run is left */
};

/* Brings the workloads that the group remembers up to date, and tells how their incarnations
 * changed. It forgets none unless the input `has_all_pods` of the group. */
enum renewal remember_workloads(struct group *group, const struct observation *observation,
                                bool has_all_pods, struct arena *arena);
/* The deadline, its clock, and when the gang's `members` had all come up. */
void follow_time(const struct application *application, struct group *group,
                 const struct observation *observation, const struct evidence *evidence,
                 uint64_t members);
/* When the work that was seen began, at the latest the snapshot's time. */
int64_t follow_start(const struct observation *observation, int64_t time);

#endif
