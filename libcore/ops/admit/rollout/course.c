/* The steps of a course: each new pod goes through the ordinary attempt, and then takes its room.
 */
#include "ops/admit/rollout/course.h"

#include "ops/admit/moves/moves.h"
#include "ops/policy/policy.h"

/* The idle plane has only permanent pods, so the workload's own are shown there as such. */
static const struct traits *as_permanent(const struct traits *traits, struct arena *arena)
{
    struct traits *copy = arena_copy(arena, traits, sizeof *traits);
    copy->permanent = true;
    traits_seal(copy);
    return copy;
}

static void show_on_idle(struct course *course, struct pod *pod)
{
    pod->traits = as_permanent(pod->traits, course->session->scratch);
    pod->group = 0;
    whatif_take_pod(&course->whatif, pod);
}

void course_remove(struct course *course, struct old_pod *old)
{
    if (course->plane == PLANE_IDLE)
        whatif_free_pod(&course->whatif, &old->pod);
    else
        whatif_lift_pod(&course->whatif, &old->pod);
    credit_return(course, old);
    old->gone = true;
    course->old_left--;
}

static enum verdict try_on_idle(struct attempt *attempt)
{
    struct window idle = {.plane = PLANE_IDLE};
    return verdict_of_fit(matcher_place(attempt->matcher, &idle, &attempt->holds), VERDICT_NO_ROOM);
}

/* What concerns the workload as a whole is judged once, by the admission. */
static struct group *step_of(struct course *course, struct roles roles)
{
    struct group *step = arena_copy(course->session->scratch, course->group, sizeof *step);
    step->status = GROUP_ALLOCATED;
    step->request.roles = roles;
    step->request.min_total = 0;
    step->request.children = NULL;
    step->request.notes.credit = course->credit.name ? &course->credit : NULL;
    step->debit = NULL;
    return step;
}

/* The group of the pods, with their holds; NULL if they are refused. */
static const struct group *find_room(struct course *course, struct roles roles,
                                     const struct holds *fixed)
{
    struct session *session = course->session;
    struct attempt *attempt = &course->attempt;
    struct group *step = step_of(course, roles);
    struct scope scope = attempt_scope(session, &step->request, step->policy);
    struct error error;
    scope.fixed = fixed;
    if (!attempt_begin(attempt, session, step, &scope, &error))
        course->verdict = VERDICT_DENIED;
    else if (course->plane == PLANE_IDLE)
        course->verdict = try_on_idle(attempt);
    else
        course->verdict = attempt_start(attempt, NULL);
    step->holds = attempt->holds;
    return course->verdict == VERDICT_STARTS ? step : NULL;
}

static void take_on_idle(struct course *course, const struct group *step)
{
    LIST_EACH(role, &step->request.roles) {
        const struct traits *traits = as_permanent(role->traits, course->session->scratch);
        LIST_EACH(hold, &step->holds) {
            struct pod pod = {.node = hold->node, .amounts = hold->each, .traits = traits};
            for (uint32_t i = 0; i < hold->count && text_equal(hold->role, role->name); i++)
                whatif_take_pod(&course->whatif, &pod);
        }
    }
}

bool course_place(struct course *course, struct roles roles, const struct holds *fixed)
{
    const struct group *step = find_room(course, roles, fixed);
    if (!step)
        return false;
    if (course->plane == PLANE_IDLE)
        take_on_idle(course, step);
    else
        whatif_take_room(&course->whatif, step);
    credit_spend(course, &step->holds);
    LIST_EACH(hold, &step->holds) {
        *LIST_PUSH(course->session->scratch, &course->placed) = *hold;
        course->updated += hold->count;
    }
    return true;
}

static struct roles only(struct role role, uint32_t count, struct arena *arena)
{
    role.count = role.min = count;
    return (struct roles){arena_copy(arena, &role, sizeof role), 1, 0};
}

bool course_place_role(struct course *course, struct role role, uint32_t count)
{
    return course_place(course, only(role, count, course->session->scratch), NULL);
}

bool course_place_old(struct course *course, const struct pod *like, struct role role,
                      uint32_t count, uint32_t replica)
{
    struct arena *arena = course->session->scratch;
    const struct group *step = find_room(course, only(role, count, arena), NULL);
    if (!step)
        return false;
    const struct debit *each = credit_spend(course, &step->holds);
    LIST_EACH(hold, &step->holds) {
        for (uint32_t i = 0; i < hold->count; i++) {
            struct old_pod old = {pod_made_again(like, &role, hold->node, arena), replica,
                                  .made = true, .debit = each};
            /* No real pod has a slash in its name. */
            old.pod.name = arena_format(arena, "%s/%u", like->workload.name, course->old.count);
            old.pod.created = INT64_MAX;
            if (course->plane == PLANE_IDLE)
                show_on_idle(course, &old.pod);
            else
                whatif_put_pod(&course->whatif, &old.pod);
            *LIST_PUSH(arena, &course->old) = old;
            course->old_left++;
        }
    }
    return true;
}

static void note_cause(struct course *course, bool by_node)
{
    struct attempt *attempt = &course->attempt;
    course->cause = attempt->refusal;
    if (!waits_for_room(course->verdict))
        return;
    struct window window = course->plane == PLANE_IDLE ? (struct window){.plane = PLANE_IDLE}
                                                       : attempt_window(attempt);
    course->cause = matcher_explain(attempt->matcher, &window);
    if (by_node)
        course->misses = matcher_misses(attempt->matcher, &window);
}

bool course_play(struct course *course, const struct rollout *rollout, const struct group *group,
                 struct session *session, struct update update, enum plane plane)
{
    static bool (*const controllers[])(struct course *) = {
        [IDENTITY_NONE] = roll_replicas,
        [IDENTITY_ORDINAL] = roll_ordinals,
        [IDENTITY_NODE] = roll_nodes,
    };
    *course = (struct course){session,
                              group,
                              update,
                              plane,
                              .whatif = whatif_begin(session),
                              .old_left = rollout->old.count};
    LIST_EACH(old, &rollout->old) {
        struct old_pod *copy = LIST_PUSH(session->scratch, &course->old);
        *copy = *old;
        if (plane == PLANE_IDLE && !old->pod.traits->permanent)
            show_on_idle(course, &copy->pod);
    }
    credit_open(course);
    struct whatif nominees = nominees_begin(session, &group->request);
    bool ends = controllers[update.identity](course);
    if (!ends)
        note_cause(course, rollout->explains && course == &rollout->course);
    nominees_end(&nominees);
    whatif_undo(&course->whatif);
    return ends;
}
