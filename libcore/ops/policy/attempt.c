#include "ops/policy/attempt.h"

#include "format/format.h"

#include "ops/policy/gates.h"
#include "ops/policy/quotas.h"
#include "ops/policy/times.h"

/* Only a snapshot changes the facts, and it builds a new index. */
static const struct storage_stock *find_stock(void *ledger, const char *class)
{
    struct index *index = ledger_index(ledger);
    uint64_t key[] = {hash_string("stock of a class", 0), hash_string(class, 0)};
    struct fact_source facts = ledger_fact_source(ledger);
    void **known = index_memo(index, key, sizeof key);
    if (!*known)
        *known = (void *)kube_stock(&facts, class, index_arena(index));
    return *known;
}

struct scope attempt_scope(struct session *session, const struct request *request,
                           enum match_policy policy)
{
    const struct config *config = ledger_config(session->ledger);
    if (policy == POLICY_UNSAID)
        policy = config->match_policy != POLICY_UNSAID ? config->match_policy : POLICY_LONODE;
    return (struct scope){
        .index = ledger_index(session->ledger),
        .arena = session->scratch,
        .policy = policy,
        .queue = config_queue(config, request->queue),
        .without = session->without,
        .stock = {find_stock, session->ledger},
    };
}

bool attempt_begin(struct attempt *attempt, struct session *session, const struct group *group,
                   const struct scope *scope, struct error *error)
{
    *attempt = (struct attempt){
        .session = session,
        .group = group,
        .scope = scope ? *scope : attempt_scope(session, &group->request, group->policy),
    };
    attempt->matcher =
        matcher_prepare(&attempt->scope, &group->request, &attempt->unchecked, error);
    if (attempt->matcher)
        quotas_prepare(attempt);
    return attempt->matcher != NULL;
}

struct window attempt_window(const struct attempt *attempt)
{
    return (struct window){
        .plane = PLANE_NOW,
        .now = attempt->session->now,
        .start = attempt->session->now,
        .duration = group_span(attempt->group),
        .group = attempt->group->id,
        .ignore_reservations = attempt->group->goes_first,
        .inside = attempt->group->request.window,
        .overlooked = attempt->overlooked,
    };
}

static enum verdict start_in(struct attempt *attempt, struct window window,
                             const struct holds *placement)
{
    attempt->window = window;
    attempt->session->plans_hold &= !window.ignore_reservations;
    enum verdict verdict = gates_ask(GATE_BEFORE_PLACING, attempt, VERDICT_STARTS);
    if (verdict != VERDICT_STARTS)
        return verdict;
    attempt->pinned = placement != NULL;
    if (placement)
        attempt->holds = *placement;
    else if (attempt->lacks_room)
        verdict = VERDICT_NO_ROOM;
    else
        verdict = verdict_of_fit(matcher_place(attempt->matcher, &window, &attempt->holds),
                                 VERDICT_NO_ROOM);
    return gates_ask(GATE_AFTER_PLACING, attempt, verdict);
}

enum verdict attempt_start(struct attempt *attempt, const struct holds *placement)
{
    struct whatif nominees = nominees_begin(attempt->session, &attempt->group->request);
    enum verdict verdict = start_in(attempt, attempt_window(attempt), placement);
    nominees_end(&nominees);
    return verdict;
}

bool attempt_start_as_reserved(struct attempt *attempt)
{
    const struct holds *holds = &attempt->group->holds;
    struct window window = attempt_window(attempt);
    window.kept = true;
    struct whatif nominees = nominees_begin(attempt->session, &attempt->group->request);
    bool starts = matcher_keeps(attempt->matcher, &window, holds) &&
                  start_in(attempt, window, holds) == VERDICT_STARTS;
    nominees_end(&nominees);
    return starts;
}

enum verdict attempt_when_idle(struct attempt *attempt)
{
    struct window idle = {.plane = PLANE_IDLE};
    struct matcher *matcher = attempt->matcher;
    const struct request *request = quotas_when_idle(attempt);
    if (!request)
        return VERDICT_NEVER;
    if (attempt->scope.fixed || attempt->allowed || request != &attempt->group->request) {
        struct scope afresh = attempt->scope;
        afresh.fixed = NULL;
        matcher = matcher_prepare_quietly(&afresh, request);
    }
    enum fit fit = matcher_fits(matcher, &idle);
    if (fit != FIT_YES)
        attempt->refusal = matcher_explain(matcher, &idle);
    return gates_ask(GATE_IDLE, attempt, verdict_of_fit(fit, VERDICT_NEVER));
}

void attempt_mark_nodes(struct index *index, const struct holds *holds, uint64_t *nodes, bool set)
{
    LIST_EACH(hold, holds) {
        uint32_t position = index_position(index, hold->node);
        if (position < index_survey(index)->nodes)
            (set ? bitmap_set : bitmap_clear)(nodes, position);
    }
}

