#include "ops/policy/times.h"

static const struct indexed_window *named_window(const struct attempt *attempt)
{
    const char *name = attempt->group->request.window;
    return name ? windows_find(ledger_index(attempt->session->ledger), name) : NULL;
}

/* A request with no limit takes whatever time is left. */
static int64_t last_start_before(const struct attempt *attempt, int64_t end)
{
    return end == TIME_NEVER ? TIME_NEVER : end - number_max(group_span(attempt->group), 1);
}

static int64_t expiration_of(const struct attempt *attempt)
{
    return windows_expiration(ledger_index(attempt->session->ledger));
}

struct start_range times_allowed(const struct attempt *attempt)
{
    const struct indexed_window *named = named_window(attempt);
    int64_t end = named ? named->end : TIME_NEVER;
    if (attempt->group->request.outlasts_window)
        end = number_add(end, number_max(group_span(attempt->group) - 1, 0));
    end = number_min(expiration_of(attempt), end);
    return (struct start_range){
        number_max(attempt->group->request.begin, named ? named->start : 0),
        last_start_before(attempt, end),
    };
}

static enum verdict refuse(struct attempt *attempt, enum verdict verdict, struct reason reason,
                           const char *words, int64_t time)
{
    struct arena *arena = attempt->session->scratch;
    struct buffer message = {0};
    buffer_string(&message, words);
    if (time != TIME_NONE)
        time_format(&message, time);
    attempt->refusal = refusal_of(arena, reason, arena_string(arena, buffer_text(&message)));
    buffer_free(&message);
    return verdict;
}

static enum verdict refuse_as_early(struct attempt *attempt, int64_t first)
{
    const struct request *request = &attempt->group->request;
    if (first == TIME_NEVER)
        return refuse(attempt, VERDICT_EARLY, (struct reason){.code = REASON_HELD}, "it is held",
                      TIME_NONE);
    if (first == request->begin)
        return refuse(attempt, VERDICT_EARLY, (struct reason){.code = REASON_BEGIN},
                      "it may not begin before ", first);
    return refuse(attempt, VERDICT_EARLY,
                  (struct reason){.code = REASON_BEGIN, .key = request->window},
                  "its window opens at ", first);
}

static enum verdict refuse_as_late(struct attempt *attempt)
{
    const struct indexed_window *named = named_window(attempt);
    if (named && named->end < expiration_of(attempt))
        return refuse(
            attempt, VERDICT_NEVER,
            (struct reason){.code = REASON_OUTSIDE_WINDOW, .key = attempt->group->request.window},
            "it would not end before its window does, at ", named->end);
    return refuse(attempt, VERDICT_NEVER, (struct reason){.code = REASON_EXPIRATION},
                  "it would not end before the instance expires, at ", expiration_of(attempt));
}

enum verdict times_gate_window(struct attempt *attempt, enum verdict so_far)
{
    const char *name = attempt->group->request.window;
    const struct indexed_window *named = named_window(attempt);
    if (!name || (named && named->end > attempt->session->now))
        return so_far;
    return refuse(
        attempt, VERDICT_DENIED, (struct reason){.code = REASON_UNKNOWN_WINDOW, .key = name},
        arena_format(attempt->session->scratch, "the cluster has no window %s", name), TIME_NONE);
}

enum verdict times_gate_start(struct attempt *attempt, enum verdict so_far)
{
    struct start_range range = times_allowed(attempt);
    int64_t start = attempt->window.start;
    if (start >= range.first && start <= range.last)
        return so_far;
    attempt->later = start < range.first ? range.first : TIME_NEVER;
    return start < range.first ? refuse_as_early(attempt, range.first) : refuse_as_late(attempt);
}

enum verdict times_gate_open(struct attempt *attempt, enum verdict so_far)
{
    struct start_range range = times_allowed(attempt);
    if (range.first > attempt->session->now)
        return refuse_as_early(attempt, range.first);
    return range.last == TIME_NEVER ? so_far : refuse_as_late(attempt);
}

enum verdict times_gate_ever(struct attempt *attempt, enum verdict so_far)
{
    struct start_range range = times_allowed(attempt);
    int64_t first = range.first == TIME_NEVER ? 0 : range.first;
    return number_max(first, attempt->session->now) <= range.last ? so_far
                                                                  : refuse_as_late(attempt);
}
