/* rm-match -o bindings: a gang whose members are real pods, some of which may be bound already. */
#include "ops/admit/admission.h"

#include "ops/admit/places.h"

/* The pods of one `kubectl apply` or one controller come closer together than this. */
enum { FORMING_SECONDS = 10 };

static const struct seen_pod *pod_named(struct binder *binder, const char *namespace,
                                        const char *name)
{
    if (binder->pods_by_name.count == 0)
        LIST_EACH(seen, binder->pods)
            *map_slot(&binder->pods_by_name, &binder->arena,
                      hash_string((*seen)->pod.name,
                                  hash_string((*seen)->pod.workload.namespace, 0))) = *seen;
    return map_find(&binder->pods_by_name, hash_string(name, hash_string(namespace, 0)));
}

/* An input may list unbound pods alone, so a pod that it lacks may be where it was sent. So may one
 * that another request of this run has sent into the same group. */
static struct bindings find_unheard(const struct admission *admission)
{
    const char *namespace = admission->asked->notes.members.items[0].namespace;
    struct arena *arena = admission->session->scratch;
    struct bindings unheard = {0};
    struct map members = {0};
    LIST_EACH(member, &admission->asked->notes.members)
        *map_slot_string(&members, arena, member->name) = member;
    LIST_EACH(binding, &admission->standing->bindings) {
        const struct seen_pod *seen = pod_named(admission->terms.binder, namespace, binding->pod);
        if (!seen ||
            (binding->printed == admission->session->now && !seen->node &&
             text_equal(seen->pod.uid, binding->uid) && !map_find_string(&members, binding->pod)))
            *LIST_PUSH(arena, &unheard) = *binding;
    }
    return unheard;
}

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
    const struct workload_refs *asked = &admission->asked->workloads;
    if (!group->request.gang && asked->count && existing_had_namesake(standing, asked->items))
        group->request.workloads = *asked;
    group->bindings = admission->unheard = find_unheard(admission);
    group->bindings.capacity = 0;
    places_divide(standing, &group->request, &admission->unheard, &admission->offered,
                  &admission->kept, admission->session->scratch);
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

/* False if nothing tells the gang's size, and its pods have not stopped coming. The API server's
 * clock may be ahead. */
static bool has_formed(struct admission *admission)
{
    int64_t newest = admission->asked->notes.forming;
    int64_t age = admission->session->now - newest;
    if (newest <= 0 || age >= FORMING_SECONDS || age <= -FORMING_SECONDS)
        return true;
    admission_refuse(
        admission, STATUS_BUSY, (struct reason){.code = REASON_INCOMPLETE},
        "the gang may be incomplete: it states no minimum, and a pod has only just come");
    return false;
}

static void offer_nominations(struct admission *admission)
{
    struct session *session = admission->session;
    LIST_EACH(member, &admission->asked->notes.members) {
        uint32_t node = member->nominated && !member->node
                            ? filter_node_id(ledger_index(session->ledger), member->nominated)
                            : 0;
        if (node)
            *LIST_PUSH(session->scratch, &admission->offered) = (struct hold){node, .count = 1};
    }
}

/* If nobody passes the choice of a volume on, its pod would hold room and wait for ever. */
static void doubt_open_claims(struct admission *admission)
{
    struct arena *arena = admission->session->scratch;
    struct request *request = &admission->group->request;
    request->unchecked.capacity = 0;
    LIST_EACH(member, &request->notes.members) {
        if (member->claims.count == 0)
            continue;
        *LIST_PUSH(arena, &request->unchecked) = arena_format(
            arena, "volume %s/%s: not bound, and no node is named on it without --claims",
            member->namespace, member->claims.items[0].ref.name);
        return;
    }
}

static void doubt_open_devices(struct admission *admission)
{
    struct arena *arena = admission->session->scratch;
    struct request *request = &admission->group->request;
    request->unchecked.capacity = 0;
    LIST_EACH(member, &request->notes.members) {
        if (member->devices.count == 0)
            continue;
        *LIST_PUSH(arena, &request->unchecked) = arena_format(
            arena,
            "resourceClaims %s/%s: not reserved for its pod, and none is without --allocations",
            member->namespace, member->devices.items[0].ref.name);
        return;
    }
}

/* A pod whose claim is stuck fits nowhere, but the claim may yet be mended. */
static void blame_obstacle(struct admission *admission)
{
    LIST_EACH(member, &admission->asked->notes.members) {
        if (member->obstacle) {
            struct reason reason = {member->unmet_request ? REASON_DEVICE : REASON_VOLUME,
                                    .key = member->unmet_request};
            admission_refuse(admission, STATUS_BUSY, reason, member->obstacle);
            return;
        }
    }
}

static bool awaits_claim(const struct member *member)
{
    return member->awaits || member->awaits_devices;
}

/* The pod whose claim the whole gang waits for, since it is no gang without the pod; or NULL. */
static const struct member *member_awaited(const struct admission *admission)
{
    const struct request *request = &admission->group->request;
    uint32_t *absent = ARENA_NEW(admission->session->scratch, uint32_t, request->roles.count);
    const struct member *first = NULL;
    for (uint32_t i = 0; i < request->notes.members.count; i++) {
        const struct member *member = &request->notes.members.items[i];
        if (admission->seating.seats[i] && awaits_claim(member)) {
            absent[member->role]++;
            first = first ? first : member;
        }
    }
    return first && !seating_has_minimum(request, &admission->group->holds, absent) ? first : NULL;
}

