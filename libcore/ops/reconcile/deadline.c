/* A running group's times, as a snapshot shows them: its deadline, that deadline's clock, and how
 * long it took to come up. */
#include "ops/reconcile/apply.h"

#include <stdlib.h>

#define POD_DEADLINE "spec.activeDeadlineSeconds"

static int64_t earlier(int64_t time, int64_t other)
{
    return other == TIME_NONE ? time : number_min(time, other);
}

int64_t follow_start(const struct observation *observation, int64_t time)
{
    int64_t start = TIME_NEVER;
    LIST_EACH(workload, &observation->workloads)
        if (!workload_is_finished(*workload))
            start = earlier(start, (*workload)->clock_start);
    if (start != TIME_NEVER)
        return number_min(start, time);
    LIST_EACH(seen, &observation->pods)
        if (pod_is_live(*seen))
            time = earlier(earlier(time, (*seen)->clock_start), (*seen)->up);
    return time;
}

struct deadline {
    bool known;
    int64_t duration; /* 0 for none */
    int64_t clock_start;
    const char *from;
};

static int64_t deadline_end(const struct deadline *deadline, int64_t start)
{
    if (deadline->duration == 0)
        return TIME_NEVER;
    return deadline->duration +
           (deadline->clock_start == TIME_NONE ? start : deadline->clock_start);
}

/* A gang lasts as long as its longest part. */
static void take_latest(struct deadline *latest, struct deadline other, int64_t start)
{
    if (!latest->known || deadline_end(&other, start) > deadline_end(latest, start))
        *latest = other;
}

static struct deadline deadline_seen(const struct observation *observation, int64_t start)
{
    struct deadline latest = {0};
    LIST_EACH(item, &observation->workloads) {
        const struct seen_workload *workload = *item;
        struct deadline own = {true, workload->deadline, workload->clock_start,
                               workload->deadline_from};
        if (workload_is_finished(workload))
            continue;
        if (workload->deadline_unknown)
            return (struct deadline){0};
        take_latest(&latest, own, start);
    }
    LIST_EACH(item, &observation->pods) {
        const struct seen_pod *seen = *item;
        int64_t clock_start = seen->deadline ? seen->clock_start : TIME_NONE;
        if (pod_is_bare(seen) && !pod_is_finished(seen))
            take_latest(&latest, (struct deadline){true, seen->deadline, clock_start, POD_DEADLINE},
                        start);
    }
    return latest;
}

/* A limit from a flag or a native request is not the workload's to change. */
static bool limit_is_the_workloads(const struct request *request)
{
    return request->duration == 0 || text_starts(request->duration_from, "spec.") ||
           text_starts(request->duration_from, "metadata.");
}

static bool limit_is_configured(const struct request *request)
{
    return text_equal(request->duration_from, "limits.duration") ||
           text_equal(request->duration_from, "default_duration");
}

/* What the request would have got with no deadline. A group that made no request gets no limit. */
static void fall_back(const struct session *session, struct group *group)
{
    struct request bare = {.queue = group->request.queue};
    if (group->has_request)
        request_apply_defaults(ledger_config(session->ledger), &bare, session->scratch);
    group->request.duration = bare.duration;
    group->request.duration_from = bare.duration_from;
    group->first_deadline = 0;
}

static void follow_deadline(const struct session *session, struct group *group,
                            const struct observation *observation)
{
    struct request *request = &group->request;
    struct deadline deadline = deadline_seen(observation, group->start);
    /* The configuration only stands in for a deadline that the workload lacks. */
    if (deadline.duration > 0 && limit_is_configured(request)) {
        request->duration = 0;
        group->first_deadline = 0;
    }
    if (deadline.known && limit_is_the_workloads(request)) {
        group->clock_start = deadline.clock_start;
        if (deadline.duration > 0) {
            request->duration = deadline.duration;
            request->duration_from = deadline.from;
        } else if (request->duration > 0) {
            fall_back(session, group);
        }
    }
    if (group->first_deadline == 0)
        group->first_deadline = request->duration;
    group_begin(group, group->start);
}

static int time_order(const void *a, const void *b)
{
    return NUMBER_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

/* Whether that many pods have come up. `ready` is when, if they tell; any later are replacements.
 */
static bool has_come_up(struct group *group, const struct seen_pods *pods, uint64_t members,
                        struct arena *arena)
{
    int64_t *ups = ARENA_NEW(arena, int64_t, pods->count);
    uint32_t count = 0;
    LIST_EACH(item, pods) {
        const struct seen_pod *seen = *item;
        bool succeeded = seen->phase == PHASE_SUCCEEDED && evidence_counts_pod(seen, group->start);
        if (seen->phase == PHASE_RUNNING || succeeded)
            ups[count++] = seen->up;
    }
    if (members == 0 || count < members)
        return false;
    qsort(ups, count, sizeof *ups, time_order);
    group->ready = ups[members - 1];
    return true;
}

/* It repeats until the deadline is raised, since only that ends the danger. */
static void warn_of_slow_start(const struct session *session, const struct group *group,
                               int64_t time)
{
    long long deadline = group->request.duration;
    long long waited = group_waited(group);
    if (waited == TIME_NONE) {
        waited = time - group->clock_start;
        if (group->clock_start != TIME_NONE && waited * 2 > deadline)
            report_warning(session, "%s: start-up has used %lld s of the %lld s deadline so far",
                           group->name, waited, deadline);
        return;
    }
    long long suggested = group_suggested_deadline(group);
    if (waited * 2 > deadline && deadline < suggested)
        report_warning(
            session, "%s: start-up used %lld s of the %lld s deadline; suggested_deadline is %lld",
            group->name, waited, deadline, suggested);
}

void follow_time(const struct application *application, struct group *group,
                 const struct observation *observation, const struct evidence *evidence,
                 uint64_t members)
{
    const struct session *session = application->session;
    int64_t time = application->coverage->moment.time;
    if (observation->pods.count + observation->workloads.count == 0)
        return;
    follow_deadline(session, group, observation);
    /* No deadline runs between two runs. */
    if (evidence_is_idle(evidence) &&
        (limit_is_the_workloads(&group->request) || limit_is_configured(&group->request)))
        group->end = TIME_NEVER;
    bool up = group->ready != TIME_NONE ||
              has_come_up(group, &observation->pods, members, session->scratch);
    if (up && group->ready == TIME_NONE)
        return;

    bool unfinished = false;
    LIST_EACH(seen, &observation->pods)
        unfinished |= !pod_is_finished(*seen);
    if (unfinished && group->request.duration > 0)
        warn_of_slow_start(session, group, time);
}
