/* The pods that wait for a node. Each is a fact, under the path of its workload. */
#include "ledger/private.h"

static void change(struct ledger *ledger, const struct unbound_pod *unbound,
                   void (*write)(struct ledger *ledger, const struct fact *fact))
{
    struct arena_mark mark = arena_mark(&ledger->scratch);
    const struct pod *pod = &unbound->pod;
    write(ledger, &(struct fact){FACT_UNBOUND, workload_path(&pod->workload, &ledger->scratch),
                                 pod->name, .pod = pod, .wait = &unbound->wait});
    arena_rewind(&ledger->scratch, mark);
}

void ledger_put_unbound(struct ledger *ledger, const struct unbound_pod *pod)
{
    change(ledger, pod, ledger_put_fact);
}

void ledger_delete_unbound(struct ledger *ledger, const struct unbound_pod *pod)
{
    change(ledger, pod, ledger_delete_fact);
}

struct unbound_pods ledger_unbound(struct ledger *ledger, struct arena *arena)
{
    struct unbound_pods pods = {0};
    struct facts facts = ledger_facts_of_kind(ledger, FACT_UNBOUND, arena);
    LIST_EACH(fact, &facts) {
        if (!fact->pod || !fact->wait)
            continue;
        struct unbound_pod *unbound = LIST_PUSH(arena, &pods);
        *unbound = (struct unbound_pod){*fact->pod, *fact->wait};
        unbound->pod.traits = fact->wait->traits;
    }
    return pods;
}
