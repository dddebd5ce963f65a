/* The gangs that wait for a scheduler, and what each of their pods waits for. */
#include "format/kube/gang.h"

struct member binding_member(const struct kube_entry *pod)
{
    const struct workload *workload = &pod->workload;
    return (struct member){
        .namespace = workload->ref.namespace,
        .name = workload->ref.name,
        .uid = workload->ref.uid,
        .node = pod->node,
        .nominated = pod->nominated,
        .priority = workload->terms.priority,
    };
}

/* A claim keeps the name of the node for good, so only the volume's age tells for which pod. */
static bool is_made_for(const struct claim_progress *progress, const struct kube_entry *pod)
{
    return progress->state == CLAIM_BOUND && progress->claim && progress->claim->selected_node &&
           pod->created != TIME_NONE && progress->volume->created >= pod->created;
}

/* Of the members that share a claim, the first chooses its volume and the rest follow it. */
static void note_claim(struct arena *arena, const char *name, const struct claim_progress *progress,
                       bool first, struct template *template, struct member *member)
{
    struct filter nodes = progress->nodes;
    const char *fault = progress->cause ? arena_format(arena, "volume %s/%s: %s", member->namespace,
                                                       name, progress->cause)
                                        : NULL;
    if (progress->state == CLAIM_UNKNOWN)
        *LIST_PUSH(arena, &template->unchecked) = fault;
    if (progress->state == CLAIM_STUCK || progress->state == CLAIM_PENDING) {
        member->obstacle = text_or(member->obstacle, fault);
        nodes = (struct filter){.kind = FILTER_ANY};
    }
    if (progress->state == CLAIM_OPEN || progress->state == CLAIM_UNDER_WAY)
        member->awaits = text_or(member->awaits, name);
    if (progress->state == CLAIM_OPEN && first)
        *LIST_PUSH(arena, &member->claims) = progress->open;
    if (progress->state == CLAIM_UNDER_WAY && !progress->volume && !first)
        return;
    if (nodes.kind != FILTER_ALL || nodes.parts.count > 0)
        rules_add(&template->role.rules, arena, REASON_VOLUME, name, nodes);
}

uint64_t binding_claims(struct knowledge *knowledge, const struct kube_entry *pod,
                        struct map *claimed, struct member *member, struct request *request)
{
    struct template *template = pod->workload.sets.items[0].template;
    uint64_t shapes = 0;
    for (uint32_t i = 0; i < template->claims.count; i++) {
        const char *name = template->claims.items[i];
        struct claim_progress progress = claim_progress(
            knowledge, member->namespace, name, i < template->named_claims ? NULL : member->uid);
        bool first = !map_find_string(claimed, name);
        map_intern(claimed, knowledge->arena, name);
        note_claim(knowledge->arena, name, &progress, first, template, member);
        struct mounter mounter = {&template->role, &template->traits, &template->unchecked,
                                  .key = name, .by_name = i < template->named_claims};
        if (!progress.cause)
            mount_add(knowledge, &mounter, &progress, template_shares_claim(template, name));
        if (progress.claim && progress.claim->sole)
            *LIST_PUSH(knowledge->arena, &template->traits.sole_claims) = name;
        if (progress.state == CLAIM_OPEN && first)
            shapes = hash_number(shapes + progress.shape);
        request->notes.begun |= progress.state == CLAIM_UNDER_WAY || is_made_for(&progress, pod);
    }
    template->claims.count = 0;
    return shapes;
}

/* The workload object of the gang's pods, if they all have the same and the input lists it. */
static const struct kube_entry *common_owner(const struct kube_gang *gang, const struct map *owners)
{
    const struct kube_entry *owner = NULL;
    LIST_EACH(entry, &gang->entries) {
        const struct workload_ref *outer = &(*entry)->descent.outer;
        const struct kube_entry *own = outer->kind ? map_find(owners, workload_hash(outer)) : NULL;
        if (!own || own->error || (owner && own != owner))
            return NULL;
        owner = own;
    }
    return owner;
}

/* The pods that a workload makes for the gang at once. */
static int64_t pods_made(const struct workload *workload, const char *gang)
{
    int64_t pods = 0;
    LIST_EACH(set, &workload->sets) {
        const struct membership *membership = set->template->membership;
        if (set->arrival == ARRIVAL_AT_ONCE && membership && text_equal(membership->name, gang))
            pods += set->min;
    }
    return workload->minimum ? number_min(pods, workload->minimum) : pods;
}

