/* From a gang to a verdict: the choice of its domain, its size, and the way to place it. */
#include "match/gang/solve.h"

/* What the search may spend on giving elastic roles more than the greedy pass did. */
enum { GROWTH_STEPS = 1000000 };

static bool place_every_node_roles(struct board *board)
{
    LIST_EACH(role, &board->roles) {
        if (!role->prepared->must)
            continue;
        fill_every_node(board, role);
        if (role_lacks(role) > 0)
            return false;
    }
    return true;
}

/* One role with nothing to mind but amounts: the greedy pass gives it all the room there is. */
static bool greedy_is_exact(const struct board *board)
{
    return board->roles.count == 1 && role_is_loose(board->roles.items);
}

static bool each_role_has_room(struct board *board, const uint64_t *zone)
{
    LIST_EACH(role, &board->roles)
        if (walk_room(board, role, zone, role_lacks(role)) < role_lacks(role))
            return false;
    return true;
}

enum fit solve_goal(struct board *board, const uint64_t *zone)
{
    board_undo(board, 0);
    if (!place_every_node_roles(board))
        return FIT_NO;
    uint32_t forced = board->moves.count;
    if (greedy_meets(board, zone, forced, &board->steps))
        return FIT_YES;
    board_undo(board, forced);
    if (greedy_is_exact(board) || !each_role_has_room(board, zone))
        return FIT_NO;
    enum fit fit = search_place(board, zone);
    return fit == FIT_UNKNOWN && greedy_reorder(board, zone) ? FIT_YES : fit;
}

static struct moves save_moves(struct board *board)
{
    const struct moves *moves = &board->moves;
    return (struct moves){
        arena_copy(&board->arena, moves->items, moves->count * sizeof *moves->items), moves->count,
        0};
}

static void restore_moves(struct board *board, const struct moves *saved)
{
    board_undo(board, 0);
    LIST_EACH(move, saved)
        board_put(board, move->role, move->slot, move->count);
}

static int64_t full_size(const struct board *board)
{
    int64_t members = 0;
    LIST_EACH(role, &board->roles)
        members += role->most;
    return members;
}

/* Looks for a placement in which no role is smaller and some role is larger. */
static bool improve(struct board *board, const uint64_t *zone)
{
    struct moves saved = save_moves(board);
    LIST_EACH(role, &board->roles)
        role->least = role->placed;
    board->least = board->placed + 1;
    board->steps -= saved.count + board->words;
    if (solve_goal(board, zone) == FIT_YES)
        return true;
    restore_moves(board, &saved);
    return false;
}

static enum fit solve_largest(struct board *board, const uint64_t *zone)
{
    board_aim(board, 1, false);
    enum fit fit = solve_goal(board, zone);
    if (fit != FIT_YES)
        return fit;
    int64_t set_aside = steps_ration(&board->steps, GROWTH_STEPS);
    do
        greedy_grow(board, zone, INT64_MAX);
    while (board->placed < full_size(board) && !greedy_is_exact(board) && board->steps > 0 &&
           improve(board, zone));
    board->steps += set_aside;
    return FIT_YES;
}

struct tie *solve_outer_tie(const struct board *board)
{
    LIST_EACH(tie, &board->ties) {
        bool covers = (*tie)->ops->one_domain && !(*tie)->preferred;
        LIST_EACH(role, &board->roles)
            covers =
                covers && (role->prepared->must || bitmap_test((*tie)->subjects, role->number));
        if (covers)
            return *tie;
    }
    return NULL;
}

static enum fit solve_in_domain(struct board *board, struct tie *tie, uint32_t domain,
                                enum fit (*solve)(struct board *, const uint64_t *))
{
    struct arena_mark mark = arena_mark(&board->scratch);
    tie->settled = true;
    enum fit fit = solve(board, prospect_zone(board, tie, domain, NULL));
    tie->settled = false;
    arena_rewind(&board->scratch, mark);
    return fit;
}

/* For when no domain has room for any member, which is enough if none is needed. */
static enum fit solve_nowhere(struct board *board)
{
    return solve_goal(board, ARENA_NEW(&board->arena, uint64_t, board->words));
}

static enum fit solve_in_tightest(struct board *board)
{
    struct tie *tie = solve_outer_tie(board);
    if (!tie)
        return solve_goal(board, NULL);
    board_undo(board, 0);
    struct prospects prospects = prospects_find(board, tie, tie->subjects, NULL);
    enum fit verdict = prospects.count ? FIT_NO : solve_nowhere(board);
    LIST_EACH(prospect, &prospects) {
        enum fit fit =
            prospect->adequate ? solve_in_domain(board, tie, prospect->domain, solve_goal) : FIT_NO;
        if (fit == FIT_YES)
            return FIT_YES;
        if (fit == FIT_UNKNOWN)
            verdict = FIT_UNKNOWN;
    }
    return verdict;
}

static int64_t members_on_every_node(const struct board *board)
{
    int64_t members = 0;
    LIST_EACH(role, &board->roles)
        members += role->prepared->must ? role->most : 0;
    return members;
}

static enum fit solve_in_roomiest(struct board *board)
{
    struct tie *tie = solve_outer_tie(board);
    if (!tie)
        return solve_largest(board, NULL);
    board_undo(board, 0);
    board_aim(board, 1, false);
    struct prospects prospects = prospects_find(board, tie, tie->subjects, NULL);
    prospects_put_roomiest_first(&prospects);
    enum fit verdict = prospects.count ? FIT_NO : solve_nowhere(board);
    struct moves best = {0};
    int64_t most = -1;
    LIST_EACH(prospect, &prospects) {
        if (!prospect->adequate || prospect->reach + members_on_every_node(board) <= most)
            continue;
        enum fit fit = solve_in_domain(board, tie, prospect->domain, solve_largest);
        if (fit == FIT_UNKNOWN)
            verdict = FIT_UNKNOWN;
        if (fit == FIT_YES && board->placed > most) {
            most = board->placed;
            best = save_moves(board);
        }
    }
    if (most < 0)
        return verdict;
    restore_moves(board, &best);
    return FIT_YES;
}

static bool is_elastic(const struct board *board)
{
    LIST_EACH(role, &board->roles)
        if (role->least < role->most)
            return true;
    return false;
}

enum fit solve_gang(struct board *board, bool least)
{
    if (least || !is_elastic(board))
        return solve_in_tightest(board);

    /* The whole gang is worth a cheap try: it keeps to the policy and to the tightest domain. */
    int64_t steps = board->steps;
    int64_t small_steps = board->small_steps;
    steps_ration(&board->steps, GROWTH_STEPS);
    steps_ration(&board->small_steps, GROWTH_STEPS);
    board_aim(board, 1, true);
    if (solve_in_tightest(board) == FIT_YES)
        return FIT_YES;
    board->steps = steps;
    board->small_steps = small_steps;
    board->growing = true;
    return solve_in_roomiest(board);
}
