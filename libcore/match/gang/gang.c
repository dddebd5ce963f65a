/* Placing a prepared gang, and the questions that need no placement. */
#include "match/gang/divided.h"
#include "match/gang/solve.h"

static int by_role_and_position(const void *a, const void *b)
{
    const struct move *first = a;
    const struct move *second = b;
    if (first->role == second->role)
        return NUMBER_ORDER(first->slot->position, second->slot->position);
    int order = strcmp(text_or(first->role->spec->name, ""), text_or(second->role->spec->name, ""));
    return order ? order : NUMBER_ORDER(first->role->number, second->role->number);
}

/* One move for each role on each node. */
static struct moves net_moves(struct board *board)
{
    if (board->moves.count < 2)
        return board->moves;
    struct moves moves = {0};
    LIST_EACH(slot, &board->slots)
        for (const struct slot_share *share = (*slot)->shares; share; share = share->next)
            if (share->count > 0)
                *LIST_PUSH(&board->arena, &moves) =
                    (struct move){*slot, &board->roles.items[share->role], share->count};
    LIST_SORT(&moves, by_role_and_position);
    return moves;
}

static struct holds holds_of(struct board *board)
{
    struct moves moves = net_moves(board);
    struct holds holds = {.count = moves.count, .capacity = moves.count};
    holds.items = ARENA_NEW(board->gang->scope->arena, struct hold, moves.count);
    for (uint32_t i = 0; i < moves.count; i++) {
        const struct prepared_role *prepared = moves.items[i].role->prepared;
        holds.items[i] = (struct hold){
            .node = index_site(board->index, moves.items[i].slot->position)->id,
            .role = prepared->spec->name,
            .count = (uint32_t)moves.items[i].count,
            .each = {prepared->each.items, prepared->each.count, 0},
            .exclusive = prepared->demand.vacant,
        };
    }
    return holds;
}

static enum fit solve_on_board(struct board *board, bool least)
{
    enum fit fit = solve_gang(board, least);
    return fit == FIT_NO && board->inventory && inventory_gave_up(board->inventory) ? FIT_UNKNOWN
                                                                                    : fit;
}

static enum fit place_on_board(struct gang *gang, struct view *view, bool least,
                               struct holds *holds)
{
    struct board board;
    board_open(&board, gang, view);
    bool plain = plain_applies(&board) && !policy_goes_by_load(board.policy);
    enum fit fit = plain ? plain_place(&board, holds) : solve_on_board(&board, least);
    if (fit == FIT_YES && !plain)
        *holds = holds_of(&board);
    board_close(&board);
    return fit;
}

enum fit gang_place(struct gang *gang, struct view *view, bool least, struct holds *holds)
{
    enum fit fit = gang->divided ? divided_place(gang->divided, view, least, holds)
                                 : place_on_board(gang, view, least, holds);
    if (fit == FIT_YES && index_survey(gang->scope->index)->can.has_units)
        units_assign(gang->scope, view, holds);
    return fit;
}

enum fit gang_fits(struct gang *gang, struct view *view)
{
    if (gang->divided)
        return divided_place(gang->divided, view, true, &(struct holds){0});
    struct board board;
    board_open(&board, gang, view);
    enum fit fit = plain_applies(&board) ? plain_fits(&board) : solve_on_board(&board, true);
    board_close(&board);
    return fit;
}

static struct role_state *role_named(struct board *board, const char *name)
{
    LIST_EACH(role, &board->roles)
        if (text_equal(role->spec->name, name))
            return role;
    return NULL;
}

static bool put_hold(struct board *board, const struct hold *hold, bool room)
{
    struct role_state *role = role_named(board, hold->role);
    uint32_t position = index_position(board->index, hold->node);
    if (!role || position >= board->nodes || !bitmap_test(role->open, position) ||
        ties_room(role, position, hold->count, false) < hold->count)
        return false;
    struct node_slot *slot = board_slot(board, position);
    if (room && slot_room(board, slot, role, hold->count) < hold->count)
        return false;
    board_put(board, role, slot, hold->count);
    return true;
}

bool gang_allows(struct gang *gang, struct view *view, const struct holds *holds, bool room)
{
    struct board board;
    board_open(&board, gang, view);
    bool allowed = true;
    LIST_EACH(hold, holds)
        allowed = allowed && put_hold(&board, hold, room);
    allowed = allowed && board_met(&board) && sequence_find(&board, &board.steps) != FIT_NO;
    board_close(&board);
    return allowed && (!room || !gang->divided || divided_has_room(gang->divided, view, holds));
}

bool gang_heeds_pods(const struct gang *gang)
{
    LIST_EACH(role, &gang->request->roles)
        if (role_claims_devices(role))
            return true;
    return ties_heed_pods(gang);
}

struct needs gang_needs(struct gang *gang)
{
    const struct scope *scope = gang->scope;
    struct needs needs = {0};
    LIST_EACH(prepared, &gang->roles) {
        const struct role *spec = prepared->spec;
        if (prepared->min == 0)
            continue;
        bool single = spec->exclusive || spec->one_per_node || spec->every_node;
        const uint64_t *nodes = prepared->eligibility.now;
        if (prepared->missing)
            nodes = filter_no_node(scope->index, scope->arena);
        *LIST_PUSH(scope->arena, &needs) =
            (struct need){nodes, prepared->demand, single ? 1 : prepared->min, prepared->min};
    }
    if (gang->divided)
        divided_add_needs(gang->divided, &needs);
    return needs;
}

bool gang_needs_tell_all(const struct gang *gang)
{
    LIST_EACH(prepared, &gang->roles)
        if (prepared->min == 0)
            return false;
    return !gang->shares_volumes && !gang_heeds_pods(gang);
}

bool gang_is_one_count(const struct gang *gang)
{
    const struct prepared_role *role = gang->roles.items;
    if (gang->roles.count != 1 || gang->divided || gang->request->within)
        return false;
    const struct role *spec = role->spec;
    return role->min > 0 && role->min == role->count && gang->min_total <= role->min &&
           !spec->every_node && !spec->traits && !role_counts_peers(spec) && !spec->locality.key &&
           !spec->locality.slice_key;
}

static const uint64_t *candidates_of(struct board *board, const struct role_state *role)
{
    uint64_t *nodes = ARENA_NEW(board->gang->scope->arena, uint64_t, board->words);
    struct site_walk walk = walk_start(board, role, NULL, POLICY_LONODE);
    WALK_EACH(position, &walk)
        if (ties_room(role, position, 1, true) > 0 && claims_room(board, role, position, 1) > 0 &&
            !attachments_lack(board, role, position))
            bitmap_set(nodes, position);
    return nodes;
}

struct candidate_sets gang_candidates(struct gang *gang, struct view *view)
{
    struct candidate_sets sets = {.count = gang->roles.count};
    sets.items = ARENA_NEW(gang->scope->arena, struct candidate_set, sets.count);
    struct board board;
    board_open_for_first(&board, gang, view);
    LIST_EACH(role, &board.roles)
        sets.items[role->spec - gang->request->roles.items] =
            (struct candidate_set){role->spec->name, candidates_of(&board, role)};
    board_close(&board);
    return sets;
}
