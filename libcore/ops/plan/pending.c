/* pending: why each workload's unbound pods wait, and each group in a queue.
 *
 * Each is judged alone, against the cluster as it is. Its pods exist, so no quota is asked.
 */
#include "ops/plan/private.h"

/* A role for each set of like pods. */
static struct request request_of(struct planning *planning, const struct backlog *backlog)
{
    struct arena *arena = planning->session->scratch;
    struct request request = {.priority = INT64_MAX};
    struct map numbers = {0};
    struct map workloads = {0};
    LIST_EACH(item, backlog) {
        const struct pod *pod = &(*item)->pod;
        void **known = map_slot(&workloads, arena, workload_hash(&pod->workload));
        if (!*known)
            *LIST_PUSH(arena, &request.workloads) = pod->workload;
        *known = arena;
        const struct replacement *replacement = replacement_of(&planning->mover, pod);
        const struct request *again = &replacement->request;
        uint32_t *number = slot_value(map_slot(&numbers, arena, replacement_key(replacement, pod)),
                                      arena, sizeof *number);
        if (*number == 0 || !request.roles.items) {
            struct role *role = LIST_PUSH(arena, &request.roles);
            *role = replacement_request(replacement, pod, arena).roles.items[0];
            role->name = pod->name;
            role->count = 0;
            *number = request.roles.count;
            request.priority = number_min(request.priority, again->priority);
            request.notes.obstacle = text_or(request.notes.obstacle, again->notes.obstacle);
            LIST_EACH(entry, &again->unchecked)
                strings_add_once(&request.unchecked, arena, *entry);
        }
        struct role *role = &request.roles.items[*number - 1];
        role->min = ++role->count;
    }
    return request;
}

static void judge_room(struct planning *planning, const struct request *request,
                       struct answer *answer)
{
    struct session *session = planning->session;
    struct scope scope = attempt_scope(session, &(struct request){0}, POLICY_LONODE);
    struct window now = {PLANE_NOW, session->now, .start = session->now,
                         .ignore_reservations = true};
    struct window idle = {.plane = PLANE_IDLE};
    struct error error = {.text = "its pods are of too many kinds to be placed as one"};
    scope.queue = NULL;
    struct matcher *matcher = request->roles.count <= LIMIT_ROLES
                                  ? matcher_prepare(&scope, request, &answer->unchecked, &error)
                                  : NULL;
    if (!matcher) {
        answer->status = STATUS_UNDECIDED;
        answer->refusal.message = arena_string(session->scratch, error.text);
        return;
    }
    struct whatif nominees = nominees_begin(session, request);
    enum fit fit = matcher_fits(matcher, &now);
    if (planning->options->admit.check.explain)
        answer->explain = matcher_misses(matcher, &now);
    if (fit == FIT_YES) {
        answer->refusal.message = "it has room, and waits for its scheduler";
    } else {
        bool never = matcher_fits(matcher, &idle) == FIT_NO;
        answer->status = never           ? STATUS_UNSATISFIABLE
                         : fit == FIT_NO ? STATUS_BUSY
                                         : STATUS_UNDECIDED;
        answer->refusal = matcher_explain(matcher, never ? &idle : &now);
        if (never && request->notes.obstacle)
            answer->refusal.message = request->notes.obstacle;
    }
    nominees_end(&nominees);
}

static void hold_back(struct answer *answer, struct reason reason, const char *message,
                      struct arena *arena)
{
    if (answer->status == STATUS_UNSATISFIABLE)
        return;
    answer->status = STATUS_BUSY;
    answer->refusal = refusal_of(arena, reason, message);
}

static void judge_others(struct answer *answer, const struct backlog *backlog,
                         const struct group *group, struct arena *arena)
{
    int64_t gated = 0;
    int64_t missing = 0;
    LIST_EACH(pod, backlog) {
        gated += (*pod)->wait.is_gated;
        missing = number_max(missing, (*pod)->wait.gang_minimum);
    }
    struct holds bound = group ? members_where(&group->holds, true, arena) : (struct holds){0};
    missing -= backlog->count + (int64_t)members_held(&bound);
    if (gated)
        hold_back(
            answer, (struct reason){REASON_HELD, .key = "schedulingGates", .count = gated},
            arena_format(arena, "scheduling gates hold %s back", plan_counted(arena, gated, "pod")),
            arena);
    else if (missing > 0)
        hold_back(answer, (struct reason){REASON_INCOMPLETE, .count = missing},
                  arena_format(arena, "the gang is incomplete: it lacks %s",
                               plan_counted(arena, missing, "pod")),
                  arena);
}

