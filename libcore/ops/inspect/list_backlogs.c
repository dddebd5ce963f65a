/* The pods that wait for a node, gathered by their group, or else by their gang or workload.
 *
 * A group may have begun or ended since the snapshot, and binding may have seen a pod get its node,
 * so both are looked up now.
 */
#include "ops/inspect/list.h"

/* A pod that was bound alone has a group that lists the pod first, and then its workload. */
static uint64_t group_led_by(const struct session *session, const struct workload_ref *workload)
{
    struct ids ids = ledger_groups_of(session->ledger, workload, session->scratch);
    LIST_EACH(id, &ids) {
        const struct group *group = ledger_listed_group(session->ledger, *id, session->scratch);
        if (workload_hash(&group->request.workloads.items[0]) == workload_hash(workload))
            return *id;
    }
    return 0;
}

static uint64_t group_named(const struct session *session, const char *name)
{
    return name ? ledger_group_id(session->ledger, name) : 0;
}

static uint64_t group_of_pod(const struct session *session, const struct unbound_pod *pod)
{
    struct arena_mark mark = arena_mark(session->scratch);
    struct workload_ref itself = {pod->workload.namespace, KIND_POD, pod->name, NULL};
    uint64_t id = group_named(session, pod->group);
    id = id ? id : group_named(session, pod->gang);
    id = id ? id : group_led_by(session, &itself);
    arena_rewind(session->scratch, mark);
    return id;
}

static bool is_bound(const struct session *session, const struct unbound_pod *pod)
{
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod stored;
    bool bound =
        ledger_pod(session->ledger, &(struct pod){.name = pod->name, .workload = pod->workload},
                   session->scratch, &stored);
    arena_rewind(session->scratch, mark);
    return bound;
}

static void add_pods(struct backlog *backlog, const struct unbound_pod *oldest, int64_t pods)
{
    if (backlog->pods == 0 || oldest->since < backlog->oldest.since)
        backlog->oldest = *oldest;
    backlog->pods += pods;
}

static struct backlog *backlog_at(struct map *map, uint64_t key, struct arena *arena)
{
    return slot_value(map_slot(map, arena, key), arena, sizeof(struct backlog));
}

static int longest_waiting_first(const void *left, const void *right)
{
    const struct backlog *a = left;
    const struct backlog *b = right;
    int order = NUMBER_ORDER(a->oldest.since, b->oldest.since);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->oldest.workload.kind, b->oldest.workload.kind);
}

struct backlogs list_backlogs(const struct session *session)
{
    struct arena *arena = session->scratch;
    struct backlogs backlogs = {0};
    struct map loose = {0};
    struct unbound_pods pods = ledger_unbound(session->ledger, arena);
    LIST_EACH(pod, &pods) {
        if (is_bound(session, pod))
            continue;
        uint64_t id = group_of_pod(session, pod);
        uint64_t key = pod->gang ? hash_string(pod->gang, 0) : workload_hash(&pod->workload);
        add_pods(id ? backlog_at(&backlogs.by_group, id, arena) : backlog_at(&loose, key, arena),
                 pod, 1);
    }
    for (size_t i = 0; i < loose.capacity; i++) {
        struct backlog *backlog = loose.slots[i].value;
        if (!backlog)
            continue;
        const struct unbound_pod *pod = &backlog->oldest;
        uint64_t id = pod->gang ? 0 : group_led_by(session, &pod->workload);
        backlog->name = usual_group_name(&pod->workload, pod->gang, arena);
        if (id)
            add_pods(backlog_at(&backlogs.by_group, id, arena), pod, backlog->pods);
        else
            *LIST_PUSH(arena, &backlogs) = *backlog;
    }
    LIST_SORT(&backlogs, longest_waiting_first);
    return backlogs;
}
