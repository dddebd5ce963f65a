/* A request's way to its decision: defaults, retries, and what the state already has of it. */
#include "ops/admit/admission.h"

#include "base/map.h"
#include "base/text.h"
#include "index/usage.h"
#include "ops/admit/existing.h"
#include "ops/admit/places.h"
#include "ops/admit/vet.h"
#include "ops/group/group.h"
#include "ops/policy/policy.h"
#include "ops/queue/dispatch.h"

#include <stdlib.h>

struct whatif *admission_whatif(struct admission *admission)
{
    if (!admission->whatif.session)
        admission->whatif = whatif_begin(admission->session);
    return &admission->whatif;
}

static void refuse(struct admission *admission, enum status status, struct reason reason,
                   const char *message)
{
    admission->answer.status = status;
    admission->answer.refusal = refusal_of(admission->session->scratch, reason, message);
}

static void answer_as_existing(struct admission *admission, const struct group *standing)
{
    admission->answer = answer_of_group(standing);
    admission->answer.existing = true;
    if (admission->options->strict && standing->request.unchecked.count) {
        admission->answer.group = NULL;
        refuse(
            admission, STATUS_UNDECIDED,
            (struct reason){.code = REASON_UNCHECKED, .key = standing->request.unchecked.items[0]},
            "the group stands, but not all of its request could be checked");
    }
}

static uint64_t least_members(const struct request *request)
{
    uint64_t members = 0;
    LIST_EACH(role, &request->roles)
        members += role->min;
    return members > request->min_total ? members : request->min_total;
}

/* An adopted group takes on the first request for it, and keeps what snapshots have shown. */
static struct group *with_request(struct admission *admission, const struct group *standing)
{
    const struct request *asked = &admission->group->request;
    struct group *group = arena_copy(admission->session->scratch, standing, sizeof *standing);
    struct request *request = &group->request;
    group->digest = admission->group->digest;
    if (admission->group->parent) {
        group->parent = admission->group->parent;
        group->ancestor = 0;
    }
    if (asked->notes.renamed)
        group->name = asked->group;
    *request = *asked;
    request->gang = text_or(asked->gang, standing->request.gang);
    request->user = text_or(asked->user, standing->request.user);
    if (!admission->group->parent)
        request->parent = standing->request.parent;
    if (standing->request.workloads.count)
        request->workloads = standing->request.workloads;
    if (standing->request.duration || standing->end != TIME_NEVER) {
        request->duration = standing->request.duration;
        request->duration_from = standing->request.duration_from;
    } else {
        group->first_deadline = request->duration;
        group_begin(group, group->start);
    }
    return group;
}

/* The manifest may by now carry a deadline that was edited, and that a snapshot has shown. */
static bool is_retry(const struct admission *admission, const struct group *standing)
{
    struct request first = *admission->answer.request;
    if (standing->digest == admission->group->digest)
        return true;
    if (first.duration != standing->request.duration)
        return false;
    first.duration = standing->first_deadline;
    return standing->digest == vet_digest(&first, admission->session->scratch);
}

static void accept_first_request(struct admission *admission, const struct group *standing)
{
    admission->group->id = standing->id;
    if (!vet_group(admission->session, admission->group, &admission->awaited,
                   &admission->answer.refusal)) {
        admission->answer.status = STATUS_DENIED;
        return;
    }
    struct group *accepted = with_request(admission, standing);

    admission->awaited = (struct strings){0};
    if (!admission->continued) {
        ledger_change_group(admission->session->ledger, standing, accepted);
        answer_as_existing(admission, accepted);
    }
}

