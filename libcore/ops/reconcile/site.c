/* What a scheduler's own listings tell beside its nodes and jobs: its queues, and the use of nodes
 * that no listed job accounts for. */
#include "ops/reconcile/apply.h"

/* The operator's counts for a queue, and the policy chosen for it, stay. */
static struct queues merged_queues(const struct config *config, const struct queues *listed,
                                   struct arena *arena)
{
    struct queues queues = {0};
    LIST_EACH(given, listed) {
        const struct queue *old = config_queue(config, given->name);
        struct queue *queue = LIST_PUSH(arena, &queues);
        *queue = *given;
        if (!old)
            continue;
        queue->limits.user_running = old->limits.user_running;
        queue->limits.user_managers = old->limits.user_managers;
        queue->queue_policy = old->queue_policy;
    }
    return queues;
}

void apply_config(struct session *session, const struct snapshot *snapshot)
{
    if (!snapshot->config && !snapshot->lists_queues && snapshot->queue_policy == QUEUE_UNSAID)
        return;
    const struct config *old = ledger_config(session->ledger);
    struct config config = snapshot->config ? *snapshot->config : *old;
    if (config.queue_policy == QUEUE_UNSAID)
        config.queue_policy = snapshot->queue_policy;
    if (snapshot->lists_queues) {
        config.queues = merged_queues(&config, &snapshot->queues, session->scratch);
        config.default_queue = snapshot->default_queue;
    }
    if (codec_hash(&schema_config, &config) != codec_hash(&schema_config, old))
        ledger_put_config(session->ledger, &config);
}

/* By node id: the amounts that are not accounted for so far. */
static struct map unaccounted(struct application *application)
{
    struct ledger *ledger = application->session->ledger;
    struct arena *arena = application->arena;
    struct arena *scratch = application->session->scratch;
    struct map rests = {0};
    LIST_EACH(usage, &application->coverage->snapshot->usage) {
        struct amounts *rest = ARENA_NEW(arena, struct amounts, 1);
        LIST_EACH(amount, &usage->amounts)
            *amounts_slot(rest, arena, amount->name) = amount->value;
        LIST_EACH(amount, &usage->untold)
            *amounts_slot(rest, arena, amount->name) = amount->value;
        *map_slot(&rests, arena, nodes_id(&application->nodes, usage->node)) = rest;
    }
    struct arena_mark mark = arena_mark(scratch);
    const struct group *group;
    for (uint64_t id = 0; (group = ledger_group_after(ledger, id, scratch));) {
        id = group->id;
        bool runs = group->status == GROUP_ALLOCATED && group->seen_running &&
                    !text_equal(group->name, GROUP_UNLISTED);
        for (uint32_t i = 0; runs && i < group->holds.count; i++) {
            const struct hold *hold = &group->holds.items[i];
            struct amounts *rest = map_find(&rests, hold->node);
            for (uint32_t j = 0; rest && j < rest->count; j++)
                rest->items[j].value = number_add(
                    rest->items[j].value,
                    -number_multiply(amounts_get(&hold->each, rest->items[j].name), hold->count));
        }
        arena_rewind(scratch, mark);
    }
    return rests;
}

static void add_rest(struct holds *holds, uint32_t node, const struct amounts *rest,
                     const struct seen_usage *usage, struct arena *arena)
{
    struct hold hold = {.node = node, .role = GROUP_UNLISTED, .count = 1};
    bool has_stranger = amounts_get(rest, RESOURCE_CPU) > 0;
    LIST_EACH(amount, rest)
        if (amount->value > 0 && (has_stranger || !amounts_get(&usage->untold, amount->name)))
            *LIST_PUSH(arena, &hold.each) = *amount;
    if (hold.each.count > 0)
        *LIST_PUSH(arena, holds) = hold;
}

static struct holds unlisted_holds(struct application *application, const struct group *old)
{
    const struct snapshot *snapshot = application->coverage->snapshot;
    struct arena *arena = application->arena;
    struct holds holds = {0};
    /* Jobs that come with no nodes are later news than the last nodes were. */
    if (snapshot->usage.count == 0)
        return holds;
    struct map rests = unaccounted(application);
    for (uint32_t i = 0; old && !application->coverage->complete && i < old->holds.count; i++)
        if (!map_find(&rests, old->holds.items[i].node))
            *LIST_PUSH(arena, &holds) = old->holds.items[i];
    LIST_EACH(usage, &snapshot->usage) {
        uint32_t node = nodes_id(&application->nodes, usage->node);
        void **rest = map_slot(&rests, arena, node);
        if (*rest)
            add_rest(&holds, node, *rest, usage, arena);
        *rest = NULL; /* a node may be listed twice */
    }
    return holds;
}

void adopt_unlisted(struct application *application)
{
    const struct snapshot *snapshot = application->coverage->snapshot;
    struct session *session = application->session;
    if (snapshot->usage.count == 0 && !snapshot->lists_jobs)
        return;
    uint64_t id = ledger_group_id(session->ledger, GROUP_UNLISTED);
    const struct group *old = id ? ledger_group(session->ledger, id, application->arena) : NULL;
    struct holds holds = unlisted_holds(application, old);
    if (holds.count == 0) {
        if (old)
            end_group(session, old, &(struct release){.purged = true, .reason = "gone"});
        return;
    }
    report_warning(
        session,
        "%u of the nodes run more than the listed jobs account for; group " GROUP_UNLISTED
        " holds that, with no end",
        holds.count);
    if (old) {
        life_hold_again(session, old, holds);
        return;
    }
    int64_t time = application->coverage->moment.time;
    struct group group = group_of(&(struct request){.group = GROUP_UNLISTED}, time);
    group.name = GROUP_UNLISTED;
    group.adopted = group.seen_running = true;
    life_enter(&group, GROUP_ALLOCATED, time, holds);
    life_begin(session, &group, NULL, NULL);
    report_event(session, &(struct event){.name = "adopted", .group = group.name, .id = group.id});
}
