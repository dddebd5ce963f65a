/* The configuration's limits: its queues, durations, and what one user has running. */
#ifndef OPS_POLICY_LIMITS_H
#define OPS_POLICY_LIMITS_H

#include "ops/policy/attempt.h"

/* Three gates: the queue exists, the duration is allowed, and the user may start one more. */
enum verdict limits_gate_queue(struct attempt *attempt, enum verdict so_far);
enum verdict limits_gate_duration(struct attempt *attempt, enum verdict so_far);
enum verdict limits_gate_user(struct attempt *attempt, enum verdict so_far);

/* How many groups like it the request's user may start; INT64_MAX under no limit. */
int64_t limits_room(struct session *session, const struct request *request);

/* What a user is taken to have running: in one queue, or in all if that is NULL. */
struct totals_source {
    struct user_totals (*find)(void *context, const char *user, const struct queue *queue);
    void *context;
};

/* Whether the user has room for `first`, its child, that one's child and so on, all at once; for
 * `first` alone without `descend`. If not, `reason` names the limit. */
bool limits_have_room(const struct config *config, const struct totals_source *source,
                      const char *user, const struct request *first, bool descend,
                      struct reason *reason);

/* "user ana has 10 of 10 under the limit user_running" */
struct refusal limits_refusal(const struct reason *reason, const char *user, struct arena *arena);

#endif
