/* The entries of an input to requests, once all of it is read.
 *
 * Only then is it known which objects are one gang, which belong to another object of the input,
 * and what the facts add.
 */
#include "format/kube/entries.h"

/* `kind` keeps the names of pod groups and of workloads apart. NULL is for a gang of one object. */
static void join(struct kube_requests *reader, struct kube_entry *entry, const char *kind,
                 struct kube_gang outline)
{
    struct workload_ref key = {outline.namespace, kind, outline.name, NULL};
    void **slot = kind ? map_slot(&reader->joined, reader->arena, workload_hash(&key)) : NULL;
    struct kube_gang *gang = slot ? *slot : NULL;
    if (!gang) {
        outline.binding = reader->options.scheduler_name;
        outline.order = entry->order;
        gang = arena_copy(reader->passing, &outline, sizeof outline);
        *LIST_PUSH(reader->passing, &reader->gangs) = gang;
    }
    if (slot)
        *slot = gang;
    *LIST_PUSH(reader->passing, &gang->entries) = entry;
}

static const char *label_of(struct kube_requests *reader, const struct kube_entry *entry)
{
    const struct workload *workload = &entry->workload;
    if (!workload->kind)
        return entry->is_pod_group ? workload->ref.name : NULL;
    /* A pod group of steps that never run together would never start. */
    if (workload->kind->runs_steps)
        return NULL;
    const struct membership *membership = workload_membership(workload);
    if (!membership)
        return NULL;
    const struct pod_group *group =
        pod_group_of(&reader->knowledge, workload->ref.namespace, membership);
    return group && group->basic ? NULL : membership->name;
}

static bool has_groups(const struct workload *workload)
{
    return workload->kind && workload->kind->group_label;
}

/* Each group is a gang of its own, unless `label` names one for them all. */
static void join_each_group(struct kube_requests *reader, const struct kube_entry *set,
                            const char *label)
{
    for (uint32_t i = 0; i < set->workload.groups; i++) {
        struct kube_entry *entry = arena_copy(reader->passing, set, sizeof *set);
        struct workload *workload = &entry->workload;
        if (workload->differs_by_group)
            entry_read_again(reader, entry, &i);
        workload->ref = group_ref(reader->arena, &set->workload.ref, i);
        workload->surplus = set->workload.surplus;
        workload->groups = 1;
        workload->count_omitted = false;
        entry->is_one_group = true;
        join(reader, entry, label ? "" : NULL,
             (struct kube_gang){workload->ref.namespace, text_or(label, workload->ref.name),
                                .labelled = label != NULL});
    }
}

static bool has_group(struct kube_requests *reader, const struct workload_ref *workload)
{
    const struct fact_source *cluster = reader->knowledge.cluster;
    if (!reader->options.scheduler_name || !cluster)
        return false;
    void **slot = map_slot(&reader->placed, reader->arena, workload_hash(workload));
    if (!*slot) {
        bool placed = cluster->has_group(cluster->context, workload);
        *slot = arena_copy(reader->arena, &placed, sizeof placed);
    }
    return *(const bool *)*slot;
}

/* A service's pods are bound one by one, unless room is held for the service as a whole. */
static bool joins_its_workload(struct kube_requests *reader, const struct kube_entry *entry)
{
    const struct workload_ref *outer = &entry->descent.outer;
    return !entry_is_pod(entry) || kind_of(outer)->batch || has_group(reader, outer);
}

/* A pod goes into the room that is held for its Kueue Workload, unless its own workload has some.
 */
static void follow_shadow(struct kube_requests *reader, struct kube_entry *pod)
{
    struct workload_ref *outer = &pod->descent.outer;
    struct workload_ref named = {pod->workload.ref.namespace, KIND_KUEUE, pod->shadow, NULL};
    const struct workload_ref *shadow =
        pod->shadow ? &named : owner_chains_shadow(&reader->chains, &pod->descent.foreign);
    if (shadow && has_group(reader, shadow) && !(outer->kind && has_group(reader, outer)))
        *outer = *shadow;
}

static void assign(struct kube_requests *reader, struct kube_entry *entry)
{
    const struct workload *workload = &entry->workload;
    const struct workload_ref *outer = &entry->descent.outer;
    const char *label = label_of(reader, entry);
    struct kube_gang gang = {.namespace = workload->ref.namespace, .name = workload->ref.name};
    bool in_groups = !entry->error && has_groups(workload) && workload->groups > 0;
    if (label && in_groups && workload->differs_by_group) {
        join_each_group(reader, entry, label);
    } else if (label) {
        gang.name = label;
        gang.labelled = true;
        join(reader, entry, "", gang);
    } else if (outer->kind && joins_its_workload(reader, entry)) {
        gang.name = outer->name;
        gang.is_workload = true;
        join(reader, entry, outer->kind, gang);
    } else if (in_groups) {
        join_each_group(reader, entry, NULL);
    } else {
        /* Overlapping listings may show a pod twice, and it can be bound only once. */
        join(reader, entry, reader->options.scheduler_name ? KIND_POD : NULL, gang);
    }
}