static void tell_awaited(struct pod_answer *pod, const struct member *awaited, bool has_devices,
                         struct arena *arena)
{
    const char *devices = has_devices ? "the devices of" : "free devices for";
    pod->waits_for_devices = !awaited->awaits;
    pod->waits = arena_format(arena, "it has room on %s, and waits for %s %s/%s", pod->node,
                              awaited->awaits ? "volume" : devices, awaited->namespace,
                              text_or(awaited->awaits, awaited->awaits_devices));
}

/* Gives each member its answer, and the group the Bindings to remember. */
static const struct pod_answer *answer_pods(struct admission *admission)
{
    struct session *session = admission->session;
    struct group *group = admission->group;
    const struct members *members = &group->request.notes.members;
    struct pod_answer *pods = ARENA_NEW(session->scratch, struct pod_answer, members->count);
    const struct member *awaited = member_awaited(admission);
    struct binder *binder = admission->terms.binder;
    bool has_devices =
        !binder->chooses_devices ||
        allocations_choose(&binder->allocator, &group->request, admission->seating.seats, pods);
    for (uint32_t i = 0; i < members->count; i++) {
        const struct member *member = &members->items[i];
        const struct hold *seat = admission->seating.seats[i];
        if (!seat) {
            if (!member->node)
                pods[i].waits = text_or(member->obstacle, "no room for it beside the others");
            continue;
        }
        pods[i].node = ledger_node(session->ledger, seat->node)->name;
        if (awaited || awaits_claim(member))
            tell_awaited(&pods[i], awaits_claim(member) ? member : awaited, has_devices,
                         session->scratch);
        else
            *LIST_PUSH(session->scratch, &group->bindings) =
                (struct binding){member->name, member->uid, seat->node, seat->role, session->now};
    }
    return pods;
}

static bool find_room(struct admission *admission)
{
    struct session *session = admission->session;
    admission->fixed =
        places_fixed(session, admission->asked, admission->standing, &admission->own_pods);
    if (admission->offered.count == 0)
        offer_nominations(admission);
    if (!admission->terms.binder->chooses_volumes)
        doubt_open_claims(admission);
    if (!admission->terms.binder->chooses_devices)
        doubt_open_devices(admission);
    admission_make_way(admission);
    if (!admission_prepare(admission))
        return false;
    enum decision decision = admission_decide(admission);
    if (decision == DECISION_NEEDS_ROOM)
        seating_keep_room(admission);
    if (admission->answer.status == STATUS_UNSATISFIABLE)
        blame_obstacle(admission);
    return decision == DECISION_START;
}

static void bind(struct admission *admission)
{
    struct session *session = admission->session;
    struct group *group = admission->group;
    if (!find_room(admission) ||
        !admission_accept(admission, GROUP_ALLOCATED, session->now, admission->attempt.holds))
        return;
    if (!admission->continued || group->bound_at)
        group->bound_at = session->now;
    admission->answer.pods = answer_pods(admission);
    admission->answer.choices = admission->seating.volumes.choices;
    volumes_commit(&admission->seating.volumes);
    if (admission->kept.count == 0)
        return;
    group->request.roles =
        places_roles(admission->standing, &group->request, &admission->kept, session->scratch);
    group->holds = members_joined(&group->holds, &admission->kept, session->scratch);
}

static bool cannot_be_whole(const struct request *request)
{
    LIST_EACH(member, &request->notes.members)
        if (member->obstacle)
            return true;
    return request->notes.missing > 0;
}

/* A running group whose pods were refused gives up room that is overcommitted, which would keep its
 * rival unbound too; and if binding began it and it cannot be whole, the room of those pods. */
static void give_way(const struct admission *admission)
{
    struct session *session = admission->session;
    const struct group *standing = admission->standing;
    if (standing->bound_at && cannot_be_whole(admission->asked)) {
        struct group next = *standing;
        struct holds kept = admission->kept;
        /* Until a snapshot shows otherwise, a pod that the input lacks may have been bound. */
        if (ledger_usage_time(session->ledger, session->scratch) > standing->bound_at)
            kept.count = (uint32_t)number_min(kept.count, admission->unheard.count);
        next.holds = members_where(&standing->holds, true, session->scratch);
        next.holds = members_joined(&kept, &next.holds, session->scratch);
        next.bindings = admission->unheard;
        life_change(session, standing, &next);
    }
    overcommit_yield(session, standing->id, false);
}

struct answer admit_bind(struct session *session, const struct request *request,
                         struct admit_terms terms)
{
    struct admission admission;
    if (admission_open(&admission, session, request, terms) &&
        (admission_standing(&admission, true)
             ? meet_standing(&admission)
             : admission_vet(&admission) && has_formed(&admission)))
        bind(&admission);
    if (admission.answer.status == STATUS_INVALID && request->notes.well_formed)
        admission_refuse(&admission, STATUS_DENIED, (struct reason){.code = REASON_UNREADABLE},
                         admission.answer.request->notes.error);
    struct answer answer = admission_close(&admission);
    if (admission.continued && answer.status == STATUS_BUSY)
        give_way(&admission);
    return answer;
}
