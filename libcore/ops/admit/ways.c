#include "ops/admit/ways.h"

/* Lower is better. */
static int64_t rank_of_answer(const struct answer *answer)
{
    if (answer->status == STATUS_FITS)
        return 0;
    if (answer->status == STATUS_BUSY)
        return answer->start != TIME_NONE ? answer->start + 1 : TIME_NEVER - 2;
    return answer->status == STATUS_UNDECIDED ? TIME_NEVER - 1 : TIME_NEVER;
}

static struct request in_way(const struct request *request, const struct request *way)
{
    struct request chosen = *request;
    chosen.queue = way->queue;
    chosen.roles = way->roles;
    chosen.rules = way->rules;
    chosen.duration = way->duration;
    chosen.duration_from = way->duration_from;
    chosen.begin = way->begin;
    chosen.unchecked = way->unchecked;
    chosen.notes.otherwise = NULL;
    return chosen;
}

const struct request *ways_choose(struct session *session, const struct request *request,
                                  struct admit_terms terms)
{
    const struct request *best = request;
    int64_t best_rank = TIME_NEVER;
    if (!request->notes.otherwise)
        return request;
    terms.assumes_all = true;
    for (const struct request *way = request; way && best_rank > 0; way = way->notes.otherwise) {
        struct request tried = in_way(request, way);
        struct answer answer = admit_check(session, &tried, terms, &(struct check_options){0});
        if (rank_of_answer(&answer) < best_rank) {
            best = way;
            best_rank = rank_of_answer(&answer);
        }
    }
    struct request chosen = in_way(request, best);
    return arena_copy(session->scratch, &chosen, sizeof chosen);
}

int64_t ways_estimate(struct attempt *attempt)
{
    struct session *session = attempt->session;
    const struct request *request = &attempt->group->request;
    const struct strings *names = &request->notes.judged_at_once;
    if (names->count == 0 || request->begin == TIME_NEVER)
        return attempt_plan(attempt, session->now, TIME_NEVER);
    struct scope scope = attempt->scope;
    struct window at_once = attempt_window(attempt);
    const struct indexed_window *own =
        request->window ? windows_find(scope.index, request->window) : NULL;
    at_once.start = number_max(number_max(at_once.start, request->begin), own ? own->start : 0);
    uint64_t *closed = filter_no_node(scope.index, scope.arena);
    LIST_EACH(name, names) {
        const struct indexed_window *window = windows_find(scope.index, *name);
        if (window && windows_closes(scope.index, window, &at_once))
            for (uint32_t block = 0; block < index_survey(scope.index)->node_blocks; block++)
                closed[block] |= window->nodes[block];
    }
    scope.avoid = closed;
    struct attempt estimate;
    struct error error;
    int64_t start = TIME_NONE;
    if (attempt_begin(&estimate, session, attempt->group, &scope, &error)) {
        estimate.overlooked = names;
        start = attempt_plan(&estimate, session->now, TIME_NEVER);
    }
    return start != TIME_NONE ? start : attempt_plan(attempt, session->now, TIME_NEVER);
}