static void note_times(struct plan_answer *plan, int64_t now, int64_t since, int64_t deadline,
                       int64_t clock_start)
{
    plan->waited = number_max(now - since, 0);
    plan->deadline = number_max(deadline, 0);
    if (clock_start > 0)
        plan->deadline_used = number_max(now - clock_start, 0);
}

static void explain_backlog(struct planning *planning, const struct backlog *backlog,
                            const struct group *group)
{
    struct session *session = planning->session;
    const struct pod_wait *wait = &backlog->oldest->wait;
    struct request request = request_of(planning, backlog);
    struct plan_answer plan = plan_begin(PLAN_PENDING);
    plan.answer.request = &request;
    plan.answer.name = group ? group->name : backlog->name;
    plan.answer.unchecked = request.unchecked;
    plan.pods = backlog->count;
    struct whatif whatif = whatif_begin(session);
    if (group)
        whatif_free_room(&whatif, group);
    judge_room(planning, &request, &plan.answer);
    whatif_undo(&whatif);
    judge_others(&plan.answer, backlog, group, session->scratch);
    note_times(&plan, session->now, wait->since, wait->deadline, wait->clock_start);
    plan_conclude(planning, &plan);
}

static void judge_group(struct planning *planning, const struct group *group, struct answer *answer)
{
    struct session *session = planning->session;
    struct attempt attempt;
    struct error error;
    if (!attempt_begin(&attempt, session, group, NULL, &error)) {
        answer->status = STATUS_UNSATISFIABLE;
        answer->refusal.message = arena_string(session->scratch, error.text);
        return;
    }
    struct window window = attempt_window(&attempt);
    enum verdict verdict = attempt_start(&attempt, NULL);
    answer->unchecked = attempt.unchecked;
    if (planning->options->admit.check.explain)
        answer->explain = matcher_misses(attempt.matcher, &window);
    if (verdict == VERDICT_STARTS) {
        answer->refusal.message = "it has room, and waits for a dispatch";
        if (queue_holds_back(session, group, &answer->refusal))
            answer->status = STATUS_BUSY;
        return;
    }
    answer->status = verdict == VERDICT_UNDECIDED ? STATUS_UNDECIDED : STATUS_BUSY;
    answer->refusal =
        waits_for_room(verdict) ? matcher_explain(attempt.matcher, &window) : attempt.refusal;
    if (attempt_when_idle(&attempt) == VERDICT_NEVER) {
        answer->status = STATUS_UNSATISFIABLE;
        answer->refusal = attempt.refusal;
    }
}

static void explain_group(struct planning *planning, const struct group *group, int64_t pods)
{
    struct session *session = planning->session;
    struct arena *arena = session->scratch;
    struct plan_answer plan = plan_begin(PLAN_PENDING);
    plan.answer.request = &group->request;
    plan.answer.name = group->name;
    plan.pods = pods;
    struct whatif whatif = whatif_begin(session);
    if (group->status == GROUP_RESERVED)
        whatif_free_room(&whatif, group);
    judge_group(planning, group, &plan.answer);
    whatif_undo(&whatif);
    struct strings awaited = ledger_dependencies(session->ledger, group->id, 1, arena);
    if (awaited.count)
        hold_back(&plan.answer, (struct reason){REASON_AFTER, .key = awaited.items[0]},
                  arena_format(arena, "it waits for %s to complete", awaited.items[0]), arena);
    if (group->status == GROUP_RESERVED && plan.answer.status == STATUS_BUSY)
        plan.answer.start = group->start;
    note_times(&plan, session->now, group->submitted,
               group->clock_start > 0 ? group->request.duration : 0, group->clock_start);
    plan_conclude(planning, &plan);
}

void plan_pending(struct planning *planning)
{
    struct session *session = planning->session;
    struct backlogs backlogs = backlogs_gather(session);
    struct arena_mark mark = arena_mark(session->scratch);
    LIST_EACH(backlog, &backlogs) {
        explain_backlog(planning, backlog, NULL);
        arena_rewind(session->scratch, mark);
    }
    uint64_t id = 0;
    for (const struct group *group;
         (group = ledger_group_after(session->ledger, id, session->scratch));
         arena_rewind(session->scratch, mark)) {
        id = group->id;
        const struct backlog *backlog = map_find(&backlogs.by_group, id);
        if (group->status != GROUP_ALLOCATED)
            explain_group(planning, group, backlog ? backlog->count : 0);
        else if (backlog)
            explain_backlog(planning, backlog, group);
    }
}
