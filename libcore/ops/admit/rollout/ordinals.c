/* A StatefulSet's controller.
 *
 * It makes the pods that are missing, removes those beyond `replicas`, and then replaces one pod at
 * a time, from the last down to the partition. In order, it does nothing more while a pod waits.
 */
#include "ops/admit/rollout/course.h"

/* For each replica, one more than the place of its pod among the old ones; or one of these. */
enum { POD_MISSING = 0 };
#define POD_NEW UINT32_MAX

uint32_t role_of_replica(const struct request *request, uint32_t replica)
{
    const struct replica_roles *roles = &request->notes.replica_roles;
    if (replica < roles->count)
        return roles->items[replica];
    uint32_t role = 0;
    for (; role + 1 < request->roles.count && replica >= request->roles.items[role].count; role++)
        replica -= request->roles.items[role].count;
    return role;
}

/* Below the partition a pod is made from the old template, of which an old pod shows the size. */
static bool make_pod(struct course *course, uint32_t replica, uint32_t *pods)
{
    const struct request *request = &course->group->request;
    struct role role = request->roles.items[role_of_replica(request, replica)];
    bool made;
    if (replica < course->update.partition && !course->update.unchanged && course->old.count) {
        struct pod like = course->old.items[0].pod;
        role.resources = like.amounts;
        made = course_place_old(course, &like, role, 1, replica);
    } else {
        made = course_place_role(course, role, 1);
    }
    if (made)
        pods[replica] = POD_NEW;
    else
        course->stuck_at =
            arena_format(course->session->scratch, "pod %s-%llu", request->workloads.items[0].name,
                         (unsigned long long)course->update.first_ordinal + replica);
    return made;
}

static void remove_surplus(struct course *course)
{
    LIST_EACH(old, &course->old)
        if (old->replica == NO_REPLICA && !old->gone)
            course_remove(course, old);
}

/* With the old pods where they are, placing the missing ones as one gang finds room that placing
 * them in turn may miss. */
static bool make_missing_at_once(struct course *course, uint32_t replicas, uint32_t *pods)
{
    const struct request *request = &course->group->request;
    struct arena *arena = course->session->scratch;
    uint32_t *counts = ARENA_NEW(arena, uint32_t, request->roles.count);
    uint32_t first = course->update.unchanged ? 0 : course->update.partition;
    for (uint32_t replica = first; replica < replicas; replica++)
        counts[role_of_replica(request, replica)] += pods[replica] == POD_MISSING;
    struct roles roles = {0};
    for (uint32_t i = 0; i < request->roles.count; i++) {
        struct role role = request->roles.items[i];
        role.count = role.min = counts[i];
        if (role.count)
            *LIST_PUSH(arena, &roles) = role;
    }
    if (roles.count && !course_place(course, roles, NULL))
        return false;
    for (uint32_t replica = first; replica < replicas; replica++)
        if (pods[replica] == POD_MISSING)
            pods[replica] = POD_NEW;
    return true;
}

static bool make_missing(struct course *course, uint32_t replicas, uint32_t *pods)
{
    make_missing_at_once(course, replicas, pods);
    for (uint32_t replica = 0; replica < replicas; replica++)
        if (pods[replica] == POD_MISSING && !make_pod(course, replica, pods) &&
            course->update.in_order)
            return false;
    return true;
}

bool roll_ordinals(struct course *course)
{
    const struct update *update = &course->update;
    uint32_t replicas = (uint32_t)roles_members(&course->group->request.roles);
    uint32_t *pods = ARENA_NEW(course->session->scratch, uint32_t, replicas);
    for (uint32_t i = 0; i < course->old.count; i++)
        if (course->old.items[i].replica != NO_REPLICA)
            pods[course->old.items[i].replica] = i + 1;
    if (!make_missing(course, replicas, pods))
        return false;
    remove_surplus(course);
    for (uint32_t replica = replicas; replica-- > 0;) {
        if (pods[replica] == POD_NEW)
            continue;
        if (pods[replica] != POD_MISSING) {
            if (!update_replaces_pods(update) || replica < update->partition)
                continue;
            course_remove(course, &course->old.items[pods[replica] - 1]);
        }
        if (!make_pod(course, replica, pods))
            return false;
    }
    return true;
}
