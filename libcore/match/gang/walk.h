/* Going through the nodes and the domains that have room for a role.
 *
 * Both take memory from the board's scratch arena, which the caller rewinds.
 */
#ifndef MATCH_GANG_WALK_H
#define MATCH_GANG_WALK_H

#include "match/gang/ties/ties.h"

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

#endif
