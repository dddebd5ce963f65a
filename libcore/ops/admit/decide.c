/* The decision on a vetted request: start it, let it wait, or refuse it. */
#include "ops/admit/admission.h"

#include "index/usage.h"
#include "match/common/filter.h"
#include "match/lower.h"
#include "ops/admit/places.h"
#include "ops/group/group.h"
#include "ops/policy/policy.h"
#include "ops/queue/dispatch.h"
#include "ops/queue/queue.h"

#include <inttypes.h>

enum { NAMED_DEPENDENCIES = 100 };

static void refuse(struct admission *admission, enum status status, struct refusal refusal)
{
    admission->answer.status = status;
    admission->answer.refusal = refusal;
}

/* A yes that rests on something unchecked is withheld under --strict, and is never bound. */
static bool withheld(struct admission *admission)
{
    const struct strings *unchecked = &admission->answer.unchecked;
    struct arena *arena = admission->session->scratch;
    if (unchecked->count == 0 || !(admission->options->strict || admission->options->bind))
        return false;
    struct refusal refusal = {.message =
                                  arena_format(arena, "not checked: %s%s", unchecked->items[0],
                                               unchecked->count > 1 ? ", and more" : "")};
    LIST_EACH(entry, unchecked)
        *LIST_PUSH(arena, &refusal.reasons) =
            (struct reason){.code = REASON_UNCHECKED, .key = *entry};
    refuse(admission, STATUS_UNDECIDED, refusal);
    return true;
}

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
    struct rank rank = rank_of(admission->group);
    uint64_t line = queue_line(ledger_config(session->ledger), admission->group);
    /* A child starts whatever is reserved, and takes the head's place only if it has to wait. */
    if (admission->group->goes_first || admission->options->reserve || admission->continued)
        return;
    struct waiters behind =
        ledger_reservations(session->ledger, line, &rank, UINT32_MAX, session->scratch);
    LIST_EACH(reservation, &behind) {
        admission_whatif(admission);
        life_unreserve(
            session, ledger_listed_group(session->ledger, reservation->rank.id, session->scratch));
    }
}

/* Members that are being bound go where their room was held, if they still can. */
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
    window.ignore_reservations = true;
    if (matcher_place(there.matcher, &window, &there.holds) != FIT_YES ||
        members_held(&there.holds) < waiting)
        return false;
    admission->attempt.holds = there.holds;
    return true;
}

