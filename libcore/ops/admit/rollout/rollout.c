/* What a rollout starts from, and what it leaves. */
#include "ops/admit/rollout/course.h"

/* A DaemonSet with no surge frees each node before its new pod comes, so its last step is its
 * hardest. */
static bool frees_room_first(const struct update *update)
{
    if (!update_replaces_pods(update))
        return false;
    return update->strategy == STRATEGY_RECREATE ||
           (update->identity == IDENTITY_NODE && update->surge.value == 0);
}

static uint32_t replica_of(const struct update *update, const struct pod *pod, int64_t replicas)
{
    const char *dash = strrchr(pod->name, '-');
    int64_t ordinal = 0;
    if (!dash || !text_equal(decimal_read_integer(dash + 1, &ordinal), ""))
        return NO_REPLICA;
    ordinal -= update->first_ordinal;
    return ordinal >= 0 && ordinal < replicas ? (uint32_t)ordinal : NO_REPLICA;
}

static int by_replica(const void *first, const void *second)
{
    const struct old_pod *a = first;
    const struct old_pod *b = second;
    int order = NUMBER_ORDER(a->replica, b->replica);
    return order ? order : strcmp(a->pod.name, b->pod.name);
}

/* Gives how many of the pods have an ordinal that stays. */
static uint32_t number_replicas(struct rollout *rollout, int64_t replicas)
{
    uint32_t staying = 0;
    LIST_EACH(old, &rollout->old)
        old->replica = replica_of(&rollout->update, &old->pod, replicas);
    LIST_SORT(&rollout->old, by_replica);
    LIST_EACH(old, &rollout->old)
        staying += old->replica != NO_REPLICA;
    return staying;
}

static void lift_some(struct whatif *whatif, struct old_pods *pods, uint32_t first, uint32_t count)
{
    for (uint32_t i = first; i < first + count; i++)
        whatif_lift_pod(whatif, &pods->items[i].pod);
    if (first == 0 && count > 0)
        pods->items += count;
    pods->count -= count;
}

/* A controller scales down before it rolls, and in order only once no pod is missing. */
static void scale_down(struct whatif *whatif, struct rollout *rollout,
                       const struct request *request)
{
    struct session *session = whatif->session;
    const struct update *update = &rollout->update;
    struct old_pods *old = &rollout->old;
    int64_t replicas = roles_members(&request->roles);
    if (update->identity == IDENTITY_NONE && old->count > replicas) {
        removal_sort(session, old, request, PLANE_NOW);
        lift_some(whatif, old, 0, old->count - (uint32_t)replicas);
    }
    if (update->identity != IDENTITY_ORDINAL)
        return;
    uint32_t staying = number_replicas(rollout, replicas);
    if (!update->in_order || staying >= replicas)
        lift_some(whatif, old, staying, old->count - staying);
    else if (update->changed)
        rollout->blocked =
            ledger_waiting(session->ledger, request->workloads.items, session->scratch) > 0;
}

/* Pods that came after the state last saw their workload may be of a later template. */
static bool has_later_pods(struct session *session, const struct request *request,
                           const struct pods *pods)
{
    int64_t newest = 0;
    LIST_EACH(pod, pods)
        newest = number_max(newest, pod->created);
    if (newest == 0)
        return false;
    int64_t listed =
        ledger_listing_time(session->ledger, request->workloads.items[0].kind, session->scratch);
    return newest > listed && listed < ledger_usage_time(session->ledger, session->scratch);
}

void rollout_warn(const struct rollout *rollout, struct request *request, struct arena *arena)
{
    const struct update *update = &rollout->update;
    if (update->unchanged || update_replaces_pods(update))
        return;
    request->notes.warnings.capacity = 0;
    *LIST_PUSH(arena, &request->notes.warnings) = arena_format(
        arena, "%s: its pods keep their template %s", text_or(request->group, "the workload"),
        update->paused ? "while it is paused" : "until they are deleted, under OnDelete");
}

