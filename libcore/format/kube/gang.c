/* One request from the objects of a gang: its name, its workloads and its terms. */
#include "format/kube/admission/admission.h"

static int name_order(const struct kube_entry *a, const struct kube_entry *b)
{
    int order = strcmp(text_or(a->workload.ref.name, ""), text_or(b->workload.ref.name, ""));
    return order ? order
                 : strcmp(text_or(a->workload.ref.kind, ""), text_or(b->workload.ref.kind, ""));
}

static int entry_order(const void *first, const void *second)
{
    const struct kube_entry *a = *(struct kube_entry *const *)first;
    const struct kube_entry *b = *(struct kube_entry *const *)second;
    int order = name_order(a, b);
    return order ? order : NUMBER_ORDER(a->position, b->position);
}

/* Pods of one controller's incarnation are of one run, and so are the Jobs of one incarnation of
 * a JobSet. So are bare pods while one is bound. */
static uint64_t run_of(const struct kube_entry *entry)
{
    const struct workload_ref *outer = &entry->descent.outer;
    const struct workload_ref *run =
        outer->uid && !kind_of(outer)->recurs ? outer : &entry->descent.owner;
    return hash_string(run->uid, hash_string(run->name, 0));
}

/* A later wave of a Job is smaller than the gang's minimum; an earlier run's pods are no excuse. */
static uint32_t count_succeeded(const struct kube_entries *entries, struct arena *arena)
{
    struct map runs = {0};
    LIST_EACH(entry, entries)
        if (!(*entry)->over && ((*entry)->descent.owner.kind || (*entry)->node))
            *map_slot(&runs, arena, run_of(*entry)) = *entry;
    uint32_t count = 0;
    LIST_EACH(entry, entries)
        count += (*entry)->succeeded && map_find(&runs, run_of(*entry));
    return count;
}

bool gang_sift(struct kube_gang *gang, struct arena *arena)
{
    struct kube_entries *entries = &gang->entries;
    /* An object that was named on its own is judged even if it has run already. */
    if (!gang->labelled && !gang->is_workload && !gang->binding)
        return true;
    qsort((void *)entries->items, entries->count, sizeof *entries->items, entry_order);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < entries->count; i++)
        if (i + 1 == entries->count || !entries->items[i]->workload.ref.name ||
            name_order(entries->items[i], entries->items[i + 1]) != 0)
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
    gang->succeeded = count_succeeded(entries, arena);
    kept = 0;
    LIST_EACH(entry, entries) {
        gang->gated += (*entry)->gated;
        if (!(*entry)->over)
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
    return kept > 0;
}

static void add_ref(struct request *request, struct arena *arena, struct map *seen,
                    const struct workload_ref *ref)
{
    if (!ref->name)
        return;
    if (request->workloads.count == 1 && seen->count == 0)
        *map_slot(seen, arena, workload_hash(&request->workloads.items[0])) = request;
    if (request->workloads.count > 0) {
        void **slot = map_slot(seen, arena, workload_hash(ref));
        if (*slot)
            return;
        *slot = request;
    }
    *LIST_PUSH(arena, &request->workloads) = *ref;
}

/* Each workload is named as a snapshot names the workload of its pods. */
static void list_workloads(const struct kube_gang *gang, struct arena *arena,
                           struct request *request)
{
    struct map seen = {0};
    bool alone = !gang->labelled && !gang->is_workload;
    LIST_EACH(item, &gang->entries) {
        const struct workload *workload = &(*item)->workload;
        const struct workload_ref *outer = &(*item)->descent.outer;
        if (alone || !outer->kind) {
            bool grouped = gang->labelled && workload->kind->group_label && !(*item)->is_one_group;
            if (!grouped)
                add_ref(request, arena, &seen, &workload->ref);
            for (uint32_t i = 0; grouped && i < workload->groups; i++) {
                struct workload_ref group = group_ref(arena, &workload->ref, i);
                add_ref(request, arena, &seen, &group);
            }
        }
        if (outer->kind && (!alone || gang->binding))
            add_ref(request, arena, &seen, outer);
        /* A Kueue Workload's pods may name it, or only its owner. */
        if (workload->kind->is_a_shadow) {
            add_ref(request, arena, &seen, &workload->ref);
            add_ref(request, arena, &seen, &(*item)->descent.foreign);
        }
        LIST_EACH(ref, &workload->wrapped)
            add_ref(request, arena, &seen, ref);
    }
}

static void take_wishes(const struct wishes *wishes, struct request *request)
{
    if (!wishes)
        return;
    request->user = text_or(request->user, wishes->user);
    request->parent = text_or(request->parent, wishes->parent);
    request->within = text_or(request->within, wishes->within);
    if (request->after.count == 0)
        request->after = wishes->after;
    if (!request->children)
        request->children = wishes->children;
    request->notes.submit = number_max(request->notes.submit, wishes->submit);
    request->notes.runtime = number_max(request->notes.runtime, wishes->runtime);
}