static enum verdict try_now(struct admission *admission)
{
    struct attempt *attempt = &admission->attempt;
    if (!admission->continued)
        return attempt_start(attempt, admission->options->placement);
    /* It runs already, so no limit and no manager rule can hold it back. */
    if (start_where_held(admission))
        return VERDICT_STARTS;
    struct window window = attempt_window(attempt);
    enum fit fit = matcher_place(attempt->matcher, &window, &attempt->holds);
    return fit == FIT_YES ? VERDICT_STARTS : fit == FIT_NO ? VERDICT_NO_ROOM : VERDICT_UNDECIDED;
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
    if (admission->kept.count + admission->own_pods.count == 0)
        return;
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

/* What books a window of its own is not in the line, and neither is what runs already, unless it
 * grows. */
static bool stands_in_line(const struct admission *admission)
{
    const struct group *standing = admission->standing;
    const struct request *request = &admission->group->request;
    if (admission->options->reserve || admission->continued)
        return false;
    if (!standing || standing->status != GROUP_ALLOCATED)
        return !request->notes.runs_already;
    struct arena *arena = admission->session->scratch;
    struct request held = standing->request;
    const char *excess;
    if (held.shapes.count)
        held = lower_shapes(&held, arena, &(struct strings){0});
    return !chain_covers(&held, request, arena, &excess);
}

static void enqueue(struct admission *admission, bool needs_room, struct refusal why)
{
    struct session *session = admission->session;
    struct attempt *attempt = &admission->attempt;
    uint64_t line = queue_line(ledger_config(session->ledger), admission->group);
    if (needs_room && !admission->group->goes_first && queue_owes_reservation(session, line)) {
        int64_t start = attempt_plan(attempt, session->now, TIME_NEVER);
        if (start != TIME_NONE || attempt_plan_open(attempt)) {
            admission_accept(admission, GROUP_RESERVED, start, &attempt->holds);
            return;
        }
    }
    admission_accept(admission, GROUP_PENDING, TIME_NONE, &(struct holds){0});
    admission->answer.refusal = why;
    if (!needs_room)
        queue_joined_harmlessly(session);
}

static void wait_or_refuse(struct admission *admission, enum verdict verdict, bool held_back,
                           struct refusal why)
{
    const struct admit_options *options = admission->options;
    struct attempt *attempt = &admission->attempt;
    bool needs_room = !held_back && waits_for_room(verdict);
    /* Waiting would give up what it holds now, or queue a part of a gang. */
    bool may_wait = !admission->fixed.count && !admission->group->request.notes.missing &&
                    !(admission->standing && admission->standing->status == GROUP_ALLOCATED);
    if (options->enqueue && may_wait) {
        if (!withheld(admission))
            enqueue(admission, needs_room, why);
        return;
    }
    int64_t start = TIME_NONE;
    if (needs_room && (options->check || (options->reserve && may_wait)))
        start = attempt_plan(attempt, admission->session->now, TIME_NEVER);
    if (options->reserve && start != TIME_NONE) {
        if (!withheld(admission))
            admission_accept(admission, GROUP_RESERVED, start, &attempt->holds);
        return;
    }
    admission->answer.start = start;
    if (held_back || verdict == VERDICT_NO_ROOM || verdict == VERDICT_OVER_LIMIT)
        refuse(admission, STATUS_BUSY, why);
    else
        refuse(admission, verdict == VERDICT_UNSAFE ? STATUS_DEADLOCK : STATUS_UNDECIDED, why);
}

void admission_decide(struct admission *admission)
{
    struct session *session = admission->session;
    const struct admit_options *options = admission->options;
    struct attempt *attempt = &admission->attempt;
    struct refusal why = {0};

    bool in_line = stands_in_line(admission);
    bool held_back = is_incomplete(admission, &why) || awaits_dependencies(admission, &why) ||
                     (in_line && queue_holds_back(session, admission->group, &why));
    enum verdict verdict = VERDICT_NO_ROOM;
    if (held_back && options->copies)
        admission->answer.copies = 0;
    if (!held_back) {
        displace_reservations(admission);
        struct whatif whatif = whatif_begin(session);
        count_own(admission, &whatif);
        verdict = try_now(admission);
        why = attempt->refusal;
        struct window window = attempt_window(attempt);
        if (waits_for_room(verdict))
            why = matcher_explain(attempt->matcher, &window);
        whatif_undo(&whatif);
    }
    if (verdict == VERDICT_STARTS && options->enqueue && in_line)
        held_back = queue_too_deep(session, admission->group, &why);
    if (verdict == VERDICT_STARTS && !held_back) {
        if (!withheld(admission))
            admission_accept(admission, GROUP_ALLOCATED, session->now, &attempt->holds);
        return;
    }
    enum verdict ever = attempt_when_idle(attempt);
    if (ever == VERDICT_STARTS)
        wait_or_refuse(admission, verdict, held_back, why);
    else
        refuse(admission, ever == VERDICT_NEVER ? STATUS_UNSATISFIABLE : STATUS_UNDECIDED,
               attempt->refusal);
}

static void record(struct admission *admission, struct group *group)
{
    struct session *session = admission->session;
    if (admission->options->check && group->name && ledger_group_id(session->ledger, group->name))
        group->name = NULL;
    life_begin(session, group, &admission->awaited, admission->standing);
    LIST_EACH(pod, &admission->own_pods) {
        pod->group = group->id;
        ledger_change_pod(session->ledger, pod, pod);
    }
}

void admission_accept(struct admission *admission, enum group_status status, int64_t start,
                      const struct holds *holds)
{
    struct session *session = admission->session;
    const struct admit_options *options = admission->options;
    struct group *group = admission->group;
    struct answer *answer = &admission->answer;
    group->status = status;
    group->goes_first &= status != GROUP_ALLOCATED;
    group->seen_running |= admission->own_pods.count > 0;
    group->holds = admission->fixed.count ? admission->fixed : *holds;
    group->holds.capacity = 0;
    for (uint32_t i = 0; admission->fixed.count && i < holds->count; i++)
        *LIST_PUSH(session->scratch, &group->holds) = holds->items[i];
    if (!admission->continued)
        group_begin(group, start);

    if (options->bind && (!admission->continued || group->bound_at))
        group->bound_at = session->now;
    if (options->bind)
        answer->bindings = places_assign(session, &group->request, holds);
    if (admission->kept.count)
        group->request.roles =
            places_roles(admission->standing, &group->request, &admission->kept, session->scratch);
    LIST_EACH(hold, &admission->kept)
        *LIST_PUSH(session->scratch, &group->holds) = *hold;

    if (!options->check)
        record(admission, group);
    else if (options->together)
        record(admission, arena_copy(session->scratch, group, sizeof *group));
    answer->status = options->check ? STATUS_FITS : answer_of_group(group).status;
    answer->name = group->name;
    answer->group = group;
    answer->existing = admission->continued;
}
