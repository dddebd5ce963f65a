/* Gathering the nodes for a search, and finding those that are the same to the gang. */
#include "match/gang/pool.h"

enum {
    MOST_CELLS = 1 << 23, /* nodes times roles */
    SMALL_NODES = 6,
    SMALL_MEMBERS = 16,
};

/* Nodes that are the same to the gang. */
struct twins {
    const struct node_slot *last;
    int64_t size;
};

/* More members than the least may be what completes a slice, or lets another role in. */
static bool more_may_help(const struct board *board, const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (link->tie->ops->complete ||
            (link->peer && tie_is_ordered(link->tie) && board->roles.count > 1))
            return true;
    return false;
}

/* Returns how many members the search may place. */
static int64_t set_quotas(struct pool *pool)
{
    struct board *board = pool->board;
    int64_t least = 0;
    int64_t most = 0;
    LIST_EACH(role, &board->roles) {
        least += role->least;
        most += role->most;
    }
    int64_t members = 0;
    pool->quotas = ARENA_NEW(&board->scratch, struct role_range, board->roles.count);
    LIST_EACH(role, &board->roles) {
        struct role_range *quota = &pool->quotas[role->number];
        quota->least = number_max(role->least, board->least - (most - role->most));
        quota->most = number_min(role->most, role->least + number_max(0, board->least - least));
        if (more_may_help(board, role))
            quota->most = role->most;
        quota->loose = role_is_loose(role);
        members += pool_allows(pool, role->number);
    }
    return members;
}

/* Nodes of one domain stay together, since branches that differ only inside it then meet again. */
static uint32_t shuffled(const struct board *board, uint32_t shuffle, uint32_t position)
{
    uint64_t domains = shuffle;
    LIST_EACH(tie, &board->ties)
        if (!tie_is_slack(*tie) && !(*tie)->topology->solitary)
            domains = hash_number(domains) + tie_domain(*tie, position);
    return (uint32_t)hash_number(domains) << 16 |
           (uint16_t)hash_number((uint64_t)shuffle << 32 | position);
}

static struct node_ranks in_order(struct board *board, const uint64_t *nodes, uint32_t shuffle)
{
    enum match_policy policy = board->policy;
    struct node_ranks ranks = {0};
    BITMAP_EACH(position, nodes, board->nodes) {
        uint32_t load = policy_descends(policy) ? ~position : 0;
        if (policy_goes_by_load(policy))
            load = view_load(board->view, position, NULL, 0);
        if (shuffle)
            load = shuffled(board, shuffle, position);
        *LIST_PUSH(&board->scratch, &ranks) = load_rank(policy, load, position);
    }
    if (shuffle || policy_descends(policy) || policy_goes_by_load(policy))
        ranks_sort(&ranks);
    return ranks;
}

/* A hash of all that matters to the gang about a node. Amounts past its use are all alike. */
static uint64_t likeness(const struct board *board, const struct pool_node *node)
{
    uint64_t hash = hash_bytes(node->room, board->roles.count * sizeof *node->room, 0);
    /* A role's room does not tell which devices it would leave to the others. */
    for (uint32_t i = 0; board->contended && i < board->roles.count; i++)
        if (board->roles.items[i].contends && node->room[i] > 0)
            hash = hash_number(hash + node->slot->position + 1);
    for (uint32_t i = 0; i < board->gang->columns.count; i++) {
        int64_t usable = 0;
        LIST_EACH(role, &board->roles)
            usable = number_add(
                usable, number_multiply(node->room[role->number], role->prepared->amounts[i]));
        hash = hash_number(hash + (uint64_t)number_min(usable, node->slot->free[i]));
    }
    if (board->volumes)
        hash = attachments_likeness(board, node->slot, node->room, hash);
    LIST_EACH(each, &board->ties) {
        const struct tie *tie = *each;
        uint32_t domain = tie_domain(tie, node->slot->position);
        if (tie_is_slack(tie))
            continue;
        if (domain == NO_DOMAIN || !tie->topology->solitary)
            hash = hash_number(hash + domain + 1);
        else
            hash = hash_number(hash_number(hash + (uint64_t)tie->peers_in[domain]) +
                               (uint64_t)tie->subjects_in[domain]);
    }
    return hash;
}

/* A set of nodes for each role, and last their union. */
static uint64_t **fitting_nodes(struct pool *pool, const uint64_t *zone)
{
    struct board *board = pool->board;
    uint32_t roles = board->roles.count;
    uint64_t **sets = ARENA_NEW(&board->scratch, uint64_t *, roles + 1);
    for (uint32_t number = 0; number <= roles; number++)
        sets[number] = ARENA_NEW(&board->scratch, uint64_t, board->words);
    LIST_EACH(role, &board->roles) {
        for (uint32_t word = 0; word < board->words; word++) {
            uint64_t sites = role->open[word] & (zone ? zone[word] : UINT64_MAX);
            if (sites && pool_allows(pool, role->number) > 0)
                sets[role->number][word] =
                    view_fits(board->view, word, sites, &role->prepared->demand);
            sets[roles][word] |= sets[role->number][word];
        }
    }
    return sets;
}

static struct pool_node node_at(struct pool *pool, uint64_t *const *fitting, uint32_t position)
{
    struct board *board = pool->board;
    struct pool_node node = {board_slot(board, position), NULL,
                             ARENA_NEW(&board->scratch, int32_t, board->roles.count)};
    LIST_EACH(role, &board->roles) {
        int64_t most = number_min(pool_allows(pool, role->number), INT32_MAX);
        if (bitmap_test(fitting[role->number], position))
            node.room[role->number] = (int32_t)board_room(board, role, position, most);
    }
    return node;
}

bool pool_gather(struct pool *pool, struct board *board, const uint64_t *zone, uint32_t shuffle)
{
    *pool = (struct pool){.board = board};
    int64_t members = set_quotas(pool);
    uint64_t **fitting = fitting_nodes(pool, zone);
    struct node_ranks ranks = in_order(board, fitting[board->roles.count], shuffle);
    if ((uint64_t)ranks.count * board->roles.count > MOST_CELLS)
        return false;

    struct map twin_sets = {0};
    LIST_EACH(rank, &ranks) {
        struct pool_node node = node_at(pool, fitting, (uint32_t)*rank);
        void **known = map_slot(&twin_sets, &board->scratch, likeness(board, &node));
        if (!*known)
            *known = ARENA_NEW(&board->scratch, struct twins, 1);
        struct twins *twins = *known;
        /* No placement uses more twins than it has members. */
        if (twins->size++ >= members)
            continue;
        node.twin = twins->last;
        node.slot->place = pool->count;
        twins->last = node.slot;
        *LIST_PUSH(&board->scratch, pool) = node;
    }
    bool small = pool->count <= SMALL_NODES && members <= SMALL_MEMBERS;
    pool->steps = small ? &board->small_steps : &board->steps;
    *pool->steps -= (int64_t)ranks.count * board->roles.count;
    return true;
}
