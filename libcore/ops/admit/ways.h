/* Requests that may be met in several ways, such as in either of two queues; and their starts. */
#ifndef OPS_ADMIT_WAYS_H
#define OPS_ADMIT_WAYS_H

#include "ops/admit/admit.h"
#include "ops/policy/policy.h"

/* The request in the first way that starts now, or else in the one that starts first. */
const struct request *ways_choose(struct session *session, const struct request *request,
                                  struct admit_terms terms);

/* The start that the request's own scheduler would name, which judges some windows only for a start
 * at once: their nodes are out for good if they are in the way then, and otherwise free for good.
 * Where that finds no start, or there are no such windows, it is the plan's. */
int64_t ways_estimate(struct attempt *attempt);

#endif
