/* What a queue's policy owes to those that wait, as a new request meets it. */
#ifndef OPS_QUEUE_QUEUE_H
#define OPS_QUEUE_QUEUE_H

#include "ledger/lines.h"
#include "ops/group/group.h"

enum queue_policy queue_policy_of(const struct config *config, uint64_t line);
uint32_t queue_depth(const struct config *config);

/* The line that a group would wait in if it were queued, and its place at the back. */
uint64_t queue_line(const struct config *config, const struct group *group);
struct rank queue_last_rank(const struct group *group);

/* Under fcfs: whether a request that waits only for room is ahead of this one. */
bool queue_holds_back(struct session *session, const struct group *group, struct refusal *refusal);
/* Tells that the last change added a pending group that can head no line for now. */
void queue_joined_harmlessly(struct session *session);
/* Under backfill: whether it would stand too far back for a dispatch to look at it. */
bool queue_too_deep(struct session *session, const struct group *group, struct refusal *refusal);
/* Whether the policy gives the next request of this line that cannot start a reservation. */
bool queue_owes_reservation(struct session *session, uint64_t line);

#endif
