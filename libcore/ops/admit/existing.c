#include "ops/admit/existing.h"

static const struct group *group_named(struct session *session, const char *name)
{
    uint64_t id = name ? ledger_group_id(session->ledger, name) : 0;
    return id ? ledger_listed_group(session->ledger, id, session->scratch) : NULL;
}

static bool is_other_kind(const struct request *request, const struct request *holder)
{
    if (holder->workloads.count == 0 || (request->gang && holder->gang))
        return false;
    LIST_EACH(held, &holder->workloads)
        LIST_EACH(asked, &request->workloads)
            if (text_equal(held->kind, asked->kind))
                return false;
    return true;
}

bool existing_is_stranger(const struct request *request, const struct request *holder,
                          struct arena *arena)
{
    if (holder->workloads.count == 0 || (request->gang && text_equal(request->gang, holder->gang)))
        return false;
    struct map held = {0};
    LIST_EACH(workload, &holder->workloads)
        *map_slot(&held, arena, workload_hash(workload)) = workload;
    LIST_EACH(workload, &request->workloads)
        if (map_find(&held, workload_hash(workload)))
            return false;
    return true;
}

/* As opposed to a name from --group, under which one manifest may be placed many times. */
static bool has_usual_name(const struct group *group, const struct workload_ref *workload,
                           struct arena *arena)
{
    if (group->request.gang)
        return text_equal(group->name, group->request.gang);
    const char *plain = arena_format(arena, "%s/%s", workload->namespace, workload->name);
    return workload_hash(&group->request.workloads.items[0]) == workload_hash(workload) &&
           (text_equal(group->name, plain) ||
            text_equal(group->name, name_with_kind(plain, workload->kind, arena)));
}

bool existing_had_namesake(const struct group *group, const struct workload_ref *pod)
{
    if (!workload_is_bare_pod(pod) || !pod->uid)
        return false;
    LIST_EACH(held, &group->request.workloads)
        if (held->uid && workload_hash(held) == workload_hash(pod))
            return !text_equal(held->uid, pod->uid);
    return false;
}

/* A webhook may have given the pods a gang label, and so the group another name. */
static const struct group *group_of_workload(struct session *session, const struct request *request,
                                             bool of_pods)
{
    const struct workload_ref *workload = &request->workloads.items[0];
    struct ids ids = ledger_groups_of(session->ledger, workload, session->scratch);
    LIST_EACH(id, &ids) {
        const struct group *group = ledger_listed_group(session->ledger, *id, session->scratch);
        bool other_gang = request->gang && !text_equal(request->gang, group->request.gang);
        if ((other_gang && group->request.gang) ||
            (!text_equal(request->gang, group->request.gang) &&
             existing_had_namesake(group, workload)))
            continue;
        if (of_pods ||
            (group->adopted && !other_gang && (!group->has_request || !request->notes.renamed)) ||
            (!request->notes.renamed && has_usual_name(group, workload, session->scratch)))
            return group;
    }
    return NULL;
}

const struct group *existing_group(struct session *session, struct request *request, bool of_pods)
{
    const struct group *standing = group_named(session, request->group);
    if (request->workloads.count == 0 || !request->group)
        return standing;
    bool taken =
        standing && (of_pods ? existing_is_stranger(request, &standing->request, session->scratch)
                             : is_other_kind(request, &standing->request));
    if (!request->notes.renamed && (!standing || taken)) {
        if (!standing &&
            ledger_groups_of(session->ledger, &request->workloads.items[0], session->scratch)
                    .count == 0)
            return NULL;
        const char *longer =
            name_with_kind(request->group, request->workloads.items[0].kind, session->scratch);
        const struct group *same_kind = group_named(session, longer);
        if (standing || same_kind)
            request->group = longer;
        standing = same_kind;
    }
    return standing ? standing : group_of_workload(session, request, of_pods);
}

static bool has_pods(struct session *session)
{
    return store_count(ledger_store(session->ledger), TABLE_PODS) > 0;
}

