/* Safe admission of managers, in the manner of the banker's algorithm.
 *
 * Ordinary jobs are assumed to end, which leaves PLANE_MANAGED and the slots
 * that managers hold. A manager can finish there if its running sub-managers
 * can, and its largest child has room, with that child's own child chain. Finishing
 * only frees, so any order of those that can finish is as good as another. And
 * once the newcomer has finished, the rest are no worse off than without it: so
 * it is safe as soon as it can finish itself, which usually takes one placement.
 */
#ifndef OPS_POLICY_FAMILY_H
#define OPS_POLICY_FAMILY_H

#include "ops/policy/attempt.h"

/* Whether the attempt's `holds` are safe. If they are not and it `may_move`, other placements in
 * the window are tried, and a safe one replaces them. If false, `refusal` says why. */
bool family_place_safely(struct attempt *attempt, const struct window *window, bool may_move);

/* Whether its child could run beside it on the idle cluster; if not, `refusal` says why. */
enum fit family_possible(struct attempt *attempt);

#endif
