/* Affinity, anti-affinity, spread, host ports and sole claims, as kube-scheduler filters by them.
 *
 * What running pods forbid becomes a bar. What depends on the gang's own
 * members becomes a tie. On the planes without other jobs, only permanent pods
 * stand in the way, though any pod may satisfy an affinity.
 */
#include "base/hash.h"
#include "base/text.h"
#include "index/census.h"
#include "match/gang/board.h"

#include <stdlib.h>

struct peers {
    struct board *board;
    struct census_query inquiry;
    bool permanent_only;
    struct map selections; /* struct breeds, by the hash of a term */
    struct map ties;       /* by a hash of what makes two the same */
};

static const struct traits *traits_of(const struct role_state *role)
{
    return role->spec->traits;
}

static uint64_t *no_nodes(struct peers *peers)
{
    return ARENA_NEW(&peers->board->arena, uint64_t, peers->board->words);
}

static uint64_t *no_roles(struct peers *peers)
{
    return ARENA_NEW(&peers->board->arena, uint64_t, bitmap_words(peers->board->roles.count));
}

static size_t role_set_bytes(const struct peers *peers)
{
    return bitmap_words(peers->board->roles.count) * sizeof(uint64_t);
}

static uint64_t hash_strings(const struct strings *strings, uint64_t hash)
{
    LIST_EACH(text, strings)
        hash = hash_string(*text, hash);
    return hash_number(hash + strings->count);
}

static uint64_t hash_selector(const struct selector *selector, uint64_t hash)
{
    LIST_EACH(requirement, selector)
        hash = hash_strings(&requirement->values,
                            hash_string(requirement->key, hash + requirement->relation));
    return hash_number(hash + selector->count + 1);
}

/* Of the pods that it picks out, whatever its topology. */
static uint64_t hash_term(const struct peer_term *term, uint64_t hash)
{
    hash = hash_selector(&term->selector, hash + term->matches_nothing);
    hash = hash_strings(&term->namespaces, hash);
    return term->namespace_selector ? hash_selector(term->namespace_selector, hash) : hash;
}

static const struct breeds *select_breeds(struct peers *peers, const struct peer_term *term)
{
    struct arena *arena = &peers->board->arena;
    void **known = map_slot(&peers->selections, arena, hash_term(term, 0));
    if (!*known) {
        struct breeds breeds = census_select(&peers->inquiry, term);
        *known = arena_copy(arena, &breeds, sizeof breeds);
    }
    return *known;
}

/* Where a breed's pods are, on the nodes that are in the cluster. */
static struct tally_entries nodes_of(struct peers *peers, uint64_t breed)
{
    const uint64_t *without = peers->board->gang->scope->without;
    struct tally_entries nodes = {0};
    census_nodes(&peers->inquiry, breed, &nodes);
    uint32_t kept = 0;
    LIST_EACH(node, &nodes)
        if (node->item < peers->board->nodes && !(without && bitmap_test(without, node->item)))
            nodes.items[kept++] = *node;
    nodes.count = kept;
    return nodes;
}

static void keep_matching(struct peers *peers, const struct peer_term *term, uint64_t *roles)
{
    LIST_EACH(role, &peers->board->roles)
        if (!traits_of(role) || !census_term_matches(&peers->inquiry, term, traits_of(role)))
            bitmap_clear(roles, role->number);
}

static uint64_t *matching_roles(struct peers *peers, const struct peer_term *term)
{
    uint64_t *roles = no_roles(peers);
    bitmap_set_range(roles, 0, peers->board->roles.count);
    keep_matching(peers, term, roles);
    return roles;
}

/* The role's own set for one reason, to add nodes to. */
static uint64_t *barred(struct peers *peers, struct role_state *role, enum reason_code code,
                        const char *key)
{
    LIST_EACH(bar, &role->bars)
        if (bar->code == code && text_equal(bar->key, key))
            return (uint64_t *)bar->nodes;
    uint64_t *nodes = no_nodes(peers);
    role_bar(peers->board, role, code, key, nodes);
    return nodes;
}

