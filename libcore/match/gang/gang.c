/* Placing a prepared gang, and the questions that need no placement. */
#include "base/text.h"
#include "match/gang/solve.h"
#include "match/gang/units.h"

#include <stdlib.h>

static int by_role_and_position(const void *a, const void *b)
{
    const struct move *first = a;
    const struct move *second = b;
    if (first->team == second->team)
        return NUMBER_ORDER(first->slot->position, second->slot->position);
    int order = strcmp(text_or(first->team->squad->role->name, ""),
                       text_or(second->team->squad->role->name, ""));
    return order ? order : NUMBER_ORDER(first->team->number, second->team->number);
}

/* One move for each team on each node. */
static struct moves net_moves(struct board *board)
{
    if (board->moves.count < 2)
        return board->moves;
    struct moves moves = {0};
    LIST_EACH(slot, &board->slots)
        for (const struct slot_share *share = (*slot)->shares; share; share = share->next)
            if (share->count > 0)
                *LIST_PUSH(&board->arena, &moves) =
                    (struct move){*slot, &board->teams.items[share->team], share->count};
    if (moves.count > 1)
        qsort(moves.items, moves.count, sizeof *moves.items, by_role_and_position);
    return moves;
}

static struct holds holds_of(struct board *board)
{
    struct moves moves = net_moves(board);
    struct holds holds = {.count = moves.count, .capacity = moves.count};
    holds.items = ARENA_NEW(board->gang->scope->arena, struct hold, moves.count);
    for (uint32_t i = 0; i < moves.count; i++) {
        const struct squad *squad = moves.items[i].team->squad;
        holds.items[i] = (struct hold){
            .node = index_site(board->index, moves.items[i].slot->position)->id,
            .role = squad->role->name,
            .count = (uint32_t)moves.items[i].count,
            .each = {squad->each.items, squad->each.count, 0},
            .exclusive = squad->demand.vacant,
        };
    }
    return holds;
}

enum fit gang_place(struct gang *gang, struct view *view, bool least, struct holds *holds)
{
    struct board board;
    board_open(&board, gang, view);
    enum fit fit = solve_gang(&board, least);
    if (fit == FIT_YES)
        *holds = holds_of(&board);
    board_close(&board);
    if (fit == FIT_YES && index_survey(gang->scope->index)->can.has_units)
        units_assign(gang->scope, view, holds);
    return fit;
}

struct needs gang_needs(struct gang *gang)
{
    const struct scope *scope = gang->scope;
    struct needs needs = {0};
    LIST_EACH(squad, &gang->squads) {
        const struct role *role = squad->role;
        if (squad->min == 0)
            continue;
        bool single = role->exclusive || role->one_per_node || role->every_node;
        const uint64_t *nodes = squad->eligibility.now;
        if (squad->missing)
            nodes = ARENA_NEW(scope->arena, uint64_t, index_survey(scope->index)->node_blocks);
        *LIST_PUSH(scope->arena, &needs) =
            (struct need){nodes, squad->demand, single ? 1 : squad->min, squad->min};
    }
    return needs;
}

static const uint64_t *candidates_of(struct board *board, const struct team *team)
{
    uint64_t *nodes = ARENA_NEW(board->gang->scope->arena, uint64_t, board->words);
    struct node_walk walk = walk_start(board, team, NULL, POLICY_LONODE);
    WALK_EACH(position, &walk)
        if (ties_room(team, position, 1, true) > 0)
            bitmap_set(nodes, position);
    return nodes;
}

struct candidate_sets gang_candidates(struct gang *gang, struct view *view)
{
    struct candidate_sets sets = {.count = gang->squads.count};
    sets.items = ARENA_NEW(gang->scope->arena, struct candidate_set, sets.count);
    struct board board;
    board_open(&board, gang, view);
    /* What affinity implies for the whole gang does not bind its first member. */
    LIST_EACH(tie, &board.ties)
        (*tie)->settled = (*tie)->implied;
    LIST_EACH(team, &board.teams) {
        const struct role *role = team->squad->role;
        sets.items[role - gang->request->roles.items] =
            (struct candidate_set){role->name, candidates_of(&board, team)};
    }
    board_close(&board);
    return sets;
}
