/* Listing nodes: one by one, and summed by state and queue as `flux resource list` does.
 *
 * Free amounts come from the engine's own view, so they are what a request would meet.
 */
#include "ops/inspect/list.h"

#include "match/common/common.h"

struct inspection {
    struct ledger *ledger;
    struct index *index;
    struct view *view;
    const uint64_t *drained;
    const uint64_t *excluded;
    struct map drain_reasons;
    struct arena *arena;
};

static struct inspection open_inspection(const struct session *session)
{
    struct index *index = ledger_index(session->ledger);
    struct window now = {
        .plane = PLANE_NOW,
        .now = session->now,
        .start = session->now,
        .ignore_reservations = true,
        .ignore_windows = true,
    };
    struct inspection inspection = {
        .ledger = session->ledger,
        .index = index,
        .view = view_open(index, &now, session->scratch),
        .drained = index_node_set(index, SET_DRAINED),
        .excluded = index_node_set(index, SET_EXCLUDED),
        .arena = session->scratch,
    };
    struct drains drains = ledger_drains(session->ledger, session->scratch);
    LIST_EACH(drain, &drains)
        *map_slot_string(&inspection.drain_reasons, session->scratch, drain->node) =
            (void *)drain->reason;
    return inspection;
}

static bool is_in(const uint64_t *set, uint32_t position)
{
    return set && bitmap_test(set, position);
}

static const char *state_of(const struct inspection *inspection, uint32_t position)
{
    if (is_in(inspection->drained, position))
        return "drained";
    if (is_in(inspection->excluded, position))
        return "excluded";
    const struct node *node =
        ledger_node(inspection->ledger, index_site(inspection->index, position)->id);
    if (node->cordoned)
        return "cordoned";
    return node->unready ? "unready" : "ready";
}

static struct node_row inspect(const struct inspection *inspection, uint32_t position)
{
    struct index *index = inspection->index;
    struct node_row row = {
        .name = index_name(index, position),
        .ranked = index_survey(index)->can.ranked,
        .rank = index_site(index, position)->rank,
        .state = state_of(inspection, position),
        .exclusive = view_sealed(inspection->view, position / BLOCK_NODES, bitmap_bit(position)),
    };
    row.labels = &ledger_node(inspection->ledger, index_site(index, position)->id)->labels;
    row.reason = map_find_string(&inspection->drain_reasons, row.name);
    for (uint32_t column = 0; column < index_survey(index)->columns; column++) {
        const char *resource = index_resource(index, column);
        int64_t capacity = index_capacity(index, position, column);
        int64_t free = view_free(inspection->view, position, column);
        row.overcommitted |= free < 0;
        if (capacity == 0 || (capacity == UNLIMITED_PODS && text_equal(resource, RESOURCE_PODS)) ||
            (capacity == UNLIMITED_ATTACHMENTS && resource_is_attachments(resource)))
            continue;
        *amounts_slot(&row.capacity, inspection->arena, resource) = capacity;
        *amounts_slot(&row.free, inspection->arena, resource) =
            row.exclusive ? 0 : number_max(free, 0);
    }
    return row;
}

void list_nodes(struct session *session, const struct lister *lister)
{
    struct inspection inspection = open_inspection(session);
    const uint64_t *wanted = list_wanted_nodes(session, &lister->terms);
    BITMAP_EACH(position, wanted, index_survey(inspection.index)->nodes) {
        struct node_row row = inspect(&inspection, position);
        lister->node(lister->context, &row);
    }
}

enum use { USE_FREE, USE_ALLOCATED, USE_DOWN, USE_COUNT };

/* One node's part in a row of the summary. A node that is partly in use has a part in two. */
struct part_in_row {
    bool counts;
    int64_t cpu;
    int64_t gpus;
};

static struct part_in_row compute_of(const struct amounts *amounts)
{
    struct part_in_row part = {.cpu = amounts_get(amounts, RESOURCE_CPU)};
    LIST_EACH(amount, amounts)
        if (resource_is_gpu(amount->name))
            part.gpus = number_add(part.gpus, amount->value);
    return part;
}

static void split_node(const struct node_row *row, struct part_in_row parts[USE_COUNT])
{
    struct part_in_row whole = compute_of(&row->capacity);
    struct part_in_row free = compute_of(&row->free);
    bool in_service = text_equal(row->state, "ready");
    bool in_use = row->exclusive || free.cpu < whole.cpu || free.gpus < whole.gpus;
    free.counts = in_service && (!in_use || free.cpu > 0 || free.gpus > 0);
    whole.counts = !in_service;
    parts[USE_FREE] = free;
    parts[USE_ALLOCATED] =
        (struct part_in_row){in_use, whole.cpu - free.cpu, whole.gpus - free.gpus};
    parts[USE_DOWN] = whole;
}

/* The nodes of a queue, and its rows. */
struct section {
    const char *queue;
    const uint64_t *nodes;
    struct summary_row rows[USE_COUNT];
};

struct sections {
    LIST_OF(struct section);
};

/* One for each queue, and a last one for the nodes that none takes. */
static struct sections make_sections(const struct inspection *inspection)
{
    struct sections sections = {0};
    uint64_t *rest = filter_every_node(inspection->index, inspection->arena);
    LIST_EACH(queue, &ledger_config(inspection->ledger)->queues) {
        if (queue->parent)
            continue;
        const uint64_t *nodes =
            filter_nodes(inspection->index, &queue->requires, inspection->arena);
        bitmap_remove(rest, nodes, index_survey(inspection->index)->node_blocks);
        *LIST_PUSH(inspection->arena, &sections) =
            (struct section){.queue = queue->name, .nodes = nodes};
    }
    *LIST_PUSH(inspection->arena, &sections) = (struct section){.nodes = rest};
    return sections;
}

static void add_node(struct section *section, const struct node_row *node, struct arena *arena)
{
    struct part_in_row parts[USE_COUNT];
    split_node(node, parts);
    for (enum use use = 0; use < USE_COUNT; use++) {
        struct summary_row *row = &section->rows[use];
        if (!parts[use].counts)
            continue;
        *LIST_PUSH(arena, &row->nodes) = node->name;
        row->cpu = number_add(row->cpu, parts[use].cpu);
        row->gpus = number_add(row->gpus, parts[use].gpus);
        if (use == USE_FREE)
            LIST_EACH(free, &node->free)
                list_note_largest(&row->largest_free, arena, free->name, free->value);
    }
}

void list_summary(struct session *session, const struct lister *lister)
{
    static const char *const names[USE_COUNT] = {"free", "allocated", "down"};
    struct inspection inspection = open_inspection(session);
    struct sections sections = make_sections(&inspection);
    const char *queue = lister->terms.queue;
    const uint64_t *wanted = list_wanted_nodes(session, &lister->terms);
    BITMAP_EACH(position, wanted, index_survey(inspection.index)->nodes) {
        if (is_in(inspection.excluded, position))
            continue;
        struct node_row node = inspect(&inspection, position);
        LIST_EACH(section, &sections)
            if (bitmap_test(section->nodes, position) &&
                (!queue || !section->queue || text_equal(section->queue, queue)))
                add_node(section, &node, session->scratch);
    }
    for (enum use use = 0; use < USE_COUNT; use++) {
        LIST_EACH(section, &sections) {
            struct summary_row *row = &section->rows[use];
            row->state = names[use];
            row->queue = section->queue;
            if (row->nodes.count > 0)
                lister->summary(lister->context, row);
        }
    }
}
