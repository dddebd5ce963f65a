/* Choosing, within a range of nodes, bids that have enough worth and enough units.
 *
 * One more bid never hurts, so the question is which to leave out. The largest by worth, or else by
 * units, usually do, and if either falls short of its own measure nothing does. What remains is a
 * knapsack in two dimensions: the most worth for each count of nodes and of units.
 */
#include "match/gang/divided.h"

/* Cells of the knapsack, over all of its bids. */
enum { CELLS_MOST = 1 << 24 };

static int by_worth(const void *a, const void *b)
{
    const struct bid *first = a;
    const struct bid *second = b;
    if (first->worth != second->worth)
        return NUMBER_ORDER(second->worth, first->worth);
    return first->units != second->units ? NUMBER_ORDER(second->units, first->units)
                                         : NUMBER_ORDER(first->position, second->position);
}

static int by_units(const void *a, const void *b)
{
    int order = NUMBER_ORDER(((const struct bid *)b)->units, ((const struct bid *)a)->units);
    return order ? order : by_worth(a, b);
}

static void take(struct bid_goal *rest, const struct bid *bid)
{
    rest->min_nodes--;
    rest->max_nodes--;
    rest->worth -= bid->worth;
    rest->units -= bid->units;
}

static bool is_met(const struct bid_goal *rest)
{
    return rest->min_nodes <= 0 && rest->worth <= 0 && rest->units <= 0;
}

/* Takes bids from the front until the goal is met or no more may be taken. Gives what is left. */
static struct bid_goal take_front(const struct bids *bids, struct bid_goal rest)
{
    LIST_EACH(bid, bids) {
        if (is_met(&rest) || rest.max_nodes == 0)
            break;
        take(&rest, bid);
    }
    return rest;
}

/* Moves a choice of just `max_nodes` bids to the front. */
static enum fit solve_knapsack(struct bids *bids, const struct bid_goal *goal, struct arena *arena)
{
    int64_t width = goal->units + 1;
    int64_t cells = number_multiply(goal->max_nodes + 1, width);
    if (number_multiply(cells, bids->count) > CELLS_MOST)
        return FIT_UNKNOWN;
    /* By nodes, and by the units that they have at least: their most worth, or 0 for no way. */
    int64_t *most = ARENA_NEW(arena, int64_t, cells);
    uint64_t *taken = ARENA_NEW(arena, uint64_t, bitmap_words((uint32_t)(cells * bids->count)));
    most[0] = 1;
    for (uint32_t i = 0; i < bids->count; i++) {
        const struct bid *bid = &bids->items[i];
        for (int64_t cell = cells - 1; cell >= width; cell--) {
            int64_t before = most[cell - width - number_min(cell % width, bid->units)];
            if (before > 0 && before + bid->worth > most[cell]) {
                most[cell] = before + bid->worth;
                bitmap_set(taken, (uint32_t)(i * cells + cell));
            }
        }
    }
    int64_t cell = cells - 1;
    if (most[cell] <= goal->worth)
        return FIT_NO;
    struct bids chosen = {0};
    for (uint32_t i = bids->count; i-- > 0;) {
        if (bitmap_test(taken, (uint32_t)(i * cells + cell))) {
            *LIST_PUSH(arena, &chosen) = bids->items[i];
            cell -= width + number_min(cell % width, bids->items[i].units);
        }
    }
    for (uint32_t i = 0; i < chosen.count; i++)
        bids->items[i] = chosen.items[i];
    return FIT_YES;
}

enum fit bids_choose(struct bids *bids, const struct bid_goal *goal, struct arena *arena)
{
    if (goal->required > goal->max_nodes || goal->min_nodes > goal->max_nodes ||
        bids->count < goal->min_nodes)
        return FIT_NO;
    struct bid_goal open = *goal;
    for (uint32_t i = 0; i < goal->required; i++)
        take(&open, &bids->items[i]);
    struct bids others = {bids->items + goal->required, bids->count - goal->required, 0};
    struct bid_goal rest = take_front(&others, open);
    if (!is_met(&rest)) {
        LIST_SORT(&others, by_worth);
        rest = take_front(&others, open);
    }
    if (!is_met(&rest) && rest.worth <= 0) {
        LIST_SORT(&others, by_units);
        rest = take_front(&others, open);
        if (rest.units <= 0 && rest.worth > 0) {
            bids->count = (uint32_t)goal->max_nodes;
            return solve_knapsack(&others, &open, arena);
        }
    }
    bids->count = (uint32_t)(goal->max_nodes - rest.max_nodes);
    return is_met(&rest) ? FIT_YES : FIT_NO;
}
