/* pending: why each workload's unbound pods wait, and each group in a queue.
 *
 * Each is judged alone, against the cluster as it is. Its pods exist, so no quota is asked.
 */
#include "format/format.h"
#include "ops/plan/private.h"

static uint64_t likeness_but_for_labels(const struct pod *pod)
{
    struct traits traits = *pod->traits;
    traits.labels = (struct labels){0};
    traits_seal(&traits);
    return pod_likeness(pod, traits.hash);
}

/* A role for each set of like pods. Where they are more than a gang may have roles, a pod's own
 * labels, such as its index, and the claims of its ephemeral volumes do not set it apart. */
struct request backlog_request(struct planning *planning, const struct backlog *backlog)
{
    struct arena *arena = planning->session->scratch;
    struct fact_source facts = ledger_fact_source(planning->session->ledger);
    bool by_name = backlog->count <= LIMIT_ROLES;
    struct request request = {.priority = INT64_MAX};
    struct map numbers = {0};
    struct map workloads = {0};
    LIST_EACH(item, backlog) {
        const struct pod *pod = &(*item)->pod;
        void **known = map_slot(&workloads, arena, workload_hash(&pod->workload));
        if (!*known)
            *LIST_PUSH(arena, &request.workloads) = pod->workload;
        *known = arena;
        uint64_t key =
            by_name ? pod_likeness(pod, pod->traits->hash) : likeness_but_for_labels(pod);
        if (by_name && kube_pod_has_own_claims(pod))
            key = hash_string(pod->name, key);
        uint32_t *number = slot_value(map_slot(&numbers, arena, key), arena, sizeof *number);
        if (*number == 0 || !request.roles.items) {
            struct request again = kube_waiting_pod(pod, by_name, &facts, arena);
            struct role *role = LIST_PUSH(arena, &request.roles);
            *role = again.roles.items[0];
            role->name = pod->name;
            role->count = 0;
            *number = request.roles.count;
            request.priority = number_min(request.priority, again.priority);
            request.notes.obstacle = text_or(request.notes.obstacle, again.notes.obstacle);
            LIST_EACH(entry, &again.unchecked)
                strings_add_once(&request.unchecked, arena, *entry);
        }
        struct role *role = &request.roles.items[*number - 1];
        role->min = ++role->count;
    }
    return request;
}

/* How many of its pods must be bound for the gang to start; 0 if it is no gang, or has started. */
static int64_t gang_lacks(const struct backlog *backlog, const struct group *group,
                          struct arena *arena)
{
    int64_t minimum = 0;
    LIST_EACH(pod, backlog)
        minimum = number_max(minimum, (*pod)->wait.gang_minimum);
    struct holds bound = group ? members_where(&group->holds, true, arena) : (struct holds){0};
    return number_max(minimum - (int64_t)members_held(&bound), 0);
}

/* A gang can start with its minimum, and the rest may follow. */
static bool could_start(const struct scope *scope, const struct request *request, int64_t lacks)
{
    if (lacks == 0 || lacks >= (int64_t)roles_members(&request->roles))
        return false;
    struct request least = *request;
    least.min_total = (uint32_t)lacks;
    least.roles.items =
        arena_copy(scope->arena, request->roles.items, request->roles.count * sizeof(struct role));
    LIST_EACH(role, &least.roles)
        role->min = 0;
    struct matcher *matcher = matcher_prepare_quietly(scope, &least);
    return matcher && matcher_fits(matcher, &(struct window){.plane = PLANE_IDLE}) != FIT_NO;
}

static void judge_room(struct planning *planning, const struct request *request, int64_t lacks,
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
        bool never = matcher_fits(matcher, &idle) == FIT_NO && !could_start(&scope, request, lacks);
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

static void judge_others(struct answer *answer, const struct backlog *backlog, int64_t lacks,
                         struct arena *arena)
{
    int64_t gated = 0;
    int64_t missing = lacks - backlog->count;
    LIST_EACH(pod, backlog)
        gated += (*pod)->wait.is_gated;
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
    struct request request = backlog_request(planning, backlog);
    struct plan_answer plan = plan_begin(PLAN_PENDING);
    plan.answer.request = &request;
    plan.answer.name = group ? group->name : backlog->name;
    plan.answer.unchecked = request.unchecked;
    plan.pods = backlog->count;
    int64_t lacks = gang_lacks(backlog, group, session->scratch);
    struct whatif whatif = whatif_begin(session);
    if (group)
        whatif_free_room(&whatif, group);
    judge_room(planning, &request, lacks, &plan.answer);
    whatif_undo(&whatif);
    judge_others(&plan.answer, backlog, lacks, session->scratch);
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
    if (plan_has_old_pods(session)) {
        struct plan_answer plan = plan_begin(PLAN_PENDING);
        plan_doubt_old_pods(session, &plan.answer);
        plan_conclude(planning, &plan);
    }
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
