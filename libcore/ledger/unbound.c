/* The pods that wait for a node. Each is a fact, whose text is the time and whose labels say whose
 * it is. */
#include "ledger/private.h"

static struct fact fact_of(const struct unbound_pod *pod)
{
    return (struct fact){
        .kind = FACT_UNBOUND, .namespace = pod->workload.namespace, .name = pod->name};
}

void ledger_put_unbound(struct ledger *ledger, const struct unbound_pod *pod)
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    const struct label labels[] = {
        {"kind", pod->workload.kind}, {"workload", pod->workload.name},
        {"gang", pod->gang},          {"group", pod->group},
        {"user", pod->user},          {"queue", pod->queue},
    };
    struct fact fact = fact_of(pod);
    fact.text = arena_format(&ledger->scratch, "%lld", (long long)pod->since);
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (labels[i].value)
            labels_set(&fact.labels, &ledger->scratch, labels[i].key, labels[i].value);
    ledger_put_fact(ledger, &fact);
    arena_rewind(&ledger->scratch, mark);
}

void ledger_delete_unbound(struct ledger *ledger, const struct unbound_pod *pod)
{
    struct fact fact = fact_of(pod);
    ledger_delete_fact(ledger, &fact);
}

struct unbound_pods ledger_unbound(struct ledger *ledger, struct arena *arena)
{
    struct unbound_pods pods = {0};
    struct facts facts = ledger_facts_of_kind(ledger, FACT_UNBOUND, arena);
    LIST_EACH(fact, &facts) {
        const struct labels *labels = &fact->labels;
        *LIST_PUSH(arena, &pods) = (struct unbound_pod){
            .name = fact->name,
            .workload = {fact->namespace, text_or(labels_get(labels, "kind"), KIND_POD),
                         text_or(labels_get(labels, "workload"), fact->name), NULL},
            .gang = labels_get(labels, "gang"),
            .group = labels_get(labels, "group"),
            .user = labels_get(labels, "user"),
            .queue = labels_get(labels, "queue"),
            .since = number_max(strtoll(text_or(fact->text, "0"), NULL, 10), 0),
        };
    }
    return pods;
}
