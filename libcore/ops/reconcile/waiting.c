/* Adopting the records of jobs that hold nothing: those that wait, and those that have finished. */
#include "ops/reconcile/apply.h"

struct record_list {
    LIST_OF(const struct seen_record *);
};

static void adopt_ending(struct session *session, const struct seen_record *record)
{
    const struct request *request = &record->request;
    uint64_t id = ledger_group_id(session->ledger, request->group);
    if (id) {
        end_group(session, ledger_listed_group(session->ledger, id, session->scratch),
                  &(struct release){
                      .purged = true, .reason = PURGED_FINISHED, .outcome = record->outcome});
        return;
    }
    if (end_settle(session, request->group, record->outcome) ||
        ledger_ending(session->ledger, request->group, session->scratch))
        return;
    /* A request may yet depend on it. */
    struct ending ending = {
        .id = ledger_counters(session->ledger)->next_group++,
        .name = request->group,
        .user = request->user,
        .queue = request->queue,
        .purged = true,
        .reason = PURGED_FINISHED,
        .outcome = record->outcome,
        .submitted = record->submitted ? record->submitted : TIME_NONE,
        .start = record->start,
        .ended = number_min(record->end, session->now),
    };
    ledger_add_ending(session->ledger, &ending);
}

void adopt_finished(struct application *application)
{
    struct session *session = application->session;
    const struct coverage *coverage = application->coverage;
    LIST_EACH(record, &coverage->snapshot->records) {
        if (record->state != RECORD_FINISHED ||
            map_find_string(&coverage->listed, record->request.group))
            continue;
        struct arena_mark mark = arena_mark(session->scratch);
        adopt_ending(session, record);
        arena_rewind(session->scratch, mark);
    }
}

static struct strings still_awaited(struct session *session, const struct request *request)
{
    struct strings awaited = {0};
    LIST_EACH(name, &request->after) {
        const struct ending *ending = ledger_ending(session->ledger, *name, session->scratch);
        bool met = ending && ending->outcome == OUTCOME_COMPLETED &&
                   !ledger_group_id(session->ledger, *name);
        if (!met && !text_equal(*name, request->group))
            *LIST_PUSH(session->scratch, &awaited) = *name;
    }
    return awaited;
}

static bool asks_the_same(const struct request *a, const struct request *b)
{
    return codec_hash(&schema_request, a) == codec_hash(&schema_request, b);
}

static void adopt_waiter(struct application *application, const struct seen_record *record)
{
    struct session *session = application->session;
    struct request request = record->request;
    request_apply_defaults(ledger_config(session->ledger), &request, session->scratch);
    uint64_t id = ledger_group_id(session->ledger, request.group);
    const struct group *old = id ? ledger_group(session->ledger, id, session->scratch) : NULL;
    /* What was submitted here is known better, and keeps the room that it was given. */
    if (old && (old->has_request ||
                (old->status != GROUP_ALLOCATED && asks_the_same(&old->request, &request))))
        return;

    int64_t time = application->coverage->moment.time;
    struct group group =
        group_of(&request, record->submitted ? number_min(record->submitted, time) : time);
    group.id = id;
    group.name = request.group;
    group.queued = group.adopted = group.seen_workload = group.object_unseen = true;
    struct strings awaited = still_awaited(session, &request);
    if (old)
        life_remove(session, old);
    life_begin(session, &group, &awaited, old);
    if (!old || old->status == GROUP_ALLOCATED)
        report_event(session, &(struct event){.name = old ? "moved" : "adopted",
                                              .group = group.name,
                                              .id = group.id,
                                              .reason = "waiting"});
}

static int oldest_first(const void *left, const void *right)
{
    const struct seen_record *a = *(const struct seen_record *const *)left;
    const struct seen_record *b = *(const struct seen_record *const *)right;
    return a->submitted != b->submitted ? NUMBER_ORDER(a->submitted, b->submitted)
                                        : NUMBER_ORDER(a, b);
}

/* Among equal priorities a line goes by id, so ids are given by age. */
void adopt_waiting(struct application *application)
{
    struct arena *scratch = application->session->scratch;
    struct record_list waiting = {0};
    LIST_EACH(record, &application->coverage->snapshot->records)
        if (record->state == RECORD_WAITING)
            *LIST_PUSH(application->arena, &waiting) = record;
    LIST_SORT(&waiting, oldest_first);
    LIST_EACH(record, &waiting) {
        struct arena_mark mark = arena_mark(scratch);
        adopt_waiter(application, *record);
        arena_rewind(scratch, mark);
    }
}
