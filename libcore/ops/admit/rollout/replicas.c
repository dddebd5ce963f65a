/* A Deployment's controller.
 *
 * It keeps at most `replicas + surge` pods, and removes an old one only while more than
 * `replicas - unavailable` run. A new pod that has no node waits, and takes the first room there
 * is.
 */
#include "format/format.h"
#include "ops/admit/rollout/course.h"

struct pace pace_of(const struct update *update, int64_t replicas)
{
    struct pace pace = {allowance_pods(update->surge, replicas, true),
                        allowance_pods(update->unavailable, replicas, false)};
    if (pace.surge == 0 && pace.unavailable == 0)
        pace.unavailable = 1;
    pace.unavailable = number_min(pace.unavailable, replicas);
    return pace;
}

/* A gate refuses a batch whole, where the controller would make some of it. So the batch is halved
 * until it passes, and the number of pods that it then has is given. */
static uint32_t place_some(struct course *course, uint32_t count)
{
    while (count > 0 && !course_place_role(course, course->group->request.roles.items[0], count))
        count /= 2;
    return count;
}

/* A change of `replicas` reaches the old ReplicaSet first. Gives whether all its pods find room. */
static bool scale_old(struct course *course, uint32_t replicas)
{
    struct session *session = course->session;
    if (course->old_left >= replicas)
        return true;
    const struct old_pod *newest = course->old.items;
    LIST_EACH(old, &course->old)
        newest = old->pod.created > newest->pod.created ? old : newest;
    struct pod like = newest->pod;
    struct fact_source facts = ledger_fact_source(session->ledger);
    struct role role = kube_remake_pod(&like, &facts, session->scratch).roles.items[0];
    role.name = course->group->request.roles.items[0].name;
    for (uint32_t count = replicas - course->old_left; count > 0;) {
        if (!course_place_old(course, &like, role, count, NO_REPLICA))
            count /= 2;
        count = (uint32_t)number_min(count, replicas - course->old_left);
    }
    return course->old_left == replicas;
}

static bool scale_up(struct course *course, uint32_t replicas)
{
    for (uint32_t count = replicas; course->old_left + course->updated < replicas;) {
        count = (uint32_t)number_min(count, replicas - course->old_left - course->updated);
        if ((count = place_some(course, count)) == 0)
            return false;
    }
    return true;
}

/* If all new pods have room beside all old ones, so has any part of them beside any part. That does
 * not hold for a pod that is judged by how many peers it has. */
static bool replace_at_once(struct course *course, uint32_t replicas)
{
    const struct request *request = &course->group->request;
    if (request_counts_peers(request) ||
        !course_place_role(course, request->roles.items[0], replicas))
        return false;
    LIST_EACH(old, &course->old)
        old->gone = true;
    return true;
}

static bool replace_in_steps(struct course *course, uint32_t replicas)
{
    struct pace pace = pace_of(&course->update, replicas);
    struct old_pod *next = course->old.items;
    removal_sort(course->session, &course->old, &course->group->request, course->plane);
    for (int64_t batch = replicas; course->updated < replicas;) {
        while (course->old_left > 0 &&
               course->old_left + course->updated > replicas - pace.unavailable)
            course_remove(course, next++);
        int64_t most = number_min(replicas, replicas + pace.surge - course->old_left);
        batch = place_some(course, (uint32_t)number_min(most - course->updated, 2 * batch));
        if (batch == 0)
            return false;
    }
    LIST_EACH(old, &course->old)
        old->gone = true;
    return true;
}

bool roll_replicas(struct course *course)
{
    uint32_t replicas = course->group->request.roles.items[0].count;
    if (course->update.unchanged)
        return scale_up(course, replicas);
    bool scaled = scale_old(course, replicas);
    if (course->update.paused)
        return scaled;
    return replace_at_once(course, replicas) || replace_in_steps(course, replicas);
}
