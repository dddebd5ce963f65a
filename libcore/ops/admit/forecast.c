#include "ops/admit/forecast.h"

#include "ops/admit/ways.h"

#include <inttypes.h>

/* A forecast gives up after this many ends, so that no queue makes a check slow. */
enum { ENDS_MOST = 20000 };

/* A time at which a dispatch may start something. */
struct due {
    int64_t time;
    uint64_t ending; /* the group that ends then, or 0 */
};

struct forecast {
    struct session session;
    struct arena arena;
    struct heap dues;
    struct plan_memory memory;
    uint64_t id;         /* of the request */
    bool keeps_its_plan; /* under its policy, a reservation is as good as a start */
    bool counts_ahead;   /* who starts first is asked, even if the request never does */
    struct forecast_known result;
};

static bool due_precedes(const void *left, const void *right)
{
    const struct due *a = left;
    const struct due *b = right;
    return a->time != b->time ? a->time < b->time : a->ending < b->ending;
}

static void expect(struct forecast *forecast, int64_t time, uint64_t ending)
{
    struct due due = {time, ending};
    if (time != TIME_NEVER && (ending || time > forecast->session.now))
        heap_push(&forecast->dues, &forecast->arena,
                  arena_copy(&forecast->arena, &due, sizeof due));
}

static void take_answer(void *context, struct ledger *ledger, const struct answer *answer)
{
    struct forecast *forecast = context;
    const struct group *group = answer->group;
    bool runs = group->status == GROUP_ALLOCATED;
    (void)ledger;
    if (group->id == forecast->id && (runs || forecast->keeps_its_plan))
        forecast->result.start = group->start;
    else if (runs && forecast->result.start == TIME_NONE)
        forecast->result.ahead++;
    expect(forecast, runs ? group->end : group->start, runs ? group->id : 0);
}

static void expect_holds(struct forecast *forecast, uint32_t position, struct map *seen)
{
    struct session *session = &forecast->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct spans spans =
        timeline_spans(ledger_index(session->ledger), position, session->now, session->scratch);
    LIST_EACH(span, &spans) {
        void **known = map_slot(seen, &forecast->arena, span->group);
        if (!*known)
            expect(forecast, span->reserved ? span->start : span->end,
                   span->reserved ? 0 : span->group);
        *known = seen;
    }
    arena_rewind(session->scratch, mark);
}

static void expect_begin(struct forecast *forecast, uint64_t id)
{
    struct session *session = &forecast->session;
    struct arena_mark mark = arena_mark(session->scratch);
    expect(forecast, ledger_listed_group(session->ledger, id, session->scratch)->request.begin, 0);
    arena_rewind(session->scratch, mark);
}

static void expect_from_index(struct forecast *forecast)
{
    struct index *index = ledger_index(forecast->session.ledger);
    struct map seen = {0};
    for (uint32_t position = 0; position < index_survey(index)->end; position++)
        expect_holds(forecast, position, &seen);
    WINDOWS_EACH(each, index) {
        expect(forecast, each->start, 0);
        expect(forecast, each->end, 0);
    }
}

/* The time to begin is part of a shape, so one group of each tells it. */
static void expect_begins(struct forecast *forecast)
{
    struct ledger *ledger = forecast->session.ledger;
    struct map shapes = {0};
    struct line_walk *walk = ledger_walk_lines(ledger, EVERY_LINE, &forecast->arena);
    for (const struct waiter *waiter; (waiter = line_walk_next(walk));) {
        void **known = map_slot(&shapes, &forecast->arena, waiter->shape);
        if (!*known)
            expect_begin(forecast, waiter->rank.id);
        *known = walk;
    }
    struct ids awaiting = ledger_awaiting(ledger, &forecast->arena);
    LIST_EACH(id, &awaiting)
        expect_begin(forecast, *id);
}

/* Moves on to the next time at which something is due. Gives how many groups ended then. */
static uint32_t advance(struct forecast *forecast)
{
    struct session *session = &forecast->session;
    const struct due *due = heap_first(&forecast->dues);
    uint32_t ended = 0;
    session_set_time(session, number_max(session->now, due->time));
    for (; (due = heap_first(&forecast->dues)) && due->time <= session->now;
         heap_pop(&forecast->dues)) {
        struct arena_mark mark = arena_mark(session->scratch);
        const struct group *group =
            due->ending ? ledger_group(session->ledger, due->ending, session->scratch) : NULL;
        if (group) {
            end_group(session, group,
                      &(struct release){.outcome = OUTCOME_COMPLETED, .force = true});
            ended++;
        }
        arena_rewind(session->scratch, mark);
    }
    return ended;
}

/* True if that gives the request its start. */
static bool dispatch_now(struct forecast *forecast)
{
    struct session *session = &forecast->session;
    struct arena_mark mark = arena_mark(session->scratch);
    dispatch_again(session, &forecast->memory);
    arena_rewind(session->scratch, mark);
    return forecast->result.start != TIME_NONE;
}

static bool play_by_count(struct forecast *forecast, const struct group *group)
{
    struct rank rank = ledger_rank(forecast->session.ledger, group);
    struct end_times ends = {0};
    LIST_EACH(item, &forecast->dues) {
        const struct due *due = *item;
        if (due->ending)
            *LIST_PUSH(&forecast->arena, &ends) = due->time;
    }
    return queue_play_by_count(&forecast->session, &rank, &ends, ENDS_MOST, &forecast->result);
}

