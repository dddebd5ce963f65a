/* The index's nodes and domains, with their labels, taints and capacities.
 *
 * Nodes have positions from 0, in the order that lonode tries them: depth
 * first, by rank on Flux and by name on Kubernetes. 64 positions are a block,
 * and one word of a node set. Domains follow from the next whole block, in
 * depth-first order, and have amounts, units and holds just as nodes do.
 * Positions hold until the next build; records use stable ids.
 *
 * What these functions return lives as long as the index.
 */
#ifndef INDEX_CLUSTER_H
#define INDEX_CLUSTER_H

#include "index/chunks.h"
#include "model/model.h"

/* Raise this when the bytes of any chunk or derived key change their meaning. */
enum { INDEX_VERSION = 7 };

enum { BLOCK_NODES = 64, NO_COLUMN = -1, AMBIGUOUS_COLUMN = -2 };
#define NO_POSITION UINT32_MAX

/* The capacity in RESOURCE_PODS of a node that states none. */
#define UNLIMITED_PODS (INT64_C(1) << 40)

/* Four sets of free amounts. Each of the others starts from PLANE_IDLE. */
enum plane {
    PLANE_NOW,     /* less every pod and every running hold */
    PLANE_IDLE,    /* capacity less the permanent pods */
    PLANE_MANAGED, /* less the holds of running managers: the cluster once other jobs end */
    PLANE_LASTING, /* the same, less the pods of services too: what a child can count on */
    PLANE_COUNT,
};

struct survey {
    uint32_t nodes;
    uint32_t node_blocks;  /* words in a set of nodes */
    uint32_t first_domain; /* node_blocks * BLOCK_NODES */
    uint32_t end;          /* past the last domain */
    uint32_t blocks;       /* with those of domains */
    uint32_t columns;      /* one for each resource name */
    uint32_t taints;       /* distinct ones */
    struct capabilities can;
    bool unused; /* a survey is stored, so it has no padding */
};

/* A node or a domain. */
struct site {
    uint32_t id;
    uint32_t rank;
    uint32_t parent; /* a position, or NO_POSITION */
    uint32_t layout; /* sites with the same number have the same layout */
    /* At or below a domain: the nodes [first_node, end_node), of which those from `own_node` are
     * its direct children, and the domains from its own position up to `end_domain`. */
    uint32_t first_node;
    uint32_t own_node;
    uint32_t end_node;
    uint32_t end_domain;
};

/* Ascending positions. */
struct positions {
    const uint32_t *items;
    uint32_t count;
};

/* The nodes by their value of one label. */
struct postings;

struct index;

/* Gives the encoded traits that the records have under a breed's hash, or NULL data. */
struct traits_source {
    struct slice (*find)(void *context, uint64_t breed);
    void *context;
};

/* The census then keeps no copy of those. Call it before anything is counted or asked. */
void index_share_traits(struct index *index, struct traits_source source);

struct index *index_open(struct chunk_source source);
/* A new index of these nodes, those that are gone aside, with nothing on them. */
struct index *index_build(const struct nodes *nodes);
/* How many resources an index of that many nodes has room for. Nodes with no layout may offer more:
 * the rarest then have no column, so that no request for them fits. */
uint32_t index_columns_most(int64_t nodes);
void index_close(struct index *index);
struct chunks *index_chunks(struct index *index);
/* Whether a chunk only repeats what the index assumes in its absence, and so is not stored. */
bool index_implies(struct index *index, enum chunk_kind kind, uint64_t number, struct slice bytes);

const struct survey *index_survey(const struct index *index);
const struct site *index_site(struct index *index, uint32_t position);
const char *index_name(struct index *index, uint32_t position);
/* NULL on Kubernetes. */
const struct layout *index_layout(struct index *index, uint32_t position);
/* NO_POSITION for a node that is gone. */
uint32_t index_position(struct index *index, uint32_t id);

/* Resolves RESOURCE_GPU both ways; it is ambiguous where two vendors' GPUs are present. */
int index_column(const struct index *index, const char *resource);
const char *index_resource(const struct index *index, uint32_t column);
/* The whole of a site, permanent pods or not. */
int64_t index_capacity(struct index *index, uint32_t position, uint32_t column);

/* NULL if no node has the label. LABEL_NAME gives the nodes by name, and so does LABEL_HOSTNAME
 * where nodes have ranks, since their names are those of their hosts. */
const struct postings *index_postings(struct index *index, const char *key);
/* Values are numbered in strcmp order. */
uint32_t postings_count(const struct postings *postings);
const char *postings_value(const struct postings *postings, uint32_t number);
struct positions postings_nodes(const struct postings *postings, uint32_t number);
/* The value's number, or NO_POSITION. */
uint32_t postings_find(const struct postings *postings, const char *value);

const struct taint *index_taint(struct index *index, uint32_t number);
struct positions index_tainted(struct index *index, uint32_t number);

enum node_set {
    SET_DRAINED,
    SET_EXCLUDED,
};

/* NULL if the set is empty. Valid until it is next changed. */
const uint64_t *index_node_set(struct index *index, enum node_set set);
void index_change_node_set(struct index *index, enum node_set set, const uint64_t *nodes);

/* False if no snapshot has described the namespace. */
bool index_namespace(struct index *index, const char *name, struct arena *arena,
                     struct labels *labels);
void index_add_namespace(struct index *index, const char *name, const struct labels *labels);

/* Room for what a module derives from the nodes alone and wants to keep, such as a node set.
 * The slot is NULL at first, and valid until the next call. Fill it from index_arena(). */
void **index_memo(struct index *index, const void *key, size_t size);
struct arena *index_arena(struct index *index);

#endif
