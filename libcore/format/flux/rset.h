/* R (RFC 20) as a list of ranks: what a cluster's R and an allocation's have in common. */
#ifndef FORMAT_FLUX_RSET_H
#define FORMAT_FLUX_RSET_H

#include "format/values.h"

/* Of a `scheduling` key that lists what an allocation holds beyond R_lite. */
#define SCHEDULING_WRITER "resmatch"

struct rset_rank {
    uint32_t rank;
    uint32_t entry;       /* of `entries` */
    const char *host;     /* NULL if R has no nodelist */
    struct labels labels; /* its properties; ranks may share the array */
};

struct rset {
    struct {
        LIST_OF(struct seen_unit_sets); /* the children of each entry of R_lite, by type */
    } entries;
    struct {
        LIST_OF(struct rset_rank); /* ascending */
    } ranks;
};

/* Reads into the arena of `fields`, and reports through it. */
struct rset rset_read(struct fields *fields, const struct tree *resources);
/* The `children` of an entry. */
struct seen_unit_sets rset_children(struct fields *fields, const struct tree *entry);
/* NULL if R lacks the rank. */
const struct rset_rank *rset_find(const struct rset *rset, uint32_t rank);

/* Appends a node for each rank. */
void rset_add_nodes(const struct rset *rset, struct arena *arena, struct nodes *nodes);
/* Fails at `key` unless RFC 20 allows the name. */
void rset_check_property(struct fields *fields, const struct tree *parent, const char *key,
                         const char *name);

/* An idset or a hostlist in a field. A missing one is empty. */
struct idset field_idset(struct fields *fields, const struct tree *parent, const char *key);
void field_hostlist(struct fields *fields, const struct tree *parent, const char *key,
                    struct strings *hosts);

#endif
