/* Adopting records, as rm-list prints them, as running groups. */
#include "ops/reconcile/adopt.h"

static struct bits *bits_on(struct map *by_node, const struct node *node, struct arena *arena)
{
    void **slot = map_slot(by_node, arena, node->id);
    if (!*slot) {
        struct bits bits = layout_no_bits(node->layout, arena);
        *slot = arena_copy(arena, &bits, sizeof bits);
    }
    return *slot;
}

struct bits *adoption_taken(struct adoption *adoption, const struct node *node)
{
    return bits_on(&adoption->taken, node, adoption->application->arena);
}

void adoption_mark_hold(struct adoption *adoption, const struct hold *hold, bool held)
{
    const struct known_node *entry = nodes_by_id(&adoption->application->nodes, hold->node);
    if (!entry || !entry->node.layout)
        return;
    struct bits *taken = adoption_taken(adoption, &entry->node);
    for (uint32_t word = 0; word < hold->taken.count && word < taken->count; word++) {
        taken->items[word] &= ~hold->taken.items[word];
        taken->items[word] |= held ? hold->taken.items[word] : 0;
    }
}

void adoption_mark_group(struct adoption *adoption, const struct group *group, bool held)
{
    if (group && group->status == GROUP_ALLOCATED)
        LIST_EACH(hold, &group->holds)
            adoption_mark_hold(adoption, hold, held);
}

static void mark_stored_groups(struct adoption *adoption)
{
    struct ledger *ledger = adoption->application->session->ledger;
    struct arena_mark mark = arena_mark(adoption->scratch);
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(ledger, id, adoption->scratch));) {
        id = group->id;
        adoption_mark_group(adoption, group, true);
        units_note_group(adoption, group);
        arena_rewind(adoption->scratch, mark);
    }
}

static bool refuse(const struct adoption *adoption, const char *node, const char *cause)
{
    return fail_input(adoption->error, "%s: group %s: node %s: %s", adoption->record->origin,
                      adoption->record->request.group, node, cause);
}

/* Flux may repeat a name, so a rank that agrees with the name goes first. */
const struct node *adoption_node(const struct adoption *adoption, const struct seen_share *share)
{
    const struct known_node *entry =
        share->ranked ? map_find(&adoption->application->nodes.by_rank, share->rank) : NULL;
    if (share->node && (!entry || !text_equal(entry->node.name, share->node)))
        entry = nodes_find(&adoption->application->nodes, share->node, 0);
    return entry ? &entry->node : NULL;
}

static const struct node *node_of(const struct adoption *adoption, const struct seen_share *share)
{
    const struct node *node = adoption_node(adoption, share);
    if (node)
        return node;
    const struct known_node *entry = NULL;
    if (!share->ranked && share->node && adoption->record->from_scheduler &&
        strlen(share->node) <= LIMIT_NAME_BYTES)
        entry = nodes_expect(&adoption->application->nodes, share->node);
    if (entry)
        return &entry->node;
    refuse(adoption,
           text_or(share->node, arena_format(adoption->scratch, "of rank %u", share->rank)),
           "not in the cluster; load the nodes first");
    return NULL;
}

/* Neither an R nor amounts, nor a role that is known to need none. */
static bool is_unsized(const struct seen_record *record, const struct seen_share *share)
{
    return !record->shares.items[0].ranked && share->count > 0 && share->each.count == 0 &&
           record->request.roles.count == 0;
}

static bool grant_units(struct adoption *adoption, const struct node *node,
                        const struct seen_units *units, struct bits *granted)
{
    uint64_t found = 0;
    LIST_EACH(run, &node->layout->runs) {
        if (!text_equal(run->type, units->type))
            continue;
        for (uint32_t i = 0; i < run->count; i++) {
            if (idset_has(&units->ids, run->first_id + i)) {
                bitmap_set(granted->items, run->first_bit + i);
                found++;
            }
        }
    }
    return found >= idset_size(&units->ids) ||
           refuse(adoption, node->name,
                  arena_format(adoption->scratch, "R names a %s that it lacks", units->type));
}

/* A placement names no ids, so it gets the lowest that are free. */
static bool grant_amount(struct adoption *adoption, const struct node *node, const char *resource,
                         int64_t amount, struct bits *granted)
{
    const struct bits *taken = adoption_taken(adoption, node);
    bool described = false;
    LIST_EACH(run, &node->layout->runs) {
        if (!text_equal(run->resource, resource_is_gpu(resource) ? RESOURCE_GPU : resource))
            continue;
        described = true;
        for (uint32_t bit = run->first_bit; bit < run->first_bit + run->count && amount > 0;
             bit++) {
            if (!bitmap_test(taken->items, bit)) {
                bitmap_set(granted->items, bit);
                amount -= run->amount;
            }
        }
    }
    return amount <= 0 || !described ||
           refuse(adoption, node->name,
                  arena_format(adoption->scratch, "too little %s is free", resource));
}

