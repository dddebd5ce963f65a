/* The affinity and the spread of reserved groups, against those that start before them.
 *
 * A pod is judged by these rules only as it arrives, so nothing in a newcomer's own placement
 * keeps it from upsetting the counts on which a reservation rests. This gate tries it out.
 */
#ifndef OPS_POLICY_PEERS_H
#define OPS_POLICY_PEERS_H

#include "ops/policy/attempt.h"

/* Each reserved group that could start as planned still can. The holds may be moved for that. */
enum verdict peers_gate(struct attempt *attempt, enum verdict so_far);

#endif