static bool can_head(struct attempt *attempt)
{
    struct session *session = attempt->session;
    const struct group *group = attempt->group;
    struct whatif whatif = whatif_begin(session);
    for (int depth = 0; attempt->group->goes_first && group->parent && depth < LIMIT_FAMILY_DEPTH;
         depth++) {
        const struct group *parent = ledger_group(session->ledger, group->parent, session->scratch);
        if (!parent || parent->status != GROUP_ALLOCATED)
            break;
        whatif_count_holds(&whatif, PLANE_IDLE, &parent->holds, 1);
        group = parent;
    }
    bool possible = attempt_when_idle(attempt) != VERDICT_NEVER;
    whatif_undo(&whatif);
    return possible;
}

enum verdict attempt_as_head(struct attempt *attempt)
{
    enum verdict verdict = attempt_start(attempt, NULL);
    return verdict == VERDICT_NO_ROOM && !can_head(attempt) ? VERDICT_NEVER : verdict;
}

static struct window plan_window(const struct attempt *attempt, int64_t start)
{
    struct window window = attempt_window(attempt);
    window.start = number_max(start, window.now);
    window.planned = true;
    window.ignore_reservations = false;
    return window;
}

static int64_t first_admitted(struct attempt *attempt, int64_t from, int64_t latest)
{
    attempt->pinned = false;
    for (attempt->refusals = 0; from <= latest && from != TIME_NEVER; attempt->refusals++) {
        struct window window = plan_window(attempt, from);
        int64_t start = matcher_earliest(attempt->matcher, &window, latest, &attempt->holds);
        if (start == TIME_NONE)
            break;
        attempt->window = plan_window(attempt, start);
        if (gates_ask(GATE_PLAN, attempt, VERDICT_STARTS) == VERDICT_STARTS)
            return start;
        from = attempt->later;
    }
    return TIME_NONE;
}

int64_t attempt_plan(struct attempt *attempt, int64_t from, int64_t latest)
{
    struct whatif nominees = nominees_begin(attempt->session, &attempt->group->request);
    struct start_range range = times_allowed(attempt);
    int64_t start =
        first_admitted(attempt, number_max(from, range.first), number_min(latest, range.last));
    nominees_end(&nominees);
    return start;
}

struct window attempt_own_window(const struct attempt *attempt, int64_t start)
{
    struct window window = plan_window(attempt, start);
    window.kept = true;
    return window;
}

bool attempt_keeps(struct attempt *attempt, int64_t start, const struct holds *holds)
{
    attempt->window = attempt_own_window(attempt, start);
    attempt->holds = *holds;
    attempt->pinned = true;
    struct whatif nominees = nominees_begin(attempt->session, &attempt->group->request);
    bool kept = start != TIME_NONE && matcher_keeps(attempt->matcher, &attempt->window, holds) &&
                gates_ask(GATE_PLAN, attempt, VERDICT_STARTS) == VERDICT_STARTS;
    nominees_end(&nominees);
    return kept;
}

/* A reservation with no start waits for those that have one, so it must not hold them back. */
struct bookings attempt_bookings(const struct attempt *attempt, struct booking_query query)
{
    const struct group *group = attempt->group;
    const struct window *window = &attempt->window;
    if (window->ignore_reservations)
        return (struct bookings){0};
    query.now = window->now;
    query.before = query.before ? query.before : window_end(window);
    struct bookings bookings =
        ledger_bookings(attempt->session->ledger, &query, attempt->session->scratch);
    bool timed = group->status == GROUP_RESERVED && group->start != TIME_NONE;
    uint32_t kept = 0;
    LIST_EACH(booking, &bookings)
        if (booking->id != group->id && !(timed && booking->start == TIME_NONE))
            bookings.items[kept++] = *booking;
    bookings.count = kept;
    return bookings;
}

/* On the nodes that are in service, beside the managers if it can. They end too, since nothing
 * holds back their children; but a child must not wait for them. */
static bool place_eventually(struct attempt *attempt)
{
    struct session *session = attempt->session;
    /* So far ahead, only a window with no end still keeps its nodes. */
    struct window in_service = {.plane = PLANE_MANAGED, .planned = true, .start = TIME_NEVER - 1};
    if (matcher_place(attempt->matcher, &in_service, &attempt->holds) == FIT_YES)
        return true;
    struct ids managers = ledger_running_managers(session->ledger, NULL, session->scratch);
    if (managers.count == 0 || attempt->group->goes_first)
        return false;
    struct whatif whatif = whatif_begin(session);
    LIST_EACH(id, &managers)
        whatif_count_holds(&whatif, PLANE_MANAGED,
                           &ledger_listed_group(session->ledger, *id, session->scratch)->holds, -1);
    bool placed = matcher_place(attempt->matcher, &in_service, &attempt->holds) == FIT_YES;
    whatif_undo(&whatif);
    return placed;
}

bool attempt_plan_open(struct attempt *attempt)
{
    attempt->window = plan_window(attempt, TIME_NONE);
    if (attempt->refusals || gates_ask(GATE_OPEN_PLAN, attempt, VERDICT_STARTS) != VERDICT_STARTS ||
        (attempt->group->goes_first && !can_head(attempt)) || !place_eventually(attempt))
        return false;
    /* Not knowing when the rest comes free, it can let nothing in beside it. */
    LIST_EACH(hold, &attempt->holds) {
        struct index *index = attempt->scope.index;
        hold->exclusive |= index_position(index, hold->node) < index_survey(index)->nodes;
    }
    return true;
}
