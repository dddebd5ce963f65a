/* The operations: all that a command can ask of a state.
 *
 * Fill a struct command with a store, a clock and a report, and call one ops_*() function. It reads
 * its input, runs one transaction, and tells the report. It prints nothing.
 *
 *     group < policy < queue < admit | reconcile | inspect;  admit < plan
 */
#ifndef OPS_OPS_H
#define OPS_OPS_H

#include "ops/admit/admit.h"
#include "ops/inspect/inspect.h"
#include "ops/plan/plan.h"
#include "ops/queue/queue.h"
#include "ops/reconcile/reconcile.h"

#endif
