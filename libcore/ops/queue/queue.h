/* The queues: who starts next, and what each policy owes to those that wait.
 *
 *     dispatch()                       one pass over the reserved and the pending groups
 *
 * and as a new request meets them:
 *
 *     dispatch_make_reservations()     first, so that it takes no room that is owed
 *     queue_holds_back(), queue_too_deep(), queue_owes_reservation(), queue_parks()
 */
#ifndef OPS_QUEUE_QUEUE_H
#define OPS_QUEUE_QUEUE_H

#include "ops/queue/mirror.h"
#include "ops/queue/sieve.h"

/* Reports an answer for each group that changed. */
void dispatch(struct session *session);

/* The reservations that can never get a start; see stalled.c. */
struct stalled {
    struct arena arena;
    bool
        is_allowed; /* set it only for a series that is undone, as they are left with fewer holds */
    struct {
        LIST_OF(struct stalled_group);
    } groups; /* in order of rank */
    struct map ids;
    uint64_t *closed;  /* all their nodes */
    uint32_t in_place; /* the others count as lifted */
    uint32_t next;     /* to have its turn */
    bool misleads;     /* a waiter may have been tried with other ones in place than those ahead */
};

/* What dispatches have found out about the waiters. It starts zeroed. */
struct plan_memory {
    struct arena arena;
    struct map starts; /* by group */
    uint64_t gains;    /* the session's, at the last dispatch */
    uint64_t upsets;   /* how often something may have been put in the way of a reservation */
    uint32_t calm;     /* dispatches since that changed */
    struct mirror mirror;
    struct sieve sieve;
    struct stalled stalled;
};

void plan_memory_free(struct plan_memory *memory);

/* One of a series, between which time passes and groups end, and nothing else happens. With no
 * `memory` it takes no shortcut, and comes to the same. */
void dispatch_again(struct session *session, struct plan_memory *memory);

/* Whether the state has no limit on users, fair share, window, dependency, family or workload. */
bool queue_heeds_room_alone(struct session *session);
/* True only if holds with no end leave a waiting group too little for any such series to start it.
 * The nodes in `closed`, which may be NULL, count as held. */
bool queue_lacks_room_for_good(struct session *session, uint64_t id, const uint64_t *closed);

struct end_times {
    LIST_OF(int64_t);
};

/* Right after a dispatch: finds what such a series would, up to the start of `asker` or to more
 * than `ends_most` ends, and changes nothing. `ends` are those of the running groups. It sets the
 * result's start and adds to its `ahead`. False if counts alone cannot tell. */
bool queue_play_by_count(struct session *session, const struct rank *asker,
                         const struct end_times *ends, uint32_t ends_most,
                         struct forecast_known *result);

/* Makes the reservations that the queue policies owe, starting and reporting nothing. */
void dispatch_make_reservations(struct session *session);
/* Starts one reserved group if its resources are free now, reporting nothing. */
void dispatch_retry(struct session *session, uint64_t id);

bool ops_dispatch(const struct command *command, struct error *error);

enum queue_policy queue_policy_of(const struct config *config, uint64_t line);
uint32_t queue_depth(const struct config *config);

/* The line that a group would wait in if it were queued. */
uint64_t queue_line(const struct config *config, const struct group *group);

/* Under fcfs: whether a request that waits only for room is ahead of this one. */
bool queue_holds_back(struct session *session, const struct group *group, struct refusal *refusal);
/* Tells that the last change added a pending group that can head no line for now. */
void queue_joined_harmlessly(struct session *session);
/* Under backfill: whether it would stand too far back for a dispatch to look at it. */
bool queue_too_deep(struct session *session, const struct group *group, struct refusal *refusal);
/* Whether the policy gives the next request of this line that cannot start a reservation. */
bool queue_owes_reservation(struct session *session, uint64_t line);

/* Before a start is tried: sets `lacks_room` if a sum shows that it would delay a head. */
void backfill_screen(struct attempt *attempt);

struct moved_heads {
    LIST_OF(const struct group *); /* as they were */
};

/* After a start has failed: moves heads under easy to other nodes, each at the start that it has,
 * if that lets the attempt start. If any has moved, the attempt's holds are free. */
struct moved_heads backfill_make_room(struct attempt *attempt);
/* Whether the waiter is such a head, and a count shows that it can be no earlier. */
bool backfill_head_stays(struct session *session, const struct waiter *waiter, bool *within_limits);

/* Whether a new pending group, which fits the idle cluster, has to wait for nodes to come back. */
bool queue_parks(struct session *session, const struct group *group);
/* Parks the waiters that have lost their nodes, and puts back those that have them again. Each pass
 * begins with it. A command that changes nodes calls it too, so that no later check has to. */
void queue_review_parking(struct session *session);

#endif
