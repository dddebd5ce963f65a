/* Limits on the size of one job. As in Flux they go by what it asks for, and not by what it gets: a
 * request that names no nodes has none, and a whole node counts only the cores asked for. */
#ifndef OPS_POLICY_SIZES_H
#define OPS_POLICY_SIZES_H

#include "ops/policy/attempt.h"

enum verdict sizes_gate(struct attempt *attempt, enum verdict so_far);

#endif
