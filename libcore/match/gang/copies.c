/* How many copies of a gang fit.
 *
 * Copies have the same labels, so a batch of them is one gang with larger
 * roles, and the largest batch is found by halving. More batches follow where
 * copies differ from that: each has its own domain, or its own nodes.
 */
#include "match/gang/divided.h"
#include "match/gang/solve.h"

/* What the search may spend on each size of batch. */
enum { BATCH_STEPS = 400000 };

static int64_t least_members(const struct board *board)
{
    int64_t members = 0;
    LIST_EACH(prepared, &board->gang->roles)
        members += prepared->min;
    return number_max(members, board->gang->min_total);
}

/* Whether any placement of a batch can be dealt out into copies. */
static bool copies_merge(const struct board *board)
{
    LIST_EACH(role, &board->roles)
        LIST_EACH(link, &role->links)
            if (link->tie->ops->divides && !link->tie->ops->divides(link))
                return false;
    return !policy_takes_whole_nodes(board->gang->scope->policy);
}

/* Whether a second batch could fit after the largest first one. */
static bool batches_repeat(const struct board *board)
{
    LIST_EACH(tie, &board->ties)
        if ((*tie)->ops->one_domain && !tie_is_slack(*tie))
            return true;
    return !copies_merge(board);
}

static int64_t most_by_room(struct board *board, const uint64_t *zone, int64_t most)
{
    LIST_EACH(role, &board->roles) {
        int64_t each = role->prepared->min;
        board_aim(board, most, false);
        if (each > 0 && !role->prepared->must)
            most = walk_room(board, role, zone, most * each) / each;
    }
    return most;
}

static bool batch_fits(struct board *board, const uint64_t *zone, int64_t copies)
{
    board_aim(board, copies, false);
    int64_t set_aside = steps_ration(&board->steps, BATCH_STEPS);
    enum fit fit = solve_goal(board, zone);
    board->steps += set_aside;
    return fit == FIT_YES;
}

/* Leaves the batch on the board. The bound by room is tried first: it is usually the answer. */
static int64_t largest_batch(struct board *board, const uint64_t *zone, int64_t most)
{
    int64_t low = 0;
    int64_t high = copies_merge(board) ? most_by_room(board, zone, most) : 1;
    bool on_board = false;
    for (int64_t copies = high; low < high; copies = high - (high - low) / 2) {
        on_board = batch_fits(board, zone, copies);
        if (on_board)
            low = copies;
        else
            high = copies - 1;
    }
    while (low > 0 && !on_board && !batch_fits(board, zone, low))
        low /= 2;
    if (low == 0)
        board_undo(board, 0);
    return low;
}

/* Takes the batch's moves off the board, but leaves its members there as if they were pods. */
static void settle_batch(struct board *board, uint64_t *zone)
{
    bool whole_nodes = policy_takes_whole_nodes(board->gang->scope->policy);
    LIST_EACH(move, &board->moves) {
        LIST_EACH(link, &move->role->links)
            if (link->tie->ops->gang_only)
                tie_add_peers(link->tie, tie_domain(link->tie, move->slot->position), -move->count);
        move->slot->shares = NULL;
        move->role->placed = 0;
        if (whole_nodes && !move->role->prepared->must)
            bitmap_clear(zone, move->slot->position);
    }
    board->moves.count = 0;
    board->placed = 0;
}

static int64_t copies_in(struct board *board, const uint64_t *nodes, int64_t most)
{
    uint64_t *zone = arena_copy(&board->scratch, nodes, board->words * sizeof *zone);
    int64_t copies = 0;
    while (copies < most) {
        int64_t batch = largest_batch(board, zone, most - copies);
        settle_batch(board, zone);
        copies += batch;
        if (batch == 0 || !batches_repeat(board))
            break;
    }
    return copies;
}

static int64_t copies_by_domain(struct board *board, struct tie *tie, int64_t most)
{
    struct prospects prospects = prospects_find(board, tie, tie->subjects, NULL);
    int64_t copies = 0;
    tie->settled = true;
    LIST_EACH(prospect, &prospects) {
        struct arena_mark mark = arena_mark(&board->scratch);
        if (prospect->adequate)
            copies +=
                copies_in(board, prospect_zone(board, tie, prospect->domain, NULL), most - copies);
        arena_rewind(&board->scratch, mark);
    }
    return copies;
}

static int64_t count_copies(struct board *board)
{
    if (board->roles.count == 0 || least_members(board) == 0)
        return LIMIT_MEMBERS;
    /* Members that need an order are placed one at a time. */
    int64_t members = board->ordered ? LIMIT_MEMBERS : BOARD_MEMBERS / board->roles.count;
    int64_t most = number_min(LIMIT_MEMBERS, number_max(1, members / least_members(board)));
    struct tie *tie = solve_outer_tie(board);
    if (tie && !tie->implied)
        return copies_by_domain(board, tie, most);
    return copies_in(board, filter_every_node(board->index, &board->scratch), most);
}

int64_t gang_copies(struct gang *gang, const struct window *window)
{
    if (gang->divided)
        return divided_copies(gang->divided,
                              view_open(gang->scope->index, window, gang->scope->arena));
    struct board board;
    board_open(&board, gang, view_open(gang->scope->index, window, gang->scope->arena));
    /* The count is the same in any order of nodes, and this is the cheapest. */
    board.policy = POLICY_LONODE;
    int64_t copies = count_copies(&board);
    board_close(&board);
    return copies;
}
