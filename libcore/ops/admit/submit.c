/* rm-match: hold the request's room now, reserve it, or queue it. A retry changes nothing. */
#include "ops/admit/rollout/rollout.h"

static void answer_as_existing(struct admission *admission, const struct group *standing)
{
    admission->answer = answer_of_group(standing);
    admission->answer.existing = true;
    admission->answer.request = admission->asked;
    struct refusal *refusal = &admission->answer.refusal;
    if (assume_withholds(admission->session, &admission->terms, &admission->answer))
        refusal->message =
            arena_format(admission->session->scratch, "the group stands; %s", refusal->message);
}

static uint64_t least_members(const struct request *request)
{
    uint64_t members = 0;
    LIST_EACH(role, &request->roles)
        members += role->min;
    return members > request->min_total ? members : request->min_total;
}

/* A state of an earlier format has no charges in its roles, or in their digests. */
static void match_charges(struct request *asked, const struct request *standing,
                          struct arena *arena)
{
    if (standing->roles.count == 0 || standing->roles.items[0].charge || asked->roles.count == 0)
        return;
    asked->roles.items =
        arena_copy(arena, asked->roles.items, asked->roles.count * sizeof(struct role));
    LIST_EACH(role, &asked->roles)
        role->charge = NULL;
}

/* The manifest may by now carry a deadline that was edited, and that a snapshot has shown. */
static bool is_retry(const struct admission *admission, const struct group *standing)
{
    struct request first = *admission->asked;
    if (standing->digest == admission->group->digest)
        return true;
    match_charges(&first, &standing->request, admission->session->scratch);
    if (standing->digest == vet_digest(&first, admission->session->scratch))
        return true;
    if (first.duration != standing->request.duration)
        return false;
    first.duration = standing->first_deadline;
    return standing->digest == vet_digest(&first, admission->session->scratch);
}

/* A group of pods that holds too little must find room again before it is called allocated. */
static bool holds_too_little(const struct admission *admission)
{
    return admission->standing->request.workloads.count > 0 &&
           members_held(&admission->standing->holds) < least_members(admission->asked);
}

/* These three give false if the answer is made: the standing group is it, or stands in the way. */

static bool meet_retry(struct admission *admission)
{
    admission->continued = admission_retry(admission) && holds_too_little(admission) &&
                           members_held(&admission->standing->holds) == 0;
    if (admission->continued)
        admission_continue(admission);
    else
        answer_as_existing(admission, admission->standing);
    return admission->continued;
}

/* An adopted group takes on the first request for it. */
static bool meet_adopted(struct admission *admission)
{
    if (!admission_vet(admission))
        return false;
    admission_continue(admission);
    admission->continued = holds_too_little(admission);
    if (!admission->continued) {
        life_change(admission->session, admission->standing, admission->group);
        answer_as_existing(admission, admission->group);
    }
    return admission->continued;
}

static bool meet_standing(struct admission *admission, bool replace)
{
    const struct group *standing = admission->standing;
    if (is_retry(admission, standing))
        return meet_retry(admission);
    if (replace)
        return admission_vet(admission);
    if (!standing->has_request &&
        (admission->asked->workloads.count || !holds_too_little(admission)))
        return meet_adopted(admission);
    admission_refuse(
        admission, STATUS_CONFLICT, (struct reason){.code = REASON_CONFLICT, .key = standing->name},
        arena_format(admission->session->scratch,
                     "%s exists with a different request: cancel it, or pass --replace",
                     standing->name));
    return false;
}

/* Pods that are bound already are members where they are. */
static void gather_fixed(struct admission *admission)
{
    struct session *session = admission->session;
    const struct request *asked = admission->asked;
    struct pods stored = existing_pods(session, asked, admission->standing);
    admission->own_pods = existing_members(asked, &stored, session->scratch);
    if (admission->own_pods.count)
        admission->fixed =
            members_bound(&asked->roles, &admission->own_pods, NULL, session->scratch);
}

static void enqueue(struct admission *admission, bool needs_room)
{
    struct session *session = admission->session;
    struct attempt *attempt = &admission->attempt;
    uint64_t line = queue_line(ledger_config(session->ledger), admission->group);
    if (needs_room && !admission->group->goes_first && queue_owes_reservation(session, line)) {
        int64_t start = attempt_plan(attempt, session->now, TIME_NEVER);
        if (start != TIME_NONE || attempt_plan_open(attempt)) {
            admission_accept(admission, GROUP_RESERVED, start, attempt->holds);
            return;
        }
    }
    admission->group->parked = queue_parks(session, admission->group);
    admission_accept(admission, GROUP_PENDING, TIME_NONE, (struct holds){0});
}

