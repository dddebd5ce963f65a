/* The one decision on a request: start it, let it wait, or refuse it. */
#include "ops/admit/admission.h"

#include <inttypes.h>

enum { NAMED_DEPENDENCIES = 100 };

static bool awaits_dependencies(struct admission *admission, struct refusal *refusal)
{
    struct arena *arena = admission->session->scratch;
    struct strings names = admission->awaited;
    if (names.count == 0)
        return false;
    const char *message =
        names.count == 1 ? arena_format(arena, "it waits for %s to complete", names.items[0])
                         : arena_format(arena, "it waits for %s and %" PRIu32 " more to complete",
                                        names.items[0], names.count - 1);
    struct reason reason = {
        .code = REASON_AFTER, .key = names.items[0], .count = names.count, .groups = names};
    if (names.count > NAMED_DEPENDENCIES)
        reason.groups.count = NAMED_DEPENDENCIES;
    *refusal = refusal_of(arena, reason, message);
    return true;
}

static bool is_incomplete(struct admission *admission, struct refusal *refusal)
{
    struct arena *arena = admission->session->scratch;
    uint32_t missing = admission->group->request.notes.missing;
    if (missing)
        *refusal = refusal_of(
            arena, (struct reason){.code = REASON_INCOMPLETE, .count = missing},
            arena_format(arena, "the gang is incomplete: %" PRIu32 " more of its pods must exist",
                         missing));
    return missing > 0;
}

/* A higher priority need not respect what the queue has reserved for lower ones. */
static void displace_reservations(struct admission *admission)
{
    struct session *session = admission->session;
    struct rank rank = ledger_rank(session->ledger, admission->group);
    uint64_t line = queue_line(ledger_config(session->ledger), admission->group);
    /* A child starts whatever is reserved, and takes the head's place only if it has to wait. */
    if (admission->group->goes_first || admission->skips_line || admission->continued)
        return;
    struct waiters behind =
        ledger_reservations(session->ledger, line, &rank, UINT32_MAX, session->scratch);
    LIST_EACH(reservation, &behind) {
        admission_whatif(admission);
        life_unreserve(
            session, ledger_listed_group(session->ledger, reservation->rank.id, session->scratch));
    }
}

/* Members that are being bound go where their room was held, or where they are nominated, if they
 * still can. */
static bool start_where_held(struct admission *admission)
{
    struct scope scope = admission->attempt.scope;
    uint64_t waiting = 0;
    LIST_EACH(member, &admission->group->request.notes.members)
        waiting += !member->node;
    if (waiting == 0 || members_held(&admission->offered) < waiting)
        return false;
    uint64_t *elsewhere = filter_every_node(scope.index, scope.arena);
    attempt_mark_nodes(scope.index, &admission->offered, elsewhere, false);
    scope.avoid = elsewhere;
    struct attempt there;
    struct error error;
    if (!attempt_begin(&there, admission->session, admission->group, &scope, &error))
        return false;
    struct window window = attempt_window(&there);
    window.ignore_reservations |= admission->continued;
    window.ignore_windows = admission->continued;
    if (matcher_place(there.matcher, &window, &there.holds) != FIT_YES ||
        members_held(&there.holds) < waiting)
        return false;
    admission->attempt.holds = there.holds;
    return true;
}

/* Whether its members share nodes that they have to themselves. */
static bool shares_whole_nodes(const struct admission *admission)
{
    LIST_EACH(role, &admission->group->request.roles)
        if (role->exclusive || role->every_node)
            return false;
    return policy_takes_whole_nodes(admission->attempt.scope.policy);
}

/* The standing group is out of the index, but what it keeps must stay taken meanwhile. Neither that
 * nor its pods may keep its other members off its own nodes. */
static void count_own(struct admission *admission, struct whatif *whatif)
{
    struct arena *arena = admission->session->scratch;
    bool shares = shares_whole_nodes(admission);
    struct group absent = {.end = TIME_NEVER};
    LIST_EACH(hold, &admission->kept) {
        struct hold *copy = LIST_PUSH(arena, &absent.holds);
        *copy = *hold;
        copy->exclusive &= !shares;
        absent.request.roles = admission->standing->request.roles;
    }
    whatif_take_room(whatif, &absent);
    if (!shares)
        return;
    LIST_EACH(pod, &admission->own_pods)
        if (!pod->traits->permanent)
            *LIST_PUSH(arena, &absent.holds) = (struct hold){.node = pod->node, .count = 1};
    whatif_overlook(whatif, &absent.holds);
}

static enum verdict place_more(struct attempt *attempt, const struct window *window)
{
    enum verdict verdict = quotas_gate(attempt, VERDICT_STARTS);
    if (verdict == VERDICT_STARTS)
        verdict = verdict_of_fit(matcher_place(attempt->matcher, window, &attempt->holds),
                                 VERDICT_NO_ROOM);
    return quotas_gate_holds(attempt, verdict);
}

