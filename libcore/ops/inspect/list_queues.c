/* Listing queues: those of the configuration, and those that only groups name. */
#include "ops/inspect/list.h"

#include "match/common/common.h"

struct roll {
    LIST_OF(struct queue_row *);
    struct map by_name; /* "" stands for no queue */
    const struct session *session;
};

static struct strings nodes_of(const struct session *session, const struct queue *queue)
{
    struct index *index = ledger_index(session->ledger);
    const uint64_t *excluded = index_node_set(index, SET_EXCLUDED);
    const uint64_t *nodes = queue ? filter_nodes(index, &queue->requires, session->scratch)
                                  : filter_every_node(index, session->scratch);
    struct strings names = {0};
    uint32_t count = index_survey(index)->nodes;
    BITMAP_EACH(position, nodes, count)
        if (!excluded || !bitmap_test(excluded, position))
            *LIST_PUSH(session->scratch, &names) = index_name(index, position);
    return names;
}

static struct queue_row *row_for(struct roll *roll, const char *name)
{
    struct arena *arena = roll->session->scratch;
    void **slot = map_slot_string(&roll->by_name, arena, text_or(name, ""));
    if (!*slot) {
        struct queue_row *row = ARENA_NEW(arena, struct queue_row, 1);
        row->name = arena_string(arena, name);
        *LIST_PUSH(arena, roll) = row;
        *slot = row;
    }
    return *slot;
}

static void count_groups(struct roll *roll)
{
    const struct session *session = roll->session;
    for (uint64_t id = 0;;) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group_after(session->ledger, id, session->scratch);
        if (!group)
            return;
        uint32_t known = roll->count;
        struct queue_row *row = row_for(roll, group->request.queue);
        row->running += group->status == GROUP_ALLOCATED;
        row->reserved += group->status == GROUP_RESERVED;
        row->pending += group->status == GROUP_PENDING;
        id = group->id;
        /* A new row lies above the mark. */
        if (roll->count == known)
            arena_rewind(session->scratch, mark);
    }
}

static void describe(struct queue_row *row, const struct session *session)
{
    const struct config *config = ledger_config(session->ledger);
    const struct queue *queue = config_queue(config, row->name);
    row->configured = queue != NULL;
    row->is_default = text_equal(row->name, config->default_queue);
    row->policy = config_queue_policy(config, queue);
    row->limits = queue ? queue->limits : (struct limits){0};
    if (row->limits.duration == 0)
        row->limits.duration = config->limits.duration;
    row->nodes = nodes_of(session, queue);
}

void list_queues(struct session *session, const struct lister *lister)
{
    const struct config *config = ledger_config(session->ledger);
    struct roll roll = {.session = session};
    LIST_EACH(queue, &config->queues)
        row_for(&roll, queue->name);
    if (config->queues.count == 0)
        row_for(&roll, config->default_queue);
    count_groups(&roll);
    LIST_EACH(row, &roll) {
        struct arena_mark mark = arena_mark(session->scratch);
        describe(*row, session);
        lister->queue(lister->context, *row);
        arena_rewind(session->scratch, mark);
    }
}