void binding_expect(struct arena *arena, const struct kube_gang *gang, struct request *request)
{
    struct map unseen = {0};
    int64_t lacking = 0;
    LIST_EACH(maker, &gang->makers) {
        void **slot = map_slot(&unseen, arena, workload_hash(&(*maker)->workload.ref));
        if (*maker == gang->owner || *slot)
            continue;
        int64_t pods = pods_made(&(*maker)->workload, gang->name);
        *slot = arena_copy(arena, &pods, sizeof pods);
        lacking += pods;
    }
    LIST_EACH(item, &gang->entries) {
        const struct kube_entry *pod = *item;
        const struct workload_ref *outer = &pod->descent.outer;
        int64_t *left = outer->kind ? map_find(&unseen, workload_hash(outer)) : NULL;
        if (left && (*left)-- > 0)
            lacking--;
        if (!left && !gang->owner)
            request->notes.forming = number_max(request->notes.forming, pod->created);
    }
    lacking = number_max(lacking - gang->succeeded, gang->owner ? 0 : gang->gated);
    request->notes.missing =
        (uint32_t)number_max(request->notes.missing, number_min(lacking, LIMIT_MEMBERS));
}

/* A quick test, which spares most gangs that are all bound from being built. */
static bool may_have_latecomers(const struct kube_gang *gang)
{
    if (!gang->labelled && !gang->is_workload)
        return false;
    if (gang->owner) {
        if (gang->owner->over || gang->owner->workload.terms.suspended)
            return false;
        LIST_EACH(set, &gang->owner->workload.sets)
            if (set->arrival != ARRIVAL_AT_ONCE)
                return true;
    }
    LIST_EACH(entry, &gang->entries) {
        const struct membership *said =
            entry_is_pod(*entry) ? workload_membership(&(*entry)->workload) : NULL;
        if (said && said->drives)
            return true;
    }
    return false;
}

static bool asks_for_latecomers(const struct request *request)
{
    return !request->notes.error && roles_members(&request->roles) > request->notes.members.count;
}

static bool takes_turns(const struct kube_gang *gang)
{
    const struct kind *kind = kind_of(&gang->entries.items[0]->descent.outer);
    return !gang->labelled &&
           ((kind && kind->runs_steps) || (gang->owner && gang->owner->workload.stages.count > 0));
}

void binding_add(struct waiting_gangs *waiting, struct knowledge *knowledge,
                 const struct map *owners, struct kube_gang *gang)
{
    bool waits = false;
    bool begun = false;
    int64_t since = TIME_NEVER;
    LIST_EACH(item, &gang->entries) {
        const struct kube_entry *entry = *item;
        waits |= entry->workload.kind && !entry->node;
        begun |= entry->ours && entry->node;
        if (entry->created != TIME_NONE)
            since = number_min(since, entry->created);
    }
    if (!waits && !begun)
        return;
    gang->owner = common_owner(gang, owners);
    /* A state that is built afresh has lost the room that an earlier run held for them. */
    bool regains = begun && may_have_latecomers(gang) && !gang_is_placed(knowledge, gang);
    if (!waits && !regains)
        return;
    struct waiting_gang added = {.order = gang->order, .since = since};
    gang_build(knowledge, gang, &added.request);
    if (!waits && !asks_for_latecomers(&added.request))
        return;
    added.request.notes.begun |= regains;
    added.request.notes.takes_turns = takes_turns(gang);
    /* The owners of a faulty gang's pods are told too. */
    if (added.request.notes.members.count == 0)
        LIST_EACH(entry, &gang->entries)
            if (entry_is_pod(*entry))
                *LIST_PUSH(knowledge->arena, &added.request.notes.members) = binding_member(*entry);
    *LIST_PUSH(knowledge->arena, waiting) = added;
}

static int waiting_order(const void *first, const void *second)
{
    const struct waiting_gang *a = first;
    const struct waiting_gang *b = second;
    if (a->request.priority != b->request.priority)
        return NUMBER_ORDER(b->request.priority, a->request.priority);
    if (a->since != b->since)
        return NUMBER_ORDER(a->since, b->since);
    int order = strcmp(a->request.group, b->request.group);
    return order ? order : strcmp(a->request.notes.origin, b->request.notes.origin);
}

void binding_sort(struct waiting_gangs *waiting)
{
    LIST_SORT(waiting, waiting_order);
}
