/* Choosing cores, GPUs and pools for members that were placed by amount. */
#include "match/gang/solve.h"

/* One node, across its holds. */
struct unit_stock {
    const struct layout *layout;
    uint64_t *used;
    struct amounts spare; /* of pools that earlier holds took whole */
};

/* Takes units until they cover `amount`, and gives what is then left over. */
static int64_t cover(struct unit_stock *stock, const char *resource, int64_t amount,
                     bool descending, uint64_t *taken)
{
    const struct unit_runs *runs = &stock->layout->runs;
    for (uint32_t i = 0; i < runs->count && amount > 0; i++) {
        const struct unit_run *run = &runs->items[descending ? runs->count - 1 - i : i];
        uint32_t end = run->first_bit + run->count;
        uint32_t words =
            text_equal(run->resource, resource) ? bitmap_words(end) - run->first_bit / 64 : 0;
        for (uint32_t j = 0; j < words && amount > 0; j++) {
            uint32_t word = run->first_bit / 64 + (descending ? words - 1 - j : j);
            uint64_t free = ~stock->used[word] & bitmap_range_word(word, run->first_bit, end);
            uint64_t bits = word_first_bits(free, (amount - 1) / run->amount + 1, descending);
            stock->used[word] |= bits;
            taken[word] |= bits;
            amount -= word_count(bits) * run->amount;
        }
    }
    return -amount;
}

static void cover_hold(const struct scope *scope, struct unit_stock *stock, struct hold *hold)
{
    LIST_EACH(each, &hold->each) {
        int64_t value = each->value;
        if (text_equal(each->name, RESOURCE_CPU))
            value = cpu_in_whole_cores(value);
        int64_t *spare = amounts_slot(&stock->spare, scope->arena, each->name);
        int64_t amount = number_multiply(value, hold->count) - *spare;
        *spare = number_max(
            0, cover(stock, each->name, amount, policy_descends(scope->policy), hold->taken.items));
    }
}

static void take_rest(struct unit_stock *stock, struct hold *hold)
{
    for (uint32_t word = 0; word < hold->taken.count; word++) {
        uint64_t all = bitmap_range_word(word, 0, layout_bits(stock->layout));
        hold->taken.items[word] |= all & ~stock->used[word];
        stock->used[word] = all;
    }
}

static struct unit_stock *stock_for(const struct scope *scope, struct view *view,
                                    struct map *stocks, uint32_t node)
{
    void **slot = map_slot(stocks, scope->arena, node);
    uint32_t position = *slot ? NO_POSITION : index_position(scope->index, node);
    const struct layout *layout =
        position == NO_POSITION ? NULL : index_layout(scope->index, position);
    if (layout) {
        struct unit_stock *stock = ARENA_NEW(scope->arena, struct unit_stock, 1);
        size_t size = bitmap_words(layout_bits(layout)) * sizeof(uint64_t);
        stock->layout = layout;
        stock->used = arena_copy(scope->arena, view_taken(view, position), size);
        *slot = stock;
    }
    return *slot;
}

void units_assign(const struct scope *scope, struct view *view, struct holds *holds)
{
    struct map stocks = {0};
    LIST_EACH(hold, holds) {
        struct unit_stock *stock = stock_for(scope, view, &stocks, hold->node);
        if (!stock)
            continue;
        hold->taken = layout_no_bits(stock->layout, scope->arena);
        cover_hold(scope, stock, hold);
    }
    LIST_EACH(hold, holds) {
        struct unit_stock *stock = map_find(&stocks, hold->node);
        if (stock && hold->exclusive)
            take_rest(stock, hold);
        /* Holds that share their bits are encoded once. */
        if (stock && hold != holds->items && hold[-1].taken.count == hold->taken.count &&
            !memcmp(hold[-1].taken.items, hold->taken.items, hold->taken.count * sizeof(uint64_t)))
            hold->taken = hold[-1].taken;
        hold->granted = hold->taken;
    }
}