/* A gang lasts as long as its longest part, so one part with no deadline leaves it with none. */
static void take_deadline(const struct kube_entries *entries, struct request *request)
{
    LIST_EACH(item, entries) {
        const struct kube_entry *entry = *item;
        const struct terms *terms = &entry->workload.terms;
        /* A pod that its controller may replace bounds nothing. */
        if (terms->deadline == 0 || (entry_is_pod(entry) && entry->descent.owner.kind)) {
            request->duration = 0;
            request->duration_from = NULL;
            request->notes.clock_start = 0;
            return;
        }
        if (terms->deadline > request->duration) {
            request->duration = terms->deadline;
            request->duration_from = terms->deadline_from;
        }
        request->notes.clock_start = number_max(request->notes.clock_start, entry->clock_start);
    }
}

static void take_terms(struct knowledge *knowledge, const struct kube_gang *gang,
                       const struct pod_group *pod_group, struct request *request)
{
    if (gang->owner) {
        take_wishes(gang->owner->workload.terms.wishes, request);
        request->queue = workload_queue(&gang->owner->workload);
        take_deadline(&(struct kube_entries){(struct kube_entry **)&gang->owner, 1, 0}, request);
    } else {
        take_deadline(&gang->entries, request);
    }
    request->priority = INT64_MIN;
    LIST_EACH(entry, &gang->entries) {
        const struct workload *workload = &(*entry)->workload;
        struct terms terms = workload->terms;
        if (pod_group && pod_group->priority_class) {
            terms.priority_class = pod_group->priority_class;
            terms.has_priority = false;
        }
        take_wishes(terms.wishes, request);
        request->queue = text_or(request->queue, workload_queue(workload));
        request->priority = number_max(request->priority, priority_of(knowledge, &terms));
        request->notes.suspended |= terms.suspended;
        LIST_EACH(warning, &workload->warnings)
            *LIST_PUSH(knowledge->arena, &request->notes.warnings) = *warning;
    }
    if (pod_group) {
        request->queue = text_or(request->queue, pod_group->queue);
        request->within = text_or(request->within, pod_group->topology);
    }
}

static const struct pod_group *find_pod_group(struct knowledge *knowledge,
                                              const struct kube_gang *gang)
{
    LIST_EACH(set, &gang->entries.items[0]->workload.sets) {
        const struct pod_group *group =
            pod_group_of(knowledge, gang->namespace, set->template->membership);
        if (group)
            return group;
    }
    return NULL;
}

static const char *over_limit(const struct drafts *drafts, struct arena *arena, const char *origin)
{
    if (drafts_members(drafts) > LIMIT_MEMBERS)
        return arena_format(arena, "%s: over the limit of %d members of a gang", origin,
                            LIMIT_MEMBERS);
    if (drafts->count > LIMIT_ROLES)
        return arena_format(arena, "%s: over the limit of %d roles of a gang", origin, LIMIT_ROLES);
    return NULL;
}

void gang_build(struct knowledge *knowledge, const struct kube_gang *gang, struct request *request)
{
    struct arena *arena = knowledge->arena;
    *request = (struct request){.notes.origin = gang->entries.items[0]->origin};
    if (gang->name)
        request->group = qualified(arena, gang->namespace, gang->name);
    if (gang->labelled)
        request->gang = request->group;
    request->notes.well_formed = gang->binding;
    LIST_EACH(entry, &gang->entries) {
        request->notes.well_formed &= !((*entry)->error && entry_is_pod(*entry));
        request->notes.error =
            text_or(request->notes.error, text_or((*entry)->error, (*entry)->unreadable));
        request->notes.count_omitted |= (*entry)->workload.count_omitted;
        if ((*entry)->is_one_group && !gang->labelled)
            request->notes.part_of = (*entry)->origin;
        request->notes.known_workload |= (*entry)->known;
        if ((*entry)->workload.surplus.set.name)
            request->notes.surplus = (*entry)->workload.surplus;
    }
    if (request->notes.error)
        return;

    const struct pod_group *pod_group = find_pod_group(knowledge, gang);
    list_workloads(gang, arena, request);
    take_terms(knowledge, gang, pod_group, request);
    struct drafts drafts = roles_draft(knowledge, gang, request);
    LIST_EACH(entry, &gang->entries)
        LIST_EACH(text, &(*entry)->workload.unchecked)
            strings_add_once(&request->unchecked, arena, *text);
    if (drafts.count <= LIMIT_ROLES)
        minimums_settle(knowledge, gang, pod_group, &drafts, request);
    request->notes.unmounted = roles_unmounted(gang, &drafts);
    if (!request->notes.error)
        request->notes.error = over_limit(&drafts, arena, request->notes.origin);
    if (!request->notes.error)
        roles_finish(&drafts, arena, request);
    update_settle(knowledge, gang, request);
    if (!request->notes.error)
        admission_finish(knowledge, gang, request);
}
