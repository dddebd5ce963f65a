/* A child chain: a request, its largest child, that one's and so on, all running at once. */
#ifndef OPS_POLICY_CHAIN_H
#define OPS_POLICY_CHAIN_H

#include "match/match.h"
#include "ops/group/group.h"

/* Whether the child chain from `first` has room in a plane other than PLANE_NOW. `scope` gives all
 * but the queues. `placed`, unless NULL, gets the holds of `first`. A declared child counts at its
 * full size, since a real one may be that large; so does `first` if it is `declared`. */
enum fit chain_fits(struct session *session, const struct scope *scope, const struct request *first,
                    bool declared, enum plane plane, struct holds *placed, struct refusal *refusal);

/* The request with each role and each count range at its least. */
const struct request *chain_at_minimum(const struct request *request, struct arena *arena);

#endif
