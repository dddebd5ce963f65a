/* Applying the facts of a snapshot. */
#include "ops/reconcile/apply.h"

static uint64_t fact_key(const char *kind, const char *namespace, const char *name)
{
    return workload_hash(&(struct workload_ref){namespace, kind, name, NULL});
}

static const char *workload_kind(const struct fact *fact)
{
    return text_starts(fact->kind, FACT_WORKLOAD) ? fact->kind + strlen(FACT_WORKLOAD) : NULL;
}

static struct map workloads_with_pods(const struct snapshot *snapshot, struct arena *arena)
{
    struct map workloads = {0};
    LIST_EACH(item, &snapshot->pods) {
        struct seen_pod *seen = *item;
        if (!pod_is_bare(seen))
            *map_slot(&workloads, arena, workload_hash(&seen->pod.workload)) = seen;
        if (seen->owner.kind)
            *map_slot(&workloads, arena, workload_hash(&seen->owner)) = seen;
    }
    return workloads;
}

/* Input with no fact of a kind may never have asked for that kind, so those facts stay. One about
 * a workload stays only while the workload has pods. */
static void drop_stale_facts(struct application *application)
{
    const struct coverage *coverage = application->coverage;
    struct arena *arena = application->arena;
    struct facts stored = ledger_facts(application->session->ledger, arena);
    if (stored.count == 0)
        return;
    struct map running = workloads_with_pods(coverage->snapshot, arena);
    struct map kinds = {0};
    struct map given = {0};
    LIST_EACH(fact, &coverage->snapshot->facts) {
        map_intern(&kinds, arena, fact->kind);
        *map_slot(&given, arena, fact_key(fact->kind, fact->namespace, fact->name)) = fact;
    }
    LIST_EACH(fact, &stored) {
        if (!reach_has(&coverage->judged, fact->namespace) ||
            map_find(&given, fact_key(fact->kind, fact->namespace, fact->name)))
            continue;
        const char *kind = workload_kind(fact);
        bool orphaned = kind && reach_has(&coverage->pods, fact->namespace) &&
                        !map_find(&running, fact_key(kind, fact->namespace, fact->name));
        if (orphaned || map_find_string(&kinds, fact->kind))
            ledger_delete_fact(application->session->ledger, fact);
    }
}

struct waiting_count {
    const struct workload_ref *workload;
    uint32_t pods;
};

/* Replaces the counts of waiting pods, in the namespaces whose pods the snapshot replaces. */
static void count_waiting(struct ledger *ledger, const struct coverage *coverage,
                          struct arena *arena)
{
    struct facts stored = ledger_facts_of_kind(ledger, FACT_WAITING, arena);
    LIST_EACH(fact, &stored)
        if (reach_has(&coverage->pods, fact->namespace) && !coverage->keeps_pods)
            ledger_delete_fact(ledger, fact);
    struct map counts = {0};
    LIST_EACH(item, &coverage->snapshot->pods) {
        const struct seen_pod *seen = *item;
        bool is_batch = seen->adoptable && !seen->gang;
        if (seen->node || pod_is_finished(seen) || pod_is_bare(seen) || is_batch ||
            seen->pod.traits->terminating)
            continue;
        void **slot = map_slot(&counts, arena, workload_hash(&seen->pod.workload));
        if (!*slot)
            *slot = arena_copy(arena, &(struct waiting_count){&seen->pod.workload, 0},
                               sizeof(struct waiting_count));
        ((struct waiting_count *)*slot)->pods++;
    }
    for (size_t i = 0; i < counts.capacity; i++) {
        const struct waiting_count *count = counts.slots[i].value;
        if (count)
            ledger_put_waiting(ledger, count->workload, count->pods, arena);
    }
}

/* A nomination lasts only while each snapshot of its namespace's pods repeats it. */
static void follow_nominees(struct application *application)
{
    const struct coverage *coverage = application->coverage;
    struct ledger *ledger = application->session->ledger;
    struct facts stored = ledger_facts_of_kind(ledger, FACT_NOMINATED, application->arena);
    LIST_EACH(fact, &stored)
        if (reach_has(&coverage->pods, fact->namespace) && !coverage->keeps_pods)
            ledger_delete_fact(ledger, fact);
    nominees_learn(application->session, &coverage->snapshot->pods);
}

void apply_facts(struct application *application)
{
    if (application->coverage->complete)
        drop_stale_facts(application);
    LIST_EACH(fact, &application->coverage->snapshot->facts)
        ledger_put_fact(application->session->ledger, fact);
    follow_nominees(application);
    count_waiting(application->session->ledger, application->coverage, application->arena);
}
