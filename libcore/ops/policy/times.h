/* When a request may start, whatever is free: from its `begin`, inside the window that it names,
 * and in time to end before the cluster does. */
#ifndef OPS_POLICY_TIMES_H
#define OPS_POLICY_TIMES_H

#include "ops/policy/attempt.h"

/* Empty if `first` is after `last`, or is TIME_NEVER. */
struct start_range {
    int64_t first;
    int64_t last;
};

struct start_range times_allowed(const struct attempt *attempt);

/* Gates: the window that it names exists; the start that is asked about is allowed; a start that
 * cannot be known will be; and some start still is. */
enum verdict times_gate_window(struct attempt *attempt, enum verdict so_far);
enum verdict times_gate_start(struct attempt *attempt, enum verdict so_far);
enum verdict times_gate_open(struct attempt *attempt, enum verdict so_far);
enum verdict times_gate_ever(struct attempt *attempt, enum verdict so_far);

#endif
