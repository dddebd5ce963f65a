/* Remembering the pods that wait for a node. They take no room, but count against quotas. */
#include "ops/reconcile/apply.h"

static uint64_t name_hash(const char *namespace, const char *name)
{
    return hash_string(name, hash_string(namespace, 0));
}

static bool waits(const struct seen_pod *seen)
{
    return !seen->node && !pod_is_finished(seen) && !seen->pod.traits->terminating;
}

static bool is_news(const struct application *application, const char *namespace)
{
    return !ages_is_older(&application->ages, KIND_POD, namespace);
}

static bool absence_counts(const struct application *application, const struct unbound_pod *pod)
{
    const struct coverage *coverage = application->coverage;
    const char *namespace = pod->pod.workload.namespace;
    return coverage_shows_usage(coverage) && reach_has(&coverage->pods, namespace) &&
           !doubt_of_object(coverage, KIND_POD, namespace, pod->pod.name);
}

/* Deletes the stored pods that wait no more, and gives the others by name. */
static struct map drop_served(struct application *application, const struct seen_pods *pods)
{
    struct ledger *ledger = application->session->ledger;
    struct arena *arena = application->session->scratch;
    struct unbound_pods stored = ledger_unbound(ledger, arena);
    struct map given = {0};
    struct map kept = {0};
    if (stored.count == 0)
        return kept;
    LIST_EACH(seen, pods)
        *map_slot(&given, arena, name_hash((*seen)->pod.workload.namespace, (*seen)->pod.name)) =
            *seen;
    LIST_EACH(pod, &stored) {
        uint64_t key = name_hash(pod->pod.workload.namespace, pod->pod.name);
        const struct seen_pod *seen = map_find(&given, key);
        bool served = seen ? !waits(seen) || workload_hash(&seen->pod.workload) !=
                                                 workload_hash(&pod->pod.workload)
                           : absence_counts(application, pod);
        if (served && is_news(application, pod->pod.workload.namespace))
            ledger_delete_unbound(ledger, pod);
        else
            *map_slot(&kept, arena, key) = pod;
    }
    return kept;
}

static const struct seen_workload *workload_of(struct application *application, struct map *by_ref,
                                               const struct seen_pod *seen)
{
    if (by_ref->count == 0)
        LIST_EACH(workload, &application->coverage->snapshot->workloads)
            *map_slot(by_ref, application->session->scratch, workload_hash(&workload->ref)) =
                workload;
    const struct seen_workload *workload = map_find(by_ref, workload_hash(&seen->pod.workload));
    return workload || !seen->owner.kind ? workload : map_find(by_ref, workload_hash(&seen->owner));
}

static void note_wait(struct pod_wait *wait, const struct seen_pod *seen,
                      const struct seen_workload *workload)
{
    wait->traits = seen->pod.traits;
    wait->gang = seen->gang;
    wait->gang_minimum = seen->gang_minimum;
    wait->is_gated = seen->is_gated;
    if (seen->created != TIME_NONE)
        wait->since = seen->created;
    if (seen->deadline) {
        wait->deadline = seen->deadline;
        wait->clock_start = number_max(seen->clock_start, 0);
    }
    if (!workload)
        return;
    wait->user = workload->user;
    wait->queue = workload->queue;
    if (!workload->deadline_unknown) {
        wait->deadline = workload->deadline;
        wait->clock_start = number_max(workload->clock_start, 0);
    }
}

void unbound_store(struct application *application, const struct seen_pods *pods,
                   struct observation *const *of_pod)
{
    struct session *session = application->session;
    struct arena_mark mark = arena_mark(session->scratch);
    struct map kept = drop_served(application, pods);
    struct map workloads = {0};
    for (uint32_t i = 0; i < pods->count; i++) {
        const struct seen_pod *seen = pods->items[i];
        const char *namespace = seen->pod.workload.namespace;
        if (!waits(seen) || !is_news(application, namespace))
            continue;
        const struct unbound_pod *old = map_find(&kept, name_hash(namespace, seen->pod.name));
        struct unbound_pod pod = {seen->pod, {.since = application->coverage->moment.time}};
        if (old)
            pod.wait = old->wait;
        note_wait(&pod.wait, seen, workload_of(application, &workloads, seen));
        pod.wait.group = of_pod[i] ? of_pod[i]->name : NULL;
        ledger_put_unbound(session->ledger, &pod);
    }
    arena_rewind(session->scratch, mark);
}
