/* The plain gang: one role with no tie, device or shared volume, placed by position. It gets what
 * the greedy pass would give it, but needs no slots and no moves, which is most of the cost when it
 * is wide.
 */
#include "match/gang/solve.h"

bool plain_applies(const struct board *board)
{
    const struct role_state *role = board->roles.items;
    return board->roles.count == 1 && board->ties.count == 0 && !board->inventory &&
           !board->volumes && !role->prepared->must && role->least == role->most &&
           role->least >= PLAIN_MEMBERS_LEAST && board->least <= role->least;
}

/* Whether the view has just what the supply counts. */
static bool heeds_no_reservation(const struct window *window)
{
    return window->plane != PLANE_NOW || window->ignore_reservations;
}

static bool has_supply(struct board *board)
{
    const struct role_state *role = board->roles.items;
    const struct window *window = view_window(board->view);
    uint64_t *open = arena_copy(&board->scratch, role->open, board->words * sizeof *open);
    for (uint32_t block = 0; block < board->words; block++)
        open[block] &= ~view_closed(board->view, block, open[block]);
    struct supply_query supply = {window->plane, window->planned ? window->start : TIME_NONE, open,
                                  &role->prepared->demand, number_min(role->per_node, role->least)};
    return supply_count(board->index, &supply, role->least) >= role->least;
}

enum fit plain_fits(struct board *board)
{
    const struct role_state *role = board->roles.items;
    bool fits = has_supply(board) && (heeds_no_reservation(view_window(board->view)) ||
                                      walk_room(board, role, NULL, role->least) >= role->least);
    return fits ? FIT_YES : FIT_NO;
}

static void reverse(struct holds *holds)
{
    for (uint32_t i = 0; i < holds->count / 2; i++) {
        struct hold first = holds->items[i];
        holds->items[i] = holds->items[holds->count - 1 - i];
        holds->items[holds->count - 1 - i] = first;
    }
}

enum fit plain_place(struct board *board, struct holds *holds)
{
    const struct role_state *role = board->roles.items;
    const struct prepared_role *prepared = role->prepared;
    if (!has_supply(board))
        return FIT_NO;
    struct arena *arena = board->gang->scope->arena;
    struct arena_mark mark = arena_mark(arena);
    int64_t lacking = role->least;
    struct holds found = {.items = arena_take(arena, (size_t)number_min(lacking, board->nodes) *
                                                         sizeof(struct hold))};
    struct hold hold = {.role = prepared->spec->name,
                        .each = {prepared->each.items, prepared->each.count, 0},
                        .exclusive = prepared->demand.vacant};
    struct site_walk walk = walk_start(board, role, NULL, board->policy);
    for (uint32_t position; lacking > 0 && (position = walk_next(&walk)) != NO_POSITION;) {
        hold.node = index_site(board->index, position)->id;
        hold.count = (uint32_t)view_room(board->view, position, &prepared->demand,
                                         number_min(lacking, role->per_node));
        found.items[found.count++] = hold;
        lacking -= hold.count;
    }
    if (lacking > 0) {
        arena_rewind(arena, mark);
        return FIT_NO;
    }
    if (policy_descends(board->policy))
        reverse(&found);
    *holds = found;
    return FIT_YES;
}
