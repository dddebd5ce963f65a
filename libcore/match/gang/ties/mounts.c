/* Claims that pods share: all the users of one stay in the domain that its volume serves. */
#include "match/gang/ties/kind.h"

static bool mounts_claim(const struct traits *traits, const char *namespace, const char *claim)
{
    if (!traits || !text_equal(traits->namespace, namespace))
        return false;
    LIST_EACH(mount, &traits->mounts)
        if (mount->shared && text_equal(mount->key, claim))
            return true;
    LIST_EACH(used, &traits->sole_claims)
        if (text_equal(*used, claim))
            return true;
    return false;
}

/* A pod that is on its way out lets go of the volume. */
static void follow_users(struct tie_setup *setup, struct role_state *role, const char *claim,
                         const struct topology *topology, const struct traits_list *rivals)
{
    struct board *board = setup->board;
    bool *used = NULL;
    LIST_EACH(item, rivals) {
        const struct traits *rival = *item;
        if (rival->terminating || (setup->permanent_only && !rival->permanent) ||
            !mounts_claim(rival, role->spec->traits->namespace, claim))
            continue;
        struct headcounts homes = peers_nodes(setup, rival->hash);
        LIST_EACH(home, &homes) {
            if (topology->domain_of[home->position] == NO_DOMAIN)
                continue;
            used = used ? used : ARENA_NEW(&board->arena, bool, topology->domains);
            used[topology->domain_of[home->position]] = true;
        }
    }
    uint64_t *barred = used ? role_barred(board, role, REASON_VOLUME, claim) : NULL;
    for (uint32_t position = 0; barred && position < board->nodes; position++)
        if (topology->domain_of[position] == NO_DOMAIN || !used[topology->domain_of[position]])
            bitmap_set(barred, position);
}

static bool has_several_users(const struct board *board, const char *namespace, const char *claim)
{
    int64_t users = 0;
    LIST_EACH(role, &board->roles)
        if (mounts_claim(role->spec->traits, namespace, claim))
            users += role->prepared->count;
    return users > 1;
}

static void share_claim(struct tie_setup *setup, struct role_state *role, const char *claim,
                        const char *label)
{
    struct board *board = setup->board;
    const char *namespace = role->spec->traits->namespace;
    const struct topology *topology = topology_of_label(board->index, label);
    if (topology->domains == 0)
        return;
    struct traits_list rivals = census_rivals(&setup->query, role->spec->traits);
    follow_users(setup, role, claim, topology, &rivals);
    if (!has_several_users(board, namespace, claim))
        return;
    uint64_t key = hash_string(label, hash_string(claim, hash_string(namespace, 0)));
    void **known = map_slot(&setup->ties, &board->arena, key);
    if (!*known)
        *known = together_new(board, topology, REASON_VOLUME, claim);
    tie_confine(board, *known, role);
}

static void mounts_add(struct tie_setup *setup, struct role_state *role)
{
    if (!role->spec->traits)
        return;
    LIST_EACH(mount, &role->spec->traits->mounts) {
        if (mount->one_node)
            share_claim(setup, role, mount->key, LABEL_NAME);
        else if (mount->shared)
            LIST_EACH(label, &mount->topologies)
                share_claim(setup, role, mount->key, *label);
    }
}

const struct tie_ops tie_mounts = {.add = mounts_add};