static bool grant_share(struct adoption *adoption, const struct node *node,
                        const struct seen_share *share, struct bits *granted)
{
    LIST_EACH(units, &share->units)
        if (!grant_units(adoption, node, units, granted))
            return false;
    LIST_EACH(amount, &share->each) {
        int64_t each = amount->value;
        if (text_equal(amount->name, RESOURCE_CPU))
            each = cpu_in_whole_cores(each);
        if (!grant_amount(adoption, node, amount->name, number_multiply(each, share->count),
                          granted))
            return false;
    }
    return true;
}

/* A share of no members is what R does not show: it is taken, and not granted. */
static bool hold_units(struct adoption *adoption, const struct node *node,
                       const struct seen_share *share, struct hold *hold)
{
    hold->taken = layout_no_bits(node->layout, adoption->scratch);
    hold->granted = layout_no_bits(node->layout, adoption->scratch);
    if (hold->exclusive)
        bitmap_set_range(hold->taken.items, 0, layout_bits(node->layout));
    else if (!grant_share(adoption, node, share, &hold->taken))
        return false;

    struct bits *own = bits_on(&adoption->own, node, adoption->scratch);
    const struct bits *taken = adoption_taken(adoption, node);
    for (uint32_t word = 0; word < taken->count; word++) {
        uint64_t bits = hold->taken.items[word] &= ~own->items[word];
        if (bits & taken->items[word])
            return refuse(adoption, node->name, "another group holds what the record names");
        own->items[word] |= bits;
        hold->granted.items[word] = share->count > 0 ? bits : 0;
    }
    adoption_mark_hold(adoption, hold, true);
    return true;
}

static const char *cluster_resource(const struct node *node, const char *resource)
{
    LIST_EACH(amount, &node->capacity)
        if (text_equal(resource, RESOURCE_GPU) && resource_is_gpu(amount->name))
            return amount->name;
    return resource;
}

static void hold_amounts(const struct node *node, const struct seen_share *share, struct hold *hold,
                         struct arena *arena)
{
    LIST_EACH(amount, &share->each)
        *amounts_slot(&hold->each, arena, cluster_resource(node, amount->name)) = amount->value;
    LIST_EACH(units, &share->units) {
        const char *resource = cluster_resource(node, unit_resource(units->type));
        *amounts_slot(&hold->each, arena, resource) =
            (int64_t)idset_size(&units->ids) * unit_amount(units->type, NULL);
        hold->count = 1; /* the units are those of all its members together */
    }
}

static bool holds_of(struct adoption *adoption, struct holds *holds)
{
    adoption->own = (struct map){0};
    LIST_EACH(share, &adoption->record->shares) {
        if (share->count == 0 && !adoption->application->nodes.can.has_units)
            continue;
        const struct node *node = node_of(adoption, share);
        if (!node)
            return false;
        struct hold *hold = LIST_PUSH(adoption->scratch, holds);
        *hold = (struct hold){
            .node = node->id,
            .role = share->count > 0 ? text_or(share->role, ONLY_ROLE) : NULL,
            .count = share->count,
            .exclusive = share->exclusive || is_unsized(adoption->record, share),
        };
        if (!node->layout)
            hold_amounts(node, share, hold, adoption->scratch);
        else if (!hold_units(adoption, node, share, hold))
            return false;
    }
    return true;
}

/* The same for holds that a record cannot tell apart, in whatever order and however split. */
static uint64_t footprint(const struct adoption *adoption, const struct holds *holds)
{
    uint64_t sum = 0;
    LIST_EACH(hold, holds) {
        const struct known_node *entry = nodes_by_id(&adoption->application->nodes, hold->node);
        if (!entry || entry->node.domain)
            continue;
        if (!entry->node.layout) {
            sum += hash_number(hold->node) * hold->count;
            continue;
        }
        LIST_EACH(run, &entry->node.layout->runs) {
            uint32_t end =
                (uint32_t)number_min(run->first_bit + run->count, hold->granted.count * 64);
            if (!unit_is_processor(run->type))
                continue;
            for (uint32_t bit = run->first_bit; bit < end; bit++)
                if (bitmap_test(hold->granted.items, bit))
                    sum += hash_number((uint64_t)hold->node << 32 | bit);
        }
    }
    return sum;
}

