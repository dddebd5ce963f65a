/* The snapshot table: what an observation means for a group. All of it is pure. */
#ifndef OPS_RECONCILE_EVIDENCE_H
#define OPS_RECONCILE_EVIDENCE_H

#include "ops/reconcile/doubt.h"
#include "ops/reconcile/observation.h"

#define PURGED_FINISHED "finished"
#define PURGED_NEVER_STARTED "never-started"

/* What counts of an observation. Work that finished before the group was made is an earlier run's.
 */
struct evidence {
    bool listed; /* by --live, or by a record */
    uint32_t live_pods;
    uint32_t unbound_pods;
    uint32_t finished_pods;
    uint32_t active; /* these three count workload objects */
    uint32_t suspended;
    uint32_t finished;
    uint64_t wanted; /* pods that the active ones run at once */
    bool may_want_more;
    enum outcome outcome;

    /* What the input may have left out. */
    struct pods kept_pods; /* stored ones that stay in doubt */
    enum doubt pods_doubt;
    enum doubt objects_doubt;
    bool wanted_is_known; /* each workload of the group is shown, or is proven gone */
};

/* `since` is when the group was made. */
struct evidence evidence_of(const struct observation *observation, int64_t since,
                            bool seen_running);
bool evidence_counts_pod(const struct seen_pod *seen, int64_t since);
bool evidence_shows_workload(const struct evidence *evidence);

/* When the allocation was made or, without one, the request. */
int64_t group_made(const struct group *group);

struct moment {
    int64_t time; /* the snapshot's */
    int64_t grace;
    uint64_t first_later_id; /* this group and those above it were made after the snapshot */
};

/* Whether the group was made, or got a Binding, too late for the snapshot to show it. */
bool moment_precedes(const struct moment *moment, const struct group *group);

/* Whether the grace period, and the group's allowance for start-up, have passed since then. */
bool moment_is_past_grace(const struct moment *moment, const struct group *group, int64_t since);

/* finished, gone, suspended or never-started; NULL to keep the group. */
const char *evidence_purge_reason(const struct group *group, const struct evidence *evidence,
                                  const struct moment *moment);

/* Why a group must be kept whatever that reason. */
enum doubt evidence_doubt(const struct group *group, const struct evidence *evidence);
/* Whether it is a window of --reserve that has come, with no sign of the work that it is for. */
bool evidence_is_unclaimed(const struct group *group, const struct evidence *evidence,
                           const struct moment *moment);
/* Whether its workload lives and runs nothing, as a CronJob between two runs. */
bool evidence_is_idle(const struct evidence *evidence);

/* The times by which a snapshot is put in order with the last one applied. */
struct precedence {
    int64_t time;
    bool time_given; /* by --as-of or --now */
    int64_t clock;   /* now, with the input read */
    int64_t last;    /* TIME_NONE if there is none */
    bool overtaken;  /* that one was applied while this one was read */
};

bool precedence_is_outdated(const struct precedence *precedence);

#endif
