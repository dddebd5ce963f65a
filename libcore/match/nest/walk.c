/* Walking sites a block at a time. */
#include "match/nest/walk.h"

#include "base/number.h"

#include <stdlib.h>

static uint32_t next_in_order(struct site_walk *walk)
{
    bool descending = policy_descends(walk->scope->policy);
    while (!walk->ready) {
        if (walk->first >= walk->end)
            return NO_POSITION;
        uint32_t block = (descending ? walk->end - 1 : walk->first) / BLOCK_NODES;
        uint64_t sites = bitmap_range_word(block, walk->first, walk->end);
        sites &= walk->sites ? walk->sites[block] : UINT64_MAX;
        if (descending)
            walk->end = block * BLOCK_NODES;
        else
            walk->first = (block + 1) * BLOCK_NODES;
        walk->block = block;
        walk->ready = sites ? view_fits(walk->view, block, sites, walk->demand) : 0;
    }
    uint32_t bit = descending ? word_highest(walk->ready) : word_lowest(walk->ready);
    walk->ready &= ~bitmap_bit(bit);
    return walk->block * BLOCK_NODES + bit;
}

static int greatest_first(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const uint64_t *)b, *(const uint64_t *)a);
}

static uint32_t next_by_load(struct site_walk *walk)
{
    uint32_t flip = walk->scope->policy == POLICY_PACK ? UINT32_MAX : 0;
    if (walk->first < walk->end) {
        for (uint32_t node; (node = next_in_order(walk)) != NO_POSITION;)
            if (!walk->given || node != walk->picked)
                *LIST_PUSH(walk->scope->arena, &walk->by_load) =
                    (uint64_t)(view_load(walk->view, node, NULL, 0) ^ flip) << 32 | node;
        if (walk->by_load.count > 1)
            qsort(walk->by_load.items, walk->by_load.count, sizeof(uint64_t), greatest_first);
    }
    return walk->by_load.count ? (uint32_t)walk->by_load.items[--walk->by_load.count] : NO_POSITION;
}

/* The view finds its first node faster than a walk would, and most jobs need no second. */
static uint32_t pick_first(struct site_walk *walk, bool by_load)
{
    uint32_t node = view_pick(walk->view, walk->sites, walk->demand, walk->scope->policy);
    walk->picked = node;
    if (node == NO_POSITION)
        walk->end = 0;
    else if (policy_descends(walk->scope->policy))
        walk->end = node;
    else if (!by_load)
        walk->first = node + 1;
    return node;
}

uint32_t walk_next(struct site_walk *walk)
{
    const struct survey *survey = index_survey(walk->scope->index);
    enum match_policy policy = walk->scope->policy;
    bool by_load = (policy == POLICY_PACK || policy == POLICY_SPREAD) && walk->end <= survey->nodes;
    bool every_node = walk->sites && walk->first == 0 && walk->end == survey->nodes;
    uint32_t position = every_node && !walk->given ? pick_first(walk, by_load)
                        : by_load                  ? next_by_load(walk)
                                                   : next_in_order(walk);
    walk->given++;
    return position;
}
