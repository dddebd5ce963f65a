/* Pod affinity: a subject joins a domain that has a peer.
 *
 * Any running pod may be that peer, even on the planes without other jobs. A reserved
 * member may only in a plan, by whose start it is there.
 */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_near;

static int breed_order(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct breed *)a)->hash, ((const struct breed *)b)->hash);
}

static bool selected_by_all(struct tie_setup *setup, const struct peer_terms *terms,
                            const struct breed *breed)
{
    LIST_EACH(term, terms) {
        const struct breeds *breeds = peers_select(setup, term);
        if (breeds->count == 0 ||
            !bsearch(breed, breeds->items, breeds->count, sizeof *breed, breed_order))
            return false;
    }
    return true;
}

static void count_breed(struct tie_setup *setup, struct tie *tie, uint64_t breed)
{
    struct headcounts homes = peers_nodes(setup, breed);
    LIST_EACH(home, &homes)
        tie_add_peers(tie, tie_domain(tie, home->position), home->there);
}

/* One pod must match all the terms to count for any of them. */
static struct tie *new_affinity(struct tie_setup *setup, const struct peer_terms *terms,
                                const char *key)
{
    struct board *board = setup->board;
    struct tie *tie =
        tie_new(board, &tie_near, topology_of_label(board->index, key), REASON_POD_AFFINITY, key);
    tie->peers = peers_matching(setup, terms->items, terms->count);
    const struct breeds *breeds = peers_select(setup, terms->items);
    LIST_EACH(breed, breeds) {
        int64_t total = tie->total;
        if (selected_by_all(setup, terms, breed))
            count_breed(setup, tie, breed->hash);
        if (setup->permanent_only && !breed->permanent)
            tie->total = total;
    }
    return tie;
}

static void near_add(struct tie_setup *setup, struct role_state *role)
{
    const struct peer_terms *terms = &role->spec->attracts;
    uint64_t hash = REASON_POD_AFFINITY;
    LIST_EACH(term, terms)
        hash = peers_hash(term, hash);
    LIST_EACH(term, terms) {
        void **known =
            map_slot(&setup->ties, &setup->board->arena, hash_string(term->topology, hash));
        if (!*known)
            *known = new_affinity(setup, terms, term->topology);
        struct tie *tie = *known;
        bitmap_set(tie->subjects, role->number);
        bitmap_add(role_barred(setup->board, role, tie->code, tie->key), tie->topology->outside,
                   setup->board->words);
    }
}

static bool has_pods(const struct tie *near)
{
    for (uint32_t domain = 0; domain < near->topology->domains; domain++)
        if (near->peers_in[domain] > 0)
            return true;
    return false;
}

static void bar_empty_domains(struct board *board, const struct tie *near)
{
    uint64_t *nodes = filter_every_node(board->index, &board->arena);
    for (uint32_t position = 0; position < board->nodes; position++) {
        uint32_t domain = tie_domain(near, position);
        if (domain != NO_DOMAIN && near->peers_in[domain] > 0)
            bitmap_clear(nodes, position);
    }
    BITMAP_EACH(role, near->subjects, board->roles.count)
        role_bar(board, &board->roles.items[role], near->code, near->key, nodes);
}

/* Affinity often fixes the domains outright, or comes to "all in one". Saying so lets the greedy
 * pass choose a domain that is large enough, and gives the bounds their proof. */
static void add_consequences(struct board *board, const struct tie *near)
{
    int64_t peers = 0;
    bool all_subject = true; /* so no peer can open a second domain */
    bool needed = false;     /* some subject must be placed */
    bool every_node = false; /* some subject or peer goes everywhere */
    LIST_EACH(role, &board->roles) {
        bool subject = bitmap_test(near->subjects, role->number);
        bool peer = bitmap_test(near->peers, role->number);
        peers += peer ? role->prepared->count : 0;
        all_subject = all_subject && (subject || !peer);
        needed = needed || (subject && role->prepared->min > 0);
        every_node = every_node || ((subject || peer) && role->prepared->must);
    }
    if (peers == 0 || (all_subject && near->total > 0))
        bar_empty_domains(board, near);
    else if (!has_pods(near) && !every_node)
        together_imply(board, near)->preferred = !all_subject && !(peers == 1 && needed);
}

/* An affinity of the role that is met by no pod, not by the role itself, and by none of the roles
 * that can arrive. */
