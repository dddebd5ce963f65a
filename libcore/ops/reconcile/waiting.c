#include "ops/reconcile/waiting.h"

#include "ops/reconcile/observation.h"

#include <stdlib.h>

#define FACT_WAITING "waiting"

struct count {
    const struct workload_ref *workload;
    uint32_t pods;
};

static const char *fact_name(const struct workload_ref *workload, struct arena *arena)
{
    return arena_format(arena, "%s/%s", workload->kind, workload->name);
}

void waiting_apply(struct ledger *ledger, const struct coverage *coverage, struct arena *arena)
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
            *slot =
                arena_copy(arena, &(struct count){&seen->pod.workload, 0}, sizeof(struct count));
        ((struct count *)*slot)->pods++;
    }
    for (size_t i = 0; i < counts.capacity; i++) {
        const struct count *count = counts.slots[i].value;
        if (count)
            ledger_put_fact(ledger, &(struct fact){.kind = FACT_WAITING,
                                                   .namespace = count->workload->namespace,
                                                   .name = fact_name(count->workload, arena),
                                                   .text = arena_format(arena, "%u", count->pods)});
    }
}

int64_t waiting_pods(struct ledger *ledger, const struct workload_ref *workload,
                     struct arena *arena)
{
    struct fact_source source = ledger_fact_source(ledger);
    struct facts found = source.find(source.context, FACT_WAITING, workload->namespace,
                                     fact_name(workload, arena), arena);
    return found.count && found.items[0].text ? (uint32_t)strtoul(found.items[0].text, NULL, 10)
                                              : 0;
}
