#include "ops/queue/queue.h"

enum queue_policy queue_policy_of(const struct config *config, uint64_t line)
{
    return line == LINE_UNQUEUED ? QUEUE_CONSERVATIVE
                                 : config_queue_policy(config, line_queue(config, line));
}

uint32_t queue_depth(const struct config *config)
{
    return config->queue_depth ? config->queue_depth : DEFAULT_QUEUE_DEPTH;
}

uint64_t queue_line(const struct config *config, const struct group *group)
{
    return line_of_queue(config, config_queue(config, group->request.queue));
}

/* The pods of a workload may free other amounts than its holds state. */
bool queue_heeds_room_alone(struct session *session)
{
    const struct config *config = ledger_config(session->ledger);
    struct store *store = ledger_store(session->ledger);
    return !config_limits_users(config) && !config->priority.fair_share &&
           session->nominees == NOMINEES_NONE &&
           !windows_next(ledger_index(session->ledger), NULL) &&
           store_count(store, TABLE_DEPENDENCIES) == 0 && store_count(store, TABLE_CHILDREN) == 0 &&
           store_count(store, TABLE_OWNERS) == 0;
}

/* Its place at the back of its priority. */
static struct rank last_rank(struct session *session, const struct group *group)
{
    struct rank rank = ledger_rank(session->ledger, group);
    rank.id = UINT64_MAX;
    return rank;
}

/* What keeps a waiting group from starting. */
static enum verdict obstacle_of(struct session *session, const struct group *waiting)
{
    struct attempt attempt;
    struct error error;
    return attempt_begin(&attempt, session, waiting, NULL, &error) ? attempt_as_head(&attempt)
                                                                   : VERDICT_NEVER;
}

/* For a child of a running parent only its siblings count: one family must never wait for another,
 * whose room its own end may be what frees. */
static struct rank find_head(struct session *session, uint64_t line, uint64_t parent)
{
    uint32_t depth = queue_depth(ledger_config(session->ledger));
    struct map passed = {0};
    struct line_walk *walk = ledger_walk_lines(session->ledger, line, session->scratch);
    for (const struct waiter *waiter;
         (waiter = line_walk_next(walk)) && !(parent && waiter->rank.ordinary);) {
        bool lane_waits = false;
        if (!map_find(&passed, waiter->shape)) {
            const struct group *ahead =
                ledger_listed_group(session->ledger, waiter->rank.id, session->scratch);
            if (parent && ahead->parent != parent) {
                line_walk_drop_lane(walk);
                continue;
            }
            enum verdict obstacle = obstacle_of(session, ahead);
            if (obstacle == VERDICT_STARTS || waits_for_room(obstacle))
                return waiter->rank;
            lane_waits = obstacle == VERDICT_OVER_LIMIT;
            if (!lane_waits && obstacle != VERDICT_RESERVED_AHEAD)
                *map_slot(&passed, session->scratch, waiter->shape) = walk;
        }
        if (lane_waits || ++*line_walk_lane_counter(walk) >= depth)
            line_walk_drop_lane(walk);
    }
    return (struct rank){0};
}

bool queue_holds_back(struct session *session, const struct group *group, struct refusal *refusal)
{
    const struct config *config = ledger_config(session->ledger);
    struct line_head asked = {queue_line(config, group),
                              ledger_changes(session->ledger),
                              group->goes_first ? group->parent : 0,
                              {0}};
    struct line_head *head = &session->head;
    if (queue_policy_of(config, asked.line) != QUEUE_FCFS || !ledger_has_waiters(session->ledger))
        return false;
    if (head->line != asked.line || head->changes != asked.changes ||
        head->parent != asked.parent) {
        asked.rank = find_head(session, asked.line, asked.parent);
        *head = asked;
    }
    struct rank rank = last_rank(session, group);
    if (head->rank.id == 0 || !rank_precedes(&head->rank, &rank))
        return false;
    const char *name = ledger_listed_group(session->ledger, head->rank.id, session->scratch)->name;
    *refusal = refusal_of(session->scratch, (struct reason){.code = REASON_QUEUED, .key = name},
                          arena_format(session->scratch, "%s is ahead in the queue", name));
    return true;
}

void queue_joined_harmlessly(struct session *session)
{
    if (session->head.changes + 1 == ledger_changes(session->ledger))
        session->head.changes++;
}

bool queue_too_deep(struct session *session, const struct group *group, struct refusal *refusal)
{
    const struct config *config = ledger_config(session->ledger);
    uint64_t line = queue_line(config, group);
    uint32_t depth = queue_depth(config);
    if (group->goes_first || queue_policy_of(config, line) == QUEUE_FCFS ||
        store_count(ledger_store(session->ledger), TABLE_LINES) < depth)
        return false;
    struct rank rank = last_rank(session, group);
    uint32_t ahead = 0;
    struct line_walk *walk = ledger_walk_lines(session->ledger, line, session->scratch);
    for (const struct waiter *waiter;
         ahead < depth && (waiter = line_walk_next(walk)) && rank_precedes(&waiter->rank, &rank);) {
        bool counts = waiter->rank.ordinary;
        bool is_first = counts && ++*line_walk_lane_counter(walk) == 1;
        if (is_first) {
            const struct group *first =
                ledger_listed_group(session->ledger, waiter->rank.id, session->scratch);
            enum verdict obstacle = obstacle_of(session, first);
            counts = obstacle != VERDICT_OVER_LIMIT && obstacle != VERDICT_UNSAFE &&
                     obstacle != VERDICT_RESERVED_AHEAD && obstacle != VERDICT_OVER_QUOTA &&
                     !(obstacle == VERDICT_NEVER && first->request.children);
        }
        if (!counts)
            line_walk_drop_lane(walk);
        else if (is_first && ahead == 0 &&
                 ledger_lane_has_ahead(session->ledger, waiter, &rank, depth))
            ahead = depth;
        else
            ahead++;
    }
    if (ahead < depth)
        return false;
    *refusal = refusal_of(
        session->scratch,
        (struct reason){
            .code = REASON_QUEUED, .key = "queue_depth", .limit = depth, .count = ahead},
        arena_format(session->scratch,
                     "%u requests or more are ahead in the queue, which is its depth", depth));
    return true;
}

bool queue_owes_reservation(struct session *session, uint64_t line)
{
    const struct config *config = ledger_config(session->ledger);
    enum queue_policy policy = queue_policy_of(config, line);
    uint32_t most = policy == QUEUE_EASY ? 1 : queue_depth(config);
    if (line == LINE_UNQUEUED)
        return true;
    if (policy == QUEUE_FCFS ||
        (session->reservations.all_made && session->reservations.full_line == line))
        return false;
    if (store_count(ledger_store(session->ledger), TABLE_RESERVATIONS) < most ||
        ledger_reservations(session->ledger, line, NULL, most, session->scratch).count < most)
        return true;
    session->reservations.full_line = line;
    return false;
}
