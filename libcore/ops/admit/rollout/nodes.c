/* A DaemonSet's controller, where old pods stay for a time.
 *
 * With a surge, each node's new pod must run beside its old one. Without a change, or under
 * OnDelete, only the nodes that have no pod get one.
 */
#include "ops/admit/rollout/course.h"

static bool fill_empty_nodes(struct course *course)
{
    struct arena *arena = course->session->scratch;
    const struct roles *roles = &course->group->request.roles;
    struct holds *fixed = ARENA_NEW(arena, struct holds, 1);
    LIST_EACH(old, &course->old)
        if (!old->gone)
            *LIST_PUSH(arena, fixed) =
                (struct hold){old->pod.node, roles->items[0].name, .count = 1};
    return course_place(course, *roles, fixed);
}

static bool surge_on(struct course *course, uint32_t position)
{
    struct arena *arena = course->session->scratch;
    const char *node = index_name(ledger_index(course->session->ledger), position);
    struct role role = course->group->request.roles.items[0];
    struct strings names = {0};
    *LIST_PUSH(arena, &names) = node;
    role.rules.capacity = 0;
    *LIST_PUSH(arena, &role.rules) = (struct node_rule){
        reason_name(REASON_CONSTRAINT), NULL, label_filter(LABEL_NAME, RELATION_IN, names)};
    if (course_place_role(course, role, 1))
        return true;
    course->stuck_at = arena_format(arena, "node %s", node);
    return false;
}

/* A quota may have room for one more pod at a time, and not for one more on every node. */
static bool surge_in_turn(struct course *course)
{
    struct session *session = course->session;
    struct index *index = ledger_index(session->ledger);
    const struct request *request = &course->group->request;
    struct scope scope = attempt_scope(session, request, course->group->policy);
    const uint64_t *nodes = filter_eligible(&scope, request, request->roles.items).now;
    uint32_t count = index_survey(index)->nodes;
    struct old_pod **pods = ARENA_NEW(session->scratch, struct old_pod *, count);
    LIST_EACH(old, &course->old) {
        uint32_t position = index_position(index, old->pod.node);
        if (position < count && bitmap_test(nodes, position) && !pods[position])
            pods[position] = old;
        else
            course_remove(course, old);
    }
    if (!fill_empty_nodes(course))
        return false;
    for (uint32_t position = 0; position < count; position++) {
        if (!pods[position])
            continue;
        if (!surge_on(course, position))
            return false;
        course_remove(course, pods[position]);
    }
    return true;
}

bool roll_nodes(struct course *course)
{
    if (!update_replaces_pods(&course->update))
        return fill_empty_nodes(course);
    if (!course_place(course, course->group->request.roles, NULL))
        return surge_in_turn(course);
    LIST_EACH(old, &course->old)
        old->gone = true;
    return true;
}
