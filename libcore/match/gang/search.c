/* The bounded search: node after node, every way to load each.
 *
 * Loads are tried from the greatest down, comparing role by role, so the first
 * placement found is the greatest in that order. Three cuts rest on this:
 *
 *  - that placement leaves no room on a node for a loose member still to come;
 *  - it loads no node more than an earlier twin;
 *  - it passes through no state that an earlier branch has reached.
 *
 * The board's moves are the stack, so the depth costs no recursion.
 */
#include "match/gang/pool.h"

enum {
    MOST_STATES = 1 << 20,
    BLEND_STEPS = 4 << 20,
    /* The bounds on ties are worth their cost at each of the last few nodes, and in a pool that is
     * not large, after each node that takes members. */
    BOUNDED_TAIL = 32,
    BOUNDED_POOL = 1024,
};

struct gang_search {
    struct pool pool;
    struct board *board;
    uint32_t floor; /* the moves that were there before */
    uint32_t place; /* the node being loaded, and the next role to decide on */
    uint32_t role;
    /* By place: the sum of mark_of() over the members on the earlier nodes. */
    uint64_t *states;
    struct map seen;
};

/* A hash of a member's role and of its domains in the ties. Two states with the same sum differ
 * only in ways that no tie can tell. */
static uint64_t mark_of(const struct role_state *role, uint32_t position)
{
    uint64_t seen_as = 0;
    LIST_EACH(link, &role->links) {
        const struct tie *tie = link->tie;
        if (tie_is_slack(tie) || tie_is_local(tie))
            continue;
        uint32_t domain = tie_domain(tie, position);
        /* Where no subject is or can come, one domain is as good as another to an affinity. */
        bool anywhere = tie->ops->needs_peer && tie->topology->solitary && domain != NO_DOMAIN &&
                        tie->subjects_in[domain] == 0;
        seen_as = hash_number(seen_as + (tie->number + 1) * 4 + link->subject * 2 + link->peer);
        seen_as = hash_number(seen_as + (anywhere ? UINT64_MAX : domain));
    }
    return hash_number(~(uint64_t)role->number << 32) + seen_as;
}

static int64_t room_now(const struct gang_search *search, const struct pool_node *node,
                        const struct role_state *role)
{
    int64_t most = number_min(node->room[role->number], pool_allows(&search->pool, role->number));
    if (most > 0)
        most = slot_room(search->board, node->slot, role, most);
    return most > 0 ? ties_room(role, node->slot->position, most, false) : 0;
}

/* What the role lacks beyond the room of the nodes after this place. */
static int64_t shortfall(const struct gang_search *search, uint32_t place, uint32_t role)
{
    return pool_lacks(&search->pool, role) - search->pool.measures.items[role].supply[place + 1];
}

static bool level_with_twin(const struct gang_search *search, const struct pool_node *node)
{
    const struct role_state *roles = search->board->roles.items;
    for (uint32_t role = 0; node->twin && role < search->role; role++)
        if (node->room[role] > 0 &&
            slot_members(node->slot, &roles[role]) != slot_members(node->twin, &roles[role]))
            return false;
    return node->twin != NULL;
}

/* Gives each role not yet decided on as many as the node takes. */
static bool load_node(struct gang_search *search)
{
    const struct pool_node *node = &search->pool.items[search->place];
    bool level = level_with_twin(search, node);
    for (; search->role < search->board->roles.count; search->role++) {
        struct role_state *role = &search->board->roles.items[search->role];
        int64_t count = room_now(search, node, role);
        if (level && node->room[role->number] > 0) {
            int64_t on_twin = slot_members(node->twin, role);
            level = count >= on_twin;
            count = number_min(count, on_twin);
        }
        --*search->pool.steps;
        if (count < shortfall(search, search->place, role->number))
            return false;
        if (count > 0)
            board_put(search->board, role, node->slot, count);
    }
    return true;
}

static bool node_is_full(const struct gang_search *search)
{
    const struct pool_node *node = &search->pool.items[search->place];
    for (uint32_t role = search->board->roles.count; role-- > 0;)
        if (search->pool.quotas[role].loose &&
            room_now(search, node, &search->board->roles.items[role]) > 0)
            return false;
    return true;
}

static bool node_took_members(const struct gang_search *search)
{
    const struct moves *moves = &search->board->moves;
    return moves->count > search->floor &&
           moves->items[moves->count - 1].slot->place == search->place;
}

