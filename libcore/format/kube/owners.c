/* The workload objects of a snapshot, each under its outermost owner. */
#include "format/kube/cluster.h"

struct owner {
    struct seen_workload seen;
    const struct kind *kind;
    struct descent descent;
    struct terms terms; /* only what gives the priority */
    struct revision revision;
    uint32_t groups;
    bool listed;  /* the input has this object, and not just those that it owns */
    bool leaving; /* it is being deleted, so its controller makes no more pods */
    bool fails_with_a_pod;
    bool fails_with_a_job;
    const char *node; /* that its template names */

    /* From its own spec and status: its pods, those that come later, and its `spent`. */
    uint32_t by_spec;
    uint32_t later;
    uint32_t spent;
    /* From the objects that it owns: those that are active, their pods, and the Jobs' `spent`. */
    struct {
        int64_t active;
        int64_t members;
        int64_t spent;
    } owned;
};

static void outline(struct owners *owners, const struct workload *workload, struct owner *owner)
{
    struct interner *interner = owners->interner;
    const struct terms *terms = &workload->terms;
    const struct membership *membership = workload_membership(workload);
    struct seen_workload *seen = &owner->seen;
    seen->members = (uint32_t)number_min((int64_t)workload_members(workload), UINT32_MAX);
    seen->members_unknown = workload->size_unknown;
    owner->by_spec = seen->members;
    owner->spent = workload->spent;
    owner->fails_with_a_pod = workload->fails_with_a_pod;
    owner->fails_with_a_job = workload->fails_with_a_job;
    LIST_EACH(set, &workload->sets)
        owner->later += set->arrival == ARRIVAL_AT_ONCE ? 0 : set->count;
    seen->deadline = terms->deadline;
    seen->deadline_from = terms->deadline_from;
    seen->user = intern_text(interner, terms->wishes ? terms->wishes->user : NULL);
    seen->queue = intern_text(interner, workload_queue(workload));
    if (terms->wishes && terms->wishes->children)
        seen->children = codec_copy(&schema_request, terms->wishes->children, interner->arena);
    if (membership)
        seen->gang = qualified(interner->arena, seen->ref.namespace, membership->name);
    owner->terms = (struct terms){
        .has_priority = terms->has_priority,
        .priority = terms->priority,
        .priority_class = intern_text(interner, terms->priority_class),
        .kueue_priority_class = intern_text(interner, terms->kueue_priority_class),
    };
    LIST_EACH(ref, &workload->wrapped) {
        struct workload_ref wrapped = intern_ref(interner, ref);
        owner_chains_add(owners->chains, &wrapped, &seen->ref);
    }
}

static void remember(struct owners *owners, struct owner *owner)
{
    struct arena *arena = owners->interner->arena;
    void **slot = map_slot(&owners->positions, arena, workload_hash(&owner->seen.ref));
    if (*slot) {
        *(struct owner *)*slot = *owner;
        return;
    }
    *slot = arena_copy(arena, owner, sizeof *owner);
    *LIST_PUSH(arena, &owners->objects) = *slot;
}

void owners_add(struct owners *owners, struct fields *fields, const struct kind *kind,
                const struct object *object)
{
    if (!object->name)
        return;
    struct interner *interner = owners->interner;
    struct descent descent = descent_of_workload(fields, object);
    struct workload workload;
    workload_read(&workload, kind, &(struct object_reading){.fields = fields, .object = *object});
    /* A faulty spec must not hide that the workload has ended. */
    struct error error;
    struct fields status = fields_aside(fields, &error);
    struct owner owner = {
        .seen = workload_progress(&status, object, &workload),
        .kind = kind,
        .descent = {.owner = intern_ref(interner, &descent.owner),
                    .outer = intern_ref(interner, &descent.outer)},
        .groups = workload.groups,
        .listed = true,
        .leaving = field_value(object->metadata, "deletionTimestamp"),
    };
    if (status.failed && !fields->failed)
        fields->failed = !fail_input(fields->error, "%s", error.text);
    owner.seen.ref = intern_ref(interner, &workload.ref);
    owner.seen.created = field_time(fields, object->metadata, "creationTimestamp");
    /* Whatever is wrong with the object, it exists, and its group must not be purged. */
    owner.seen.deadline_unknown = owner.seen.members_unknown = fields->failed;
    if (!fields->failed)
        outline(owners, &workload, &owner);
    const struct tree *pod_spec = field_value(field_value(object->spec, "template"), "spec");
    owner.node = intern_text(interner, tree_string(field_value(pod_spec, "nodeName")));
    owners->marks_pods |= owner.fails_with_a_pod || owner.node;
    if (kind->identity && !fields->failed && !owner.leaving)
        owner.revision = revision_read(fields, object);
    if (kind->live_members)
        kind->live_members(fields, object->status, &owner.seen);
    owner_chains_add(owners->chains, &owner.seen.ref, &owner.descent.outer);
    if (kind->is_a_shadow)
        owner_chains_add_shadow(owners->chains, &owner.seen.ref, &descent);
    remember(owners, &owner);
}

