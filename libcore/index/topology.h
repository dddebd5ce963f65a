/* A topology: the nodes, divided into domains by their value of one label. */
#ifndef INDEX_TOPOLOGY_H
#define INDEX_TOPOLOGY_H

#include "index/cluster.h"

#define NO_DOMAIN UINT32_MAX

struct topology {
    const struct postings *postings; /* NULL unless it comes from a label that some node has */
    const uint32_t *domain_of;       /* by position; NO_DOMAIN for a node without the label */
    const uint64_t *outside;         /* the nodes without it */
    uint32_t domains;
    bool solitary; /* no domain has two nodes */
};

/* Each lives as long as the index, and is worked out once. */
const struct topology *topology_of_label(struct index *index, const char *key);
/* A domain for each node. */
const struct topology *topology_of_nodes(struct index *index);
/* One domain with every node. */
const struct topology *topology_of_cluster(struct index *index);

/* Adds a domain of a label to a set of nodes. */
void topology_add_domain(const struct topology *topology, uint32_t domain, uint64_t *nodes);

#endif