static void bar_outside(struct peers *peers, struct role_state *role, const struct tie *tie,
                        const struct topology *topology)
{
    uint64_t *nodes = barred(peers, role, tie->code, tie->key);
    for (uint32_t word = 0; word < peers->board->words; word++)
        nodes[word] |= topology->outside[word];
}

static void bar_domains_of(struct peers *peers, uint64_t breed, const struct topology *topology,
                           uint64_t *nodes)
{
    struct tally_entries homes = nodes_of(peers, breed);
    LIST_EACH(home, &homes) {
        uint32_t domain = topology->domain_of[home->item];
        if (domain == NO_DOMAIN || bitmap_test(nodes, home->item))
            continue;
        if (topology->postings)
            topology_add_domain(topology, domain, nodes);
        else if (topology->solitary)
            bitmap_set(nodes, home->item);
        else
            bitmap_set_range(nodes, 0, peers->board->nodes);
    }
}

static void hold_apart(struct peers *peers, const struct role_state *role, const uint64_t *others,
                       const struct topology *topology, enum reason_code code, const char *key)
{
    struct board *board = peers->board;
    if (bitmap_next(others, 0, board->roles.count) == board->roles.count)
        return;
    uint64_t hash = hash_bytes(others, role_set_bytes(peers), hash_string(key, TIE_APART));
    void **known = map_slot(&peers->ties, &board->arena, hash_bytes(&code, sizeof code, hash));
    if (!*known) {
        struct tie *tie = ties_add(board, TIE_APART, topology, code, key);
        memcpy(tie->peers, others, role_set_bytes(peers));
        *known = tie;
    }
    bitmap_set(((struct tie *)*known)->subjects, role->number);
}

static bool uses_port(const struct traits *traits, const struct port *port)
{
    LIST_EACH(used, &traits->ports)
        if (used->number == port->number && text_equal(used->protocol, port->protocol) &&
            (!used->address || !port->address || text_equal(used->address, port->address)))
            return true;
    return false;
}

static bool uses_claim(const struct traits *traits, const char *namespace, const char *claim)
{
    LIST_EACH(used, &traits->sole_claims)
        if (text_equal(*used, claim))
            return text_equal(traits->namespace, namespace);
    return false;
}

/* A reason outlives the board, so its key is in the scope's arena. */
static const char *port_name(struct peers *peers, const struct port *port)
{
    return arena_format(peers->board->gang->scope->arena, "%u/%s", port->number,
                        text_or(port->protocol, "TCP"));
}

static void avoid_rival(struct peers *peers, struct role_state *role, const struct traits *rival)
{
    struct index *index = peers->board->index;
    const struct traits *own = traits_of(role);
    LIST_EACH(port, &own->ports)
        if (uses_port(rival, port))
            bar_domains_of(peers, rival->hash, topology_of_nodes(index),
                           barred(peers, role, REASON_HOST_PORT, port_name(peers, port)));
    LIST_EACH(claim, &own->sole_claims)
        if (uses_claim(rival, own->namespace, *claim))
            bar_domains_of(peers, rival->hash, topology_of_cluster(index),
                           barred(peers, role, REASON_VOLUME, *claim));
    LIST_EACH(term, &rival->repels)
        if (census_term_matches(&peers->inquiry, term, own))
            bar_domains_of(peers, rival->hash, topology_of_label(index, term->topology),
                           barred(peers, role, REASON_POD_ANTI_AFFINITY, term->topology));
}

static void tie_ports_and_claims(struct peers *peers, const struct role_state *role)
{
    struct board *board = peers->board;
    const struct traits *own = traits_of(role);
    LIST_EACH(port, &own->ports) {
        uint64_t *users = no_roles(peers);
        LIST_EACH(other, &board->roles)
            if (traits_of(other) && uses_port(traits_of(other), port))
                bitmap_set(users, other->number);
        hold_apart(peers, role, users, topology_of_nodes(board->index), REASON_HOST_PORT,
                   port_name(peers, port));
    }
    LIST_EACH(claim, &own->sole_claims) {
        uint64_t *users = no_roles(peers);
        LIST_EACH(other, &board->roles)
            if (traits_of(other) && uses_claim(traits_of(other), own->namespace, *claim))
                bitmap_set(users, other->number);
        hold_apart(peers, role, users, topology_of_cluster(board->index), REASON_VOLUME, *claim);
    }
}

