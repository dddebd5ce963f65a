/* A group may have begun or ended since the snapshot, and binding may have seen a pod get its node,
 * so both are looked up now.
 */
#include "ops/group/backlogs.h"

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
    struct workload_ref itself = {pod->pod.workload.namespace, KIND_POD, pod->pod.name, NULL};
    uint64_t id = group_named(session, pod->wait.group);
    id = id ? id : group_named(session, pod->wait.gang);
    id = id ? id : group_led_by(session, &itself);
    arena_rewind(session->scratch, mark);
    return id;
}

static bool is_bound(const struct session *session, const struct unbound_pod *pod)
{
    struct arena_mark mark = arena_mark(session->scratch);
    struct pod stored;
    bool bound = ledger_pod(session->ledger, &pod->pod, session->scratch, &stored);
    arena_rewind(session->scratch, mark);
    return bound;
}

static void add_pod(struct backlog *backlog, const struct unbound_pod *pod, struct arena *arena)
{
    if (!backlog->oldest || pod->wait.since < backlog->oldest->wait.since)
        backlog->oldest = pod;
    *LIST_PUSH(arena, backlog) = pod;
}

static struct backlog *backlog_at(struct map *map, uint64_t key, struct arena *arena)
{
    return slot_value(map_slot(map, arena, key), arena, sizeof(struct backlog));
}

static int longest_waiting_first(const void *left, const void *right)
{
    const struct backlog *a = left;
    const struct backlog *b = right;
    int order = NUMBER_ORDER(a->oldest->wait.since, b->oldest->wait.since);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->oldest->pod.workload.kind, b->oldest->pod.workload.kind);
}

struct backlogs backlogs_gather(const struct session *session)
{
    struct arena *arena = session->scratch;
    struct backlogs backlogs = {0};
    struct map loose = {0};
    struct unbound_pods pods = ledger_unbound(session->ledger, arena);
    LIST_EACH(pod, &pods) {
        if (is_bound(session, pod))
            continue;
        uint64_t id = group_of_pod(session, pod);
        uint64_t key =
            pod->wait.gang ? hash_string(pod->wait.gang, 0) : workload_hash(&pod->pod.workload);
        add_pod(id ? backlog_at(&backlogs.by_group, id, arena) : backlog_at(&loose, key, arena),
                pod, arena);
    }
    for (size_t i = 0; i < loose.capacity; i++) {
        struct backlog *backlog = loose.slots[i].value;
        if (!backlog)
            continue;
        const struct unbound_pod *pod = backlog->oldest;
        uint64_t id = pod->wait.gang ? 0 : group_led_by(session, &pod->pod.workload);
        backlog->name = usual_group_name(&pod->pod.workload, pod->wait.gang, arena);
        for (uint32_t at = 0; id && at < backlog->count; at++)
            add_pod(backlog_at(&backlogs.by_group, id, arena), backlog->items[at], arena);
        if (!id)
            *LIST_PUSH(arena, &backlogs) = *backlog;
    }
    LIST_SORT(&backlogs, longest_waiting_first);
    return backlogs;
}
