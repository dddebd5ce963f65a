#include "ops/admit/admission.h"

#include "ops/admit/moves/moves.h"
#include "ops/admit/zones.h"

struct whatif *admission_whatif(struct admission *admission)
{
    if (!admission->whatif.session)
        admission->whatif = whatif_begin(admission->session);
    return &admission->whatif;
}

void admission_refuse(struct admission *admission, enum status status, struct reason reason,
                      const char *message)
{
    admission->answer.status = status;
    admission->answer.refusal = refusal_of(admission->session->scratch, reason, message);
}

void admission_doubt_cluster(const struct admission *admission, struct strings *unchecked)
{
    struct arena *arena = admission->session->scratch;
    const struct admit_terms *terms = &admission->terms;
    unchecked->capacity = 0; /* the list is the caller's */
    if (terms->snapshot_doubt)
        *LIST_PUSH(arena, unchecked) = terms->snapshot_doubt;
    if (terms->recovery)
        LIST_EACH(entry, &terms->recovery->unchecked)
            strings_add_once(unchecked, arena, *entry);
}

bool admission_open(struct admission *admission, struct session *session,
                    const struct request *request, struct admit_terms terms)
{
    struct arena *arena = session->scratch;
    struct request *asked = arena_copy(arena, request, sizeof *request);
    *admission = (struct admission){.session = session, .terms = terms, .asked = asked};
    admission->answer = answer_for(STATUS_INVALID, asked);
    asked->notes.error = text_or(asked->notes.error, vet_names(asked, arena));
    if (asked->notes.error)
        return false;
    request_apply_defaults(ledger_config(session->ledger), asked, arena);
    admission_doubt_cluster(admission, &asked->unchecked);
    admission->answer.unchecked = asked->unchecked;
    admission->group = ARENA_NEW(arena, struct group, 1);
    *admission->group = group_of(asked, session->now);
    admission->group->name = asked->group;
    admission->group->policy = terms.policy;
    admission->group->has_request = true;
    return true;
}

const struct group *admission_standing(struct admission *admission, bool of_pods)
{
    struct group *group = admission->group;
    group->digest = vet_digest(admission->asked, admission->session->scratch);
    admission->standing = existing_group(admission->session, admission->asked, of_pods);
    admission->answer.name = group->name = group->request.group = admission->asked->group;
    return admission->standing;
}

static void reread_standing(struct admission *admission)
{
    struct session *session = admission->session;
    admission->standing =
        ledger_listed_group(session->ledger, admission->standing->id, session->scratch);
}

bool admission_retry(struct admission *admission)
{
    if (admission->standing->status != GROUP_ALLOCATED) {
        dispatch_retry(admission->session, admission->standing->id);
        reread_standing(admission);
    }
    return admission->standing->status == GROUP_ALLOCATED;
}

bool admission_vet(struct admission *admission)
{
    const struct group *standing = admission->standing;
    struct group *group = admission->group;
    if (!vet_group(admission->session, group, standing ? standing->id : 0, &admission->awaited,
                   &admission->answer.refusal)) {
        admission->answer.status = STATUS_DENIED;
        return false;
    }
    if (!group->goes_first && (!standing || standing->status != GROUP_ALLOCATED))
        group->goes_first = first_is_owed(admission->session, group->name);
    return true;
}

void admission_continue(struct admission *admission)
{
    const struct group *standing = admission->standing;
    const struct request *asked = &admission->group->request;
    struct group *group = arena_copy(admission->session->scratch, standing, sizeof *standing);
    struct request *request = &group->request;
    group->digest = admission->group->digest;
    group->has_request = true;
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
    admission->group = group;
    admission->awaited = (struct strings){0};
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

void admission_make_way(struct admission *admission)
{
    dispatch_make_reservations(admission->session);
    if (!admission->standing)
        return;
    if (admission->continued) {
        keep_exclusive(admission);
        if (admission->terms.policy != POLICY_UNSAID)
            admission->group->policy = admission->terms.policy;
    }
    reread_standing(admission);
    whatif_lift_group(admission_whatif(admission), admission->standing);
}

bool admission_prepare(struct admission *admission)
{
    struct session *session = admission->session;
    struct request *request = &admission->group->request;
    struct scope scope = attempt_scope(session, request, admission->group->policy);
    struct error error;
    scope.fixed = admission->fixed.count ? &admission->fixed : NULL;
    if (!attempt_begin(&admission->attempt, session, admission->group, &scope, &error)) {
        const char *origin = request->notes.origin;
        admission->answer.request = request;
        request->notes.error = arena_format(session->scratch, "%s%s%s", text_or(origin, ""),
                                            origin ? ": " : "", error.text);
        return false;
    }
    zones_doubt(&admission->attempt);
    request->unchecked.capacity = 0; /* the list is the caller's */
    LIST_EACH(entry, &admission->attempt.unchecked)
        strings_add_once(&request->unchecked, session->scratch, *entry);
    admission->answer.unchecked = request->unchecked;
    return true;
}

bool admission_accept(struct admission *admission, enum group_status status, int64_t start,
                      struct holds holds)
{
    struct group *group = admission->group;
    struct answer *answer = &admission->answer;
    if (assume_withholds(admission->session, &admission->terms, answer))
        return false;
    if (admission->fixed.count)
        holds = members_joined(&admission->fixed, &holds, admission->session->scratch);
    if (admission->continued && holds.count && holds.items[holds.count - 1].debit)
        group->debit = holds.items[holds.count - 1].debit;
    if (admission->continued)
        group->holds = holds;
    else
        life_enter(group, status, start, holds);
    group->seen_running |= admission->own_pods.count > 0;
    if (status != GROUP_PENDING)
        answer->refusal = (struct refusal){0};
    answer->status = answer_of_group(group).status;
    answer->group = group;
    answer->existing = admission->continued;
    admission->accepted = true;
    return true;
}

struct answer admission_close(struct admission *admission)
{
    struct session *session = admission->session;
    if (admission->accepted) {
        life_begin(session, admission->group, &admission->awaited, admission->standing);
        LIST_EACH(pod, &admission->own_pods) {
            struct pod member = *pod;
            member.group = admission->group->id;
            ledger_change_pod(session->ledger, pod, &member);
        }
    }
    if (admission->answer.status == STATUS_UNSATISFIABLE && admission->asked->notes.obstacle)
        admission->answer.refusal.message = admission->asked->notes.obstacle;
    if (admission->answer.group)
        admission->answer.name = admission->answer.group->name;
    if (admission->whatif.session)
        whatif_end(&admission->whatif, admission->accepted);
    return admission->answer;
}