static enum verdict place(struct admission *admission)
{
    struct attempt *attempt = &admission->attempt;
    struct window window = attempt_window(attempt);
    enum verdict verdict = VERDICT_STARTS;
    bool placed = start_where_held(admission);
    struct holds held = attempt->holds;
    /* No gate but a quota can hold back a group that runs already. */
    if (!admission->continued)
        verdict = attempt_start(attempt, placed ? &held : admission->terms.placement);
    else if (!placed)
        verdict = place_more(attempt, &window);
    bool explains = waits_for_room(verdict) && !admission->terms.unexplained;
    admission->answer.refusal =
        explains ? matcher_explain(attempt->matcher, &window) : attempt->refusal;
    return verdict == VERDICT_STARTS && admission->terms.binder ? seating_settle(admission)
                                                                : verdict;
}

static enum verdict place_beside_own(struct admission *admission)
{
    if (admission->kept.count + admission->own_pods.count == 0)
        return place(admission);
    struct whatif whatif = whatif_begin(admission->session);
    count_own(admission, &whatif);
    enum verdict verdict = place(admission);
    whatif_undo(&whatif);
    return verdict;
}

static enum verdict place_beside_nominees(struct admission *admission)
{
    struct whatif nominees = nominees_begin(admission->session, &admission->group->request);
    enum verdict verdict = place_beside_own(admission);
    nominees_end(&nominees);
    return verdict;
}

/* Only a request that has none of its room yet can be tried against a head's other nodes. */
static bool may_move_heads(const struct admission *admission)
{
    return !admission->continued && !admission->terms.placement && !admission->fixed.count &&
           admission->kept.count + admission->own_pods.count == 0 &&
           store_count(ledger_store(admission->session->ledger), TABLE_RESERVATIONS) > 0;
}

static enum verdict try_now(struct admission *admission)
{
    displace_reservations(admission);
    if (!may_move_heads(admission))
        return place_beside_nominees(admission);
    backfill_screen(&admission->attempt);
    enum verdict verdict = place_beside_nominees(admission);
    if (admission->attempt.lacks_room ||
        (!waits_for_room(verdict) && verdict != VERDICT_RESERVED_AHEAD))
        return verdict;
    admission_whatif(admission);
    if (backfill_make_room(&admission->attempt).count == 0)
        return verdict;
    verdict = place_beside_nominees(admission);
    if (verdict == VERDICT_STARTS && admission->answer.copies == 0)
        admission->answer.copies = 1;
    return verdict;
}

/* What books a window of its own is not in the line, and neither is what runs already, unless it
 * grows. */
static bool stands_in_line(const struct admission *admission)
{
    const struct group *standing = admission->standing;
    const struct request *request = &admission->group->request;
    if (admission->skips_line || admission->continued)
        return false;
    if (!standing || standing->status != GROUP_ALLOCATED)
        return !request->notes.runs_already;
    return !cover_by_size(&standing->request, request, admission->session->scratch);
}

static enum decision wait_or_refuse(struct admission *admission, enum decision wait,
                                    enum status status)
{
    enum verdict ever = attempt_when_idle(&admission->attempt);
    admission->answer.status = status;
    if (ever == VERDICT_STARTS)
        return wait;
    admission->answer.status = ever == VERDICT_NEVER ? STATUS_UNSATISFIABLE : STATUS_UNDECIDED;
    admission->answer.refusal = admission->attempt.refusal;
    return DECISION_REFUSE;
}

enum decision admission_decide(struct admission *admission)
{
    struct session *session = admission->session;
    const struct group *group = admission->group;
    struct refusal *why = &admission->answer.refusal;
    bool in_line = stands_in_line(admission);
    if (is_incomplete(admission, why) || awaits_dependencies(admission, why) ||
        (in_line && queue_holds_back(session, group, why))) {
        if (admission->answer.copies > 0)
            admission->answer.copies = 0;
        return wait_or_refuse(admission, DECISION_WAIT, STATUS_BUSY);
    }
    switch (try_now(admission)) {
    case VERDICT_STARTS:
        if (group->queued && in_line && queue_too_deep(session, group, why))
            return wait_or_refuse(admission, DECISION_WAIT, STATUS_BUSY);
        return DECISION_START;
    case VERDICT_NO_ROOM:
    case VERDICT_RESERVED_AHEAD:
        return wait_or_refuse(admission, DECISION_NEEDS_ROOM, STATUS_BUSY);
    case VERDICT_UNDECIDED:
        return wait_or_refuse(admission, DECISION_NEEDS_ROOM, STATUS_UNDECIDED);
    case VERDICT_EARLY: /* it takes its place in a line only once its time has come */
        return wait_or_refuse(admission, group->queued ? DECISION_WAIT : DECISION_NEEDS_ROOM,
                              STATUS_BUSY);
    case VERDICT_UNSAFE:
        return wait_or_refuse(admission, DECISION_WAIT, STATUS_DEADLOCK);
    default:
        return wait_or_refuse(admission, DECISION_WAIT, STATUS_BUSY);
    }
}