static void set_replicas(struct workload *workload, uint32_t replicas)
{
    replicas = (uint32_t)number_min(replicas, LIMIT_MEMBERS);
    if (has_groups(workload))
        workload->groups = replicas;
    else
        workload->sets.items[0].count = workload->sets.items[0].min = replicas;
}

static void apply_live_count(struct kube_requests *reader, struct kube_entry *entry)
{
    struct workload *workload = &entry->workload;
    uint32_t replicas;
    entry->known =
        workload->ref.name && knowledge_replicas(&reader->knowledge, &workload->ref, &replicas);
    if (!entry->known || !workload->count_omitted || entry->error)
        return;
    workload->count_omitted = false;
    set_replicas(workload, replicas);
}

/* A HorizontalPodAutoscaler leaves alone what was scaled to 0. */
static void apply_autoscaler(struct kube_requests *reader, struct kube_entry *entry)
{
    struct workload *workload = &entry->workload;
    bool scales = has_groups(workload) || (workload->kind->serves && workload->sets.count == 1);
    if (!scales || !workload->ref.name || entry->error)
        return;
    struct autoscaler_floor floor = autoscaler_floor(&reader->knowledge, workload);
    uint32_t replicas = has_groups(workload) ? workload->groups : workload->sets.items[0].count;
    entry->least_replicas = floor.replicas;
    if (floor.replicas > replicas && (replicas > 0 || floor.wakes))
        set_replicas(workload, has_groups(workload)
                                   ? (uint32_t)number_min(floor.replicas, LIMIT_GROUPS)
                                   : floor.replicas);
}

/* A Kueue Workload stands in for its owner's pods only if nothing else in the input does. */
static void drop_shadows(struct kube_requests *reader)
{
    struct map present = {0};
    LIST_EACH(item, &reader->entries) {
        const struct kube_entry *entry = *item;
        const struct workload_ref *ref =
            entry->descent.outer.kind ? &entry->descent.outer : &entry->workload.ref;
        if (entry->workload.kind && !entry->workload.kind->is_a_shadow)
            *map_slot(&present, reader->arena, workload_hash(ref)) = reader;
    }
    LIST_EACH(item, &reader->entries) {
        struct kube_entry *entry = *item;
        if (entry->workload.kind && entry->workload.kind->is_a_shadow && entry->descent.outer.kind)
            entry->spoken_for |= map_find(&present, workload_hash(&entry->descent.outer)) != NULL;
    }
}

/* A pod names its group, and only the whole set has an object. */
static void note_group_owner(struct kube_requests *reader, const struct workload_ref *group)
{
    size_t index = strlen(name_suffix(group->name));
    if (!kind_of(group)->group_label || index == 0)
        return;
    struct workload_ref set = ref_shortened(reader->arena, group, group->kind, index);
    void *owner = map_find(&reader->sets, workload_hash(&set));
    if (owner)
        *map_slot(&reader->owners, reader->arena, workload_hash(group)) = owner;
}

/* What the state knows of a pod's owner counts for more than a guess from the owner's name. */
static void resolve_owner(struct kube_requests *reader, struct kube_entry *entry)
{
    struct descent *descent = &entry->descent;
    const struct fact_source *cluster = reader->knowledge.cluster;
    if (cluster && owner_chains_guesses(&reader->chains, descent) &&
        workload_stands_alone(cluster, &descent->owner, reader->arena))
        descent->outer = descent->owner;
    else
        descent->outer = owner_chains_resolve(&reader->chains, descent, &entry->spoken_for);
    if (reader->sets.count > 0 && entry_is_pod(entry))
        note_group_owner(reader, &descent->outer);
}

static void form_gangs(struct kube_requests *reader)
{
    bool binding = reader->options.scheduler_name;
    LIST_EACH(entry, &reader->entries) {
        if ((*entry)->workload.reads_again)
            entry_read_again(reader, *entry, NULL);
        entry_doubt_if_slimmed(reader, *entry);
        if ((*entry)->descent.outer.kind)
            resolve_owner(reader, *entry);
        if (binding && entry_is_pod(*entry))
            follow_shadow(reader, *entry);
    }
    if (reader->has_shadows)
        drop_shadows(reader);
    LIST_EACH(item, &reader->entries) {
        struct kube_entry *entry = *item;
        bool is_workload = entry->workload.kind && !entry_is_pod(entry);
        if (binding ? is_workload : entry->spoken_for)
            continue;
        if (is_workload) {
            apply_live_count(reader, entry);
            apply_autoscaler(reader, entry);
        }
        struct workload *workload = &entry->workload;
        if (has_groups(workload) && !workload->count_omitted)
            workload->surplus = (struct surplus){workload->ref, workload->groups};
        assign(reader, entry);
    }
}

