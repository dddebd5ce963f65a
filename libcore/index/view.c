#include "index/view.h"

#include "index/bytes.h"
#include "index/timeline.h"
#include "index/windows.h"

struct view {
    struct index *index;
    struct window window;
    int64_t end;
    bool heeds_ends;
    bool heeds_reservations;
    const uint64_t *closed; /* by block, those of domains too; or NULL */
    const char *summaries;
    size_t summary_size;
    const struct block *block; /* the last one read */
    uint32_t block_number;
    struct map standings;        /* by block, and there by slot; lost when another view opens */
    const struct standing **row; /* those of one block, the last one asked about */
    uint32_t row_number;
    uint64_t generation;
};

void demand_put(struct demand *demand, uint32_t column, int64_t value, struct arena *arena)
{
    LIST_EACH(part, demand) {
        if (part->column == column) {
            part->value = number_add(part->value, value);
            return;
        }
    }
    *LIST_PUSH(arena, demand) = (struct demand_part){column, value};
}

struct view *view_open(struct index *index, const struct window *window, struct arena *arena)
{
    struct view *view = ARENA_NEW(arena, struct view, 1);
    arena_reset(&index->standings);
    view->generation = ++index->views_opened;
    view->index = index;
    view->window = *window;
    view->end = window_end(window);
    view->heeds_ends = window->plane == PLANE_NOW && window->planned;
    view->heeds_reservations = window->plane == PLANE_NOW && !window->ignore_reservations;
    view->closed = windows_closed(index, window, arena);
    view->summaries = plane_summaries(index, window->plane);
    view->summary_size = summary_size(&index->survey);
    return view;
}

const struct window *view_window(const struct view *view)
{
    return &view->window;
}

uint64_t view_closed(const struct view *view, uint32_t block, uint64_t sites)
{
    return view->closed ? sites & view->closed[block] : 0;
}

static const struct summary *summary_of(const struct view *view, uint32_t block)
{
    return (const struct summary *)(view->summaries + block * view->summary_size);
}

static const struct block *block_of(struct view *view, uint32_t block)
{
    if (!view->block || view->block_number != block) {
        view->block = plane_block(view->index, view->window.plane, block);
        view->block_number = block;
    }
    return view->block;
}

static const struct standing *standing_of(struct view *view, uint32_t position)
{
    struct index *index = view->index;
    if (view->generation != index->views_opened) {
        view->standings = (struct map){0};
        view->generation = index->views_opened;
        view->row = NULL;
    }
    if (!view->row || view->row_number != position / BLOCK_NODES) {
        view->row_number = position / BLOCK_NODES;
        view->row = (const struct standing **)slot_value(
            map_slot(&view->standings, &index->standings, view->row_number), &index->standings,
            BLOCK_NODES * sizeof(void *));
    }
    const struct standing **slot = &view->row[position % BLOCK_NODES];
    if (!*slot)
        *slot = timeline_standing(index, position, &view->window, &index->standings);
    return *slot;
}

/* The slots of a block whose value is at least `bound`. */
static uint64_t at_least(const int64_t *values, int64_t bound)
{
    uint64_t slots = 0;
#pragma GCC unroll 64
    for (uint32_t i = 1; i <= BLOCK_NODES; i++)
        slots = slots * 2 + (values[BLOCK_NODES - i] >= bound);
    return slots;
}

/* The sites that may have more free in the window than the plane shows. */
static uint64_t gaining(struct view *view, uint32_t block, uint64_t sites)
{
    if (!view->heeds_ends || !sites || summary_of(view, block)->next_end > view->window.start)
        return 0;
    return sites & ~at_least(block_of(view, block)->next_end, view->window.start + 1);
}

/* The sites that may have less. */
static uint64_t losing(struct view *view, uint32_t block, uint64_t sites)
{
    if (!view->heeds_reservations || !(sites & summary_of(view, block)->reserved))
        return 0;
    return sites & ~at_least(block_of(view, block)->next_reserved, view->end);
}

/* NULL where the plane tells all. */
static const struct standing *standing_if_changed(struct view *view, uint32_t position)
{
    uint32_t slot = position % BLOCK_NODES;
    if (!view->heeds_ends && !view->heeds_reservations)
        return NULL;
    const struct block *block = block_of(view, position / BLOCK_NODES);
    bool changed = (view->heeds_ends && block->next_end[slot] <= view->window.start) ||
                   (view->heeds_reservations && block->next_reserved[slot] < view->end);
    return changed ? standing_of(view, position) : NULL;
}

static uint64_t having(struct view *view, uint32_t block, uint64_t sites, struct demand_part part)
{
    const struct extent *extent = &summary_of(view, block)->free[part.column];
    if (!sites || extent->most < part.value)
        return 0;
    if (extent->least >= part.value)
        return sites;
    return sites & at_least(block_of(view, block)->free + part.column * BLOCK_NODES, part.value);
}

