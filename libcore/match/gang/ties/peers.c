/* The pods and the roles that a term of affinity, anti-affinity or spread selects. */
#include "match/gang/ties/kind.h"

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

uint64_t peers_hash(const struct peer_term *term, uint64_t hash)
{
    hash = hash_selector(&term->selector, hash + term->matches_nothing);
    hash = hash_strings(&term->namespaces, hash);
    return term->namespace_selector ? hash_selector(term->namespace_selector, hash) : hash;
}

const struct breeds *peers_select(struct tie_setup *setup, const struct peer_term *term)
{
    struct arena *arena = &setup->board->arena;
    void **known = map_slot(&setup->selections, arena, peers_hash(term, 0));
    if (!*known) {
        struct breeds breeds = census_select(&setup->query, term);
        *known = arena_copy(arena, &breeds, sizeof breeds);
    }
    return *known;
}

struct headcounts peers_nodes(struct tie_setup *setup, uint64_t breed)
{
    const struct board *board = setup->board;
    const uint64_t *without = board->gang->scope->without;
    struct headcounts nodes = headcounts_of(&setup->query, breed, view_window(board->view));
    uint32_t kept = 0;
    LIST_EACH(node, &nodes)
        if (node->position < board->nodes && !(without && bitmap_test(without, node->position)))
            nodes.items[kept++] = *node;
    nodes.count = kept;
    return nodes;
}

uint64_t *peers_matching(struct tie_setup *setup, const struct peer_term *terms, uint32_t count)
{
    uint64_t *roles = board_no_roles(setup->board, &setup->board->arena);
    LIST_EACH(role, &setup->board->roles) {
        bool matches = role->spec->traits != NULL;
        for (uint32_t i = 0; matches && i < count; i++)
            matches = census_term_matches(&setup->query, &terms[i], role->spec->traits);
        if (matches)
            bitmap_set(roles, role->number);
    }
    return roles;
}

static void doubt_terms(const struct census_query *query, const struct request *request,
                        const struct peer_terms *terms)
{
    LIST_EACH(term, terms) {
        if (!term->namespace_selector || term->namespace_selector->count == 0)
            continue;
        census_select(query, term);
        LIST_EACH(spec, &request->roles)
            if (spec->traits)
                census_term_matches(query, term, spec->traits);
    }
}

void ties_doubt(const struct gang *gang, const struct role *spec, struct strings *unchecked)
{
    struct census_query query = {gang->scope->index, gang->scope->arena, unchecked};
    doubt_terms(&query, gang->request, &spec->attracts);
    if (!spec->traits)
        return;
    doubt_terms(&query, gang->request, &spec->traits->repels);
    census_doubt_rivals(&query, spec->traits);
}

static bool draws_on_stock(const struct traits *traits)
{
    LIST_EACH(mount, &traits->mounts)
        if (mount->draw)
            return true;
    return false;
}

bool ties_heed_pods(const struct gang *gang)
{
    struct census_query query = {gang->scope->index, gang->scope->arena, NULL};
    LIST_EACH(spec, &gang->request->roles) {
        const struct traits *traits = spec->traits;
        if (role_counts_peers(spec) || (traits && (traits->repels.count || draws_on_stock(traits) ||
                                                   census_rivals(&query, traits).count)))
            return true;
    }
    return false;
}
