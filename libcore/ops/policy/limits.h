/* Limits on what one user has running, in the cluster and in a queue. */
#ifndef OPS_POLICY_LIMITS_H
#define OPS_POLICY_LIMITS_H

#include "ledger/lines.h"
#include "ops/group/group.h"

/* Whether the request's user may start it beside what they run now. */
bool limits_allow(struct session *session, const struct request *request, struct refusal *refusal);

/* How many groups like it they may start; INT64_MAX under no limit. */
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

/* "user ana runs 10 of 10 (user_running)" */
const char *limits_sentence(const struct reason *reason, const char *user, struct arena *arena);

#endif
