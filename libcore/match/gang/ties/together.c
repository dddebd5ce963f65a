/* `within`, a role's locality, and a device claim that pods have in common: the subjects share one
 * domain. */
#include "match/gang/ties/kind.h"

extern const struct tie_ops tie_together;

/* The one tie of a set of roles, which `set` stands for. */
static struct tie *tie_of_set(struct tie_setup *setup, uint64_t set, const char *key,
                              bool preferred)
{
    struct board *board = setup->board;
    void **known =
        map_slot(&setup->ties, &board->arena, hash_string(key, hash_number(set) + preferred));
    if (!*known)
        *known = tie_new(board, &tie_together, topology_of_label(board->index, key),
                         REASON_TOPOLOGY, key);
    struct tie *tie = *known;
    tie->preferred = preferred;
    return tie;
}

static void add_common_claims(struct tie_setup *setup, struct role_state *role)
{
    struct common_claims claims = wish_common_claims(role->wish, &setup->board->arena);
    LIST_EACH(claim, &claims) {
        struct tie *tie = tie_of_set(setup, claim->key, LABEL_NAME, false);
        tie->code = REASON_DEVICE;
        tie->key = claim->request;
        tie_confine(setup->board, tie, role);
    }
}

static void together_add(struct tie_setup *setup, struct role_state *role)
{
    const struct locality *locality = &role->spec->locality;
    const char *within = setup->board->gang->request->within;
    struct tie *whole = within ? tie_of_set(setup, UINT64_MAX, within, false) : NULL;
    if (role->prepared->must)
        return;
    if (whole)
        tie_confine(setup->board, whole, role);
    if (role->wish)
        add_common_claims(setup, role);
    uint64_t set = locality->set ? hash_string(locality->set, 0) : role->number;
    if (locality->key)
        tie_confine(setup->board, tie_of_set(setup, set, locality->key, locality->preferred), role);
}

struct tie *together_new(struct board *board, const struct topology *topology,
                         enum reason_code code, const char *key)
{
    return tie_new(board, &tie_together, topology, code, key);
}

struct tie *together_imply(struct board *board, const struct tie *cause)
{
    struct tie *tie = together_new(board, cause->topology, cause->code, cause->key);
    tie->implied = true;
    bitmap_add(tie->subjects, cause->subjects, board->role_words);
    bitmap_add(tie->subjects, cause->peers, board->role_words);
    tie->peers = tie->subjects;
    return tie;
}

static int64_t together_room(const struct tie_link *link, uint32_t domain, int64_t most)
{
    const struct tie *tie = link->tie;
    return domain != NO_DOMAIN && (tie->total == 0 || tie->peers_in[domain] > 0) ? most : 0;
}

/* Other sets of roles that each need one domain of the same label compete with the tie's subjects.
 * Counted in sets of `size` members, the domains must hold them all. */
static bool domains_suffice(const struct outlook *outlook, const struct tie *tie, int64_t size)
{
    struct board *board = outlook->board;
    uint64_t *roles = board_no_roles(board, &board->scratch);
    int64_t sets = 0;
    LIST_EACH(each, &board->ties) {
        const struct tie *other = *each;
        if (other->ops != &tie_together || other->topology != tie->topology ||
            tie_is_slack(other) || bitmap_overlaps(roles, other->subjects, board->role_words))
            continue;
        int64_t share = outlook_sum(outlook, other->subjects, pool_lacks) / size;
        if (share > 0)
            bitmap_add(roles, other->subjects, board->role_words);
        sets += share;
    }
    if (sets < 2)
        return true;
    const int64_t *rooms = outlook_domain_rooms(outlook, tie, roles);
    for (uint32_t domain = 0; domain < tie->topology->domains; domain++)
        sets -= rooms[domain] / size;
    return sets <= 0;
}

static bool together_allows(const struct outlook *outlook, const struct tie *tie)
{
    uint32_t domains = tie->topology->domains;
    int64_t lacks = outlook_sum(outlook, tie->subjects, pool_lacks);
    int64_t *joint = outlook_domain_rooms(outlook, tie, tie->subjects);
    uint64_t *one = board_no_roles(outlook->board, &outlook->board->scratch);
    BITMAP_EACH(role, tie->subjects, outlook->board->roles.count) {
        bitmap_set(one, role);
        const int64_t *rooms = outlook_domain_rooms(outlook, tie, one);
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

const struct tie_ops tie_together = {
    .size = sizeof(struct tie),
    .gang_only = true,
    .one_domain = true,
    .add = together_add,
    .room = together_room,
    .allows = together_allows,
};