static inline bool ruled_out(const struct view *view, uint32_t block, uint64_t sites,
                             const struct demand *demand)
{
    const struct summary *summary = summary_of(view, block);
    if (view->heeds_ends && summary->next_end <= view->window.start)
        return sites == 0;
    return summary_hopeful(summary, sites, demand) == 0;
}

static bool same_demand(const struct demand *a, const struct demand *b)
{
    bool same = a->count == b->count && a->vacant == b->vacant;
    for (uint32_t i = 0; same && i < a->count; i++)
        same = a->items[i].column == b->items[i].column && a->items[i].value == b->items[i].value;
    return same;
}

static uint64_t by_hints(const struct view *view, uint32_t block, uint64_t sites,
                         const struct demand *demand)
{
    for (uint32_t i = 0; i < view->window.hint_count; i++) {
        const struct room_hint *hint = &view->window.hints[i];
        if (block < view->index->survey.node_blocks && same_demand(hint->demand, demand))
            sites &= hint->with_room[block] | ~hint->looked_at[block];
    }
    return sites;
}

/* The sites that may meet the demand. Only their timelines can tell for those also in `doubtful`.
 */
static uint64_t may_fit(struct view *view, uint32_t block, uint64_t sites,
                        const struct demand *demand, uint64_t *doubtful)
{
    sites = by_hints(view, block, sites & ~view_closed(view, block, sites), demand);
    uint64_t gains = gaining(view, block, sites);
    sites = summary_hopeful(summary_of(view, block), sites & ~gains, demand);
    LIST_EACH(part, demand)
        sites = having(view, block, sites, *part);
    *doubtful = gains | losing(view, block, sites);
    return sites | gains;
}

static bool meets(struct view *view, uint32_t position, const struct demand *demand)
{
    return standing_room(standing_of(view, position), demand, 1) > 0;
}

uint64_t view_fits(struct view *view, uint32_t block, uint64_t sites, const struct demand *demand)
{
    if (ruled_out(view, block, sites, demand))
        return 0;
    uint64_t doubtful;
    sites = may_fit(view, block, sites, demand, &doubtful);
    for (; doubtful; doubtful &= doubtful - 1)
        if (!meets(view, block * BLOCK_NODES + word_lowest(doubtful), demand))
            sites &= ~bitmap_bit(word_lowest(doubtful));
    return sites;
}

enum view_question { IS_SHORT, IS_SEALED, IS_OCCUPIED, IS_RESERVED };

static bool answer_of(const struct standing *standing, enum view_question question,
                      struct demand_part part)
{
    if (question == IS_SHORT)
        return standing->free[part.column] < part.value;
    if (question == IS_SEALED)
        return standing->sealed;
    return question == IS_OCCUPIED ? standing->occupied : standing->reserved;
}

/* `by_plane` is the plane's answer. A reservation can only turn a no into a yes. */
static uint64_t ask(struct view *view, uint32_t block, uint64_t sites, uint64_t by_plane,
                    enum view_question question, struct demand_part part)
{
    uint64_t doubtful = gaining(view, block, sites) | losing(view, block, sites & ~by_plane);
    uint64_t yes = sites & by_plane & ~doubtful;
    for (; doubtful; doubtful &= doubtful - 1) {
        uint32_t slot = word_lowest(doubtful);
        if (answer_of(standing_of(view, block * BLOCK_NODES + slot), question, part))
            yes |= bitmap_bit(slot);
    }
    return yes;
}

uint64_t view_short(struct view *view, uint32_t block, uint64_t sites, struct demand_part part)
{
    return ask(view, block, sites, ~having(view, block, sites, part), IS_SHORT, part);
}

uint64_t view_sealed(struct view *view, uint32_t block, uint64_t sites)
{
    return view_closed(view, block, sites) |
           ask(view, block, sites, summary_of(view, block)->sealed, IS_SEALED,
               (struct demand_part){0});
}

uint64_t view_occupied(struct view *view, uint32_t block, uint64_t sites)
{
    return view_closed(view, block, sites) |
           ask(view, block, sites, summary_of(view, block)->occupied, IS_OCCUPIED,
               (struct demand_part){0});
}

uint64_t view_reserved(struct view *view, uint32_t block, uint64_t sites)
{
    return ask(view, block, losing(view, block, sites), 0, IS_RESERVED, (struct demand_part){0});
}

