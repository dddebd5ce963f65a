/* `within`, each role's locality and slices, and what fixed members mean for them. */
#include "base/text.h"
#include "match/gang/board.h"

static void enlist(struct tie *tie, const struct role_state *role)
{
    bitmap_set(tie->subjects, role->number);
    bitmap_set(tie->peers, role->number);
}

static void confine(struct board *board, struct tie *tie, struct role_state *role)
{
    const struct holds *fixed = board->gang->scope->fixed;
    enlist(tie, role);
    if (!tie->preferred)
        role_bar(board, role, tie->code, tie->key, tie->topology->outside);
    for (uint32_t i = 0; fixed && i < fixed->count; i++) {
        const struct hold *hold = &fixed->items[i];
        uint32_t position = index_position(board->index, hold->node);
        if (position < board->nodes && text_equal(hold->role, role->spec->name))
            tie_add_peers(tie, tie_domain(tie, position), hold->count);
    }
}

static struct tie *new_tie(struct board *board, enum tie_kind kind, const char *key)
{
    return ties_add(board, kind, topology_of_label(board->index, key), REASON_TOPOLOGY, key);
}

/* The tie of an earlier role of the same set, or a new one. */
static struct tie *tie_of_set(struct board *board, struct tie **by_role,
                              const struct role_state *role)
{
    const struct locality *own = &role->spec->locality;
    for (uint32_t i = 0; own->set && i < role->number; i++) {
        const struct locality *other = &board->roles.items[i].prepared->spec->locality;
        if (by_role[i] && text_equal(own->set, other->set) && text_equal(own->key, other->key) &&
            own->preferred == other->preferred)
            return by_role[i];
    }
    struct tie *tie = new_tie(board, TIE_TOGETHER, own->key);
    tie->preferred = own->preferred;
    return tie;
}

static void tie_roles(struct board *board)
{
    const char *within = board->gang->request->within;
    struct tie *whole = within ? new_tie(board, TIE_TOGETHER, within) : NULL;
    struct tie **by_role = ARENA_NEW(&board->arena, struct tie *, board->roles.count);
    LIST_EACH(role, &board->roles) {
        const struct locality *locality = &role->spec->locality;
        if (role->prepared->must)
            continue;
        if (whole)
            confine(board, whole, role);
        if (locality->key) {
            by_role[role->number] = tie_of_set(board, by_role, role);
            confine(board, by_role[role->number], role);
        }
        if (locality->slice_key && locality->slice_size > 0) {
            struct tie *sliced = new_tie(board, TIE_SLICED, locality->slice_key);
            sliced->size = locality->slice_size;
            confine(board, sliced, role);
        }
    }
}

static void bar_fixed_nodes(struct board *board, struct role_state *role)
{
    const struct role *spec = role->spec;
    const struct holds *fixed = board->gang->scope->fixed;
    if (!fixed || !spec->one_per_node)
        return;
    uint64_t *nodes = ARENA_NEW(&board->arena, uint64_t, board->words);
    LIST_EACH(hold, fixed) {
        uint32_t position = index_position(board->index, hold->node);
        if (position < board->nodes && text_equal(hold->role, spec->name))
            bitmap_set(nodes, position);
    }
    role_bar(board, role, REASON_OCCUPIED, spec->name, nodes);
}

/* What the gang's own members can do for an affinity. */
struct patrons {
    int64_t members; /* that feed it */
    bool all_hold;   /* so none of them can open a second domain */
    bool needed;     /* some subject must be placed */
    bool every_node; /* some subject or peer goes everywhere */
};

static struct patrons patrons_of(const struct board *board, const struct tie *near)
{
    struct patrons patrons = {.all_hold = true};
    LIST_EACH(role, &board->roles) {
        bool holds = bitmap_test(near->subjects, role->number);
        bool peer = bitmap_test(near->peers, role->number);
        patrons.members += peer ? role->prepared->count : 0;
        patrons.all_hold = patrons.all_hold && (holds || !peer);
        patrons.needed = patrons.needed || (holds && role->prepared->min > 0);
        patrons.every_node = patrons.every_node || ((holds || peer) && role->prepared->must);
    }
    return patrons;
}

static bool has_pods(const struct tie *near)
{
    for (uint32_t domain = 0; domain < near->topology->domains; domain++)
        if (near->peers_in[domain] > 0)
            return true;
    return false;
}

static void bar_unfed_domains(struct board *board, const struct tie *near)
{
    uint64_t *nodes = filter_every_node(board->index, &board->arena);
    for (uint32_t position = 0; position < board->nodes; position++) {
        uint32_t domain = tie_domain(near, position);
        if (domain != NO_DOMAIN && near->peers_in[domain] > 0)
            bitmap_clear(nodes, position);
    }
    LIST_EACH(role, &board->roles)
        if (bitmap_test(near->subjects, role->number))
            role_bar(board, role, near->code, near->key, nodes);
}

/* Affinity often fixes the domains outright, or comes to "all in one". Saying so lets the greedy
 * pass choose a domain that is large enough, and gives the bounds their proof. */
static void tie_consequences(struct board *board, const struct tie *near)
{
    struct patrons patrons = patrons_of(board, near);
    if (patrons.members == 0 || (patrons.all_hold && near->total > 0)) {
        bar_unfed_domains(board, near);
        return;
    }
    if (has_pods(near) || patrons.every_node)
        return;
    struct tie *tie = ties_add(board, TIE_TOGETHER, near->topology, near->code, near->key);
    tie->implied = true;
    tie->preferred = !patrons.all_hold && !(patrons.members == 1 && patrons.needed);
    LIST_EACH(role, &board->roles)
        if (bitmap_test(near->subjects, role->number) || bitmap_test(near->peers, role->number))
            enlist(tie, role);
}

/* An affinity of the role that no pod meets, nor itself, nor any of the roles that can arrive. */
static const struct tie *hopeless_affinity(const struct board *board, uint32_t role,
                                           const uint64_t *arriving)
{
    LIST_EACH(each, &board->ties) {
        const struct tie *tie = *each;
        if (tie->kind != TIE_NEAR || !bitmap_test(tie->subjects, role))
            continue;
        bool hope = bitmap_test(tie->peers, role);
        for (uint32_t word = 0; word < bitmap_words(board->roles.count); word++)
            hope = hope || (tie->peers[word] & arriving[word]);
        if (!hope && !has_pods(tie))
            return tie;
    }
    return NULL;
}

/* Roles that wait for each other, with none to go first, can go nowhere. */
static void bar_circles(struct board *board)
{
    uint64_t *arriving = ARENA_NEW(&board->arena, uint64_t, bitmap_words(board->roles.count));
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

void locality_tie(struct board *board)
{
    uint32_t peer_ties = board->ties.count;
    tie_roles(board);
    LIST_EACH(role, &board->roles)
        bar_fixed_nodes(board, role);
    for (uint32_t i = 0; i < peer_ties; i++)
        if (board->ties.items[i]->kind == TIE_NEAR)
            tie_consequences(board, board->ties.items[i]);
    if (peer_ties > 0)
        bar_circles(board);
}
