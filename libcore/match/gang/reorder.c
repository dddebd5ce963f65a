/* The greedy pass in other orders, for a gang that the search has left undecided.
 *
 * Each round starts with the roles that fell short before. A role that needs
 * another beside it takes its roomiest nodes, and brings one such peer to each.
 * As in the greedy pass, what it places is valid and its failure proves nothing.
 */
#include "match/gang/solve.h"

#include <string.h>

/* For the whole board. The search has spent its steps, so each round brings a few. */
enum { ROUNDS = 24, STEPS_A_ROUND = 200000 };

static struct node_ranks roomiest_nodes(struct board *board, const struct role_state *role,
                                        const uint64_t *zone)
{
    struct node_ranks ranks = {0};
    struct site_walk walk = walk_start(board, role, zone, POLICY_LONODE);
    WALK_EACH(position, &walk) {
        int64_t room = slot_room(board, board_slot(board, position), role, role->most);
        if (room > 0)
            *LIST_PUSH(&board->scratch, &ranks) = (uint64_t)(BOARD_MEMBERS - room) << 32 | position;
    }
    ranks_sort(&ranks);
    return ranks;
}

static bool needs_others(const struct tie_link *link)
{
    return link->tie->ops->needs_peer && link->subject && !link->peer;
}

static bool may_go(const struct board *board, const struct role_state *role, uint32_t position)
{
    return !role->prepared->must && role_lacks(role) > 0 && bitmap_test(role->open, position) &&
           view_fits(board->view, position / BLOCK_NODES, bitmap_bit(position),
                     &role->prepared->demand);
}

static void bring_peer(struct board *board, const struct tie *tie, uint32_t position)
{
    uint32_t domain = tie_domain(tie, position);
    LIST_EACH(peer, &board->roles)
        if (domain != NO_DOMAIN && tie->peers_in[domain] == 0 &&
            bitmap_test(tie->peers, peer->number) && may_go(board, peer, position))
            board_offer(board, peer, position, 1);
}

static void fill_node(struct board *board, struct role_state *role, uint32_t position)
{
    uint32_t moves = board->moves.count;
    LIST_EACH(link, &role->links)
        if (needs_others(link))
            bring_peer(board, link->tie, position);
    if (board_offer(board, role, position, role_lacks(role)) == 0)
        board_undo(board, moves);
}

/* A spread may turn a member away until others have come, so the nodes are tried again. */
static void fill_with_peers(struct board *board, struct role_state *role, const uint64_t *zone)
{
    struct node_ranks ranks = roomiest_nodes(board, role, zone);
    for (int64_t before = -1; role->placed > before;) {
        before = role->placed;
        LIST_EACH(rank, &ranks)
            if (role_lacks(role) > 0)
                fill_node(board, role, (uint32_t)*rank);
    }
}

static void place_early(struct board *board, struct role_state *role, const uint64_t *zone)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    bool dependent = false;
    LIST_EACH(link, &role->links)
        dependent = dependent || needs_others(link);
    if (dependent && !role->prepared->must)
        fill_with_peers(board, role, zone);
    greedy_place_role(board, role, zone);
    arena_rewind(&board->scratch, mark);
}

/* Moves the roles that fell short to the front of `order`. Returns how many have ever done so, of
 * which there were `early` before. */
static uint32_t promote(const struct board *board, uint32_t *order, uint32_t early)
{
    for (uint32_t i = 0; i < board->roles.count; i++) {
        uint32_t number = order[i];
        if (role_lacks(&board->roles.items[number]) == 0)
            continue;
        memmove(order + 1, order, i * sizeof *order);
        order[0] = number;
        early += i >= early;
    }
    return early;
}

bool greedy_reorder(struct board *board, const uint64_t *zone)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    uint32_t *order = ARENA_NEW(&board->scratch, uint32_t, board->roles.count);
    for (uint32_t i = 0; i < board->roles.count; i++)
        order[i] = i;
    uint32_t forced = board->moves.count;
    uint32_t early = 0;
    bool met = false;
    while (!met && board->reorders++ < ROUNDS) {
        for (uint32_t i = 0; i < early; i++)
            place_early(board, &board->roles.items[order[i]], zone);
        int64_t steps = STEPS_A_ROUND;
        met = greedy_meets(board, zone, forced, &steps);
        early = promote(board, order, early);
        if (!met)
            board_undo(board, forced);
    }
    arena_rewind(&board->scratch, mark);
    return met;
}
