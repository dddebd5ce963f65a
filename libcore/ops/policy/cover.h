/* Whether one request fits wherever another does: a real child, and the one that was declared.
 *
 * A manager is admitted on the promise that its declared child has some placement, and nothing is
 * known of where. So each member of a real child must have a seat in a declared member, whichever
 * nodes that one gets: seats.h says which seats will do, and cover.c deals out the amounts.
 */
#ifndef OPS_POLICY_COVER_H
#define OPS_POLICY_COVER_H

#include "ops/policy/attempt.h"

/* By counts, amounts and exclusive nodes alone, for two requests of any kind. */
bool cover_by_size(const struct request *larger, const struct request *request,
                   struct arena *arena);

/* What the child has beyond its parent's declaration, at any level; or NULL. */
const char *cover_excess(struct session *session, const struct group *parent,
                         const struct group *child);

#endif