static void play(struct forecast *forecast, const struct group *group)
{
    expect_from_index(forecast);
    if (dispatch_now(forecast) || play_by_count(forecast, group))
        return;
    if (!forecast->counts_ahead && queue_lacks_room_for_good(&forecast->session, group->id, NULL))
        return;
    expect_begins(forecast);
    for (uint32_t ended = 0; forecast->dues.count > 0;) {
        ended += advance(forecast);
        if (ended > ENDS_MOST || dispatch_now(forecast))
            return;
    }
}

static enum queue_policy policy_of(const struct admission *admission)
{
    const struct config *config = ledger_config(admission->session->ledger);
    return queue_policy_of(config, queue_line(config, admission->group));
}

static struct forecast_known work_out(const struct admission *admission)
{
    struct forecast forecast = {
        .session = *admission->session,
        .dues.precedes = due_precedes,
        .keeps_its_plan = policy_of(admission) == QUEUE_CONSERVATIVE,
        .memory.stalled.is_allowed = true,
        .counts_ahead = admission->answer.start != TIME_NONE,
        .result.start = TIME_NONE,
    };
    struct session *session = &forecast.session;
    struct report quiet = {take_answer, .context = &forecast};
    session->report = &quiet;
    struct whatif whatif = whatif_begin(session);
    struct group group = *admission->group;
    group.name = NULL;
    group.queued = true;
    group.parked = queue_parks(session, &group);
    life_begin(session, &group, &admission->awaited, NULL);
    forecast.id = group.id;
    if (!group.parked)
        play(&forecast, &group);
    whatif_undo(&whatif);
    plan_memory_free(&forecast.memory);
    arena_free(&forecast.arena);
    return forecast.result;
}

/* Like requests share one forecast. One that has lifted something is like no other. */
static struct forecast_known recall(const struct admission *admission, bool may_share)
{
    struct request unnamed = admission->group->request;
    unnamed.group = NULL;
    uint64_t key = (codec_hash(&schema_request, &unnamed) + admission->group->policy) | 1;
    if (!may_share || admission->answer.replaces || admission->standing)
        return work_out(admission);
    struct session *session = admission->session;
    struct forecast_known *known = &session->forecasts[key / 2 % COUNT_OF(session->forecasts)];
    if (known->key != key) {
        *known = work_out(admission);
        known->key = key;
    }
    return *known;
}

/* Whether all that comes before it is in the index already, as holds and reservations. */
static bool plan_tells_all(const struct admission *admission)
{
    struct store *store = ledger_store(admission->session->ledger);
    uint64_t reserved = store_count(store, TABLE_RESERVATIONS);
    return store_count(store, TABLE_LINES) == reserved &&
           store_count(store, TABLE_DEPENDENCIES) == 0;
}

static void blame_queue(struct admission *admission, uint32_t ahead)
{
    struct arena *arena = admission->session->scratch;
    struct refusal *refusal = &admission->answer.refusal;
    LIST_EACH(reason, &refusal->reasons)
        if (reason->code == REASON_QUEUED)
            return;
    *LIST_PUSH(arena, &refusal->reasons) = (struct reason){.code = REASON_QUEUED, .count = ahead};
    refusal->message = arena_format(arena, "%s; %" PRIu32 " waiting job%s first", refusal->message,
                                    ahead, ahead == 1 ? " starts" : "s start");
}

/* Those of its queue that are reserved before `start`, if it could start earlier without them. */
static uint32_t reserved_ahead(struct admission *admission, int64_t start)
{
    struct session *session = admission->session;
    uint64_t line = queue_line(ledger_config(session->ledger), admission->group);
    struct waiters reserved =
        ledger_reservations(session->ledger, line, NULL, UINT32_MAX, session->scratch);
    uint32_t ahead = 0;
    LIST_EACH(waiter, &reserved)
        ahead += waiter->start != TIME_NONE && waiter->start < start;
    struct window window = attempt_window(&admission->attempt);
    struct holds holds = {0};
    window.start = number_max(window.start, admission->group->request.begin);
    window.planned = window.ignore_reservations = true;
    if (ahead == 0 || window.start >= start)
        return 0;
    return matcher_earliest(admission->attempt.matcher, &window, start - 1, &holds) == TIME_NONE
               ? 0
               : ahead;
}

void forecast_start(struct admission *admission, enum decision decision, bool may_share)
{
    struct answer *answer = &admission->answer;
    const struct request *request = &admission->group->request;
    if (admission->terms.unexplained)
        return;
    if (decision == DECISION_NEEDS_ROOM)
        answer->start = ways_estimate(&admission->attempt);
    if (answer->status != STATUS_BUSY || request->notes.missing || request->begin == TIME_NEVER ||
        admission->group->goes_first)
        return;
    bool is_planned = decision == DECISION_NEEDS_ROOM && answer->start != TIME_NONE;
    uint32_t ahead = is_planned ? reserved_ahead(admission, answer->start) : 0;
    if (decision != DECISION_NEEDS_ROOM || !plan_tells_all(admission)) {
        struct forecast_known known = recall(admission, may_share);
        if (is_planned && (ahead > 0 || known.start == TIME_NONE || known.start > answer->start))
            ahead = (uint32_t)number_max(ahead, known.ahead);
        answer->start = known.start;
    }
    if (ahead > 0)
        blame_queue(admission, ahead);
}
