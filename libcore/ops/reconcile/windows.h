/* Where windows come from: an operator's rm-drain, and snapshots. Neither ends the other's.
 *
 * These change the records alone, so the caller sees to the index. A window that is over is no
 * longer in anyone's way, and is dropped at the next change.
 */
#ifndef OPS_RECONCILE_WINDOWS_H
#define OPS_RECONCILE_WINDOWS_H

#include "ops/reconcile/coverage.h"
#include "ops/reconcile/reconcile.h"

/* Adds the nodes to the window of the options, or under --undo calls windows_undo(). */
bool windows_drain(struct session *session, const struct drain_options *options,
                   const struct strings *nodes, struct error *error);
/* Takes the nodes, or all if there are none, out of the operator's windows that have the name and
 * the times of the options, as far as those are given. Gives whether there was such a window. */
bool windows_undo(struct session *session, const struct drain_options *options,
                  const struct strings *nodes);
/* The names of the nodes in the operator's windows. */
struct map windows_nodes(struct session *session);

void windows_apply(struct session *session, const struct coverage *coverage);

#endif
