/* Walking sites in the order of a match policy, a block at a time. */
#include "match/common/common.h"

/* Past this many picks by load, sorting the rest is cheaper than asking the view for each. */
enum { PICKS_BEFORE_SORTING = 48 };

static uint32_t next_in_order(struct site_walk *walk)
{
    bool descending = policy_descends(walk->policy);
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

static int ascending(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

void ranks_sort(struct node_ranks *ranks)
{
    LIST_SORT(ranks, ascending);
}

static uint32_t next_by_load(struct site_walk *walk)
{
    if (walk->first < walk->end) {
        for (uint32_t node; (node = next_in_order(walk)) != NO_POSITION;)
            *LIST_PUSH(walk->arena, &walk->sorted) =
                load_rank(walk->policy, view_load(walk->view, node, NULL, 0), node);
        ranks_sort(&walk->sorted);
    }
    return walk->next < walk->sorted.count ? (uint32_t)walk->sorted.items[walk->next++]
                                           : NO_POSITION;
}

static void drop_last_pick(struct site_walk *walk)
{
    if (!walk->rest)
        walk->rest =
            arena_copy(walk->arena, walk->sites, bitmap_words(walk->nodes) * sizeof *walk->rest);
    bitmap_clear(walk->rest, walk->last);
    walk->sites = walk->rest;
}

/* Among all the nodes, the view finds the first few faster, and most requests need no second. */
uint32_t walk_next(struct site_walk *walk)
{
    if (walk->ready)
        return next_in_order(walk);
    bool by_load = policy_goes_by_load(walk->policy) && walk->end <= walk->nodes;
    /* A range that next_in_order() has begun to read is no longer whole. */
    bool whole = walk->sites && walk->first == 0 && walk->end == walk->nodes && walk->end > 0;
    if (whole && walk->picks > 0)
        drop_last_pick(walk);
    if (!whole || walk->picks == PICKS_BEFORE_SORTING)
        return by_load ? next_by_load(walk) : next_in_order(walk);
    walk->picks++;
    walk->last = view_pick(walk->view, walk->sites, walk->demand, walk->policy);
    if (walk->last == NO_POSITION)
        walk->end = 0;
    else if (policy_descends(walk->policy))
        walk->end = walk->last;
    else if (!by_load)
        walk->first = walk->last + 1;
    return walk->last;
}
