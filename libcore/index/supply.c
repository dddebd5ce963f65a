#include "index/supply.h"

#include "index/bytes.h"
#include "index/timeline.h"

/* Neighbours are mostly alike, so the last division is kept. */
struct quotient {
    int64_t free;
    int64_t times;
};

struct supply_sum {
    struct index *index;
    const struct supply_query *supply;
    struct quotient last[LIMIT_RESOURCES + 1]; /* by part of the demand */
};

static inline int64_t room_in(struct supply_sum *sum, const int64_t *free)
{
    const struct demand *demand = sum->supply->demand;
    int64_t room = sum->supply->per_node;
    for (uint32_t part = 0; part < demand->count; part++) {
        struct quotient *last = &sum->last[part];
        if (free[part] != last->free)
            *last = (struct quotient){free[part],
                                      number_max(free[part], 0) / demand->items[part].value};
        room = number_min(room, last->times);
    }
    return room;
}

/* What each site of the block has room for, if the summary tells that they are alike; else -1. */
static int64_t even_room(struct supply_sum *sum, const struct summary *summary)
{
    int64_t least = sum->supply->per_node;
    int64_t most = least;
    LIST_EACH(part, sum->supply->demand) {
        const struct extent *extent = &summary->free[part->column];
        if (extent->most < part->value)
            return 0;
        least = number_min(least, number_max(extent->least, 0) / part->value);
        most = number_min(most, extent->most / part->value);
    }
    return least == most ? least : -1;
}

static int64_t count_block(struct supply_sum *sum, uint32_t number, const struct summary *summary)
{
    const struct supply_query *supply = sum->supply;
    const struct demand *demand = supply->demand;
    uint64_t sites = supply->nodes[number];
    bool ends = supply->plane == PLANE_NOW && summary->next_end <= supply->time;
    if (!ends) {
        sites &= ~(summary->sealed | (demand->vacant ? summary->occupied : 0));
        int64_t each = sites ? even_room(sum, summary) : 0;
        if (each >= 0)
            return number_multiply(each, word_count(sites));
    }
    const struct block *block = plane_block(sum->index, supply->plane, number);
    int64_t total = 0;
    int64_t free[LIMIT_RESOURCES + 1];
    for (; sites; sites &= sites - 1) {
        uint32_t slot = word_lowest(sites);
        for (uint32_t part = 0; part < demand->count; part++)
            free[part] = block->free[demand->items[part].column * BLOCK_NODES + slot];
        struct relief relief = {0};
        if (ends && block->next_end[slot] <= supply->time)
            relief = timeline_relief(sum->index, number * BLOCK_NODES + slot, supply->time, demand,
                                     free);
        if (block->seals[slot] == relief.seals &&
            (!demand->vacant || block->occupants[slot] == relief.occupants))
            total = number_add(total, room_in(sum, free));
    }
    return total;
}

int64_t supply_count(struct index *index, const struct supply_query *supply, int64_t enough)
{
    struct supply_sum sum;
    sum.index = index;
    sum.supply = supply;
    memset(sum.last, 0, supply->demand->count * sizeof *sum.last);
    const void *summaries = plane_summaries(index, supply->plane);
    int64_t total = 0;
    for (uint32_t number = 0; number < index->survey.node_blocks && total < enough; number++)
        if (supply->nodes[number])
            total = number_add(
                total, count_block(&sum, number, summary_at(&index->survey, summaries, number)));
    return total;
}
