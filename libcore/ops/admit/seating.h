/* Seating: from a placement of roles to a node for each pod, and volumes for its open claims.
 *
 * The engine knows nothing of kept room, nor of how many spare volumes a node has left. So a
 * placement that takes kept room is made again off those nodes. And where some pods find no volume,
 * the others stay as if bound, and those are placed again on the nodes that have volumes left.
 */
#ifndef OPS_ADMIT_SEATING_H
#define OPS_ADMIT_SEATING_H

#include "ops/admit/binder.h"

struct seating {
    const struct hold **seats; /* for each member, the hold that it has a place in; or NULL */
    struct volume_stock volumes;
    bool lacks_volumes; /* it failed because there are too few, which no room would cure */
};

struct admission;

/* The attempt has started. This may change its holds, or else put a refusal in the answer. */
enum verdict seating_settle(struct admission *admission);
/* After a refusal for want of room: keeps room for the gang. */
void seating_keep_room(struct admission *admission);

/* Whether the holds, less `absent` members of each role, are the request's minimum. */
bool seating_has_minimum(const struct request *request, const struct holds *holds,
                         const uint32_t *absent);

#endif
