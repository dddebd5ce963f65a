#include "ops/group/unbound.h"

static uint64_t pod_key(const struct pod *pod)
{
    return hash_string(pod->name, hash_string(pod->workload.namespace, 0));
}

void unbound_forget(struct session *session, const struct seen_pods *pods)
{
    struct arena *arena = session->scratch;
    struct arena_mark mark = arena_mark(arena);
    struct facts stored = ledger_facts_of_kind(session->ledger, FACT_UNBOUND, arena);
    struct map by_name = {0};
    LIST_EACH(fact, &stored)
        if (fact->pod)
            *map_slot(&by_name, arena, pod_key(fact->pod)) = fact;
    struct facts over = {0};
    for (uint32_t i = 0; stored.count && i < pods->count; i++) {
        const struct seen_pod *seen = pods->items[i];
        const struct fact *fact = map_find(&by_name, pod_key(&seen->pod));
        /* An earlier pod of the same name tells nothing of the one that waits. */
        if (fact && (seen->node || pod_is_finished(seen)) &&
            (!seen->pod.created || seen->pod.created >= fact->pod->created))
            *LIST_PUSH(arena, &over) = *fact;
    }
    ledger_drop_charged_facts(session->ledger, &over);
    arena_rewind(arena, mark);
}
