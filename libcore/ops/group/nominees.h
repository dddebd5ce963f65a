/* Nominees: unbound pods for which their scheduler keeps room on a node.
 *
 * As in kube-scheduler, a nominee counts as on its node for every other pod of its priority or a
 * lower one. So it is no part of the index, and is counted only while such a request is placed:
 *
 *     struct whatif whatif = nominees_begin(session, request);
 *     ... ask the engine ...
 *     nominees_end(&whatif);
 *
 * These nest: only the outermost pair counts anything.
 */
#ifndef OPS_GROUP_NOMINEES_H
#define OPS_GROUP_NOMINEES_H

#include "ops/group/whatif.h"

/* Stores the nominations of these pods, and forgets those that they no longer have. */
void nominees_learn(struct session *session, const struct seen_pods *pods);

struct whatif nominees_begin(struct session *session, const struct request *request);
void nominees_end(struct whatif *whatif);

/* Counts them all until the what-if is undone, for a caller that places many requests. Each pair
 * above then corrects only what differs for its own. */
void nominees_stand(struct whatif *whatif);
/* Adds to the set the nodes of those that stand. */
void nominees_mark_nodes(struct session *session, uint64_t *nodes);

#endif
