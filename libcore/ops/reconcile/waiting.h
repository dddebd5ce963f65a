/* How many of a service's pods wait for a node. The state stores bound pods alone, so this count
 * is a fact, which completes its live replicas where no object gives them. */
#ifndef OPS_RECONCILE_WAITING_H
#define OPS_RECONCILE_WAITING_H

#include "ops/reconcile/coverage.h"

/* Replaces the counts of the namespaces whose pods the snapshot replaces. */
void waiting_apply(struct ledger *ledger, const struct coverage *coverage, struct arena *arena);
int64_t waiting_pods(struct ledger *ledger, const struct workload_ref *workload,
                     struct arena *arena);

#endif
