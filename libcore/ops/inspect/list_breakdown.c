/* Nodes summed by their values of some labels. */
#include "ops/inspect/list.h"

struct summing {
    struct breakdown rows;
    struct map by_values;
    struct buffer key;
    const struct strings *by;
    const char *empty;
    struct arena *arena;
};

static struct breakdown_row *row_of(struct summing *summing, const struct node_row *node)
{
    struct strings values = {0};
    summing->key.size = 0;
    LIST_EACH(label, summing->by) {
        const char *value = labels_get(node->labels, *label);
        if (!value && node->ranked && text_equal(*label, LABEL_HOSTNAME))
            value = node->name;
        if (text_equal(value, ""))
            value = summing->empty;
        *LIST_PUSH(summing->arena, &values) = value;
        if (value)
            buffer_format(&summing->key, "=%s", value);
        buffer_byte(&summing->key, '\0');
    }
    struct slice key = buffer_slice(&summing->key);
    void **slot = map_slot_bytes(&summing->by_values, summing->arena, key.data, key.size);
    if (!*slot) {
        *slot = arena_copy(summing->arena, &(struct breakdown_row){.values = values},
                           sizeof(struct breakdown_row));
        *LIST_PUSH(summing->arena, &summing->rows) = *slot;
    }
    return *slot;
}

static void add_to(struct amounts *sums, struct arena *arena, const char *resource, int64_t amount)
{
    int64_t *sum = amounts_slot(sums, arena, resource);
    *sum = number_add(*sum, amount);
}

void list_note_largest(struct amounts *largest, struct arena *arena, const char *resource,
                       int64_t amount)
{
    int64_t *most = amounts_slot(largest, arena, resource);
    *most = number_max(*most, amount);
}

static void add_node(void *context, const struct node_row *node)
{
    struct summing *summing = context;
    struct arena *arena = summing->arena;
    if (text_equal(node->state, "excluded"))
        return;
    struct breakdown_row *row = row_of(summing, node);
    bool ready = text_equal(node->state, "ready");
    *LIST_PUSH(arena, &row->nodes) = node->name;
    row->down += !ready;
    LIST_EACH(whole, &node->capacity) {
        int64_t free = amounts_get(&node->free, whole->name);
        add_to(&row->capacity, arena, whole->name, whole->value);
        add_to(&row->used, arena, whole->name, whole->value - free);
        add_to(&row->free, arena, whole->name, ready ? free : 0);
        list_note_largest(&row->largest_free, arena, whole->name, ready ? free : 0);
        list_note_largest(&row->largest_capacity, arena, whole->name, ready ? whole->value : 0);
    }
}

/* Nodes that lack a label come last. */
static int by_values(const void *left, const void *right)
{
    const struct strings *a = &(*(const struct breakdown_row *const *)left)->values;
    const struct strings *b = &(*(const struct breakdown_row *const *)right)->values;
    for (uint32_t i = 0; i < a->count; i++) {
        int order = a->items[i] && b->items[i] ? strverscmp(a->items[i], b->items[i])
                                               : !a->items[i] - !b->items[i];
        if (order)
            return order;
    }
    return 0;
}

struct breakdown list_sum_nodes(struct session *session, const struct list_terms *terms,
                                const char *empty)
{
    struct summing summing = {.by = &terms->by, .empty = empty, .arena = session->scratch};
    list_nodes(session, &(struct lister){.node = add_node, .context = &summing, .terms = *terms});
    buffer_free(&summing.key);
    LIST_SORT(&summing.rows, by_values);
    return summing.rows;
}

void list_breakdown(struct session *session, const struct lister *lister)
{
    struct breakdown rows = list_sum_nodes(session, &lister->terms, "");
    LIST_EACH(row, &rows)
        lister->breakdown(lister->context, &lister->terms.by, *row);
}
