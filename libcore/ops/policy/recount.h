/* The part of a quota's use that the state has no charge for: a ceiling's `unseen`.
 *
 * A quota's status says that 5 cores are in use, and the snapshot has pods for 3. The other 2 are
 * unseen. From then on the use is 2 and whatever is charged, as pods and holds come and go.
 */
#ifndef OPS_POLICY_RECOUNT_H
#define OPS_POLICY_RECOUNT_H

#include "ops/group/group.h"

/* After a snapshot. `unseen` only falls until the quota is listed again, since its status ages. */
void recount_stored(struct ledger *ledger, struct arena *arena);
/* For the quotas of a chart, which have no status, but may be like some that do. */
void recount_input(struct ledger *ledger, const struct quotas *quotas, struct arena *arena);

#endif