/* Why a pod cannot be judged, or NULL. Its workload may hold the pod's minimum and its wishes. */
static const char *why_unreadable(const struct kube_requests *reader, const struct kube_entry *pod)
{
    const struct workload_ref *outer = &pod->descent.outer;
    if (pod->error || !entry_is_pod(pod))
        return NULL;
    const struct kube_entry *owner =
        outer->kind ? map_find(&reader->owners, workload_hash(outer)) : NULL;
    if (pod->unreadable || !owner)
        return pod->unreadable;
    return owner->error && owner->workload.kind->batch ? owner->error : owner->unreadable;
}

/* An unreadable pod that waits is refused on its own, and one that is bound has done its part. */
static void bind_readable(struct kube_requests *reader, struct kube_gang *gang,
                          struct waiting_gangs *waiting)
{
    uint32_t kept = 0;
    LIST_EACH(item, &gang->entries) {
        struct kube_entry *entry = *item;
        entry->unreadable = why_unreadable(reader, entry);
        if (!entry->unreadable) {
            gang->entries.items[kept++] = entry;
        } else if (entry->node) {
            gang->succeeded++;
        } else {
            struct kube_gang alone = {gang->namespace, entry->workload.ref.name, .binding = true,
                                      .order = entry->order, .entries = {item, 1, 0}};
            binding_add(waiting, &reader->knowledge, &reader->owners, &alone);
            gang->unreadable++;
        }
    }
    gang->entries.count = kept;
    binding_add(waiting, &reader->knowledge, &reader->owners, gang);
}

/* Tells each gang of the workloads that are about to make pods for it. */
static void find_makers(struct kube_requests *reader)
{
    LIST_EACH(item, &reader->entries) {
        const struct workload *workload = &(*item)->workload;
        const struct kind *kind = workload->kind;
        if (!kind || kind->is_pod || kind->is_a_shadow || kind->recurs || kind->group_label ||
            (*item)->error || (*item)->over || (*item)->descent.outer.kind ||
            workload->terms.suspended)
            continue;
        const struct membership *membership = workload_membership(workload);
        struct workload_ref key = {workload->ref.namespace, "",
                                   membership ? membership->name : NULL, NULL};
        struct kube_gang *gang = key.name ? map_find(&reader->joined, workload_hash(&key)) : NULL;
        if (gang)
            *LIST_PUSH(reader->arena, &gang->makers) = *item;
    }
}

/* A partner whose pods are in the input is either a request too, or has been bound. */
static void find_unmet(const struct kube_requests *reader, struct request *request)
{
    LIST_EACH(name, &request->notes.partners) {
        size_t length = strcspn(*name, "/");
        struct workload_ref key = {arena_substring(reader->arena, *name, length), "",
                                   *name + length + ((*name)[length] == '/'), NULL};
        if (!map_find(&reader->joined, workload_hash(&key)))
            *LIST_PUSH(reader->arena, &request->notes.unmet) = *name;
    }
}

void kube_requests_end(struct kube_requests *reader, const struct fact_source *facts,
                       void (*take)(void *context, const struct request *request, uint64_t order),
                       void *context)
{
    reader->knowledge.cluster = reader->early.cluster = facts;
    form_gangs(reader);
    if (reader->options.scheduler_name)
        find_makers(reader);
    struct waiting_gangs waiting = {0};
    LIST_EACH(item, &reader->gangs) {
        struct kube_gang *gang = *item;
        if (!gang_sift(gang, reader->arena))
            continue;
        if (gang->binding) {
            bind_readable(reader, gang, &waiting);
            continue;
        }
        struct request request;
        bool is_early = gang->entries.count > 0 && gang->entries.items[0]->hook.first;
        stages_build(is_early ? &reader->early : &reader->knowledge, gang, &request);
        find_unmet(reader, &request);
        take(context, &request, gang->order);
    }
    binding_sort(&waiting);
    LIST_EACH(gang, &waiting) {
        find_unmet(reader, &gang->request);
        take(context, &gang->request, gang->order);
    }
    arena_free(reader->passing);
}

void kube_requests_add_objects(struct kube_requests *reader, struct requests *requests)
{
    if (!reader->options.scheduler_name)
        chart_objects_end(&reader->knowledge, &reader->others, requests);
}
