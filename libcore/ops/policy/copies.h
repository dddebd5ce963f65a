/* How many of a request could be allocated now, side by side. */
#ifndef OPS_POLICY_COPIES_H
#define OPS_POLICY_COPIES_H

#include "ops/policy/attempt.h"

/* Changes nothing, but leaves views stale. */
int64_t copies_count(struct attempt *attempt);

#endif
