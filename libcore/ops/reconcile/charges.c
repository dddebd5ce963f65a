/* Applying what a snapshot shows to be charged to quotas, beside the pods on nodes. */
#include "ops/reconcile/apply.h"

/* A ClusterQueue's status has all that is reserved, so no older word on a Workload is needed. */
static bool replaces_admissions(const struct application *application, const char *namespace)
{
    const struct coverage *coverage = application->coverage;
    if (extent_find(coverage->snapshot, FACT_CLUSTER_QUEUE))
        return !ages_is_older(&application->ages, FACT_CLUSTER_QUEUE, "");
    return coverage->complete && reach_has(&coverage->judged, namespace) &&
           !doubt_of_object(coverage, KIND_KUEUE, namespace, "");
}

static void drop_where(struct application *application, const char *kind,
                       bool (*replaces)(const struct application *, const char *namespace))
{
    struct ledger *ledger = application->session->ledger;
    struct facts stored = ledger_facts_of_kind(ledger, kind, application->arena);
    LIST_EACH(fact, &stored)
        if (!fact->pod || replaces(application, fact->pod->workload.namespace))
            ledger_delete_fact(ledger, fact);
}

void charges_drop_stale(struct application *application)
{
    drop_where(application, FACT_FINISHED, replaces_pods);
    drop_where(application, FACT_ADMITTED, replaces_admissions);
}

/* The finished pods of one namespace and class. */
struct finished_pods {
    const struct pod *like;
    uint32_t count;
};

static void store_finished(struct application *application, const struct map *finished)
{
    struct arena *arena = application->arena;
    for (size_t i = 0; i < finished->capacity; i++) {
        const struct finished_pods *pods = finished->slots[i].value;
        if (!pods || !replaces_pods(application, pods->like->workload.namespace))
            continue;
        const char *name =
            arena_format(arena, "%016llx", (unsigned long long)finished->slots[i].number);
        struct charge charge = pods->like->charge ? *pods->like->charge : (struct charge){0};
        charge.limits = (struct amounts){0};
        charge.queue = NULL;
        struct pod like = {name, .workload = {pods->like->workload.namespace, KIND_POD, name, NULL},
                           .charge = &charge};
        ledger_put_fact(application->session->ledger,
                        &(struct fact){FACT_FINISHED, like.workload.namespace, name,
                                       arena_format(arena, "%u", pods->count), .pod = &like});
    }
}

void charges_store(struct application *application, const struct seen_pods *pods)
{
    struct arena *arena = application->arena;
    struct map finished = {0};
    LIST_EACH(item, pods) {
        const struct pod *pod = &(*item)->pod;
        const char *namespace = pod->workload.namespace;
        if (pod_is_finished(*item)) {
            struct charge_class class = class_of_pod(pod->charge);
            void **slot = map_slot(&finished, arena,
                                   hash_string(namespace, hash_number(class.name + class.marks)));
            struct finished_pods *like = slot_value(slot, arena, sizeof *like);
            *like = (struct finished_pods){pod, like->count + 1};
        }
    }
    store_finished(application, &finished);
}
