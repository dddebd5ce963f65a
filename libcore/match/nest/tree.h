/* The tree above the nodes, as the search under way sees it. */
#ifndef MATCH_NEST_TREE_H
#define MATCH_NEST_TREE_H

#include "match/nest/search.h"

/* A parent. In its place, NULL stands for the top level, which matches at any depth. */
struct nest_vertex {
    struct site_spot *spot; /* NULL for the root */
    uint32_t part;
};

/* The usable nodes that are children of `parent` and meet the demand. */
struct site_walk tree_nodes(const struct nest *nest, const struct nest_vertex *parent,
                            const struct demand *demand);
/* The domains at any depth below `parent` that meet the demand, less some that cannot serve the
 * step. For a step of domains, only those of its type. */
struct site_walk tree_domains(const struct nest *nest, const struct nest_vertex *parent,
                              const struct plan_step *step, const struct demand *demand);
bool tree_is_child(const struct nest *nest, uint32_t position, const struct nest_vertex *parent);

/* A domain, or the root, is held by holding every site at and below it. */
bool tree_may_hold(struct nest *nest, const struct nest_vertex *domain);
void tree_hold(struct nest *nest, const struct nest_vertex *domain, bool grant);

#endif
