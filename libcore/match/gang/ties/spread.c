/* Topology spread: a subject joins a domain that is not too far above the emptiest.
 *
 * Where reserved members will come during the window, there are two ties: without them, as the
 * subject will be judged when it arrives, and with them.
 */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_spread;

/* Fewer are counted from the census each time. */
enum { CROWD_BREEDS = 32 };

struct spread_tie {
    struct tie tie;
    int64_t max_skew;
    int64_t lowest;       /* the least of `peers_in` */
    uint32_t at_lowest;   /* how many domains have that many */
    bool too_few;         /* with fewer domains than it asks for, the emptiest counts as 0 */
    struct tie *foreseen; /* the same with the peers that are still to come, or NULL */
};

static bool spread_honors(const struct tie_setup *setup, const struct spread *spread,
                          const struct bar *bar)
{
    if (bar->code == REASON_SELECTOR || bar->code == REASON_NODE_AFFINITY)
        return spread->honor_rules;
    if (bar->code == REASON_CORDONED || bar->code == REASON_UNREADY)
        return spread->honor_taints && view_window(setup->board->view)->plane != PLANE_IDLE;
    return spread->honor_taints && bar->code == REASON_TAINT;
}

/* The nodes whose pods and domains count: those with the keys of all the role's constraints. */
static uint64_t *spread_nodes(struct tie_setup *setup, const struct prepared_role *prepared,
                              const struct spread *spread)
{
    struct board *board = setup->board;
    uint64_t *nodes = filter_every_node(board->index, &board->arena);
    bitmap_remove(nodes, board->gang->scope->without, board->words);
    LIST_EACH(other, &prepared->spec->spreads)
        bitmap_remove(nodes, topology_of_label(board->index, other->term.topology)->outside,
                      board->words);
    LIST_EACH(bar, &prepared->eligibility.bars)
        if (spread_honors(setup, spread, bar))
            bitmap_remove(nodes, bar->nodes, board->words);
    return nodes;
}

/* The domains that have any of `nodes`, numbered anew. */
static const struct topology *narrow(struct board *board, const struct topology *whole,
                                     const uint64_t *nodes)
{
    struct topology *part = ARENA_NEW(&board->arena, struct topology, 1);
    uint32_t *domain_of = ARENA_NEW(&board->arena, uint32_t, board->nodes);
    uint32_t *successors = ARENA_NEW(&board->arena, uint32_t, whole->domains);
    *part = (struct topology){.domain_of = domain_of, .solitary = whole->solitary};
    for (uint32_t position = 0; position < board->nodes; position++) {
        domain_of[position] = NO_DOMAIN;
        if (!bitmap_test(nodes, position))
            continue;
        uint32_t *successor = &successors[whole->domain_of[position]];
        if (*successor == 0)
            *successor = ++part->domains;
        domain_of[position] = *successor - 1;
    }
    return part;
}

/* Returns whether any are still to come. They are counted only by a tie that `foresees`. */
static bool count_breed(struct tie_setup *setup, struct tie *tie, uint64_t breed, bool foresees)
{
    bool any_coming = false;
    struct headcounts homes = peers_nodes(setup, breed);
    LIST_EACH(home, &homes) {
        tie_add_peers(tie, tie_domain(tie, home->position),
                      home->there + (foresees ? home->later : 0));
        any_coming |= home->later > 0;
    }
    return any_coming;
}

/* False unless a crowd has the counts. */
static bool count_crowd(struct tie_setup *setup, struct tie *tie, const struct spread *spread)
{
    struct board *board = setup->board;
    const struct window *window = view_window(board->view);
    uint64_t key = peers_hash(&spread->term, 0);
    if (window->plane != PLANE_NOW || window->planned || !window->ignore_reservations)
        return false;
    const int32_t *counts = crowds_find(board->index, key, &board->scratch);
    if (!counts && peers_select(setup, &spread->term)->count >= CROWD_BREEDS)
        crowds_watch(board->index, key, spread);
    for (uint32_t position = 0; counts && position < board->nodes; position++)
        if (counts[position] > 0)
            tie_add_peers(tie, tie_domain(tie, position), counts[position]);
    return counts != NULL;
}

static struct tie *new_spread(struct tie_setup *setup, const struct spread *spread,
                              const struct topology *topology, bool foresees)
{
    const struct peer_term *term = &spread->term;
    struct tie *tie = tie_new(setup->board, &tie_spread, topology, REASON_SPREAD, term->topology);
    *(struct spread_tie *)tie =
        (struct spread_tie){*tie, spread->max_skew, .at_lowest = topology->domains,
                            .too_few = topology->domains < spread->min_domains};
    /* kube-scheduler counts no pod under an empty selector. */
    if (term->selector.count == 0)
        return tie;
    tie->peers = peers_matching(setup, term, 1);
    if (count_crowd(setup, tie, spread))
        return tie;
    bool any_coming = false;
    const struct breeds *breeds = peers_select(setup, term);
    LIST_EACH(breed, breeds)
        if (!breed->terminating && (breed->permanent || !setup->permanent_only))
            any_coming |= count_breed(setup, tie, breed->hash, foresees);
    if (any_coming && !foresees)
        ((struct spread_tie *)tie)->foreseen = new_spread(setup, spread, topology, true);
    return tie;
}

