/* Safe admission of managers, in the manner of the banker's algorithm.
 *
 * Ordinary jobs are assumed to end and services to stay, which leaves PLANE_LASTING and the
 * slots that managers hold. A manager can finish there if its running sub-managers
 * can, and its largest child has room, with that child's own child chain. Finishing
 * only frees, so any order of those that can finish is as good as another. And
 * once the newcomer has finished, the rest are no worse off than without it: so
 * it is safe as soon as it can finish itself, which usually takes one placement.
 */
#ifndef OPS_POLICY_FAMILY_H
#define OPS_POLICY_FAMILY_H

#include "ops/policy/attempt.h"

/* Three gates. A manager starts, or is planned, only on holds that are safe and that leave each
 * reserved manager safe at its start; it may be moved to such holds. And it can never start if its
 * child has no room beside it on the idle cluster. */
enum verdict family_gate_safety(struct attempt *attempt, enum verdict so_far);
enum verdict family_gate_plan(struct attempt *attempt, enum verdict so_far);
enum verdict family_gate_child(struct attempt *attempt, enum verdict so_far);

#endif
