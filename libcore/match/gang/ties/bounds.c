/* Bounds on ties: what each domain can still take, against what the roles still lack. */
#include "match/gang/pool.h"

/* The nodes that remain, with their rooms as the ties now stand. */
struct outlook {
    const struct pool *pool;
    struct board *board;
    const struct pool_node *nodes;
    uint32_t count;
    int64_t *rooms; /* by node, then by role */
};

static int64_t *room_of(const struct outlook *outlook, uint32_t node, uint32_t role)
{
    return &outlook->rooms[(size_t)node * outlook->board->roles.count + role];
}

static int64_t *new_numbers(const struct outlook *outlook, size_t count)
{
    return ARENA_NEW(&outlook->board->scratch, int64_t, count);
}

static uint64_t *new_roles(const struct outlook *outlook)
{
    return ARENA_NEW(&outlook->board->scratch, uint64_t, bitmap_words(outlook->board->roles.count));
}

static const uint64_t *roles_less(const struct outlook *outlook, const uint64_t *roles,
                                  const uint64_t *others)
{
    uint64_t *rest = new_roles(outlook);
    for (uint32_t word = 0; word < bitmap_words(outlook->board->roles.count); word++)
        rest[word] = roles[word] & ~others[word];
    return rest;
}

/* The roles that both hold and feed the tie. */
static const uint64_t *insiders(const struct outlook *outlook, const struct tie *tie)
{
    return roles_less(outlook, tie->subjects, roles_less(outlook, tie->subjects, tie->peers));
}

static int64_t sum_over(const struct outlook *outlook, const uint64_t *roles,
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
        bool covers = (*tie)->kind == TIE_APART;
        for (uint32_t word = 0; word < bitmap_words(outlook->board->roles.count); word++)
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
    int64_t *least = new_numbers(outlook, gang->columns.count);
    for (uint32_t column = 0; column < gang->columns.count; column++) {
        least[column] = INT64_MAX;
        BITMAP_EACH(role, roles, gang->roles.count)
            least[column] = number_min(least[column], gang->roles.items[role].amounts[column]);
    }
    return least;
}

/* By domain, the most members of these roles together that could still go there. One more number,
 * at the end, is for the nodes in no domain. */
static int64_t *domain_rooms(const struct outlook *outlook, const struct tie *tie,
                             const uint64_t *roles)
{
    const struct board *board = outlook->board;
    int64_t *rooms = new_numbers(outlook, tie->topology->domains + 1);
    const int64_t *least = least_amounts(outlook, roles);
    const struct tie *apart = separator(outlook, roles);
    for (uint32_t node = 0; node < outlook->count; node++) {
        const struct node_slot *slot = outlook->nodes[node].slot;
        int64_t room = 0;
        BITMAP_EACH(role, roles, board->roles.count)
            room += *room_of(outlook, node, role);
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

static bool apart_allows(const struct outlook *outlook, const struct tie *tie)
{
    const uint64_t *roles = insiders(outlook, tie);
    const int64_t *rooms = domain_rooms(outlook, tie, roles);
    int64_t room = rooms[tie->topology->domains];
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        room += rooms[domain] > 0;
    return room >= sum_over(outlook, roles, pool_lacks);
}

/* Subjects that are not their own peers need a domain that has one, or that a peer opens. */
static bool followers_have_room(const struct outlook *outlook, const struct tie *tie, int64_t peers)
{
    const uint64_t *roles = roles_less(outlook, tie->subjects, tie->peers);
    const int64_t *rooms = domain_rooms(outlook, tie, roles);
    int64_t open = 0;
    int64_t largest_closed = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        if (tie->peers_in[domain] > 0)
            open += rooms[domain];
        else
            largest_closed = number_max(largest_closed, rooms[domain]);
    }
    return number_add(open, number_multiply(peers, largest_closed)) >=
           sum_over(outlook, roles, pool_lacks);
}

/* A domain whose only peers are its subjects must have had the very first peer, and only one can.
 */
static bool one_starts(const struct outlook *outlook, const struct tie *tie)
{
    const int64_t *rooms =
        domain_rooms(outlook, tie, roles_less(outlook, tie->peers, tie->subjects));
    int64_t *holding = new_numbers(outlook, tie->topology->domains);
    int64_t members = 0;
    LIST_EACH(move, &outlook->board->moves) {
        uint32_t domain = tie_domain(tie, move->slot->position);
        if (domain == NO_DOMAIN || !bitmap_test(tie->peers, move->role->number))
            continue;
        members += move->count;
        if (bitmap_test(tie->subjects, move->role->number))
            holding[domain] += move->count;
    }
    uint32_t starts = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        starts +=
            holding[domain] > 0 && holding[domain] == tie->peers_in[domain] && rooms[domain] == 0;
    return starts <= (members == tie->total);
}

static bool near_allows(const struct outlook *outlook, const struct tie *tie)
{
    const int64_t *rooms = domain_rooms(outlook, tie, tie->peers);
    int64_t peers = sum_over(outlook, tie->peers, pool_allows);
    int64_t unfed = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        if (tie->subjects_in[domain] == 0 || tie->peers_in[domain] > 0)
            continue;
        if (rooms[domain] == 0)
            return false;
        unfed++;
    }
    return unfed <= peers && one_starts(outlook, tie) && followers_have_room(outlook, tie, peers);
}