static void add_constraint(struct tie_setup *setup, struct role_state *role,
                           const struct spread *spread)
{
    struct board *board = setup->board;
    const struct topology *whole = topology_of_label(board->index, spread->term.topology);
    const uint64_t *nodes = spread_nodes(setup, role->prepared, spread);
    uint64_t hash = hash_number((uint64_t)spread->max_skew << 32 | spread->min_domains);
    hash = peers_hash(&spread->term, hash_string(spread->term.topology, hash));
    hash = hash_bytes(nodes, board->words * sizeof *nodes, hash);
    void **known = map_slot(&setup->ties, &board->arena, hash);
    if (!*known)
        *known = new_spread(setup, spread, narrow(board, whole, nodes), false);
    struct tie *tie = *known;
    struct tie *foreseen = ((struct spread_tie *)tie)->foreseen;
    bitmap_set(tie->subjects, role->number);
    if (foreseen)
        bitmap_set(foreseen->subjects, role->number);
    bitmap_add(role_barred(setup->board, role, tie->code, tie->key), whole->outside,
               setup->board->words);
}

static void spread_add(struct tie_setup *setup, struct role_state *role)
{
    LIST_EACH(spread, &role->spec->spreads)
        add_constraint(setup, role, spread);
}

static void note_level(struct spread_tie *spread, int64_t level)
{
    if (level < spread->lowest) {
        spread->lowest = level;
        spread->at_lowest = 0;
    }
    spread->at_lowest += level == spread->lowest;
}

static void spread_recount(struct tie *tie, int64_t before, int64_t after)
{
    struct spread_tie *spread = (struct spread_tie *)tie;
    spread->at_lowest -= before == spread->lowest;
    note_level(spread, after);
    if (spread->at_lowest > 0)
        return;
    spread->lowest = INT64_MAX;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        note_level(spread, tie->peers_in[domain]);
}

static int64_t spread_room(const struct tie_link *link, uint32_t domain, int64_t most)
{
    const struct spread_tie *spread = (const struct spread_tie *)link->tie;
    if (!link->subject)
        return most;
    if (domain == NO_DOMAIN)
        return 0;
    int64_t headroom =
        (spread->too_few ? 0 : spread->lowest) + spread->max_skew - link->tie->peers_in[domain];
    if (headroom < 0)
        return 0;
    return link->peer ? number_min(most, headroom) : most;
}

/* By domain, what a spread's subjects are sure to have seen there: all but the peers that could
 * come after the last subject. `visited` gains the domains that have a subject. */
static int64_t *sure_counts(const struct outlook *outlook, const struct tie *tie, uint64_t *visited)
{
    int64_t *sure = ARENA_NEW(&outlook->board->scratch, int64_t, tie->topology->domains);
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

/* The most that a domain may come to have: the skew above the best case for the emptiest. */
static int64_t highest_level(const struct outlook *outlook, const struct tie *tie)
{
    const struct spread_tie *spread = (const struct spread_tie *)tie;
    if (spread->too_few)
        return spread->max_skew;
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, tie->peers);
    int64_t members = outlook_sum(outlook, tie->peers, pool_allows);
    int64_t low = spread->lowest;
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
    return low + spread->max_skew;
}

/* Narrows the subjects' rooms too, for the ties that are looked at later. */
static bool spread_allows(const struct outlook *outlook, const struct tie *tie)
{
    uint32_t domains = tie->topology->domains;
    uint64_t *visited = ARENA_NEW(&outlook->board->scratch, uint64_t, bitmap_words(domains));
    const int64_t *sure = sure_counts(outlook, tie, visited);
    int64_t ceiling = highest_level(outlook, tie);
    BITMAP_EACH(domain, visited, domains)
        if (sure[domain] > ceiling)
            return false;
    for (uint32_t node = 0; node < outlook->count; node++) {
        uint32_t domain = tie_domain(tie, outlook->nodes[node].slot->position);
        int64_t headroom = domain == NO_DOMAIN ? -1 : ceiling - sure[domain];
        BITMAP_EACH(role, tie->subjects, outlook->board->roles.count) {
            int64_t *room = outlook_room(outlook, node, role);
            if (headroom < 0 || bitmap_test(tie->peers, role))
                *room = number_min(*room, number_max(0, headroom));
        }
    }
    const uint64_t *roles = outlook_roles(outlook, tie->subjects, tie->peers, true);
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, roles);
    int64_t room = 0;
    for (uint32_t domain = 0; domain < domains; domain++)
        room += number_min(rooms[domain], number_max(0, ceiling - sure[domain]));
    return room >= outlook_sum(outlook, roles, pool_lacks);
}

const struct tie_ops tie_spread = {
    .size = sizeof(struct spread_tie),
    .ordered = true,
    .levels = true,
    .add = spread_add,
    .recount = spread_recount,
    .room = spread_room,
    .allows = spread_allows,
};
