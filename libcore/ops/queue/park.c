/* Parking: a request that waits for nodes to come back leaves its line until they do.
 *
 * So it uses up none of the queue's depth, and no answer pays for it. Whether it has to wait
 * depends on the nodes alone, and is decided when it arrives and again when they change.
 */
#include "ops/queue/queue.h"

/* Affinity and spread may be met by pods that come later, with no change to the nodes. */
static const struct request *without_peers(const struct request *request, struct arena *arena)
{
    if (!request_counts_peers(request))
        return request;
    struct request *plain = arena_copy(arena, request, sizeof *request);
    plain->roles.items =
        arena_copy(arena, request->roles.items, request->roles.count * sizeof(struct role));
    LIST_EACH(role, &plain->roles) {
        role->attracts = (struct peer_terms){0};
        role->spreads = (struct spreads){0};
    }
    return plain;
}

/* Under fcfs one that waits for a drained node keeps its place, and blocks the line. */
static bool must_park(struct session *session, const struct group *group)
{
    const struct config *config = ledger_config(session->ledger);
    const struct request *request =
        without_peers(flavors_any(&group->request, session->scratch), session->scratch);
    struct scope scope = attempt_scope(session, request, group->policy);
    if (config->queues.count && request->queue && !scope.queue)
        return false;
    scope.without = NULL;
    scope.in_service = queue_policy_of(config, line_of(config, group)) != QUEUE_FCFS;
    struct matcher *matcher = matcher_prepare_quietly(&scope, request);
    if (matcher && matcher_fits(matcher, &(struct window){.plane = PLANE_IDLE}) == FIT_NO)
        return true;
    struct refusal unused;
    scope.in_service = true;
    return request->children && chain_fits(session, &scope, request->children, true, PLANE_IDLE,
                                           NULL, &unused) == FIT_NO;
}

static bool all_in_service(struct index *index)
{
    for (uint32_t number = 0; number < index_survey(index)->taints; number++)
        if (index_taint(index, number)->transient)
            return false;
    return !index_node_set(index, SET_DRAINED);
}

bool queue_parks(struct session *session, const struct group *group)
{
    return !all_in_service(ledger_index(session->ledger)) && must_park(session, group);
}

/* Returns whether it is parked afterwards. `known` is the answer for its like, or NULL. */
static bool review_group(struct session *session, uint64_t id, const bool *known)
{
    struct arena_mark mark = arena_mark(session->scratch);
    const struct group *group = ledger_listed_group(session->ledger, id, session->scratch);
    struct group next = *group;
    next.parked = known ? *known : must_park(session, group);
    if (next.parked != group->parked)
        life_change(session, group, &next);
    arena_rewind(session->scratch, mark);
    return next.parked;
}

struct review {
    struct session *session;
    struct arena arena;
    struct map answers; /* by line and shape */
};

static void review_waiter(struct review *review, const struct waiter *waiter, bool parked)
{
    void **slot =
        map_slot(&review->answers, &review->arena, hash_number(waiter->shape) + waiter->line);
    const bool *known = *slot;
    /* A line does not tell whether a reserved group is to be parked once it loses its start. */
    if (known && *known == parked && !waiter->reserved)
        return;
    bool answer = review_group(review->session, waiter->rank.id, known);
    if (!known)
        *slot = arena_copy(&review->arena, &answer, sizeof answer);
}

void queue_review_parking(struct session *session)
{
    if (!ledger_take_review(session->ledger))
        return;
    struct review review = {.session = session};
    struct waiters parked = ledger_parked(session->ledger, &review.arena);
    struct line_walk *walk = ledger_walk_lines(session->ledger, EVERY_LINE, &review.arena);
    for (const struct waiter *waiter; (waiter = line_walk_next(walk));)
        review_waiter(&review, waiter, false);
    LIST_EACH(waiter, &parked)
        review_waiter(&review, waiter, true);
    struct ids awaiting = ledger_awaiting(session->ledger, &review.arena);
    LIST_EACH(id, &awaiting)
        if (id == awaiting.items || *id != id[-1])
            review_group(session, *id, NULL);
    arena_free(&review.arena);
}
