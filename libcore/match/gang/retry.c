/* Searching again, where ties make one search too long.
 *
 * A few ties are usually all that stands in the way. So the search starts over
 * without any, and each placement that it finds brings back one that it breaks.
 * What cannot be placed with fewer ties cannot be placed at all.
 */
#include "match/gang/solve.h"

/* For the first search, and for each later one. Every round adds a little. */
enum { FIRST_STEPS = 2000000, RETRY_STEPS = 1000000, STEPS_A_ROUND = 200000 };

/* Whether the members on the board keep the ties that are not waived. */
static bool keeps_ties(struct board *board, int64_t *steps)
{
    bool kept = board_met(board);
    LIST_EACH(move, &board->moves)
        ties_count(move->role, move->slot->position, -move->count);
    LIST_EACH(move, &board->moves) {
        uint32_t position = move->slot->position;
        kept = kept && ties_room(move->role, position, move->count, false) == move->count;
        ties_count(move->role, position, move->count);
    }
    *steps -= board->moves.count;
    return kept && sequence_find(board, steps) == FIT_YES;
}

static void waive_all(struct board *board, bool waived)
{
    LIST_EACH(tie, &board->ties)
        (*tie)->waived = waived && !tie_is_local(*tie);
}

/* Brings back one tie that the placement breaks, looking from `start` on. False if it breaks none.
 */
static bool restore_broken_tie(struct board *board, uint64_t start, int64_t *steps)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    struct tie **kept = ARENA_NEW(&board->scratch, struct tie *, board->ties.count);
    uint32_t count = 0;
    bool broken = false;
    for (uint32_t i = 0; i < board->ties.count && !broken; i++) {
        struct tie *tie = board->ties.items[(start + i) % board->ties.count];
        if (!tie->waived)
            continue;
        tie->waived = false;
        broken = !keeps_ties(board, steps);
        if (!broken)
            kept[count++] = tie;
    }
    while (broken && count > 0)
        kept[--count]->waived = true;
    arena_rewind(&board->scratch, mark);
    return broken;
}

static enum fit search_round(struct board *board, struct search_run *run)
{
    uint32_t floor = board->moves.count;
    waive_all(board, true);
    enum fit fit = search_once(board, run);
    while (fit == FIT_YES && restore_broken_tie(board, hash_number(run->shuffle), run->steps)) {
        board_undo(board, floor);
        fit = search_once(board, run);
    }
    waive_all(board, false);
    return fit;
}

static bool all_loose(const struct board *board)
{
    LIST_EACH(role, &board->roles)
        if (!role_is_loose(role))
            return false;
    return true;
}

enum fit search_place(struct board *board, const uint64_t *zone)
{
    struct search_run run = {zone, .ration = all_loose(board) ? INT64_MAX : FIRST_STEPS};
    enum fit fit = search_once(board, &run);
    /* Each round takes the nodes and the ties in another order. */
    while (fit == FIT_UNKNOWN && run.steps && *run.steps > 0) {
        run.ration = RETRY_STEPS + (int64_t)STEPS_A_ROUND * run.shuffle++;
        fit = search_round(board, &run);
    }
    return fit;
}