/* False if the standing group is the answer, or stands in the way. */
static bool meet_standing(struct admission *admission, const struct group *standing)
{
    const struct admit_options *options = admission->options;
    struct session *session = admission->session;
    const struct request *request = &admission->group->request;
    if (options->bind && existing_is_stranger(request, &standing->request, session->scratch)) {
        refuse(admission, STATUS_CONFLICT,
               (struct reason){.code = REASON_CONFLICT, .key = standing->name},
               arena_format(session->scratch, "%s is the name of another workload's group",
                            standing->name));
        return false;
    }
    bool retry = options->bind || is_retry(admission, standing);
    if (retry && standing->status != GROUP_ALLOCATED) {
        dispatch_retry(session, standing->id);
        standing = ledger_listed_group(session->ledger, standing->id, session->scratch);
    }
    bool running = standing->status == GROUP_ALLOCATED;
    bool of_pods = standing->request.workloads.count > 0;
    uint64_t held = members_held(&standing->holds);
    bool too_few = held < least_members(request);
    admission->standing = standing;
    if (retry) {
        /* One whose holds have all lapsed must find room again before it is called allocated. */
        admission->continued = running && (options->bind || (of_pods && too_few && held == 0));
        if (options->bind && !running)
            refuse(admission, STATUS_BUSY,
                   (struct reason){.code = REASON_QUEUED, .key = standing->name},
                   arena_format(session->scratch, "%s is waiting for rm-dispatch to start it",
                                standing->name));
        else if (!admission->continued)
            answer_as_existing(admission, standing);
        return admission->continued;
    }
    if (options->replace)
        return true;
    if (standing->digest == 0 && !(of_pods && too_few && request->workloads.count == 0)) {
        admission->continued = of_pods && too_few;
        accept_first_request(admission, standing);
        return admission->continued && admission->answer.status != STATUS_DENIED;
    }
    refuse(admission, STATUS_CONFLICT,
           (struct reason){.code = REASON_CONFLICT, .key = standing->name},
           arena_format(session->scratch,
                        "%s exists with a different request: cancel it, or pass --replace",
                        standing->name));
    return false;
}

/* A running group stays what it was, whatever it is now asked to hold. */
static void continue_standing(struct admission *admission)
{
    const struct group *standing = admission->standing;
    struct group *group = with_request(admission, standing);
    if (admission->options->bind) {
        group->digest = standing->digest;

        group->request.children = standing->request.children;
        group->request.queue = text_or(standing->request.queue, group->request.queue);
        group->request.startup = standing->request.startup;
        places_divide(standing, &group->request, &admission->offered, &admission->kept,
                      admission->session->scratch);
    }
    if (admission->options->policy != POLICY_UNSAID)
        group->policy = admission->options->policy;
    admission->group = group;
}

static bool has_bound_member(const struct members *members)
{
    LIST_EACH(member, members)
        if (member->node)
            return true;
    return false;
}

/* Pods that are bound already are members where they are. */
static void gather_fixed(struct admission *admission, const struct request *asked)
{
    struct session *session = admission->session;
    if (admission->options->check || asked->workloads.count == 0 ||
        !index_survey(ledger_index(session->ledger))->can.runs_pods)
        return;
    if (admission->options->bind && has_bound_member(&asked->notes.members)) {
        struct pods stored = existing_pods(session, asked, admission->standing);
        admission->fixed = places_fixed(session, asked, &stored, &admission->own_pods);
    } else if (!admission->options->bind) {
        struct pods stored = existing_pods(session, asked, admission->standing);
        admission->own_pods = existing_members(asked, &stored, session->scratch);
        if (admission->own_pods.count)
            admission->fixed =
                members_bound(&asked->roles, &admission->own_pods, NULL, session->scratch);
    }
}

/* A node that the standing group had to itself stays so. */
static void keep_exclusive(struct admission *admission)
{
    struct map sealed = {0};
    LIST_EACH(hold, &admission->standing->holds)
        if (hold->exclusive)
            *map_slot(&sealed, admission->session->scratch, hold->node) = hold;
    LIST_EACH(hold, &admission->fixed)
        hold->exclusive |= map_find(&sealed, hold->node) != NULL;
}

static struct candidates *name_candidates(struct attempt *attempt, const struct window *window)
{
    struct arena *arena = attempt->scope.arena;
    struct index *index = attempt->scope.index;
    struct candidates *named = ARENA_NEW(arena, struct candidates, 1);
    struct candidate_sets sets = matcher_candidates(attempt->matcher, window);
    LIST_EACH(set, &sets) {
        struct strings nodes = {0};
        BITMAP_EACH(position, set->nodes, index_survey(index)->nodes)
            *LIST_PUSH(arena, &nodes) = index_name(index, position);
        if (nodes.count > 1)
            qsort((void *)nodes.items, nodes.count, sizeof *nodes.items, text_order);
        *LIST_PUSH(arena, named) = (struct role_candidates){set->role, nodes};
    }
    return named;
}