void owners_doubt(struct owners *owners, const struct kind *kind)
{
    LIST_EACH(owner, &owners->objects)
        if ((*owner)->kind == kind)
            (*owner)->seen.members_unknown = (*owner)->seen.deadline_unknown = true;
}

static const struct owner *owner_of(const struct owners *owners, const struct workload_ref *ref)
{
    static const struct owner unlisted;
    const struct owner *owner = ref->kind ? map_find(&owners->positions, workload_hash(ref)) : NULL;
    return owner ? owner : &unlisted;
}

void owners_mark_pod(const struct owners *owners, struct seen_pod *seen)
{
    if (!owners->marks_pods)
        return;
    const struct owner *outer = owner_of(owners, &seen->pod.workload);
    const struct owner *direct = seen->owner.kind ? owner_of(owners, &seen->owner) : outer;
    seen->pod.irreplaceable =
        direct->fails_with_a_pod &&
        (direct == outer || outer->fails_with_a_job || kind_of(&seen->pod.workload)->recurs);
    seen->pod.pinned =
        seen->node && (text_equal(seen->node, outer->node) || text_equal(seen->node, direct->node));
}

static int64_t earliest(int64_t a, int64_t b)
{
    return a == TIME_NONE || b == TIME_NONE ? number_max(a, b) : number_min(a, b);
}

/* Active over suspended over finished. A CronJob ends as its last run did; others fail with any. */
static bool prevails(const struct seen_workload *child, const struct seen_workload *so_far)
{
    if (!workload_is_finished(child) || !workload_is_finished(so_far))
        return child->state < so_far->state;
    if (kind_of(&so_far->ref)->recurs)
        return child->finished > so_far->finished;
    return child->state > so_far->state;
}

/* What an owned object tells of a workload that the input lacks. */
static void infer(struct seen_workload *outer, const struct seen_workload *child)
{
    int64_t finished = number_max(outer->finished, child->finished);
    if (child->state == WORKLOAD_ACTIVE && outer->state == WORKLOAD_ACTIVE) {
        outer->members = (uint32_t)number_min((int64_t)outer->members + child->members, UINT32_MAX);
        outer->members_unknown |= child->members_unknown;
        outer->clock_start = earliest(outer->clock_start, child->clock_start);
        if (child->deadline == 0 || (outer->deadline && child->deadline > outer->deadline)) {
            outer->deadline = child->deadline;
            outer->deadline_from = child->deadline_from;
        }
    } else if (prevails(child, outer)) {
        struct workload_ref ref = outer->ref;
        *outer = *child;
        outer->ref = ref;
    }
    outer->finished = workload_is_finished(outer) ? finished : TIME_NONE;
}

static void count_owned(struct owner *outer, const struct owner *child)
{
    const struct seen_workload *seen = &child->seen;
    const struct kind *parent = kind_of(&child->descent.owner);
    bool is_part = child->kind->runs_for_others && !(parent && parent->recurs);
    if (is_part) {
        outer->owned.spent += child->spent;
        outer->owned.spent += seen->state == WORKLOAD_COMPLETED ? seen->members : 0;
    } else if (seen->state == WORKLOAD_ACTIVE && !seen->members_unknown) {
        outer->owned.active++;
        outer->owned.members += seen->members;
    }
}

/* What an owned object adds to a workload that the input has. */
static void inform(struct owner *outer, const struct seen_workload *child)
{
    struct seen_workload *seen = &outer->seen;
    bool runs = child->state == WORKLOAD_ACTIVE;
    if (runs && outer->kind->recurs)
        seen->state = WORKLOAD_ACTIVE;
    if (runs && (outer->kind->recurs || seen->clock_start == TIME_NONE))
        seen->clock_start = number_max(seen->clock_start, child->clock_start);
    if (outer->kind->namesake && workload_is_finished(child)) {
        seen->state = child->state;
        seen->finished = child->finished;
    }
}

/* The objects that a workload owns know better than it does how far they have come. */
static void settle_members(struct owner *owner)
{
    const struct kind *kind = owner->kind;
    struct seen_workload *seen = &owner->seen;
    int64_t members = seen->members;
    if (kind->sized_by_child && owner->owned.active > 0)
        seen->members_unknown = false;
    if (!owner->listed)
        seen->members_unknown |= !kind->namesake && !kind->recurs && !kind->rolls;
    else if (kind->recurs)
        members = owner->owned.members +
                  number_max(members - number_multiply(owner->owned.active, owner->by_spec), 0);
    else if (kind->sized_by_child && owner->owned.active > 0)
        members = owner->owned.members + number_max(owner->later - owner->owned.spent, 0);
    else
        members -= number_max(owner->owned.spent - owner->spent, 0);
    seen->members = (uint32_t)number_min(number_max(members, 0), UINT32_MAX);
}

