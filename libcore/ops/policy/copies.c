#include "ops/policy/copies.h"

#include "ops/policy/chain.h"
#include "ops/policy/limits.h"
#include "ops/policy/quotas.h"

/* A manager's safety, and the flavor that Kueue gives, depend on the copies before. So those are
 * admitted one by one. */
enum { IN_TURN_MOST = 10000 };

static bool admit_copy(const struct attempt *original, const struct request *request)
{
    struct session *session = original->session;
    struct group group = *original->group;
    struct attempt attempt;
    struct error error;
    group.name = NULL;
    group.request = *request;
    if (!attempt_begin(&attempt, session, &group, &original->scope, &error) ||
        attempt_start(&attempt, NULL) != VERDICT_STARTS)
        return false;
    group.id = 0;
    life_enter(&group, GROUP_ALLOCATED, session->now, attempt.holds);
    life_begin(session, &group, NULL, NULL);
    return true;
}

static int64_t count_in_turn(const struct attempt *attempt, int64_t most)
{
    struct session *session = attempt->session;
    const struct request *least = chain_at_minimum(&attempt->group->request, session->scratch);
    struct whatif whatif = whatif_begin(session);
    int64_t count = 0;
    while (count < most && admit_copy(attempt, least))
        count++;
    whatif_undo(&whatif);
    return count;
}

int64_t copies_count(struct attempt *attempt)
{
    const struct request *request = &attempt->group->request;
    struct window window = attempt_window(attempt);
    int64_t room = number_min(limits_room(attempt->session, request), quotas_room(attempt));
    if (!request->cluster_queue)
        room = number_min(room, matcher_copies(attempt->matcher, &window));
    bool in_turn = request->children || request->cluster_queue;
    return in_turn ? count_in_turn(attempt, number_min(room, IN_TURN_MOST)) : room;
}
