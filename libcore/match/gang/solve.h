/* The ways to meet a board's goal, from the cheapest up. */
#ifndef MATCH_GANG_SOLVE_H
#define MATCH_GANG_SOLVE_H

#include "match/gang/walk.h"

/* fill.c: adds up to `count` members of one role, where the policy puts them. */
void fill_role(struct board *board, struct role_state *role, const uint64_t *zone, int64_t count);
/* The same, but no tie takes the filling over. */
void fill_zone(struct board *board, struct role_state *role, const uint64_t *zone, int64_t count);
/* Gives an `every_node` role its members, on each node that has room. They arrive in no order. */
void fill_every_node(struct board *board, struct role_state *role);

/* greedy.c: these three leave what they placed, enough or not. */
void greedy_place(struct board *board, const uint64_t *zone);
void greedy_place_role(struct board *board, const struct role_state *role, const uint64_t *zone);
/* Goes on past each role's `least`, until the board has `total` members or nothing fits. */
void greedy_grow(struct board *board, const uint64_t *zone, int64_t total);
/* Places, grows, and tells whether that met the goal. The first `forced` moves had no order. */
bool greedy_meets(struct board *board, const uint64_t *zone, uint32_t forced, int64_t *steps);
/* reorder.c: adds to what is on the board, and only if that meets the goal. */
bool greedy_reorder(struct board *board, const uint64_t *zone);

/* One run of the search. */
struct search_run {
    const uint64_t *zone;
    uint32_t shuffle; /* seeds the order of the nodes; 0 for the policy's */
    int64_t ration;   /* the most steps to spend */
    int64_t *steps;   /* set to the board's account that paid; NULL if too large to search */
};

/* search.c and retry.c: both add to what is on the board, and only on FIT_YES. */
enum fit search_once(struct board *board, struct search_run *attempt);
enum fit search_place(struct board *board, const uint64_t *zone);
/* sequence.c: can the members on the board arrive one by one, each passing every tie? */
enum fit sequence_find(struct board *board, int64_t *steps);

/* solve.c: each clears the board first, and leaves the placement there on FIT_YES. */
enum fit solve_goal(struct board *board, const uint64_t *zone);
enum fit solve_gang(struct board *board, bool least);
/* The tie that keeps the whole gang in one domain, or NULL. */
struct tie *solve_outer_tie(const struct board *board);

/* units.c: fills `taken` and `granted` of holds on Flux nodes. The holds on one node are covered
 * together, so this cannot fail where their amounts, with cpu in whole cores, are free in the view.
 * An exclusive node is taken and granted whole. */
void units_assign(const struct scope *scope, struct view *view, struct holds *holds);

#endif