static void add_unchecked(struct strings *all, const struct strings *more, struct arena *arena)
{
    all->capacity = 0;
    LIST_EACH(entry, more) {
        bool known = false;
        LIST_EACH(listed, all)
            known |= text_equal(*listed, *entry);
        if (!known)
            *LIST_PUSH(arena, all) = *entry;
    }
}

static void try_request(struct admission *admission)
{
    struct session *session = admission->session;
    const struct admit_options *options = admission->options;
    struct group *group = admission->group;
    struct scope scope = attempt_scope(session, &group->request, group->policy);
    struct error error;
    scope.fixed = admission->fixed.count ? &admission->fixed : NULL;
    if (!attempt_begin(&admission->attempt, session, group, &scope, &error)) {
        const char *origin = group->request.notes.origin;
        admission->answer.status = STATUS_INVALID;
        admission->answer.request = &group->request;
        group->request.notes.error = arena_format(session->scratch, "%s%s%s", text_or(origin, ""),
                                                  origin ? ": " : "", error.text);
        return;
    }
    add_unchecked(&group->request.unchecked, &admission->attempt.unchecked, session->scratch);
    admission->answer.unchecked = group->request.unchecked;
    struct window window = attempt_window(&admission->attempt);
    if (options->candidates)
        admission->answer.candidates = name_candidates(&admission->attempt, &window);
    if (options->copies)
        admission->answer.copies = copies_count(&admission->attempt);
    admission_decide(admission);
}

static void take_in(struct admission *admission)
{
    struct session *session = admission->session;
    const struct admit_options *options = admission->options;
    struct group *group = admission->group;
    const struct request asked = group->request;
    const bool continued = admission->continued;
    if (continued) {
        continue_standing(admission);
    } else {
        group->id = admission->standing ? admission->standing->id : 0;
        bool allowed = vet_group(session, group, &admission->awaited, &admission->answer.refusal);
        group->id = 0;
        if (!allowed) {
            admission->answer.status = STATUS_DENIED;
            return;
        }
        if (!admission->standing || admission->standing->status != GROUP_ALLOCATED)
            group->goes_first = group->goes_first || first_is_owed(session, group->name);
    }
    dispatch_make_reservations(session);
    gather_fixed(admission, &asked);
    if (continued)
        keep_exclusive(admission);
    if (admission->standing) {
        admission->standing =
            ledger_listed_group(session->ledger, admission->standing->id, session->scratch);
        whatif_lift_group(admission_whatif(admission), admission->standing);
    }
    if (options->check && !options->additional && existing_suspected(session, &group->request)) {
        admission->answer.replaces = existing_lift(admission_whatif(admission), &group->request);
    }
    try_request(admission);
}

struct answer admit(struct session *session, const struct request *request,
                    const struct admit_options *options)
{
    struct arena *arena = session->scratch;
    struct admission admission = {.session = session, .options = options};
    struct request *asked = arena_copy(arena, request, sizeof *request);
    admission.answer = (struct answer){.status = STATUS_INVALID,
                                       .name = asked->group,
                                       .request = asked,
                                       .start = TIME_NONE,
                                       .copies = -1};
    asked->notes.error = text_or(asked->notes.error, vet_names(asked, arena));
    if (asked->notes.error)
        return admission.answer;

    request_apply_defaults(ledger_config(session->ledger), asked, arena);
    uint64_t digest = options->check ? 1 : vet_digest(asked, arena);
    const struct group *standing =
        options->check ? NULL : existing_group(session, asked, options->bind);
    admission.group = ARENA_NEW(arena, struct group, 1);
    *admission.group = group_of(asked, session->now);
    admission.group->name = asked->group;
    admission.group->digest = digest;
    admission.group->policy = options->policy;
    admission.group->queued = options->enqueue;
    admission.answer.name = asked->group;
    admission.answer.unchecked = asked->unchecked;
    if (!standing || meet_standing(&admission, standing))
        take_in(&admission);

    if (admission.whatif.session) {
        bool keep = admission.answer.group && (!options->check || options->together);
        whatif_end(&admission.whatif, keep);
    }
    if (options->bind && admission.continued && admission.answer.status == STATUS_BUSY)
        places_refused(session, admission.standing, asked->notes.missing > 0, &admission.kept);
    admission.answer.request = admission.answer.existing ? asked : admission.answer.request;
    return admission.answer;
}
