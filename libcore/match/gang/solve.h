/* The ways to meet a board's goal, from the cheapest up. */
#ifndef MATCH_GANG_SOLVE_H
#define MATCH_GANG_SOLVE_H

#include "match/gang/ties/ties.h"

/* walk.c: the nodes and the domains that have room for a role. The results are in the board's
 * scratch arena, which the caller rewinds. */

/* The nodes that could take a member if the board were empty, in a policy's order. */
struct site_walk walk_start(struct board *board, const struct role_state *role,
                            const uint64_t *zone, enum match_policy policy);
/* How many members of the role the zone has room for, up to `most`, were it the only role. */
int64_t walk_room(struct board *board, const struct role_state *role, const uint64_t *zone,
                  int64_t most);

/* One domain of a tie, as a home for some roles. */
struct prospect {
    uint32_t domain;
    uint32_t first; /* its place in the policy's order */
    int64_t reach;  /* no more of the members still wanted can go there */
    int64_t ease;   /* its room over what is lacking, for the role that it suits worst */
    bool adequate;  /* it has room for what each role lacks, taken one at a time */
};

struct prospects {
    LIST_OF(struct prospect);
};

/* The domains with any room for a set of roles: the tightest first, unless the tie is implied. */
struct prospects prospects_find(struct board *board, const struct tie *tie, const uint64_t *roles,
                                const uint64_t *zone);
void prospects_put_roomiest_first(struct prospects *prospects);
/* The part of the zone that lies in a domain. */
const uint64_t *prospect_zone(struct board *board, const struct tie *tie, uint32_t domain,
                              const uint64_t *zone);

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
enum fit search_once(struct board *board, struct search_run *run);
enum fit search_place(struct board *board, const uint64_t *zone);
/* sequence.c: can the members on the board arrive one by one, each passing every tie? */
enum fit sequence_find(struct board *board, int64_t *steps);

/* solve.c: each clears the board first, and leaves the placement there on FIT_YES. */
enum fit solve_goal(struct board *board, const uint64_t *zone);
enum fit solve_gang(struct board *board, bool least);
/* The tie that keeps the whole gang in one domain, or NULL. */
struct tie *solve_outer_tie(const struct board *board);

/* plain.c: for an empty board that plain_applies() to, in place of solve_gang(). The board stays
 * empty. plain_place() needs a policy that goes by position. */
enum { PLAIN_MEMBERS_LEAST = 16 }; /* fewer are placed before the nodes are counted */
bool plain_applies(const struct board *board);
enum fit plain_fits(struct board *board);
enum fit plain_place(struct board *board, struct holds *holds);

/* units.c: fills `taken` and `granted` of holds on Flux nodes. The holds on one node are covered
 * together, so this cannot fail where their amounts, with cpu in whole cores, are free in the view.
 * An exclusive node is taken and granted whole. */
void units_assign(const struct scope *scope, struct view *view, struct holds *holds);

#endif
