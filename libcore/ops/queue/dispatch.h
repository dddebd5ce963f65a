/* One pass over the reserved and the pending groups. */
#ifndef OPS_QUEUE_DISPATCH_H
#define OPS_QUEUE_DISPATCH_H

#include "ops/group/group.h"

/* Reports an answer for each group that changed. */
void dispatch(struct session *session);

/* Makes the reservations that the queue policies owe, starting and reporting nothing. */
void dispatch_make_reservations(struct session *session);
/* Starts one reserved group if its resources are free now, reporting nothing. */
void dispatch_retry(struct session *session, uint64_t id);

bool ops_dispatch(const struct command *command, struct error *error);

#endif
