#include "index/filter.h"

uint64_t *filter_no_node(const struct index *index, struct arena *arena)
{
    return ARENA_NEW(arena, uint64_t, index_survey(index)->node_blocks);
}

uint64_t *filter_every_node(const struct index *index, struct arena *arena)
{
    uint64_t *nodes = filter_no_node(index, arena);
    bitmap_set_range(nodes, 0, index_survey(index)->nodes);
    return nodes;
}

void positions_add(struct positions positions, uint64_t *nodes)
{
    for (uint32_t i = 0; i < positions.count; i++)
        bitmap_set(nodes, positions.items[i]);
}

uint64_t *filter_invert(const struct index *index, uint64_t *nodes)
{
    for (uint32_t word = 0; word < index_survey(index)->node_blocks; word++)
        nodes[word] = ~nodes[word] & bitmap_range_word(word, 0, index_survey(index)->nodes);
    return nodes;
}

static void add_listed(uint64_t *nodes, const struct postings *postings,
                       const struct strings *values)
{
    LIST_EACH(value, values) {
        uint32_t number = postings_find(postings, *value);
        if (number != NO_POSITION)
            positions_add(postings_nodes(postings, number), nodes);
    }
}

static uint64_t *by_label(struct index *index, const struct requirement *requirement,
                          struct arena *arena)
{
    enum relation relation = requirement->relation;
    uint64_t *nodes = filter_no_node(index, arena);
    const struct postings *postings = index_postings(index, requirement->key);
    if (postings && (relation == RELATION_IN || relation == RELATION_NOT_IN)) {
        add_listed(nodes, postings, &requirement->values);
    } else if (postings) {
        for (uint32_t number = 0; number < postings_count(postings); number++)
            if (relation == RELATION_ABSENT ||
                requirement_holds(requirement, postings_value(postings, number)))
                positions_add(postings_nodes(postings, number), nodes);
    }
    bool negative = relation == RELATION_NOT_IN || relation == RELATION_ABSENT;
    return negative ? filter_invert(index, nodes) : nodes;
}

static uint64_t *by_rank(struct index *index, const struct idset *ranks, struct arena *arena)
{
    uint64_t *nodes = filter_no_node(index, arena);
    for (uint32_t position = 0; position < index_survey(index)->nodes; position++)
        if (idset_has(ranks, index_site(index, position)->rank))
            bitmap_set(nodes, position);
    return nodes;
}

static uint64_t *by_parts(struct index *index, const struct filter *filter, struct arena *arena)
{
    bool any = filter->kind == FILTER_ANY;
    uint32_t words = index_survey(index)->node_blocks;
    uint64_t *nodes = any ? filter_no_node(index, arena) : filter_every_node(index, arena);
    struct arena scratch = {0};
    LIST_EACH(part, &filter->parts) {
        const uint64_t *passing = filter_nodes(index, part, &scratch);
        for (uint32_t word = 0; word < words; word++)
            nodes[word] = any ? nodes[word] | passing[word] : nodes[word] & passing[word];
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return filter->kind == FILTER_NOT ? filter_invert(index, nodes) : nodes;
}

uint64_t *filter_nodes(struct index *index, const struct filter *filter, struct arena *arena)
{
    if (filter->kind == FILTER_LABEL)
        return by_label(index, &filter->requirement, arena);
    if (filter->kind == FILTER_RANK)
        return by_rank(index, &filter->ranks, arena);
    return by_parts(index, filter, arena);
}

uint32_t filter_node_id(struct index *index, const char *name)
{
    const struct postings *names = index_postings(index, LABEL_NAME);
    uint32_t number = names ? postings_find(names, name) : NO_POSITION;
    return number == NO_POSITION ? 0
                                 : index_site(index, postings_nodes(names, number).items[0])->id;
}