/* Other sets of roles that each need one domain of the same kind compete with the tie's. Counted in
 * sets of its size, the domains must hold them all. */
static bool domains_suffice(const struct outlook *outlook, const struct tie *tie, int64_t size)
{
    uint32_t words = bitmap_words(outlook->board->roles.count);
    uint64_t *roles = new_roles(outlook);
    int64_t sets = 0;
    LIST_EACH(each, &outlook->board->ties) {
        const struct tie *other = *each;
        bool competes =
            other->kind == TIE_TOGETHER && other->topology == tie->topology && !tie_is_slack(other);
        for (uint32_t word = 0; word < words; word++)
            competes = competes && !(roles[word] & other->subjects[word]);
        int64_t share = competes ? sum_over(outlook, other->subjects, pool_lacks) / size : 0;
        for (uint32_t word = 0; share > 0 && word < words; word++)
            roles[word] |= other->subjects[word];
        sets += share;
    }
    if (sets < 2)
        return true;
    const int64_t *rooms = domain_rooms(outlook, tie, roles);
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        sets -= rooms[domain] / size;
    return sets <= 0;
}

static bool together_allows(const struct outlook *outlook, const struct tie *tie)
{
    uint32_t domains = tie->topology->domains;
    int64_t lacks = sum_over(outlook, tie->subjects, pool_lacks);
    int64_t *joint = domain_rooms(outlook, tie, tie->subjects);
    uint64_t *one = new_roles(outlook);
    BITMAP_EACH(role, tie->subjects, outlook->board->roles.count) {
        bitmap_set(one, role);
        const int64_t *rooms = domain_rooms(outlook, tie, one);
        bitmap_clear(one, role);
        for (uint32_t domain = 0; domain < domains; domain++)
            if (rooms[domain] < pool_lacks(outlook->pool, role))
                joint[domain] = 0;
    }
    for (uint32_t domain = 0; lacks > 0 && domain < domains; domain++)
        if (joint[domain] >= lacks)
            return domains_suffice(outlook, tie, lacks);
    return lacks == 0;
}

static bool sliced_allows(const struct outlook *outlook, const struct tie *tie)
{
    const struct role_state *role =
        &outlook->board->roles.items[bitmap_next(tie->subjects, 0, outlook->board->roles.count)];
    const int64_t *rooms = domain_rooms(outlook, tie, tie->subjects);
    int64_t short_slice = (tie->total + role->most - role->placed) % tie->size;
    int64_t room = short_slice;
    uint32_t stranded = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        int64_t whole = (tie->peers_in[domain] + rooms[domain]) / tie->size * tie->size;
        room += whole;
        stranded += whole < tie->peers_in[domain];
    }
    int64_t lacks = pool_lacks(outlook->pool, role->number);
    if (role->placed + lacks == 0)
        return true;
    return stranded <= (short_slice > 0) && room >= tie->total + lacks;
}

/* By domain, what a spread's subjects are sure to have seen there: all but the members that could
 * come after the last of them. `visited` gains the domains that have a subject. */
static int64_t *sure_counts(const struct outlook *outlook, const struct tie *tie, uint64_t *visited)
{
    int64_t *sure = new_numbers(outlook, tie->topology->domains);
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        sure[domain] = tie->peers_in[domain];
    LIST_EACH(move, &outlook->board->moves) {
        uint32_t domain = tie_domain(tie, move->slot->position);
        if (domain == NO_DOMAIN)
            continue;
        if (bitmap_test(tie->subjects, move->role->number))
            bitmap_set(visited, domain);
        else if (bitmap_test(tie->peers, move->role->number))
            sure[domain] -= move->count;
    }
    *outlook->pool->steps -= outlook->board->moves.count;
    return sure;
}