struct pods existing_pods(struct session *session, const struct request *request,
                          const struct group *standing)
{
    struct pods pods = {0};
    uint64_t free_id = standing ? standing->id : 0;
    uint64_t taken_id = 0;
    for (uint32_t i = 0; i < request->workloads.count && has_pods(session); i++) {
        struct pod_walk walk;
        ledger_pods(session->ledger, &request->workloads.items[i], &walk);
        while (pod_walk_next(&walk, session->scratch)) {
            uint64_t id = walk.pod.group;
            if (id && id != free_id && id != taken_id && !(standing && id == standing->id))
                *(ledger_group(session->ledger, id, session->scratch) ? &taken_id : &free_id) = id;
            if (!id || id != taken_id)
                *LIST_PUSH(session->scratch, &pods) = walk.pod;
        }
    }
    return pods;
}

bool existing_has_pods(struct session *session, const struct request *request)
{
    LIST_EACH(workload, &request->workloads) {
        struct pod_walk walk;
        ledger_pods(session->ledger, workload, &walk);
        if (pod_walk_next(&walk, session->scratch))
            return true;
    }
    return false;
}

static bool is_of_other_incarnation(const struct request *request, const struct pod *pod)
{
    LIST_EACH(workload, &request->workloads)
        if (workload->uid && pod->workload.uid && text_equal(workload->name, pod->workload.name) &&
            text_equal(workload->kind, pod->workload.kind))
            return !text_equal(workload->uid, pod->workload.uid);
    return false;
}

static bool fills(const struct pod *pod, const struct role *role)
{
    LIST_EACH(amount, &role->resources)
        if (amounts_get(&pod->amounts, amount->name) < amount->value &&
            !resource_is_attachments(amount->name))
            return false;
    return true;
}

static bool mounts_volume(const struct traits *traits, const struct volume_mount *mount)
{
    LIST_EACH(claim, &traits->sole_claims)
        if (text_equal(*claim, mount->key))
            return true;
    LIST_EACH(disk, &traits->disks)
        if (text_equal(disk->id, mount->key))
            return true;
    return false;
}

/* False if the pod that takes its place would need an attachment that it does not have. */
static bool has_attachments(const struct pod *pod, const struct role *role)
{
    for (uint32_t i = 0; role->traits && i < role->traits->mounts.count; i++) {
        const struct volume_mount *mount = &role->traits->mounts.items[i];
        if (mount->attaches && (amounts_get(&pod->amounts, mount->attaches) <
                                    amounts_get(&role->resources, mount->attaches) ||
                                (mount->volume && !mounts_volume(pod->traits, mount))))
            return false;
    }
    return true;
}

struct pods existing_members(const struct request *request, const struct pods *pods,
                             struct arena *arena)
{
    struct pods members = {0};
    const uint32_t *roles = pods->count ? members_roles(&request->roles, pods, arena) : NULL;
    bool changed = request->notes.update && request->notes.update->changed;
    for (uint32_t i = 0; roles && i < pods->count; i++) {
        const struct pod *pod = &pods->items[i];
        const struct role *role = &request->roles.items[roles[i]];
        if (!pod->traits->terminating && !is_of_other_incarnation(request, pod) &&
            fills(pod, role) && (!changed || has_attachments(pod, role)))
            *LIST_PUSH(arena, &members) = *pod;
    }
    return members;
}

bool existing_suspected(struct session *session, const struct request *request)
{
    return request->workloads.count ||
           (request->group && ledger_group_id(session->ledger, request->group));
}

/* A gang of several workloads keeps its holds unless every one of them is replaced. */
static bool lift_groups(struct whatif *whatif, struct request *request, const struct map *asked,
                        const struct workload_ref *workload)
{
    struct session *session = whatif->session;
    struct ids ids = ledger_groups_of(session->ledger, workload, session->scratch);
    LIST_EACH(id, &ids) {
        const struct group *group = ledger_listed_group(session->ledger, *id, session->scratch);
        bool whole = true;
        LIST_EACH(part, &group->request.workloads)
            whole &= !group->request.gang || map_find(asked, workload_hash(part));
        request->notes.runs_already |= group->status == GROUP_ALLOCATED;
        if (whole)
            whatif_lift_group(whatif, group);
        else
            life_hold_again(session, group, members_where(&group->holds, false, session->scratch));
    }
    return ids.count > 0;
}

