/* A class that binds at once makes a volume in a zone of its own choice, before any node is chosen
 * for the pod. No snapshot tells which, so a yes holds only if every zone would do. */
#ifndef OPS_ADMIT_ZONES_H
#define OPS_ADMIT_ZONES_H

#include "ops/policy/policy.h"

/* Adds to the attempt's `unchecked` each claim whose volume may be made where its pod cannot run.
 */
void zones_doubt(struct attempt *attempt);

#endif
