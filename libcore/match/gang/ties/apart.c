/* Anti-affinity, host ports, sole claims and inline disks: no domain has a subject and a peer other
 * than itself.
 *
 * What other pods forbid at any time in the window becomes a bar, so only the gang's own members
 * are peers.
 */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_apart;

static void bar_domains_of(struct tie_setup *setup, uint64_t breed, const struct topology *topology,
                           uint64_t *nodes)
{
    struct headcounts homes = peers_nodes(setup, breed);
    LIST_EACH(home, &homes) {
        uint32_t domain = topology->domain_of[home->position];
        if (domain == NO_DOMAIN || bitmap_test(nodes, home->position))
            continue;
        if (topology->postings)
            topology_add_domain(topology, domain, nodes);
        else if (topology->solitary)
            bitmap_set(nodes, home->position);
        else
            bitmap_set_range(nodes, 0, setup->board->nodes);
    }
}

static void keep_apart(struct tie_setup *setup, const struct role_state *role, uint64_t *others,
                       const struct topology *topology, enum reason_code code, const char *key)
{
    struct board *board = setup->board;
    if (bitmap_next(others, 0, board->roles.count) == board->roles.count)
        return;
    uint64_t hash = hash_bytes(others, board->role_words * sizeof *others, hash_string(key, code));
    void **known = map_slot(&setup->ties, &board->arena, hash);
    if (!*known)
        *known = tie_new(board, &tie_apart, topology, code, key);
    struct tie *tie = *known;
    tie->peers = others;
    bitmap_set(tie->subjects, role->number);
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
static const char *port_name(struct tie_setup *setup, const struct port *port)
{
    return arena_format(setup->board->gang->scope->arena, "%u/%s", port->number,
                        text_or(port->protocol, "TCP"));
}

static void avoid_rival(struct tie_setup *setup, struct role_state *role,
                        const struct traits *rival)
{
    struct board *board = setup->board;
    struct index *index = board->index;
    const struct traits *own = role->spec->traits;
    LIST_EACH(port, &own->ports)
        if (uses_port(rival, port))
            bar_domains_of(setup, rival->hash, topology_of_nodes(index),
                           role_barred(board, role, REASON_HOST_PORT, port_name(setup, port)));
    LIST_EACH(claim, &own->sole_claims)
        if (uses_claim(rival, own->namespace, *claim))
            bar_domains_of(setup, rival->hash, topology_of_cluster(index),
                           role_barred(board, role, REASON_VOLUME, *claim));
    const char *disk = disks_clash(&own->disks, &rival->disks);
    if (disk)
        bar_domains_of(setup, rival->hash, topology_of_nodes(index),
                       role_barred(board, role, REASON_VOLUME, disk));
    LIST_EACH(term, &rival->repels)
        if (census_term_matches(&setup->query, term, own))
            bar_domains_of(setup, rival->hash, topology_of_label(index, term->topology),
                           role_barred(board, role, REASON_POD_ANTI_AFFINITY, term->topology));
}

static void share_no_port_or_claim(struct tie_setup *setup, const struct role_state *role)
{
    struct board *board = setup->board;
    const struct traits *own = role->spec->traits;
    LIST_EACH(port, &own->ports) {
        uint64_t *users = board_no_roles(board, &board->arena);
        LIST_EACH(other, &board->roles)
            if (other->spec->traits && uses_port(other->spec->traits, port))
                bitmap_set(users, other->number);
        keep_apart(setup, role, users, topology_of_nodes(board->index), REASON_HOST_PORT,
                   port_name(setup, port));
    }
    LIST_EACH(claim, &own->sole_claims) {
        uint64_t *users = board_no_roles(board, &board->arena);
        LIST_EACH(other, &board->roles)
            if (other->spec->traits && uses_claim(other->spec->traits, own->namespace, *claim))
                bitmap_set(users, other->number);
        keep_apart(setup, role, users, topology_of_cluster(board->index), REASON_VOLUME, *claim);
    }
}

static void share_no_disk(struct tie_setup *setup, const struct role_state *role)
{
    struct board *board = setup->board;
    LIST_EACH(disk, &role->spec->traits->disks) {
        uint64_t *users = board_no_roles(board, &board->arena);
        LIST_EACH(other, &board->roles)
            if (other->spec->traits &&
                disks_clash(&(struct inline_disks){disk, 1, 0}, &other->spec->traits->disks))
                bitmap_set(users, other->number);
        keep_apart(setup, role, users, topology_of_nodes(board->index), REASON_VOLUME, disk->id);
    }
}

static void apart_add(struct tie_setup *setup, struct role_state *role)
{
    if (!role->spec->traits)
        return;
    struct traits_list rivals = census_rivals(&setup->query, role->spec->traits);
    LIST_EACH(rival, &rivals)
        if ((*rival)->permanent || !setup->permanent_only)
            avoid_rival(setup, role, *rival);
    share_no_port_or_claim(setup, role);
    share_no_disk(setup, role);
    LIST_EACH(term, &role->spec->traits->repels) {
        const struct topology *topology = topology_of_label(setup->board->index, term->topology);
        uint64_t *nodes = role_barred(setup->board, role, REASON_POD_ANTI_AFFINITY, term->topology);
        const struct breeds *breeds = peers_select(setup, term);
        LIST_EACH(breed, breeds)
            if (breed->permanent || !setup->permanent_only)
                bar_domains_of(setup, breed->hash, topology, nodes);
        keep_apart(setup, role, peers_matching(setup, term, 1), topology, REASON_POD_ANTI_AFFINITY,
                   term->topology);
    }
}

/* A role with one member to a node also stays off the nodes of its fixed members. */
static void apart_finish(struct board *board)
{
    LIST_EACH(role, &board->roles)
        if (role->spec->one_per_node)
            LIST_EACH(fixed, &role->prepared->fixed)
                bitmap_set(role_barred(board, role, REASON_OCCUPIED, role->spec->name),
                           fixed->position);
}

static int64_t apart_room(const struct tie_link *link, uint32_t domain, int64_t most)
{
    if (domain == NO_DOMAIN)
        return most;
    if ((link->subject && link->tie->peers_in[domain]) ||
        (link->peer && link->tie->subjects_in[domain]))
        return 0;
    return link->subject && link->peer ? number_min(most, 1) : most;
}

static bool apart_allows(const struct outlook *outlook, const struct tie *tie)
{
    const uint64_t *roles = outlook_roles(outlook, tie->subjects, tie->peers, true);
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, roles);
    int64_t room = rooms[tie->topology->domains];
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        room += rooms[domain] > 0;
    return room >= outlook_sum(outlook, roles, pool_lacks);
}

const struct tie_ops tie_apart = {
    .size = sizeof(struct tie),
    .separates = true,
    .add = apart_add,
    .finish = apart_finish,
    .room = apart_room,
    .allows = apart_allows,
};
