/* The search for a jobspec's shapes: first fit, depth first, with no backtracking. */
#ifndef MATCH_NEST_SEARCH_H
#define MATCH_NEST_SEARCH_H

#include "match/common/common.h"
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

#endif
