/* What the kinds of tie are built from. */
#ifndef MATCH_GANG_TIES_KIND_H
#define MATCH_GANG_TIES_KIND_H

#include "match/gang/pool.h"

struct tie_setup {
    struct board *board;
    struct census_query query;
    bool permanent_only;   /* the plane has no other jobs, so only permanent pods are in the way */
    struct map selections; /* struct breeds, by the hash of a term */
    struct map ties;       /* those that roles share, by a hash of what makes two the same */
};

/* ties.c: a new tie has no subjects and no peers. */
struct tie *tie_new(struct board *board, const struct tie_ops *ops, const struct topology *topology,
                    enum reason_code code, const char *key);
/* Makes the role a subject and a peer of the tie, and counts the role's fixed members. */
void tie_confine(struct board *board, struct tie *tie, struct role_state *role);
void role_bar(struct board *board, struct role_state *role, enum reason_code code, const char *key,
              const uint64_t *nodes);
/* The role's one bar for a reason, to add nodes to. */
uint64_t *role_barred(struct board *board, struct role_state *role, enum reason_code code,
                      const char *key);

/* together.c: a tie that keeps the roles that are confined by it in one domain. */
struct tie *together_new(struct board *board, const struct topology *topology,
                         enum reason_code code, const char *key);
/* One that keeps the subjects and the peers of `cause` in one of its domains. */
struct tie *together_imply(struct board *board, const struct tie *cause);

/* peers.c: the pods and the roles that a term selects. The hash leaves out the term's topology. */
uint64_t peers_hash(const struct peer_term *term, uint64_t hash);
const struct breeds *peers_select(struct tie_setup *setup, const struct peer_term *term);
/* A new set of the roles that match all of `count` terms. */
uint64_t *peers_matching(struct tie_setup *setup, const struct peer_term *terms, uint32_t count);
/* Where a breed's pods are in the board's window, on the nodes that are in the cluster. */
struct headcounts peers_nodes(struct tie_setup *setup, uint64_t breed);

/* bounds.c: the nodes that remain to the search, with their rooms as the ties now stand. What
 * these functions return is in the board's scratch arena. */
struct outlook {
    const struct pool *pool;
    struct board *board;
    const struct pool_node *nodes;
    uint32_t count;
    int64_t *rooms; /* by node, then by role */
};

static inline int64_t *outlook_room(const struct outlook *outlook, uint32_t node, uint32_t role)
{
    return &outlook->rooms[(size_t)node * outlook->board->roles.count + role];
}

/* The roles of a set that are in `others` too, or with `inside` false, those that are not. */
const uint64_t *outlook_roles(const struct outlook *outlook, const uint64_t *roles,
                              const uint64_t *others, bool inside);
/* Adds up pool_lacks() or pool_allows() over a set of roles. */
int64_t outlook_sum(const struct outlook *outlook, const uint64_t *roles,
                    int64_t (*number)(const struct pool *, uint32_t));
/* By domain, the most members of these roles together that could still go there. One more number,
 * at the end, is for the nodes in no domain. */
int64_t *outlook_domain_rooms(const struct outlook *outlook, const struct tie *tie,
                              const uint64_t *roles);

#endif
