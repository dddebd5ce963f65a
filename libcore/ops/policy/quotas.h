/* The quotas that a group must keep within: its namespace's, and its Kueue or Volcano queue's.
 *
 * They do more than say yes or no. An elastic request is cut to the members that they have room
 * for, and Kueue gives each role a flavor. The attempt then places that `allowed` request.
 */
#ifndef OPS_POLICY_QUOTAS_H
#define OPS_POLICY_QUOTAS_H

#include "ops/policy/attempt.h"

/* Makes a new attempt's matcher that of the allowed request, for those who ask it directly. */
void quotas_prepare(struct attempt *attempt);

/* Three gates: the request is admitted, and its minimum is within the quotas; the holds are within
 * what that has allowed; and both, for a plan. */
enum verdict quotas_gate(struct attempt *attempt, enum verdict so_far);
enum verdict quotas_gate_holds(struct attempt *attempt, enum verdict so_far);
enum verdict quotas_gate_plan(struct attempt *attempt, enum verdict so_far);

/* What would be allowed with nothing else in use. NULL, with the attempt's `refusal`, if nothing.
 */
const struct request *quotas_when_idle(struct attempt *attempt);
/* How many copies of its minimum they have room for, Kueue's aside; INT64_MAX under none. */
int64_t quotas_room(struct attempt *attempt);

#endif