static bool can_level(const struct tie *tie, int64_t level, int64_t members)
{
    for (uint32_t domain = 0; domain < tie->topology->domains && members >= 0; domain++)
        members -= number_max(0, level - tie->peers_in[domain]);
    return members >= 0;
}

/* The most that the emptiest domain can come to have. */
static int64_t highest_floor(const struct outlook *outlook, const struct tie *tie)
{
    if (tie->too_few)
        return 0;
    const int64_t *rooms = domain_rooms(outlook, tie, tie->peers);
    int64_t members = sum_over(outlook, tie->peers, pool_allows);
    int64_t low = tie->lowest;
    int64_t high = low + members;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        high = number_min(high, tie->peers_in[domain] + rooms[domain]);
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (can_level(tie, middle, members))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Narrows the subjects' rooms too, for the ties that are looked at later. */
static bool spread_allows(const struct outlook *outlook, const struct tie *tie)
{
    uint32_t domains = tie->topology->domains;
    uint64_t *visited = ARENA_NEW(&outlook->board->scratch, uint64_t, bitmap_words(domains));
    const int64_t *sure = sure_counts(outlook, tie, visited);
    int64_t ceiling = highest_floor(outlook, tie) + tie->size;
    BITMAP_EACH(domain, visited, domains)
        if (sure[domain] > ceiling)
            return false;
    for (uint32_t node = 0; node < outlook->count; node++) {
        uint32_t domain = tie_domain(tie, outlook->nodes[node].slot->position);
        int64_t headroom = domain == NO_DOMAIN ? -1 : ceiling - sure[domain];
        BITMAP_EACH(role, tie->subjects, outlook->board->roles.count) {
            int64_t *room = room_of(outlook, node, role);
            if (headroom < 0 || bitmap_test(tie->peers, role))
                *room = number_min(*room, number_max(0, headroom));
        }
    }
    const uint64_t *roles = insiders(outlook, tie);
    const int64_t *rooms = domain_rooms(outlook, tie, roles);
    int64_t room = 0;
    for (uint32_t domain = 0; domain < domains; domain++)
        room += number_min(rooms[domain], number_max(0, ceiling - sure[domain]));
    return room >= sum_over(outlook, roles, pool_lacks);
}

static bool (*const allows[])(const struct outlook *, const struct tie *) = {
    [TIE_APART] = apart_allows,       [TIE_NEAR] = near_allows,     [TIE_SPREAD] = spread_allows,
    [TIE_TOGETHER] = together_allows, [TIE_SLICED] = sliced_allows,
};

static bool ties_allow(const struct outlook *outlook, bool spreads_only)
{
    LIST_EACH(tie, &outlook->board->ties) {
        if (tie_is_slack(*tie) || (spreads_only && (*tie)->kind != TIE_SPREAD))
            continue;
        struct arena_mark mark = arena_mark(&outlook->board->scratch);
        bool allowed = allows[(*tie)->kind](outlook, *tie);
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
            room += *room_of(outlook, node, role);
        if (room < pool_lacks(outlook->pool, role))
            return false;
    }
    return true;
}

bool bounds_allow(const struct pool *pool, uint32_t from)
{
    struct board *board = pool->board;
    if (board->ties.count == 0 || pool->count == 0)
        return true;
    struct arena_mark mark = arena_mark(&board->scratch);
    struct outlook outlook = {pool, board, pool->items + from, pool->count - from, NULL};
    outlook.rooms = new_numbers(&outlook, (size_t)outlook.count * board->roles.count);
    for (uint32_t node = 0; node < outlook.count; node++) {
        const struct pool_node *own = &outlook.nodes[node];
        LIST_EACH(role, &board->roles) {
            int64_t room = number_min(own->room[role->number], pool_allows(pool, role->number));
            if (room > 0)
                *room_of(&outlook, node, role->number) =
                    ties_room(role, own->slot->position, room, false);
        }
    }
    *pool->steps -= (int64_t)outlook.count * board->roles.count;
    /* The spreads go twice, since each narrows the rooms for the others. */
    bool allowed =
        ties_allow(&outlook, true) && roles_have_room(&outlook) && ties_allow(&outlook, false);
    arena_rewind(&board->scratch, mark);
    return allowed;
}