static void tie_repulsion(struct peers *peers, struct role_state *role)
{
    struct traits_list rivals = census_rivals(&peers->inquiry, traits_of(role));
    LIST_EACH(rival, &rivals)
        if ((*rival)->permanent || !peers->permanent_only)
            avoid_rival(peers, role, *rival);
    tie_ports_and_claims(peers, role);
    LIST_EACH(term, &traits_of(role)->repels) {
        const struct topology *topology = topology_of_label(peers->board->index, term->topology);
        uint64_t *nodes = barred(peers, role, REASON_POD_ANTI_AFFINITY, term->topology);
        const struct breeds *breeds = select_breeds(peers, term);
        LIST_EACH(breed, breeds)
            if (breed->permanent || !peers->permanent_only)
                bar_domains_of(peers, breed->hash, topology, nodes);
        hold_apart(peers, role, matching_roles(peers, term), topology, REASON_POD_ANTI_AFFINITY,
                   term->topology);
    }
}

static int breed_order(const void *a, const void *b)
{
    return NUMBER_ORDER(((const struct breed *)a)->hash, ((const struct breed *)b)->hash);
}

static bool selected_by_all(struct peers *peers, const struct peer_terms *terms,
                            const struct breed *breed)
{
    LIST_EACH(term, terms) {
        const struct breeds *breeds = select_breeds(peers, term);
        if (breeds->count == 0 ||
            !bsearch(breed, breeds->items, breeds->count, sizeof *breed, breed_order))
            return false;
    }
    return true;
}

static void feed_breed(struct peers *peers, struct tie *tie, uint64_t breed)
{
    struct tally_entries homes = nodes_of(peers, breed);
    LIST_EACH(home, &homes)
        tie_add_peers(tie, tie_domain(tie, (uint32_t)home->item), home->count);
}

/* One pod must match all the terms to count for any of them. */
static struct tie *new_affinity(struct peers *peers, const struct peer_terms *terms,
                                const char *key)
{
    struct board *board = peers->board;
    struct tie *tie =
        ties_add(board, TIE_NEAR, topology_of_label(board->index, key), REASON_POD_AFFINITY, key);
    bitmap_set_range(tie->peers, 0, board->roles.count);
    LIST_EACH(term, terms)
        keep_matching(peers, term, tie->peers);
    const struct breeds *breeds = select_breeds(peers, terms->items);
    LIST_EACH(breed, breeds) {
        int64_t total = tie->total;
        if (selected_by_all(peers, terms, breed))
            feed_breed(peers, tie, breed->hash);
        if (peers->permanent_only && !breed->permanent)
            tie->total = total;
    }
    return tie;
}

static void tie_affinity(struct peers *peers, struct role_state *role)
{
    const struct peer_terms *terms = &role->spec->attracts;
    uint64_t hash = TIE_NEAR;
    LIST_EACH(term, terms)
        hash = hash_term(term, hash);
    LIST_EACH(term, terms) {
        void **known =
            map_slot(&peers->ties, &peers->board->arena, hash_string(term->topology, hash));
        if (!*known)
            *known = new_affinity(peers, terms, term->topology);
        struct tie *tie = *known;
        bitmap_set(tie->subjects, role->number);
        bar_outside(peers, role, tie, tie->topology);
    }
}

static bool spread_honors(const struct peers *peers, const struct spread *spread,
                          const struct bar *bar)
{
    if (bar->code == REASON_SELECTOR || bar->code == REASON_NODE_AFFINITY)
        return spread->honor_rules;
    if (bar->code == REASON_CORDONED || bar->code == REASON_UNREADY)
        return spread->honor_taints && view_window(peers->board->view)->plane != PLANE_IDLE;
    return spread->honor_taints && bar->code == REASON_TAINT;
}

