/* One group against the cluster as it stands: may it start now, and if not, when.
 *
 * Submitting and dispatching both ask here, so they cannot disagree. Nothing
 * here writes to the ledger, and a group's own reservation must be out of the
 * index first. Everything lives in the session's scratch arena.
 */
#ifndef OPS_POLICY_ATTEMPT_H
#define OPS_POLICY_ATTEMPT_H

#include "match/match.h"
#include "ops/group/group.h"

/* The last six come with a `refusal`. */
enum verdict {
    VERDICT_STARTS,
    VERDICT_NO_ROOM,
    VERDICT_UNDECIDED,      /* the bounded search ran out of steps */
    VERDICT_RESERVED_AHEAD, /* it would take what a reserved group needs, other than room */
    VERDICT_OVER_LIMIT,     /* until another group of its user ends */
    VERDICT_OVER_QUOTA,     /* until something under the same quota ends */
    VERDICT_UNSAFE,         /* until a manager ends */
    VERDICT_EARLY,          /* until its time, or its window, has come */
    VERDICT_NEVER,          /* on these nodes, under this configuration */
    VERDICT_DENIED,         /* on any nodes */
};

static inline enum verdict verdict_of_fit(enum fit fit, enum verdict no)
{
    return fit == FIT_YES ? VERDICT_STARTS : fit == FIT_NO ? no : VERDICT_UNDECIDED;
}

static inline bool waits_for_room(enum verdict verdict)
{
    return verdict == VERDICT_NO_ROOM || verdict == VERDICT_UNDECIDED;
}

struct attempt {
    struct session *session;
    const struct group *group;
    struct scope scope;
    struct matcher *matcher;
    struct strings unchecked;
    struct holds holds; /* of the last start or plan */
    bool pinned;        /* the caller chose those holds, so no gate may move them */
    bool lacks_room;    /* the caller has proved that a start now would find none */
    uint64_t screened;  /* 1 + ledger_changes() when it last looked for such a proof; or 0 */
    struct refusal refusal;
    const struct strings *overlooked; /* windows that its plans ignore; or NULL */

    /* For the gates. */
    struct window window; /* that they are asked about */
    int64_t later;        /* from one that refuses a plan: the next start to try, or TIME_NEVER */
    uint32_t refusals;    /* of the last plan */
    /* What quotas last made of the request, and `matcher` is for; or NULL if it is as it came. */
    const struct request *allowed;
};

/* The setting of a request in this session. */
struct scope attempt_scope(struct session *session, const struct request *request,
                           enum match_policy policy);

/* `scope` is NULL for the plain one. False, with the cause, for a request with no meaning here. */
bool attempt_begin(struct attempt *attempt, struct session *session, const struct group *group,
                   const struct scope *scope, struct error *error);

/* The window that it would hold if it started now. */
struct window attempt_window(const struct attempt *attempt);
/* `placement` is one that is known to be free, or NULL to find one. */
enum verdict attempt_start(struct attempt *attempt, const struct holds *placement);
/* On the idle cluster: it starts, or else `refusal` says why it never does or is undecided. */
enum verdict attempt_when_idle(struct attempt *attempt);
/* As attempt_start(), for a group that others may have to wait for. They should not if the cluster
 * has shrunk below it, or if it cannot fit beside its own ancestors: that is VERDICT_NEVER. */
enum verdict attempt_as_head(struct attempt *attempt);

/* Adds the nodes of the holds to a set, or takes them out. */
void attempt_mark_nodes(struct index *index, const struct holds *holds, uint64_t *nodes, bool set);

/* The earliest start that is not past, from `from` to `latest`; or TIME_NONE. */
int64_t attempt_plan(struct attempt *attempt, int64_t from, int64_t latest);
/* After that has failed: whole nodes to keep for a start that cannot be known. False if those in
 * service cannot hold it, or if it waits for more than room. */
bool attempt_plan_open(struct attempt *attempt);

/* The window of a reservation of the group at `start`, which may be past or unknown. */
struct window attempt_own_window(const struct attempt *attempt, int64_t start);
/* Whether a reservation that the group has, or has just had, is still good. */
bool attempt_keeps(struct attempt *attempt, int64_t start, const struct holds *holds);
/* For a reserved group that is due: whether it may start on its own holds. */
bool attempt_start_as_reserved(struct attempt *attempt);
/* The reservations of a kind, but for its own, that the gates' window has to allow for. With
 * no `before` in the query, those that start before its end. */
struct bookings attempt_bookings(const struct attempt *attempt, struct booking_query query);

#endif
