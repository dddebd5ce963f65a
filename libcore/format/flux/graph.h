/* Fluxion's JGF (RFC 40): vertices and edges are gathered as they stream by, in any order, and
 * then become nodes and domains. Only the containment subsystem is kept, less what lies inside a
 * core or a GPU, any core outside a node, and any socket, core or pool that is down.
 *
 * A missing name or id comes from the vertex's path, and nodes with no rank follow the others.
 * Where the ids of a node's units repeat, as when each socket starts from 0, they are numbered
 * afresh.
 */
#ifndef FORMAT_FLUX_GRAPH_H
#define FORMAT_FLUX_GRAPH_H

#include "format/flux/rset.h"

#define NO_NUMBER UINT32_MAX

struct vertex_type {
    const char *name;
    bool atomic; /* a core or a GPU: what lies inside is dropped */
    bool inner;  /* some vertex of the type has children */
};

/* What only a few of a graph's vertices have. */
struct vertex_details {
    const char *name;
    const char *measure;
    int64_t size;
    uint32_t rank; /* or NO_NUMBER */
    struct labels labels;
};

/* Vertices name each other by index. Index 0 stands above the roots. */
struct jgf_vertex {
    struct vertex_type *type;             /* NULL while only an edge has named it */
    const struct vertex_details *details; /* NULL for a plain core or GPU */
    uint32_t id;                          /* or NO_NUMBER */
    uint32_t parent;
    bool down;
    bool foreign; /* of another subsystem */
};

/* A zeroed graph is empty and ready. */
struct graph {
    struct arena scratch;
    struct buffer vertices;  /* struct jgf_vertex */
    struct buffer by_number; /* uint32_t: the index of the vertex whose JGF id is that number */
    struct map by_name;      /* the same for other ids */
    struct map types;
    struct map texts;
    struct map pools; /* their details */
};

/* What must outlive the graph goes in the arena of `fields`. */
void graph_add_vertex(struct graph *graph, struct fields *fields, const struct tree *object);
void graph_add_edge(struct graph *graph, struct fields *fields, const struct tree *edge);
/* Leaves it empty and ready. */
void graph_clear(struct graph *graph);

/* Appends the domains and nodes. `rset` is the R that the graph came in, or is empty. Faults are
 * reported at `object`. */
void graph_to_nodes(struct graph *graph, const struct rset *rset, struct fields *fields,
                    const struct tree *object, struct nodes *nodes);

static inline struct jgf_vertex *graph_vertex(const struct graph *graph, uint32_t index)
{
    return (struct jgf_vertex *)(void *)graph->vertices.data + index;
}

static inline uint32_t graph_size(const struct graph *graph)
{
    return (uint32_t)(graph->vertices.size / sizeof(struct jgf_vertex));
}

#endif