/* The nodes whose pods and domains count: those with the keys of all the role's constraints. */
static uint64_t *spread_nodes(struct peers *peers, const struct prepared_role *prepared,
                              const struct spread *spread)
{
    struct board *board = peers->board;
    const uint64_t *without = board->gang->scope->without;
    uint64_t *nodes = filter_every_node(board->index, &board->arena);
    for (uint32_t word = 0; without && word < board->words; word++)
        nodes[word] &= ~without[word];
    LIST_EACH(other, &prepared->spec->spreads) {
        const uint64_t *outside = topology_of_label(board->index, other->term.topology)->outside;
        for (uint32_t word = 0; word < board->words; word++)
            nodes[word] &= ~outside[word];
    }
    LIST_EACH(bar, &prepared->eligibility.bars)
        if (spread_honors(peers, spread, bar))
            for (uint32_t word = 0; word < board->words; word++)
                nodes[word] &= ~bar->nodes[word];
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

static struct tie *new_spread(struct peers *peers, const struct spread *spread,
                              const struct topology *topology)
{
    const struct peer_term *term = &spread->term;
    struct tie *tie = ties_add(peers->board, TIE_SPREAD, topology, REASON_SPREAD, term->topology);
    tie->size = spread->max_skew;
    tie->too_few = topology->domains < spread->min_domains;
    /* kube-scheduler counts no pod under an empty selector. */
    if (term->selector.count == 0)
        return tie;
    tie->peers = matching_roles(peers, term);
    const struct breeds *breeds = select_breeds(peers, term);
    LIST_EACH(breed, breeds)
        if (!breed->terminating && (breed->permanent || !peers->permanent_only))
            feed_breed(peers, tie, breed->hash);
    return tie;
}

static void tie_spread(struct peers *peers, struct role_state *role, const struct spread *spread)
{
    struct board *board = peers->board;
    const struct topology *whole = topology_of_label(board->index, spread->term.topology);
    const uint64_t *nodes = spread_nodes(peers, role->prepared, spread);
    uint64_t hash = hash_number((uint64_t)spread->max_skew << 32 | spread->min_domains);
    hash = hash_term(&spread->term, hash_string(spread->term.topology, hash));
    hash = hash_bytes(nodes, board->words * sizeof *nodes, hash);
    void **known = map_slot(&peers->ties, &board->arena, hash);
    if (!*known)
        *known = new_spread(peers, spread, narrow(board, whole, nodes));
    struct tie *tie = *known;
    bitmap_set(tie->subjects, role->number);
    bar_outside(peers, role, tie, whole);
}

void peers_tie(struct board *board)
{
    struct peers peers = {
        .board = board,
        .inquiry = {board->index, &board->arena, NULL},
        .permanent_only = view_window(board->view)->plane != PLANE_NOW,
    };
    LIST_EACH(role, &board->roles) {
        if (traits_of(role))
            tie_repulsion(&peers, role);
        tie_affinity(&peers, role);
        LIST_EACH(spread, &role->spec->spreads)
            tie_spread(&peers, role, spread);
    }
}

static void doubt_terms(const struct census_query *inquiry, const struct request *request,
                        const struct peer_terms *terms)
{
    LIST_EACH(term, terms) {
        if (!term->namespace_selector || term->namespace_selector->count == 0)
            continue;
        census_select(inquiry, term);
        LIST_EACH(spec, &request->roles)
            if (spec->traits)
                census_term_matches(inquiry, term, spec->traits);
    }
}

void peers_doubt(const struct gang *gang, const struct role *spec, struct strings *unchecked)
{
    struct census_query inquiry = {gang->scope->index, gang->scope->arena, unchecked};
    doubt_terms(&inquiry, gang->request, &spec->attracts);
    if (!spec->traits)
        return;
    doubt_terms(&inquiry, gang->request, &spec->traits->repels);
    census_doubt_rivals(&inquiry, spec->traits);
}