static bool has_steps(const struct request *request)
{
    const struct update *update = request->notes.update;
    return update && !request->notes.error && request->workloads.count == 1 &&
           (request->roles.count == 1 ||
            (request->roles.count > 1 && update->identity == IDENTITY_ORDINAL));
}

struct rollout *rollout_begin(struct whatif *whatif, struct request *request, const char **replaces)
{
    struct session *session = whatif->session;
    if (!has_steps(request) || frees_room_first(request->notes.update)) {
        *replaces = existing_lift(whatif, request);
        return NULL;
    }
    struct pods pods = {0};
    *replaces = existing_lift_holds(whatif, request, &pods);
    if (!*replaces)
        return NULL;
    struct rollout *rollout = ARENA_NEW(session->scratch, struct rollout, 1);
    struct update *update = &rollout->update;
    *update = *request->notes.update;
    update->unchanged = update->unchanged && !has_later_pods(session, request, &pods);
    LIST_EACH(pod, &pods)
        *LIST_PUSH(session->scratch, &rollout->old) = (struct old_pod){*pod, .replica = NO_REPLICA};
    if (frees_room_first(update))
        lift_some(whatif, &rollout->old, 0, rollout->old.count);
    scale_down(whatif, rollout, request);
    if (rollout->old.count == 0 && !rollout->blocked)
        return NULL;
    return rollout;
}

void rollout_lift(const struct rollout *rollout, struct whatif *whatif)
{
    LIST_EACH(old, &rollout->old)
        whatif_lift_pod(whatif, &old->pod);
}

bool rollout_grows(const struct rollout *rollout, const struct request *request)
{
    if (rollout->old.count < roles_members(&request->roles))
        return true;
    LIST_EACH(amount, &request->roles.items[0].resources)
        if (amount->value > amounts_get(&rollout->old.items[0].pod.amounts, amount->name))
            return true;
    return false;
}

struct request rollout_headroom(const struct rollout *rollout, const struct request *request,
                                struct arena *arena)
{
    const struct update *update = &rollout->update;
    struct request headroom = *request;
    int64_t replicas = roles_members(&request->roles);
    int64_t pods = replicas - rollout->old.count;
    if (update->identity == IDENTITY_NODE)
        pods = update_replaces_pods(update);
    else if (update->identity == IDENTITY_NONE && update_replaces_pods(update))
        pods += pace_of(update, replicas).unavailable == 0;
    struct role role = request->roles.items[role_of_replica(request, (uint32_t)replicas - 1)];
    role.count = role.min = (uint32_t)number_max(pods, 0);
    headroom.roles = (struct roles){arena_copy(arena, &role, sizeof role), role.count > 0, 0};
    headroom.min_total = 0;
    return headroom;
}

bool rollout_play(struct rollout *rollout, struct admission *admission, bool explains)
{
    rollout->explains = explains;
    return !rollout->blocked && course_play(&rollout->course, rollout, admission->group,
                                            admission->session, rollout->update, PLANE_NOW);
}

void rollout_finish(const struct rollout *rollout, struct admission *admission)
{
    struct arena *arena = admission->session->scratch;
    const struct request *request = &admission->group->request;
    struct holds *placement = arena_copy(arena, &rollout->course.placed, sizeof *placement);
    LIST_EACH(old, &rollout->course.old) {
        const struct pod *pod = &old->pod;
        if (old->gone && !old->made)
            whatif_lift_pod(admission_whatif(admission), pod);
        if (old->gone)
            continue;
        uint32_t role = old->replica == NO_REPLICA ? 0 : role_of_replica(request, old->replica);
        struct holds *holds = old->made ? placement : &admission->fixed;
        *LIST_PUSH(arena, holds) = (struct hold){.node = pod->node,
                                                 .role = request->roles.items[role].name,
                                                 .count = 1,
                                                 .each = pod->amounts,
                                                 .bound = !old->made,
                                                 .lasting = pod->lasting && !old->made};
    }
    if (admission->fixed.count == 0)
        whatif_lift_charges(admission_whatif(admission), request->workloads.items);
    admission->terms.placement = placement;
}
