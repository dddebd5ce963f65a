/* Placing members of one role, in the order of the match policy. */
#include "match/gang/solve.h"

static void fill_by_position(struct board *board, struct role_state *role, struct site_walk *walk,
                             int64_t count)
{
    for (uint32_t position; count > 0 && (position = walk_next(walk)) != NO_POSITION;)
        count -= board_offer(board, role, position, count);
}

/* The node's rank with the board's members on it, each taken to have their mean demand. */
static uint64_t rank_of(struct board *board, uint32_t position)
{
    enum match_policy policy = board->policy;
    const struct node_slot *slot = board_find_slot(board, position);
    if (!slot || slot->members == 0)
        return load_rank(policy, view_load(board->view, position, NULL, 0), position);
    struct demand_part parts[LIMIT_RESOURCES];
    struct demand mean = {.items = parts};
    for (uint32_t i = 0; i < board->gang->columns.count; i++) {
        uint32_t column = board->gang->columns.items[i];
        int64_t used = view_free(board->view, position, column) - slot->free[i];
        if (used >= slot->members)
            parts[mean.count++] = (struct demand_part){column, used / slot->members};
    }
    return load_rank(policy, view_load(board->view, position, &mean, slot->members), position);
}

static bool is_used(const struct board *board, uint32_t position)
{
    const struct node_slot *slot = board_find_slot(board, position);
    return slot && slot->members > 0;
}

static uint32_t next_unused(const struct board *board, struct site_walk *walk)
{
    WALK_EACH(position, walk)
        if (!is_used(board, position))
            return position;
    return NO_POSITION;
}

static bool ranks_before(const void *a, const void *b)
{
    return ((const struct node_slot *)a)->rank < ((const struct node_slot *)b)->rank;
}

static void push_slot(struct heap *heap, struct board *board, struct node_slot *slot)
{
    slot->rank = rank_of(board, slot->position);
    heap_push(heap, &board->scratch, slot);
}

static void push_used_nodes(struct heap *heap, struct board *board, const struct site_walk *walk)
{
    LIST_EACH(slot, &board->slots) {
        uint32_t position = (*slot)->position;
        if ((*slot)->members > 0 && bitmap_test(walk->sites, position) &&
            view_fits(board->view, position / BLOCK_NODES, bitmap_bit(position), walk->demand))
            push_slot(heap, board, *slot);
    }
}

/* The view knows the order of the unused nodes, so only the best unused node
 * competes with a heap of the nodes that have members. */
static void fill_by_load(struct board *board, struct role_state *role, struct site_walk *walk,
                         int64_t count)
{
    bool one_at_a_time = walk->policy == POLICY_SPREAD;
    struct heap used = {.precedes = ranks_before};
    push_used_nodes(&used, board, walk);
    uint32_t unused = next_unused(board, walk);
    while (used.count > 0 || unused != NO_POSITION) {
        const struct node_slot *best = heap_first(&used);
        bool fresh = !best || (unused != NO_POSITION && rank_of(board, unused) < best->rank);
        uint32_t position = fresh ? unused : best->position;
        if (!fresh)
            heap_pop(&used);
        int64_t taken = board_offer(board, role, position, one_at_a_time ? 1 : count);
        count -= taken;
        if (count == 0)
            return;
        if (taken > 0 && one_at_a_time)
            push_slot(&used, board, board_slot(board, position));
        if (fresh)
            unused = next_unused(board, walk);
    }
}

/* The nodes of one domain, in the policy's order, and the one to try next. */
struct domain_lane {
    LIST_OF(uint32_t);
    uint32_t next;
};

struct lanes {
    LIST_OF(struct domain_lane);
};

static struct lanes lanes_of(struct board *board, const struct tie *tie, struct site_walk *walk)
{
    struct lanes lanes = {0};
    uint32_t *numbers = ARENA_NEW(&board->scratch, uint32_t, tie->topology->domains);
    WALK_EACH(position, walk) {
        uint32_t domain = tie_domain(tie, position);
        if (domain == NO_DOMAIN)
            continue;
        if (numbers[domain] == 0) {
            (void)LIST_PUSH(&board->scratch, &lanes);
            numbers[domain] = lanes.count;
        }
        struct domain_lane *lane = &lanes.items[numbers[domain] - 1];
        *LIST_PUSH(&board->scratch, lane) = position;
    }
    return lanes;
}

/* One offer that is taken, if any node of the lane takes one. */
static int64_t serve_lane(struct board *board, struct role_state *role, struct domain_lane *lane,
                          int64_t most)
{
    bool one_at_a_time = board->policy == POLICY_SPREAD;
    for (uint32_t tries = 0; tries < lane->count; tries++) {
        int64_t taken = board_offer(board, role, lane->items[lane->next], one_at_a_time ? 1 : most);
        if (taken == 0 || one_at_a_time)
            lane->next = (lane->next + 1) % lane->count;
        if (taken > 0)
            return taken;
    }
    return 0;
}

/* A domain that is too far ahead opens again as the others catch up, so they take turns. */
static void fill_in_turns(struct board *board, struct role_state *role,
                          const struct tie_link *spread, struct site_walk *walk, int64_t count)
{
    struct lanes lanes = lanes_of(board, spread->tie, walk);
    for (int64_t before = count + 1; count > 0 && count < before;) {
        before = count;
        LIST_EACH(lane, &lanes)
            if (count > 0 && link_room(spread, lane->items[0], 1) > 0)
                count -= serve_lane(board, role, lane, count);
    }
}

/* Of the ties that level the role's own members over domains, the one with the fewest domains. */
static const struct tie_link *coarsest_spread(const struct role_state *role)
{
    const struct tie_link *coarsest = NULL;
    LIST_EACH(link, &role->links)
        if (link->tie->ops->levels && link->subject && link->peer &&
            (!coarsest || link->tie->topology->domains < coarsest->tie->topology->domains))
            coarsest = link;
    return coarsest;
}

void fill_zone(struct board *board, struct role_state *role, const uint64_t *zone, int64_t count)
{
    if (count <= 0)
        return;
    struct arena_mark mark = arena_mark(&board->scratch);
    struct site_walk walk = walk_start(board, role, zone, board->policy);
    const struct tie_link *spread = count > 1 ? coarsest_spread(role) : NULL;
    if (spread)
        fill_in_turns(board, role, spread, &walk, count);
    else if (policy_goes_by_load(walk.policy))
        fill_by_load(board, role, &walk, count);
    else
        fill_by_position(board, role, &walk, count);
    arena_rewind(&board->scratch, mark);
}

void fill_role(struct board *board, struct role_state *role, const uint64_t *zone, int64_t count)
{
    if (role->prepared->must || count <= 0)
        return;
    LIST_EACH(link, &role->links) {
        if (link->subject && link->tie->ops->fill) {
            link->tie->ops->fill(link, board, zone, count);
            return;
        }
    }
    fill_zone(board, role, zone, count);
}

void fill_every_node(struct board *board, struct role_state *role)
{
    struct arena_mark mark = arena_mark(&board->scratch);
    struct site_walk walk = walk_start(board, role, role->prepared->must, POLICY_LONODE);
    WALK_EACH(position, &walk)
        if (board_room(board, role, position, role->per_node) == role->per_node)
            board_put(board, role, board_slot(board, position), role->per_node);
    arena_rewind(&board->scratch, mark);
}
