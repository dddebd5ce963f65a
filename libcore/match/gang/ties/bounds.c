/* Bounds on ties: what each domain can still take, against what the roles still lack. */
#include "match/gang/ties/kind.h"

const uint64_t *outlook_roles(const struct outlook *outlook, const uint64_t *roles,
                              const uint64_t *others, bool inside)
{
    uint64_t *chosen = board_no_roles(outlook->board, &outlook->board->scratch);
    for (uint32_t word = 0; word < outlook->board->role_words; word++)
        chosen[word] = roles[word] & (inside ? others[word] : ~others[word]);
    return chosen;
}

int64_t outlook_sum(const struct outlook *outlook, const uint64_t *roles,
                    int64_t (*number)(const struct pool *, uint32_t))
{
    int64_t sum = 0;
    BITMAP_EACH(role, roles, outlook->board->roles.count)
        sum += number(outlook->pool, role);
    return sum;
}

/* A tie that lets one member of all these roles on a node, or NULL. */
static const struct tie *separator(const struct outlook *outlook, const uint64_t *roles)
{
    LIST_EACH(tie, &outlook->board->ties) {
        bool covers = (*tie)->ops->separates;
        for (uint32_t word = 0; word < outlook->board->role_words; word++)
            covers = covers && !(roles[word] & ~((*tie)->subjects[word] & (*tie)->peers[word]));
        if (covers)
            return *tie;
    }
    return NULL;
}

/* By column, the least that any of the roles asks for. */
static const int64_t *least_amounts(const struct outlook *outlook, const uint64_t *roles)
{
    const struct gang *gang = outlook->board->gang;
    int64_t *least = ARENA_NEW(&outlook->board->scratch, int64_t, gang->columns.count);
    for (uint32_t column = 0; column < gang->columns.count; column++) {
        least[column] = INT64_MAX;
        BITMAP_EACH(role, roles, gang->roles.count)
            least[column] = number_min(least[column], gang->roles.items[role].amounts[column]);
    }
    return least;
}

int64_t *outlook_domain_rooms(const struct outlook *outlook, const struct tie *tie,
                              const uint64_t *roles)
{
    const struct board *board = outlook->board;
    int64_t *rooms = ARENA_NEW(&outlook->board->scratch, int64_t, tie->topology->domains + 1);
    const int64_t *least = least_amounts(outlook, roles);
    const struct tie *apart = separator(outlook, roles);
    for (uint32_t node = 0; node < outlook->count; node++) {
        const struct node_slot *slot = outlook->nodes[node].slot;
        int64_t room = 0;
        BITMAP_EACH(role, roles, board->roles.count)
            room += *outlook_room(outlook, node, role);
        if (apart && tie_domain(apart, slot->position) != NO_DOMAIN)
            room = number_min(room, 1);
        for (uint32_t column = 0; room > 1 && column < board->gang->columns.count; column++)
            if (least[column] > 0)
                room = number_min(room, slot->free[column] / least[column]);
        rooms[number_min(tie_domain(tie, slot->position), tie->topology->domains)] += room;
    }
    *outlook->pool->steps -= outlook->count + tie->topology->domains / 8 + board->roles.count;
    return rooms;
}

static bool each_tie_allows(const struct outlook *outlook, bool levelling_only)
{
    LIST_EACH(tie, &outlook->board->ties) {
        if (tie_is_slack(*tie) || (levelling_only && !(*tie)->ops->levels))
            continue;
        struct arena_mark mark = arena_mark(&outlook->board->scratch);
        bool allowed = (*tie)->ops->allows(outlook, *tie);
        arena_rewind(&outlook->board->scratch, mark);
        if (!allowed)
            return false;
    }
    return true;
}

static bool roles_have_room(const struct outlook *outlook)
{
    for (uint32_t role = 0; role < outlook->board->roles.count; role++) {
        int64_t room = 0;
        for (uint32_t node = 0; node < outlook->count; node++)
            room += *outlook_room(outlook, node, role);
        if (room < pool_lacks(outlook->pool, role))
            return false;
    }
    return true;
}

bool ties_allow(const struct pool *pool, uint32_t from)
{
    struct board *board = pool->board;
    if (board->ties.count == 0 || pool->count == 0)
        return true;
    struct arena_mark mark = arena_mark(&board->scratch);
    struct outlook outlook = {pool, board, pool->items + from, pool->count - from, NULL};
    outlook.rooms = ARENA_NEW(&board->scratch, int64_t, (size_t)outlook.count * board->roles.count);
    for (uint32_t node = 0; node < outlook.count; node++) {
        const struct pool_node *own = &outlook.nodes[node];
        LIST_EACH(role, &board->roles) {
            int64_t room = number_min(own->room[role->number], pool_allows(pool, role->number));
            if (room > 0)
                *outlook_room(&outlook, node, role->number) =
                    ties_room(role, own->slot->position, room, false);
        }
    }
    *pool->steps -= (int64_t)outlook.count * board->roles.count;
    /* Ties that level the domains go twice, since each narrows the rooms for the others. */
    bool allowed = each_tie_allows(&outlook, true) && roles_have_room(&outlook) &&
                   each_tie_allows(&outlook, false);
    arena_rewind(&board->scratch, mark);
    return allowed;
}
