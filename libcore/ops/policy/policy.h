/* What may start: one group against the cluster's room and the admission gates.
 *
 *     attempt_begin(&attempt, session, group, NULL, error)
 *     attempt_start(&attempt, NULL)       now: a verdict, and the holds or the refusal
 *     attempt_when_idle(&attempt)         ever
 *     attempt_plan(&attempt, ...)         when
 *
 * Nothing here leaves a change in the ledger.
 */
#ifndef OPS_POLICY_POLICY_H
#define OPS_POLICY_POLICY_H

#include "ops/policy/chain.h"
#include "ops/policy/copies.h"
#include "ops/policy/cover.h"
#include "ops/policy/deadlocks.h"
#include "ops/policy/flavors.h"
#include "ops/policy/gates.h"
#include "ops/policy/limits.h"
#include "ops/policy/quotas.h"
#include "ops/policy/recount.h"

#endif
