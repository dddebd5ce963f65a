/* The running pods and the roles that a term of affinity, anti-affinity or spread selects. */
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

struct tally_entries peers_nodes(struct tie_setup *setup, uint64_t breed)
{
    const uint64_t *without = setup->board->gang->scope->without;
    struct tally_entries nodes = {0};
    census_nodes(&setup->query, breed, &nodes);
    uint32_t kept = 0;
    LIST_EACH(node, &nodes)
        if (node->item < setup->board->nodes && !(without && bitmap_test(without, node->item)))
            nodes.items[kept++] = *node;
    nodes.count = kept;
    return nodes;
}

void peers_count_breed(struct tie_setup *setup, struct tie *tie, uint64_t breed)
{
    struct tally_entries homes = peers_nodes(setup, breed);
    LIST_EACH(home, &homes)
        tie_add_peers(tie, tie_domain(tie, (uint32_t)home->item), home->count);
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