/* A workload that scales down loses its last parts. True if it had any. */
static bool lift_surplus(struct whatif *whatif, struct request *request, struct map *asked)
{
    struct session *session = whatif->session;
    const struct surplus *surplus = &request->notes.surplus;
    if (!surplus->set.name)
        return false;
    for (uint32_t index = surplus->first;; index++) {
        struct workload_ref part = surplus->set;
        part.name = arena_format(session->scratch, "%s-%u", part.name, index);
        *map_slot(asked, session->scratch, workload_hash(&part)) = request;
        bool had_groups = lift_groups(whatif, request, asked, &part);
        bool had_pods = whatif_lift_pods(whatif, &part) >= 0;
        if (!had_groups && !had_pods)
            return index > surplus->first;
    }
}

/* As whatif_lift_pods(). With a list to add them to, the pods that stay are not lifted. */
static int64_t lift_pods(struct whatif *whatif, const struct workload_ref *workload,
                         struct pods *staying)
{
    if (!staying)
        return whatif_lift_pods(whatif, workload);
    struct session *session = whatif->session;
    int64_t count = -1;
    struct pod_walk walk;
    ledger_pods(session->ledger, workload, &walk);
    while (pod_walk_next(&walk, session->scratch)) {
        count += (count < 0) + !walk.pod.traits->terminating;
        if (walk.pod.traits->terminating)
            whatif_lift_pod(whatif, &walk.pod);
        else
            *LIST_PUSH(session->scratch, staying) = walk.pod;
    }
    return count;
}

const char *existing_lift_holds(struct whatif *whatif, struct request *request,
                                struct pods *staying)
{
    struct session *session = whatif->session;
    const char *replaced = NULL;
    int64_t live = 0;
    struct map asked = {0};
    LIST_EACH(workload, &request->workloads)
        *map_slot(&asked, session->scratch, workload_hash(workload)) = workload;
    if (!staying)
        ledger_charge_doubtful(session->ledger, request);
    LIST_EACH(workload, &request->workloads) {
        bool had_groups = lift_groups(whatif, request, &asked, workload);
        int64_t pods = lift_pods(whatif, workload, staying);
        live += pods > 0 ? pods : 0;
        if (!replaced && (had_groups || pods >= 0 || request->notes.known_workload))
            replaced = arena_format(session->scratch, "%s/%s", workload->namespace, workload->name);
    }
    if (lift_surplus(whatif, request, &asked) && !replaced)
        replaced = arena_format(session->scratch, "%s/%s", request->notes.surplus.set.namespace,
                                request->notes.surplus.set.name);
    const struct group *namesake =
        request->workloads.count ? NULL : group_named(session, request->group);
    if (namesake) {
        LIST_EACH(workload, &namesake->request.workloads)
            whatif_lift_pods(whatif, workload);
        whatif_lift_group(whatif, namesake);
        replaced = namesake->name;
        request->notes.runs_already |= namesake->status == GROUP_ALLOCATED;
    }
    int64_t replicas = live;
    for (uint32_t i = 0; request->notes.count_omitted && i < request->workloads.count; i++)
        replicas += ledger_waiting(session->ledger, &request->workloads.items[i], session->scratch);
    if (request->notes.count_omitted && replicas > 0 && request->roles.count == 1) {
        replicas = number_max(replicas, request->notes.least_replicas);
        request->roles.items =
            arena_copy(session->scratch, request->roles.items, sizeof(struct role));
        request->roles.items[0].count = (uint32_t)number_min(replicas, LIMIT_MEMBERS);
        request->roles.items[0].min = request->roles.items[0].count;
    }
    request->notes.runs_already |= live > 0;
    return replaced;
}

const char *existing_lift(struct whatif *whatif, struct request *request)
{
    return existing_lift_holds(whatif, request, NULL);
}
