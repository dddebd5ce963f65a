/* A user's slots under the limits, over time.
 *
 * A running group has its slot until its end, and a reserved one from its start. A reservation
 * with no start may need its slot at any moment.
 */
#ifndef OPS_POLICY_SLOTS_H
#define OPS_POLICY_SLOTS_H

#include "ops/policy/attempt.h"

/* Two gates: each limit has a slot for the whole window, or for a start that is not known. */
enum verdict slots_gate(struct attempt *attempt, enum verdict so_far);
enum verdict slots_gate_open(struct attempt *attempt, enum verdict so_far);

#endif
