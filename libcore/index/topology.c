/* Topologies, from the index's postings. */
#include "index/topology.h"

#include "index/filter.h"

enum parting { BY_LABEL = 1, BY_NODE, UNDIVIDED };

static void divide_by_label(struct topology *topology, uint32_t *domain_of, uint32_t nodes)
{
    memset(domain_of, 0xff, nodes * sizeof *domain_of);
    topology->domains = topology->postings ? postings_count(topology->postings) : 0;
    for (uint32_t domain = 0; domain < topology->domains; domain++) {
        struct positions members = postings_nodes(topology->postings, domain);
        for (uint32_t i = 0; i < members.count; i++)
            domain_of[members.items[i]] = domain;
    }
}

static struct topology *divide(struct index *index, enum parting parting,
                               const struct postings *postings)
{
    struct arena *arena = index_arena(index);
    uint32_t nodes = index_survey(index)->nodes;
    struct topology *topology = ARENA_NEW(arena, struct topology, 1);
    uint32_t *domain_of = ARENA_NEW(arena, uint32_t, nodes);
    uint64_t *outside = ARENA_NEW(arena, uint64_t, bitmap_words(nodes));
    *topology = (struct topology){postings, domain_of, outside, 1, false};
    if (parting == BY_LABEL)
        divide_by_label(topology, domain_of, nodes);
    if (parting == BY_NODE)
        topology->domains = nodes;

    uint32_t inside = 0;
    for (uint32_t position = 0; position < nodes; position++) {
        if (parting == BY_NODE)
            domain_of[position] = position;
        if (domain_of[position] == NO_DOMAIN)
            bitmap_set(outside, position);
        else
            inside++;
    }
    topology->solitary = inside == topology->domains;
    return topology;
}

/* Labels that no node has share one entry, so requests cannot make the memo grow. */
static const struct topology *recall(struct index *index, enum parting parting, const char *key)
{
    const struct postings *postings = key ? index_postings(index, key) : NULL;
    struct buffer name = {0};
    buffer_string(&name, "topology");
    buffer_byte(&name, (char)parting);
    if (postings)
        buffer_append(&name, key, strlen(key) + 1);
    struct topology *topology = *index_memo(index, name.data, name.size);
    if (!topology) {
        topology = divide(index, parting, postings);
        *index_memo(index, name.data, name.size) = topology;
    }
    buffer_free(&name);
    return topology;
}

const struct topology *topology_of_label(struct index *index, const char *key)
{
    return recall(index, BY_LABEL, key);
}

const struct topology *topology_of_nodes(struct index *index)
{
    return recall(index, BY_NODE, NULL);
}

const struct topology *topology_of_cluster(struct index *index)
{
    return recall(index, UNDIVIDED, NULL);
}

void topology_add_domain(const struct topology *topology, uint32_t domain, uint64_t *nodes)
{
    positions_add(postings_nodes(topology->postings, domain), nodes);
}