/* The update has been played to its end, so its old pods are all that is in the way. */
static bool start_in_place(struct admission *admission)
{
    struct session *session = admission->session;
    const struct group *updated = admission->updated;
    struct holds growth;
    /* The play has lifted every group of the workload, and only the standing one is lifted now. */
    if (!updated || admission->answer.status == STATUS_INVALID ||
        ledger_groups_of(session->ledger, admission->asked->workloads.items, session->scratch)
            .count)
        return false;
    struct pods old = existing_pods(session, admission->asked, admission->standing);
    if (!rollout_growth(session, updated, &old, &growth))
        return false;
    admission->group->request.roles = updated->request.roles;
    admission->attempt.holds = growth;
    admission->fixed = (struct holds){0};
    admission->own_pods = (struct pods){0};
    return true;
}

static enum decision submit(struct admission *admission, const struct submit_options *options)
{
    struct attempt *attempt = &admission->attempt;
    int64_t now = admission->session->now;
    gather_fixed(admission);
    admission_make_way(admission);
    enum decision decision =
        admission_prepare(admission) ? admission_decide(admission) : DECISION_REFUSE;
    if (decision != DECISION_START && start_in_place(admission))
        decision = DECISION_START;
    /* Waiting would give up what it holds now, or queue a part of a gang. */
    bool may_wait = !admission->fixed.count && !admission->asked->notes.missing &&
                    !(admission->standing && admission->standing->status == GROUP_ALLOCATED);
    if (decision == DECISION_START) {
        admission_accept(admission, GROUP_ALLOCATED, now, attempt->holds);
    } else if (options->enqueue && may_wait && decision != DECISION_REFUSE) {
        enqueue(admission, decision == DECISION_NEEDS_ROOM);
    } else if (options->reserve && may_wait && decision == DECISION_NEEDS_ROOM) {
        int64_t start = attempt_plan(attempt, now, TIME_NEVER);
        if (start != TIME_NONE)
            admission_accept(admission, GROUP_RESERVED, start, attempt->holds);
    }
    return decision;
}

/* A retry was judged when it was first made, and another request under its name is a conflict. */
static bool may_roll(const struct admission *admission, bool replace)
{
    const struct request *asked = admission->asked;
    const struct group *standing = admission->standing;
    const struct update *update = asked->notes.update;
    if (!update)
        return false;
    if (standing && is_retry(admission, standing))
        return standing->request.revision != asked->revision && !update->unchanged;
    return !standing || replace || !standing->has_request;
}

/* A workload that has pods gets no yes unless its update can finish. False if the answer is made.
 */
static bool meet_rollout(struct admission *admission, const struct request *request,
                         const struct submit_options *options)
{
    struct session *session = admission->session;
    if (!may_roll(admission, options->replace))
        return true;
    struct pods pods = existing_pods(session, admission->asked, admission->standing);
    if (pods.count == 0 && (request->notes.renamed || !request->notes.update->changed))
        return true;
    struct admit_terms terms = admission->terms;
    terms.assumes_all = true;
    terms.placement = NULL;
    struct answer answer = admit_check(session, request, terms, &(struct check_options){0});
    /* The submission would not come upon what only the update leaves unchecked. */
    if (answer.group && answer.group->request.notes.presumed &&
        !assume_withholds(session, &admission->terms, &answer))
        admission->group->request.unchecked = answer.unchecked;
    /* What waits for room of its own, beside its old pods, needs none of theirs. */
    bool waits = (options->enqueue || options->reserve) && answer.status == STATUS_BUSY &&
                 existing_members(admission->asked, &pods, session->scratch).count == 0;
    admission->updated = answer.group;
    if (answer.group || waits)
        return true;
    answer.name = admission->answer.name;
    answer.replaces = NULL;
    admission->answer = answer;
    return false;
}

struct answer admit_submit(struct session *session, const struct request *request,
                           struct admit_terms terms, const struct submit_options *options)
{
    struct admission admission;
    if (!admission_open(&admission, session, request, terms))
        return admission.answer;
    admission.group->queued = options->enqueue;
    admission.skips_line = options->reserve;
    const struct group *standing = admission_standing(&admission, false);
    if (!meet_rollout(&admission, request, options) ||
        (standing ? !meet_standing(&admission, options->replace) : !admission_vet(&admission)))
        return admission.answer;
    enum decision decision = submit(&admission, options);
    struct answer answer = admission_close(&admission);
    if (answer.status == STATUS_PENDING && decision == DECISION_WAIT)
        queue_joined_harmlessly(session);
    return answer;
}