static bool first_visit(struct gang_search *search)
{
    const struct moves *moves = &search->board->moves;
    uint64_t state = search->states[search->place];
    for (uint32_t i = moves->count; i > search->floor; i--) {
        const struct move *move = &moves->items[i - 1];
        if (move->slot->place != search->place)
            break;
        state += mark_of(move->role, move->slot->position) * (uint64_t)move->count;
    }
    search->states[search->place + 1] = state;
    uint64_t key = state + hash_number(~(uint64_t)search->place);
    if (search->board->inventory)
        key += hash_number(inventory_mark(search->board->inventory));
    if (map_find(&search->seen, key))
        return false;
    if (search->seen.count < MOST_STATES)
        *map_slot(&search->seen, &search->board->scratch, key) = search;
    return true;
}

/* Whether the node's load may be part of the placement. */
static bool may_go_on(struct gang_search *search)
{
    const struct pool *pool = &search->pool;
    uint32_t next = search->place + 1;
    if (!node_is_full(search) || !first_visit(search) || !measures_allow(pool, next))
        return false;
    bool worthwhile = pool->count - next < BOUNDED_TAIL ||
                      (pool->count <= BOUNDED_POOL && node_took_members(search));
    return !worthwhile || ties_allow(pool, next);
}

/* Takes one member off the last move that can spare it. False when there is none. */
static bool step_back(struct gang_search *search)
{
    struct board *board = search->board;
    while (board->moves.count > search->floor) {
        struct move move = board->moves.items[board->moves.count - 1];
        uint32_t role = move.role->number;
        board_undo(board, board->moves.count - 1);
        --*search->pool.steps;
        bool leaves_room = role + 1 == board->roles.count && search->pool.quotas[role].loose;
        if (leaves_room || move.count - 1 < shortfall(search, move.slot->place, role))
            continue;
        if (move.count > 1)
            board_put(board, move.role, move.slot, move.count - 1);
        search->place = move.slot->place;
        search->role = role + 1;
        return true;
    }
    return false;
}

static enum fit explore(struct gang_search *search)
{
    struct board *board = search->board;
    while (*search->pool.steps >= 0) {
        bool alive = search->place < search->pool.count && load_node(search);
        bool met = alive && node_took_members(search) && board_met(board);
        if (met && !board->ordered)
            return FIT_YES;
        alive = alive && may_go_on(search);
        if (alive && met && sequence_find(board, search->pool.steps) == FIT_YES)
            return FIT_YES;
        if (alive) {
            search->place++;
            search->role = 0;
        } else if (!step_back(search)) {
            return *search->pool.steps >= 0 ? FIT_NO : FIT_UNKNOWN;
        }
    }
    return FIT_UNKNOWN;
}

/* Of the roles that the node has room for, the one that is furthest from its goal. */
static struct role_state *furthest_behind(const struct gang_search *search,
                                          const struct pool_node *node)
{
    struct role_state *furthest = NULL;
    LIST_EACH(role, &search->board->roles) {
        if (role_lacks(role) == 0 ||
            (furthest && role->placed * furthest->least >= furthest->placed * role->least))
            continue;
        if (room_now(search, node, role) > 0 && ties_room(role, node->slot->position, 1, true) > 0)
            furthest = role;
    }
    return furthest;
}

/* Loads each node with the roles in proportion. Roles that need different resources share nodes
 * this way, which neither the greedy pass nor the first branches of the search would try. */
static bool blend(struct gang_search *search)
{
    struct board *board = search->board;
    int64_t steps = BLEND_STEPS;
    LIST_EACH(node, &search->pool)
        for (struct role_state *role; steps > 0 && (role = furthest_behind(search, node));) {
            board_put(board, role, node->slot, 1);
            steps -= board->roles.count;
        }
    /* Members that were on the board already have not been shown to arrive in any order. */
    if (board_met(board) && (search->floor == 0 || sequence_find(board, &steps) == FIT_YES))
        return true;
    board_undo(board, search->floor);
    return false;
}

static enum fit search_pool(struct gang_search *search)
{
    search->states = ARENA_NEW(&search->board->scratch, uint64_t, search->pool.count + 1);
    measures_take(&search->pool);
    if (!measures_allow(&search->pool, 0) || !ties_allow(&search->pool, 0) ||
        !claims_allow(&search->pool))
        return FIT_NO;
    return blend(search) ? FIT_YES : explore(search);
}

enum fit search_once(struct board *board, struct search_run *run)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    struct gang_search search = {.board = board, .floor = board->moves.count};
    enum fit fit = FIT_UNKNOWN;
    if (pool_gather(&search.pool, board, run->zone, run->shuffle)) {
        int64_t set_aside = steps_ration(search.pool.steps, run->ration);
        fit = search_pool(&search);
        *search.pool.steps += set_aside;
    }
    run->steps = search.pool.steps;
    if (fit != FIT_YES)
        board_undo(board, search.floor);
    arena_rewind(&board->scratch, mark);
    return fit;
}
