/* rm-match -o bindings: a gang whose members are real pods, some of which may be bound already. */
#include "ops/admit/admission.h"

#include "ops/admit/places.h"

/* A running group stays what it was, whatever its pods now ask for. */
static void continue_standing(struct admission *admission)
{
    const struct group *standing = admission->standing;
    admission->continued = true;
    admission_continue(admission);
    struct group *group = admission->group;
    group->digest = standing->digest;
    group->has_request = standing->has_request;
    group->request.children = standing->request.children;
    group->request.queue = text_or(standing->request.queue, group->request.queue);
    group->request.startup = standing->request.startup;
    places_divide(standing, &group->request, &admission->offered, &admission->kept,
                  admission->session->scratch);
}

/* False if the standing group is in the way. */
static bool meet_standing(struct admission *admission)
{
    struct arena *arena = admission->session->scratch;
    const char *name = admission->standing->name;
    if (existing_is_stranger(admission->asked, &admission->standing->request, arena))
        admission_refuse(admission, STATUS_CONFLICT,
                         (struct reason){.code = REASON_CONFLICT, .key = name},
                         arena_format(arena, "%s is the name of another workload's group", name));
    else if (!admission_retry(admission))
        admission_refuse(admission, STATUS_BUSY,
                         (struct reason){.code = REASON_QUEUED, .key = name},
                         arena_format(arena, "%s is waiting for rm-dispatch to start it", name));
    else
        continue_standing(admission);
    return admission->continued;
}

static void bind(struct admission *admission)
{
    struct session *session = admission->session;
    struct group *group = admission->group;
    const struct holds *placed = &admission->attempt.holds;
    admission->fixed =
        places_fixed(session, admission->asked, admission->standing, &admission->own_pods);
    admission_make_way(admission);
    if (!admission_prepare(admission) || admission_decide(admission) != DECISION_START ||
        !admission_accept(admission, GROUP_ALLOCATED, session->now, *placed))
        return;
    if (!admission->continued || group->bound_at)
        group->bound_at = session->now;
    admission->answer.bindings = places_assign(session, &group->request, placed);
    if (admission->kept.count == 0)
        return;
    group->request.roles =
        places_roles(admission->standing, &group->request, &admission->kept, session->scratch);
    group->holds = members_joined(&group->holds, &admission->kept, session->scratch);
}

/* A running group whose pods were refused gives up room that is overcommitted, which would keep its
 * rival unbound too; and if binding began it and it is incomplete, the room of those pods. */
static void give_way(const struct admission *admission)
{
    struct session *session = admission->session;
    const struct group *standing = admission->standing;
    if (admission->asked->notes.missing && standing->bound_at) {
        struct holds holds = members_where(&standing->holds, true, session->scratch);
        /* Until a snapshot shows otherwise, a pod that the input lacks may have been bound. */
        if (ledger_counters(session->ledger)->snapshot_time <= standing->bound_at)
            holds = members_joined(&admission->kept, &holds, session->scratch);
        life_hold_again(session, standing, holds);
    }
    overcommit_yield(session, standing->id, false);
}

struct answer admit_bind(struct session *session, const struct request *request,
                         struct admit_terms terms)
{
    struct admission admission;
    terms.strict = true; /* a Binding cannot be taken back */
    if (admission_open(&admission, session, request, terms) &&
        (admission_standing(&admission, true) ? meet_standing(&admission)
                                              : admission_vet(&admission)))
        bind(&admission);
    struct answer answer = admission_close(&admission);
    if (admission.continued && answer.status == STATUS_BUSY)
        give_way(&admission);
    return answer;
}