static struct group group_of_record(const struct adoption *adoption)
{
    const struct seen_record *record = adoption->record;
    int64_t start = record->start;
    if (start == TIME_NONE)
        start = number_min(adoption->application->coverage->moment.time, record->end);
    struct request request = record->request;
    int64_t span = record->end - request.startup;
    if (record->end != TIME_NEVER && (request.duration == 0 || request.duration > span)) {
        request.duration = number_max(span - start, 1);
        request.duration_from = "end";
    }
    struct group group = group_of(&request, start);
    group.name = request.group;
    group.adopted = true;
    /* A deadline's clock need not have started with the allocation. */
    if (record->end != TIME_NEVER && span >= request.duration && span - request.duration != start)
        group.clock_start = span - request.duration;
    return group;
}

static void warn_if_unsized(const struct adoption *adoption)
{
    const struct seen_record *record = adoption->record;
    LIST_EACH(share, &record->shares) {
        if (is_unsized(record, share)) {
            report_warning(
                adoption->application->session,
                "%s: group %s: the record gives no resources, so it takes its nodes whole",
                record->origin, record->request.group);
            return;
        }
    }
}

/* A limit that was changed, a job that was requeued, or one that got other than what was held. */
static void follow_scheduler(const struct adoption *adoption, const struct group *old,
                             struct holds holds)
{
    struct group recorded = group_of_record(adoption);
    struct group group = *old;
    group.request.duration = recorded.request.duration;
    group.request.duration_from = recorded.request.duration_from;
    group.request.startup = 0;
    group.clock_start = TIME_NONE;
    group.seen_running = true;
    life_enter(&group, GROUP_ALLOCATED, recorded.submitted, holds);
    if (codec_hash(&schema_group, &group) != codec_hash(&schema_group, old))
        life_change(adoption->application->session, old, &group);
}

const struct group *adoption_group(const struct adoption *adoption, const char *name)
{
    struct ledger *ledger = adoption->application->session->ledger;
    uint64_t id = ledger_group_id(ledger, name);
    return id ? ledger_group(ledger, id, adoption->scratch) : NULL;
}

bool adoption_enter(struct adoption *adoption, const struct group *old, struct holds holds)
{
    struct session *session = adoption->application->session;
    struct ledger *ledger = session->ledger;
    const struct request *request = &adoption->record->request;
    if (members_held(&holds) > LIMIT_MEMBERS)
        return fail_input(adoption->error, "%s: placement: over the limit of %d members in a gang",
                          adoption->record->origin, LIMIT_MEMBERS);
    bool running = old && old->status == GROUP_ALLOCATED;
    if (running && footprint(adoption, &holds) == footprint(adoption, &old->holds)) {
        if (adoption->record->from_scheduler) {
            follow_scheduler(adoption, old, holds);
            return true;
        }
        LIST_EACH(hold, &holds)
            adoption_mark_hold(adoption, hold, false);
        adoption_mark_group(adoption, old, true);
        return true;
    }

    struct group recorded = group_of_record(adoption);
    struct group group = old ? *old : recorded;
    if (old && !running && !old->has_request) {
        group.request = recorded.request;
        group.clock_start = recorded.clock_start;
        group.first_deadline = recorded.first_deadline;
    }
    life_enter(&group, GROUP_ALLOCATED, recorded.submitted, holds);
    if (!old && adoption->record->submitted)
        group.submitted = adoption->record->submitted;
    group.vacancies = (struct holds){0};
    group.seen_running = true;
    if (old) {
        life_change(session, old, &group);
        if (adoption->record->from_scheduler)
            follow_scheduler(adoption, &group, holds);
    } else {
        group.parent = request->parent ? ledger_group_id(ledger, request->parent) : 0;
        life_begin(session, &group, NULL, NULL);
    }
    warn_if_unsized(adoption);
    report_event(
        session,
        &(struct event){.name = old ? "moved" : "adopted", .group = group.name, .id = group.id});
    return true;
}

static bool adopt_record(struct adoption *adoption)
{
    const struct group *old = adoption_group(adoption, adoption->record->request.group);
    struct holds holds = {0};
    adoption_mark_group(adoption, old, false);
    return holds_of(adoption, &holds) && adoption_enter(adoption, old, holds);
}

bool adopt_records(struct application *application, struct error *error)
{
    const struct seen_records *records = &application->coverage->snapshot->records;
    struct adoption adoption = {
        .application = application,
        .scratch = application->session->scratch,
        .error = error,
    };
    if (records->count > 0 && application->nodes.can.has_units)
        mark_stored_groups(&adoption);
    LIST_EACH(record, records) {
        if (record->state != RECORD_RUNNING || units_is_job(&adoption, record))
            continue;
        struct arena_mark mark = arena_mark(adoption.scratch);
        adoption.record = record;
        if (!adopt_record(&adoption))
            return false;
        arena_rewind(adoption.scratch, mark);
    }
    return units_adopt_jobs(&adoption);
}