static const struct tie *hopeless_affinity(const struct board *board, uint32_t role,
                                           const uint64_t *arriving)
{
    LIST_EACH(each, &board->ties) {
        const struct tie *tie = *each;
        if (tie->ops == &tie_near && bitmap_test(tie->subjects, role) &&
            !bitmap_test(tie->peers, role) &&
            !bitmap_overlaps(tie->peers, arriving, board->role_words) && !has_pods(tie))
            return tie;
    }
    return NULL;
}

/* Roles that wait for each other, with none to go first, can go nowhere. */
static void bar_circles(struct board *board)
{
    uint64_t *arriving = board_no_roles(board, &board->arena);
    for (bool more = true; more;) {
        more = false;
        for (uint32_t role = 0; role < board->roles.count; role++) {
            if (!bitmap_test(arriving, role) && !hopeless_affinity(board, role, arriving)) {
                bitmap_set(arriving, role);
                more = true;
            }
        }
    }
    LIST_EACH(role, &board->roles) {
        const struct tie *tie = hopeless_affinity(board, role->number, arriving);
        if (tie)
            role_bar(board, role, tie->code, tie->key,
                     filter_every_node(board->index, &board->arena));
    }
}

static void near_finish(struct board *board)
{
    for (uint32_t i = 0; i < board->ties.count; i++)
        if (board->ties.items[i]->ops == &tie_near)
            add_consequences(board, board->ties.items[i]);
    if (board->ties.count > 0)
        bar_circles(board);
}

/* With no peer anywhere, a member that meets all its own terms may go first. */
static bool may_go_first(const struct role_state *role)
{
    LIST_EACH(link, &role->links)
        if (link->tie->ops == &tie_near && link->subject && !link->tie->waived &&
            (!link->peer || link->tie->total != 0))
            return false;
    return true;
}

static int64_t near_room(const struct tie_link *link, uint32_t domain, int64_t most)
{
    if (!link->subject)
        return most;
    return domain != NO_DOMAIN && (link->tie->peers_in[domain] != 0 || may_go_first(link->role))
               ? most
               : 0;
}

/* A subject that is not itself a peer needs a domain that has a peer or will get one. */
static bool followers_have_room(const struct outlook *outlook, const struct tie *tie, int64_t peers)
{
    const uint64_t *roles = outlook_roles(outlook, tie->subjects, tie->peers, false);
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, roles);
    int64_t open = 0;
    int64_t largest_closed = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        if (tie->peers_in[domain] > 0)
            open += rooms[domain];
        else
            largest_closed = number_max(largest_closed, rooms[domain]);
    }
    return number_add(open, number_multiply(peers, largest_closed)) >=
           outlook_sum(outlook, roles, pool_lacks);
}

/* A domain whose only peers are its subjects must have had the very first peer, and only one can.
 */
static bool one_starts(const struct outlook *outlook, const struct tie *tie)
{
    const int64_t *rooms = outlook_domain_rooms(
        outlook, tie, outlook_roles(outlook, tie->peers, tie->subjects, false));
    int64_t *own = ARENA_NEW(&outlook->board->scratch, int64_t, tie->topology->domains);
    int64_t members = 0;
    LIST_EACH(move, &outlook->board->moves) {
        uint32_t domain = tie_domain(tie, move->slot->position);
        if (domain == NO_DOMAIN || !bitmap_test(tie->peers, move->role->number))
            continue;
        members += move->count;
        if (bitmap_test(tie->subjects, move->role->number))
            own[domain] += move->count;
    }
    uint32_t starts = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        starts += own[domain] > 0 && own[domain] == tie->peers_in[domain] && rooms[domain] == 0;
    return starts <= (members == tie->total);
}

static bool near_allows(const struct outlook *outlook, const struct tie *tie)
{
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, tie->peers);
    int64_t peers = outlook_sum(outlook, tie->peers, pool_allows);
    int64_t waiting = 0;
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++) {
        if (tie->subjects_in[domain] == 0 || tie->peers_in[domain] > 0)
            continue;
        if (rooms[domain] == 0)
            return false;
        waiting++;
    }
    return waiting <= peers && one_starts(outlook, tie) && followers_have_room(outlook, tie, peers);
}

const struct tie_ops tie_near = {
    .size = sizeof(struct tie),
    .ordered = true,
    .needs_peer = true,
    .add = near_add,
    .finish = near_finish,
    .room = near_room,
    .allows = near_allows,
};
