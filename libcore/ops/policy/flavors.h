/* Kueue's admission: a flavor for each role, within what the ClusterQueue has or can borrow.
 *
 * Kueue takes the first flavor that has quota, whether or not its nodes have room. The pods then
 * get that flavor's labels as a node selector, and its tolerations.
 */
#ifndef OPS_POLICY_FLAVORS_H
#define OPS_POLICY_FLAVORS_H

#include "ops/policy/accounts.h"
#include "ops/policy/attempt.h"

/* The request's ClusterQueue within its cohort, and what is in use. */
struct flavor_choice;

/* NULL if the request has no ClusterQueue, or that has gone. With `idle`, nothing is in use. */
struct flavor_choice *flavors_begin(const struct accounts *accounts, const struct attempt *attempt,
                                    bool idle);
const struct quota *flavors_queue(const struct flavor_choice *choice);
/* Chooses for that many members of each role. If it cannot, the excess has a quota. */
struct excess flavors_choose(struct flavor_choice *choice, const int64_t *counts);
/* Gives a copy of the request's roles the flavors that were last chosen, as their only ones. */
void flavors_apply(const struct flavor_choice *choice, struct roles *roles);

/* Before any choice: by role, the members that run already. What is reserved goes to them first. */
void flavors_set_fixed(struct flavor_choice *choice, const int64_t *counts);

/* Whether a snapshot has listed Workloads that have quota. */
bool flavors_know_workloads(struct ledger *ledger, struct arena *arena);
/* All that Kueue has reserved for the request's workloads, or is presumed to have. */
struct debits flavors_reserved(struct ledger *ledger, const struct request *request,
                               struct arena *arena);

/* Whether the listed Workloads of the group's workloads are not for these members: they are another
 * copy's, or have too little. The counts are by role, with the members that run already. */
bool flavors_outgrow_workloads(struct ledger *ledger, const struct group *group,
                               const struct request *allowed, const int64_t *counts,
                               struct arena *arena);

/* Keeps a role to the flavors by which it came to be on a node with those labels. */
void flavors_keep(struct role *role, const struct labels *node, struct arena *arena);

/* What a placement of such a request takes of its ClusterQueue. */
struct debit *flavors_debit(const struct request *request, const int64_t *counts,
                            struct arena *arena);
/* The request with the tolerations of all its flavors. What has no room for that has none in any.
 */
const struct request *flavors_any(const struct request *request, struct arena *arena);

#endif
