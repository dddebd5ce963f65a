/* The search for a jobspec's shapes: first fit, depth first, with no backtracking. */
#ifndef MATCH_NEST_SEARCH_H
#define MATCH_NEST_SEARCH_H

#include "match/nest/plan.h"
#include "match/nest/trail.h"

struct nest {
    const struct scope *scope;
    struct plan plan;
    struct eligibility eligibility;
    struct trail trail;

    /* Of the search under way. */
    const uint64_t *nodes; /* those that it may use */
    bool least;            /* every range stays at its minimum */
    int64_t effort;        /* what it may still spend; below zero, it has given up */
    struct slot_mark slot; /* the one being filled */
    uint32_t slots;        /* how many were begun */
};

void search_begin(struct nest *nest, struct view *view, bool least);
/* Takes the whole request onto the trail. Gives the top-level step that failed, or NULL. */
struct plan_step *search_request(struct nest *nest);
/* Whether one match of a node, or of what lies in one, is possible there. It takes nothing. */
bool search_node(struct nest *nest, struct plan_step *step, uint32_t position);

/* tree.c: the tree above the nodes, as the search under way sees it. */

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