static uint32_t pick_by_position(struct view *view, const uint64_t *nodes,
                                 const struct demand *demand, bool descending)
{
    uint32_t blocks = view->index->survey.node_blocks;
    for (uint32_t step = 0; step < blocks; step++) {
        uint32_t block = descending ? blocks - 1 - step : step;
        if (ruled_out(view, block, nodes[block], demand))
            continue;
        uint64_t doubtful;
        uint64_t sites = may_fit(view, block, nodes[block], demand, &doubtful);
        while (sites) {
            uint32_t slot = descending ? word_highest(sites) : word_lowest(sites);
            if (!(doubtful & bitmap_bit(slot)) || meets(view, block * BLOCK_NODES + slot, demand))
                return block * BLOCK_NODES + slot;
            sites &= ~bitmap_bit(slot);
        }
    }
    return NO_POSITION;
}

static uint64_t best_possible(const struct view *view, uint32_t block, enum match_policy policy)
{
    const struct summary *summary = summary_of(view, block);
    return load_rank(policy, policy == POLICY_PACK ? summary->most_load : summary->least_load,
                     block * BLOCK_NODES);
}

static uint64_t best_of_block(struct view *view, uint32_t block, uint64_t sites,
                              const struct demand *demand, enum match_policy policy)
{
    sites = view_fits(view, block, sites, demand);
    if (!sites)
        return UINT64_MAX;
    const struct block *stored = block_of(view, block);
    uint32_t slot = block_best_slot(stored, summary_of(view, block), sites, policy == POLICY_PACK);
    return load_rank(policy, stored->load[slot], block * BLOCK_NODES + slot);
}

/* The block with the best bound comes first, so the summaries rule out most of the others. */
static uint32_t pick_by_load(struct view *view, const uint64_t *nodes, const struct demand *demand,
                             enum match_policy policy)
{
    uint32_t blocks = view->index->survey.node_blocks;
    uint64_t best_bound = UINT64_MAX;
    for (uint32_t block = 0; block < blocks; block++) {
        uint64_t possible = best_possible(view, block, policy);
        if (possible < best_bound && !ruled_out(view, block, nodes[block], demand))
            best_bound = possible;
    }
    if (best_bound == UINT64_MAX)
        return NO_POSITION;
    uint32_t first = (uint32_t)best_bound / BLOCK_NODES;
    uint64_t best = best_of_block(view, first, nodes[first], demand, policy);
    if (best >> 32 == best_bound >> 32 && best != UINT64_MAX)
        return (uint32_t)best;
    for (uint32_t block = 0; block < blocks; block++) {
        if (block == first || best_possible(view, block, policy) >= best)
            continue;
        uint64_t found = best_of_block(view, block, nodes[block], demand, policy);
        best = found < best ? found : best;
    }
    return (uint32_t)best;
}

uint32_t view_pick(struct view *view, const uint64_t *nodes, const struct demand *demand,
                   enum match_policy policy)
{
    if (policy_goes_by_load(policy))
        return pick_by_load(view, nodes, demand, policy);
    return pick_by_position(view, nodes, demand, policy_descends(policy));
}

int64_t view_free(struct view *view, uint32_t position, uint32_t column)
{
    const struct standing *standing = standing_if_changed(view, position);
    if (standing)
        return standing->free[column];
    return block_of(view, position / BLOCK_NODES)
        ->free[column * BLOCK_NODES + position % BLOCK_NODES];
}

int64_t view_room(struct view *view, uint32_t position, const struct demand *demand, int64_t most)
{
    const struct standing *standing = standing_if_changed(view, position);
    const int64_t *free =
        standing ? standing->free
                 : block_of(view, position / BLOCK_NODES)->free + position % BLOCK_NODES;
    size_t stride = standing ? 1 : BLOCK_NODES;
    LIST_EACH(part, demand) {
        int64_t left = number_max(free[part->column * stride], 0);
        if (left < number_multiply(part->value, most) || left == INT64_MAX)
            most = number_min(most, left / part->value);
    }
    return most;
}

const uint64_t *view_taken(struct view *view, uint32_t position)
{
    const struct standing *standing = standing_if_changed(view, position);
    if (standing)
        return standing->taken;
    return block_taken(&view->index->survey, block_of(view, position / BLOCK_NODES),
                       position % BLOCK_NODES);
}

uint32_t view_load(struct view *view, uint32_t position, const struct demand *demand,
                   int64_t members)
{
    const struct block *block = block_of(view, position / BLOCK_NODES);
    uint32_t slot = position % BLOCK_NODES;
    if (!demand || members == 0)
        return block->load[slot];
    int64_t free[LIMIT_RESOURCES];
    LIST_EACH(column, &view->index->load_columns)
        free[*column] = block->free[*column * BLOCK_NODES + slot];
    LIST_EACH(part, demand)
        free[part->column] = number_add(block->free[part->column * BLOCK_NODES + slot],
                                        -number_multiply(part->value, members));
    return plane_load(view->index, position, free, 1, number_add(block->occupants[slot], members));
}
