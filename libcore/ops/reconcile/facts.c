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

/* The kind of the object that a fact stands for. */
static const char *object_kind(const struct fact *fact)
{
    return text_or(workload_kind(fact), fact->kind);
}

static bool is_the_states_own(const struct fact *fact)
{
    return text_equal(fact->kind, FACT_PURGES) || text_equal(fact->kind, FACT_LISTED) ||
           text_equal(fact->kind, FACT_WAITING) || text_equal(fact->kind, FACT_NOMINATED) ||
           text_equal(fact->kind, FACT_ORIGIN) || fact->pod;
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
    struct map given = {0};
    LIST_EACH(fact, &coverage->snapshot->facts)
        *map_slot(&given, arena, fact_key(fact->kind, fact->namespace, fact->name)) = fact;
    LIST_EACH(fact, &stored) {
        if (is_the_states_own(fact) || !reach_has(&coverage->judged, fact->namespace) ||
            map_find(&given, fact_key(fact->kind, fact->namespace, fact->name)))
            continue;
        const char *kind = object_kind(fact);
        enum doubt doubt = doubt_of_object(coverage, kind, fact->namespace, fact->name);
        bool orphaned = doubt == DOUBT_KIND && workload_kind(fact) &&
                        reach_has(&coverage->pods, fact->namespace) &&
                        !doubt_of_pods(coverage, fact->namespace, fact->name) &&
                        !map_find(&running, fact_key(kind, fact->namespace, fact->name));
        if (!doubt || orphaned)
            ledger_delete_fact(application->session->ledger, fact);
        else if (doubt != DOUBT_KIND)
            doubted_add(&application->doubted, arena, kind, doubt);
    }
}

static void put_fact(struct application *application, const struct fact *fact)
{
    struct session *session = application->session;
    if (!ages_is_older(&application->ages, object_kind(fact), "")) {
        ledger_put_fact(session->ledger, fact);
        return;
    }
    struct arena_mark mark = arena_mark(session->scratch);
    struct fact_source source = ledger_fact_source(session->ledger);
    struct facts stored =
        source.find(source.context, fact->kind, fact->namespace, fact->name, session->scratch);
    if (stored.count == 0)
        ledger_put_fact(session->ledger, fact);
    else if (!text_equal(stored.items[0].text, fact->text))
        doubted_add(&application->doubted, application->arena, object_kind(fact), DOUBT_OLDER);
    arena_rewind(session->scratch, mark);
}

bool replaces_pods(const struct application *application, const char *namespace)
{
    return reach_has(&application->coverage->pods, namespace) &&
           !doubt_of_pods(application->coverage, namespace, "") &&
           !ages_is_older(&application->ages, KIND_POD, namespace);
}

struct waiting_count {
    const struct workload_ref *workload;
    uint32_t pods;
};

/* Replaces the counts of waiting pods, in the namespaces whose pods the snapshot replaces. */
static void count_waiting(struct application *application)
{
    const struct coverage *coverage = application->coverage;
    struct ledger *ledger = application->session->ledger;
    struct arena *arena = application->arena;
    struct facts stored = ledger_facts_of_kind(ledger, FACT_WAITING, arena);
    LIST_EACH(fact, &stored)
        if (replaces_pods(application, fact->namespace))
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
        /* What is left of the earlier counts is from input that showed more. */
        if (count && ledger_waiting(ledger, count->workload, arena) == 0)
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
        if (replaces_pods(application, fact->namespace))
            ledger_delete_fact(ledger, fact);
    struct seen_pods news = {0};
    LIST_EACH(seen, &coverage->snapshot->pods)
        if (((*seen)->nominee || stored.count > 0) &&
            !ages_is_older(&application->ages, KIND_POD, (*seen)->pod.workload.namespace))
            *LIST_PUSH(application->arena, &news) = *seen;
    nominees_learn(application->session, &news);
}

void apply_facts(struct application *application)
{
    if (application->coverage->complete)
        drop_stale_facts(application);
    charges_drop_stale(application);
    LIST_EACH(fact, &application->coverage->snapshot->facts)
        put_fact(application, fact);
    const char *origin = application->coverage->snapshot->origin;
    if (origin)
        ledger_put_fact(application->session->ledger,
                        &(struct fact){FACT_ORIGIN, "", "nodes", .text = origin});
    follow_nominees(application);
    count_waiting(application);
}