/* The deadline of an owned object is its owner's only if it is a run or a namesake. */
static void settle_deadline(struct owner *owner)
{
    struct seen_workload *seen = &owner->seen;
    if (!owner->listed && !owner->kind->namesake && !owner->kind->recurs)
        seen->deadline_unknown = true;
    if (seen->deadline_unknown || seen->deadline == owner->kind->no_deadline) {
        seen->deadline = 0;
        seen->deadline_from = NULL;
    }
}

static void report_to_owner(struct owners *owners, const struct owner *child)
{
    struct workload_ref ref = owner_chains_resolve(owners->chains, &child->descent, NULL);
    const struct kind *kind = kind_of(&ref);
    /* A Kueue Workload only mirrors its owner, and no StatefulSet is a whole LeaderWorkerSet. */
    if (child->kind->is_a_shadow || kind->is_pod || kind->group_label)
        return;
    /* A service's Jobs prepare it or clean up after it, and tell nothing of its size or its end. */
    if (kind->serves && child->kind->runs_for_others)
        return;
    struct owner *outer = map_find(&owners->positions, workload_hash(&ref));
    if (!outer) {
        struct owner inferred = {child->seen, kind, .terms = child->terms, .groups = child->groups};
        inferred.seen.ref = ref;
        remember(owners, &inferred);
    } else if (outer->listed) {
        inform(outer, &child->seen);
        count_owned(outer, child);
    } else {
        infer(&outer->seen, &child->seen);
    }
}

/* An object of a few bytes stands for thousands of groups, so all of them share one limit. The
 * groups beyond it are known by their pods alone. */
static uint32_t groups_allowed(const struct owners *owners)
{
    enum { LEAST = 16 };
    int64_t sets = 0;
    LIST_EACH(owner, &owners->objects)
        sets += (*owner)->groups > LEAST;
    return (uint32_t)number_max(LIMIT_MEMBERS / number_max(sets, 1), LEAST);
}

static void emit(struct owners *owners, const struct owner *owner, uint32_t most_groups,
                 struct seen_workloads *workloads)
{
    struct arena *arena = owners->interner->arena;
    bool grouped = owner->kind->group_label;
    for (uint32_t i = 0; i < owner->groups && i < most_groups; i++) {
        struct seen_workload *seen = LIST_PUSH(arena, workloads);
        *seen = owner->seen;
        if (owner->leaving)
            seen->members = 0;
        if (grouped)
            seen->ref = group_ref(arena, &owner->seen.ref, i);
    }
    if (owner->listed || owner->kind->rolls)
        fact_sink_add_workload(owners->facts, &owner->seen.ref,
                               grouped ? owner->groups : owner->seen.members, owner->revision);
}

/* A list that doubles in an arena leaves as much again behind. */
static void *with_room(struct arena *arena, const void *items, uint32_t count, uint32_t capacity,
                       size_t size)
{
    void *larger = arena_alloc(arena, capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

static void make_room(struct owners *owners, struct seen_workloads *workloads)
{
    struct arena *arena = owners->interner->arena;
    struct facts *facts = owners->facts->facts;
    uint32_t outermost = 0;
    LIST_EACH(owner, &owners->objects)
        outermost += !(*owner)->descent.outer.kind;
    workloads->capacity = workloads->count + outermost;
    workloads->items = with_room(arena, workloads->items, workloads->count, workloads->capacity,
                                 sizeof *workloads->items);
    facts->capacity = facts->count + outermost;
    facts->items =
        with_room(arena, facts->items, facts->count, facts->capacity, sizeof *facts->items);
}

void owners_end(struct owners *owners, struct seen_workloads *workloads)
{
    uint32_t listed = owners->objects.count;
    for (uint32_t i = 0; i < listed; i++)
        if (owners->objects.items[i]->descent.outer.kind)
            report_to_owner(owners, owners->objects.items[i]);
    make_room(owners, workloads);
    uint32_t most_groups = groups_allowed(owners);
    struct knowledge knowledge = {.arena = owners->interner->arena, .input = owners->facts};
    LIST_EACH(item, &owners->objects) {
        struct owner *owner = *item;
        if (owner->descent.outer.kind)
            continue;
        owner->seen.priority = priority_of(&knowledge, &owner->terms);
        owner->seen.inferred = !owner->listed;
        settle_members(owner);
        settle_deadline(owner);
        emit(owners, owner, most_groups, workloads);
    }
}
