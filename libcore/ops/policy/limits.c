#include "ops/policy/limits.h"

#include <inttypes.h>

struct limit_question {
    const struct config *config;
    const struct totals_source *source;
    const char *user;
    const struct request *first;
    bool descend;
};

static bool within(const char *key, int64_t limit, int64_t used, int64_t more,
                   struct reason *reason)
{
    if (limit == 0 || more == 0 || used + more <= limit)
        return true;
    *reason = (struct reason){.code = REASON_LIMIT, .key = key, .limit = limit, .count = used};
    return false;
}

static bool room_in(const struct limit_question *question, const struct queue *queue,
                    struct reason *reason)
{
    const struct limits *limits = queue ? &queue->limits : &question->config->limits;
    if (!limits->user_running && !limits->user_managers)
        return true;
    struct user_totals more = {0};
    for (const struct request *level = question->first; level;
         level = question->descend ? level->children : NULL) {
        if (queue && !text_equal(level->queue, queue->name))
            continue;
        more.running++;
        more.managers += level->children != NULL;
    }
    struct user_totals used =
        question->source->find(question->source->context, question->user, queue);
    if (within("user_running", limits->user_running, used.running, more.running, reason) &&
        within("user_managers", limits->user_managers, used.managers, more.managers, reason))
        return true;
    reason->queue = queue ? queue->name : NULL;
    return false;
}

bool limits_have_room(const struct config *config, const struct totals_source *source,
                      const char *user, const struct request *first, bool descend,
                      struct reason *reason)
{
    struct limit_question question = {config, source, user, first, descend};
    for (const struct request *level = first; level; level = descend ? level->children : NULL) {
        const struct queue *queue = config_queue(config, level->queue);
        if (queue && !room_in(&question, queue, reason))
            return false;
    }
    return room_in(&question, NULL, reason);
}

struct refusal limits_refusal(const struct reason *reason, const char *user, struct arena *arena)
{
    return refusal_of(arena, *reason,
                      arena_format(arena,
                                   "%s%s has %" PRId64 " of %" PRId64 " under the limit %s%s%s",
                                   user ? "user " : "the unnamed user", text_or(user, ""),
                                   reason->count, reason->limit, reason->key,
                                   reason->queue ? " of queue " : "", text_or(reason->queue, "")));
}

static struct user_totals stored_totals(void *context, const char *user, const struct queue *queue)
{
    return ledger_user_totals(context, user, queue);
}

enum verdict limits_gate_user(struct attempt *attempt, enum verdict so_far)
{
    struct session *session = attempt->session;
    const struct request *request = &attempt->group->request;
    struct totals_source stored = {stored_totals, session->ledger};
    struct reason reason;
    if (limits_have_room(ledger_config(session->ledger), &stored, request->user, request, false,
                         &reason))
        return so_far;
    attempt->refusal = limits_refusal(&reason, request->user, session->scratch);
    return VERDICT_OVER_LIMIT;
}

enum verdict limits_gate_queue(struct attempt *attempt, enum verdict so_far)
{
    const struct config *config = ledger_config(attempt->session->ledger);
    struct arena *arena = attempt->session->scratch;
    if (config->only_defaults && config->queues.count > 0 && !attempt->group->request.queue) {
        attempt->refusal = refusal_of(arena, (struct reason){.code = REASON_UNKNOWN_QUEUE},
                                      "it names no queue, and the configuration has no default");
        return VERDICT_DENIED;
    }
    for (const struct request *level = &attempt->group->request; level; level = level->children) {
        if (config->queues.count == 0 || !level->queue || config_queue(config, level->queue))
            continue;
        attempt->refusal =
            refusal_of(arena, (struct reason){.code = REASON_UNKNOWN_QUEUE, .key = level->queue},
                       arena_format(arena, "the configuration has no queue %s", level->queue));
        return VERDICT_DENIED;
    }
    return so_far;
}

enum verdict limits_gate_duration(struct attempt *attempt, enum verdict so_far)
{
    const struct config *config = ledger_config(attempt->session->ledger);
    const struct request *own = &attempt->group->request;
    struct arena *arena = attempt->session->scratch;
    for (const struct request *level = own; level; level = level->children) {
        int64_t limit = config_duration_limit(config, config_queue(config, level->queue));
        if (limit && config->only_defaults && level == own && own->duration == 0) {
            attempt->refusal = refusal_of(
                arena,
                (struct reason){.code = REASON_DURATION, .key = "limits.duration", .limit = limit},
                arena_format(arena, "an unlimited duration is over the limit of %" PRId64 " s",
                             limit));
            return VERDICT_DENIED;
        }
        if (limit == 0 || level->duration <= limit)
            continue;
        attempt->refusal = refusal_of(
            arena,
            (struct reason){.code = REASON_DURATION,
                            .key = "limits.duration",
                            .limit = limit,
                            .count = level->duration},
            arena_format(arena, "%s duration of %" PRId64 " s is over the limit of %" PRId64 " s",
                         level == own ? "a" : "its child's", level->duration, limit));
        return VERDICT_DENIED;
    }
    return so_far;
}

static int64_t left_under(int64_t limit, int64_t used)
{
    return limit ? number_max(limit - used, 0) : INT64_MAX;
}

static int64_t left_in(struct ledger *ledger, const struct request *request,
                       const struct queue *queue)
{
    const struct limits *limits = queue ? &queue->limits : &ledger_config(ledger)->limits;
    struct user_totals used = ledger_user_totals(ledger, request->user, queue);
    return number_min(left_under(limits->user_running, used.running),
                      left_under(request->children ? limits->user_managers : 0, used.managers));
}

int64_t limits_room(struct session *session, const struct request *request)
{
    const struct queue *queue = config_queue(ledger_config(session->ledger), request->queue);
    return number_min(left_in(session->ledger, request, queue),
                      left_in(session->ledger, request, NULL));
}
