/* Listing queues: those of the configuration, and those that only groups name. */
#include "ops/inspect/list.h"

#include "match/common/common.h"

struct roll {
    struct queue_rows rows;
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
    struct queue_row *row = map_find_string(&roll->by_name, text_or(name, ""));
    if (!row) {
        row = ARENA_NEW(arena, struct queue_row, 1);
        row->name = arena_string(arena, name);
        row->waiting_since = TIME_NONE;
        *LIST_PUSH(arena, &roll->rows) = row;
        *map_slot_string(&roll->by_name, arena, text_or(name, "")) = row;
    }
    return row;
}

static void note_wait(struct queue_row *row, int64_t since)
{
    if (row->waiting_since == TIME_NONE || since < row->waiting_since)
        row->waiting_since = since;
}

static void count_pods(struct queue_row *row, const struct backlog *backlog)
{
    row->pending_pods += backlog->count;
    note_wait(row, backlog->oldest->wait.since);
}

/* A group that booked its time, or may not begin yet, is not kept waiting by the queue. */
static void count_group(struct queue_row *row, const struct group *group, int64_t now)
{
    row->running += group->status == GROUP_ALLOCATED;
    row->reserved += group->status == GROUP_RESERVED;
    row->pending += group->status == GROUP_PENDING;
    row->overrun += group_is_overrun(group, now);
    bool waits =
        group->status == GROUP_PENDING || (group->status == GROUP_RESERVED && group->queued);
    if (waits && group->request.begin <= now)
        note_wait(row, number_max(group->submitted, group->request.begin));
}

static void count_groups(struct roll *roll, const struct list_terms *terms)
{
    const struct session *session = roll->session;
    struct backlogs backlogs = backlogs_gather(session);
    for (uint64_t id = 0;;) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group = ledger_group_after(session->ledger, id, session->scratch);
        if (!group)
            break;
        uint32_t known = roll->rows.count;
        id = group->id;
        if (list_wants_group(terms, group)) {
            struct queue_row *row = row_for(roll, group->request.queue);
            const struct backlog *backlog = map_find(&backlogs.by_group, id);
            count_group(row, group, session->now);
            if (backlog)
                count_pods(row, backlog);
        }
        /* A new row lies above the mark, and so may the map that has grown for it. */
        if (roll->rows.count == known)
            arena_rewind(session->scratch, mark);
    }
    LIST_EACH(backlog, &backlogs) {
        if (!list_wants_backlog(terms, backlog))
            continue;
        struct queue_row *row = row_for(roll, backlog->oldest->wait.queue);
        row->pending++;
        count_pods(row, backlog);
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

struct queue_rows list_count_queues(const struct session *session, const struct list_terms *terms)
{
    const struct config *config = ledger_config(session->ledger);
    struct roll roll = {.session = session};
    LIST_EACH(queue, &config->queues)
        if (!terms->queue || text_equal(queue->name, terms->queue))
            row_for(&roll, queue->name);
    if (config->queues.count == 0)
        row_for(&roll, text_or(terms->queue, config->default_queue));
    count_groups(&roll, terms);
    return roll.rows;
}

void list_queues(struct session *session, const struct lister *lister)
{
    struct queue_rows rows = list_count_queues(session, &lister->terms);
    LIST_EACH(row, &rows) {
        struct arena_mark mark = arena_mark(session->scratch);
        describe(*row, session);
        lister->queue(lister->context, *row);
        arena_rewind(session->scratch, mark);
    }
}
